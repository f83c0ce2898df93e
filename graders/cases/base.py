"""What all kinds of case share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from autograd_lib import Tensor
from graders.cases.compare import Difference, array_difference, plain, same_numbers
from graders.cases.inputs import Input, draw
from graders.cases.snippet import Snippet
from graders.piece import Mistake

NOTHING: Any = object()


@dataclass(frozen=True)
class when:
    """Marks a mistake by a test of the result, or of the error, in place of an exact prediction."""

    test: Callable[..., Any]


@dataclass
class Attempt:
    """One run of a case: what went in, and what came out."""

    snippet: Snippet
    rng: np.random.Generator
    inputs: dict[str, Any] = field(default_factory=dict)
    got: Any = NOTHING
    expected: Any = NOTHING
    error: BaseException | None = None
    # Left by a gradient case, for diagnosis: an upstream gradient gives the right gradients.
    right_gradients: Callable[[np.ndarray], dict[str, np.ndarray]] | None = None
    output: np.ndarray | None = None
    approximates: bool = False
    numbers_right: bool = False  # then a prediction that matches them is no sign of its mistake
    remembered: dict[str, Any] = field(default_factory=dict)
    _objects: dict[str, Any] = field(default_factory=dict)

    def once(self, name: str, compute: Callable[[], Any]) -> Any:
        """Slow work that a second run of the case, with the same inputs, need not repeat."""
        if name not in self.remembered:
            self.remembered[name] = compute()
        return self.remembered[name]

    def provide(self, name: str, given: Input, requires_grad: bool = False) -> None:
        self.inputs[name] = given.value
        self._objects[name] = self.snippet.run_into(name, given.written(requires_grad))

    def copied_inputs(self) -> dict[str, Any]:
        """The inputs for an oracle, which is then free to change them."""
        return plain(self.inputs)

    def require_unchanged(self, but: Sequence[str]) -> None:
        for name, made in self._objects.items():
            before = self.inputs[name]
            if name in but or not isinstance(made, Tensor | np.ndarray):
                continue
            if isinstance(before, np.ndarray) and (
                found := array_difference(plain(made), before, f"`{name}`", tolerance=0)
            ):
                raise Mismatch(f"The input `{name}` was changed.", [found], symptom="input-changed")


class Mismatch(Exception):
    """A case ran and gave a wrong result. `symptom` tells diagnosis which comparison failed."""

    def __init__(
        self, summary: str = "", differences: Sequence[Difference] = (), symptom: str = "value"
    ) -> None:
        super().__init__(summary)
        self.summary = summary
        self.differences = differences
        self.symptom = symptom


@dataclass(frozen=True, kw_only=True, eq=False)
class Case:
    """A snippet of code, its inputs, and a way to judge its result."""

    kind: str
    code: str
    inputs: Mapping[str, Any]
    changes: Sequence[str] = ()
    mistakes: Mapping[Mistake, Any] = field(default_factory=dict)
    edition: int = 1  # The first that has it.

    def run(self, attempt: Attempt) -> None:
        """Raise Mismatch, or let an error through, unless the library gives the right result."""
        raise NotImplementedError

    def provide_inputs(self, attempt: Attempt) -> None:
        for name, spec in self.inputs.items():
            attempt.provide(name, draw(spec, attempt.rng))

    def shows(self, mistake: Mistake, attempt: Attempt) -> bool | None:
        """Whether the attempt went as this mistake predicts. None if it says nothing either way."""
        predicted = self.mistakes[mistake]
        if isinstance(predicted, when):
            outcome = plain(attempt.got) if attempt.error is None else attempt.error
            try:
                return bool(predicted.test(outcome, **attempt.copied_inputs())) or None
            except Exception:
                return None  # the result is not of the form that the test expects
        if callable(predicted) and not isinstance(predicted, type):
            try:
                predicted = predicted(**attempt.copied_inputs())
            except Exception:
                predicted = Exception  # a model of the mistake fails, so the mistake would too
        if isinstance(predicted, type) and issubclass(predicted, BaseException):
            return isinstance(attempt.error, predicted)
        if attempt.error is not None or not self.matches(attempt, predicted):
            return False
        is_like_the_truth = attempt.numbers_right or same_numbers(attempt.expected, predicted)
        return None if is_like_the_truth else True

    def matches(self, attempt: Attempt, predicted: Any) -> bool:
        return attempt.got is not NOTHING and same_numbers(attempt.got, predicted)


def since(edition: int, case: Case) -> Case:
    """A case for a piece that is already released. It leaves earlier editions' scores alone."""
    return replace(case, edition=edition)
