"""The declaration of an exercise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from graders.cases.base import Case


@dataclass(frozen=True)
class Mistake:
    """A cause of failure, with the words that a report uses for it."""

    id: str
    text: str


@dataclass(frozen=True)
class Blocked(Mistake):
    """The check could not finish without another exercise."""

    blocker: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Piece:
    """Functions or methods of one module that a student writes, and how they are checked.

    `targets` are names such as "unbroadcast" or "Mul.backward". `needs` are the ids of the pieces
    that the answer or its cases run. `forbids` are "module:qualified.name" of what it may not call.
    `on_gpu` says which results must be on the GPU when the inputs are. None is for a piece that
    need not run there.

    A `practice` piece is no longer graded in today's lesson. A `repair` mends a program that the
    lesson shows. With `builds_on`, the piece is a stage of a file of the student's own: it has
    none of the library, and runs after the student's answers to those earlier stages.
    """

    id: str
    title: str
    points: float
    module: str
    targets: Sequence[str]
    cases: Sequence[Case]
    hints: Sequence[str] = ()
    needs: Sequence[str] = ()
    forbids: Sequence[str] = ()
    on_gpu: Literal["all", "floats"] | None = "all"
    practice: bool = False
    repair: bool = False
    builds_on: Sequence[str] | None = None

    @property
    def is_program(self) -> bool:
        """Whether it uses the library, and is not a part of it."""
        return self.module.startswith("graders.programs.")

    def __post_init__(self) -> None:
        if isinstance(self.targets, str) or not self.targets:
            raise ValueError(f"{self.id}: targets must be a list of one or more names")
        if not self.cases:
            raise ValueError(f"{self.id}: with no cases, any answer would get full marks")
        if not self.points > 0:
            raise ValueError(f"{self.id}: points must be above 0")
        if self.on_gpu not in ("all", "floats", None):
            raise ValueError(f'{self.id}: on_gpu must be "all", "floats" or None')
