"""One rank of a ring, and a whole ring that takes turns in this process."""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeAlias

from autograd_lib.autograd.grad_mode import is_grad_enabled, set_grad_enabled
from autograd_lib.random import get_rng_state, set_rng_state
from autograd_lib.tensors import Tensor, wrap

Program: TypeAlias = Callable[[int, int], Generator[Tensor, Tensor, Any]]


class Run(NamedTuple):
    """For each rank: what its program returned, and the bytes of each message that it sent."""

    results: list[Any]
    sent: list[list[int]]


class OutOfStep(RuntimeError):
    """One rank has returned, and another still wants to exchange a message."""

    def __str__(self) -> str:
        return "a rank has returned while another still waits: all must yield equally often"


class Rank:
    """A program between two messages. It has its own random numbers and its own `no_grad`."""

    def __init__(self, program: Program, rank: int, world_size: int) -> None:
        self._steps = program(rank, world_size)
        if not isinstance(self._steps, Generator):
            raise TypeError(
                "a rank's program must be a generator: it needs a yield or a yield from"
            )
        self._rng_state, self._recording = get_rng_state(), True
        self.result: Any = None
        self.sent: list[int] = []

    def advance(self, received: Any) -> Tensor | None:
        """Run to the next `yield`, and return a copy of its message. None means the end."""
        outer_state = get_rng_state()
        set_rng_state(self._rng_state)
        with set_grad_enabled(self._recording):
            try:
                message = self._steps.send(received)
            except StopIteration as end:
                self.result = end.value
                return None
            finally:
                self._rng_state, self._recording = get_rng_state(), is_grad_enabled()
                set_rng_state(outer_state)
        if not isinstance(message, Tensor):
            raise TypeError(f"a message must be a tensor, not a {type(message).__name__}")
        self.sent.append(message.numel() * message.element_size())
        return wrap(message.array.copy())

    def close(self) -> None:
        """End the program now. If it waits inside `no_grad`, leaving that sets the mode."""
        with set_grad_enabled(self._recording):
            self._steps.close()


def require_ranks(world_size: int) -> None:
    if world_size < 1:
        raise ValueError(f"world_size must be at least 1, not {world_size}")


def run_in_turns(program: Program, world_size: int) -> Run:
    """Run `program(rank, world_size)` for each rank, in this process, one message at a time.

    Each rank starts from the caller's random state. The ranks share the program's global variables,
    as processes would not, so each must make its own model.
    """
    require_ranks(world_size)
    ranks = [Rank(program, rank, world_size) for rank in range(world_size)]
    messages: list[Tensor | None] = [None] * world_size
    try:
        while True:
            messages = [rank.advance(messages[at - 1]) for at, rank in enumerate(ranks)]
            ended = [message is None for message in messages]
            if all(ended):
                return Run([rank.result for rank in ranks], [rank.sent for rank in ranks])
            if any(ended):
                raise OutOfStep
    finally:
        for rank in ranks:
            rank.close()
