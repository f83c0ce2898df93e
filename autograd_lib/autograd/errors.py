"""What autograd raises when a gradient is wrong."""

from typing import Any, Literal

Problem = Literal["count", "type", "shape", "dtype"]


class InvalidGradient(RuntimeError):
    """A backward rule returned something that cannot be the gradient of its inputs.

    `op` is the node's name and `position` the input's, from 0 (and 0 for a wrong count).
    `got` and `expected` are counts, types, shapes or dtypes, as `problem` says.
    """

    def __init__(self, op: str, position: int, problem: Problem, got: Any, expected: Any) -> None:
        super().__init__(op, position, problem, got, expected)
        self.op = op
        self.position = position
        self.problem = problem
        self.got = got
        self.expected = expected

    def __str__(self) -> str:
        got, expected = self.got, self.expected
        if self.problem == "count":
            return f"{self.op} must return one gradient for each input: {expected}, not {got}"
        if self.problem == "type":
            got, expected = got.__name__, expected.__name__
        return (
            f"{self.op} returned an invalid gradient for input {self.position}: "
            f"its {self.problem} is {got}, but it must be {expected}"
        )


class GradcheckError(RuntimeError):
    """`gradcheck` found that `backward` and finite differences disagree."""
