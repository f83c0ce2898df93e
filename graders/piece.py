"""The declaration of an exercise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graders.cases.base import Case


@dataclass(frozen=True)
class Mistake:
    """A cause of failure, with the words that a report uses for it."""

    id: str
    text: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Piece:
    """Functions or methods of one module that a student writes, and how they are checked.

    `targets` are names such as "unbroadcast" or "Mul.backward". `needs` are the ids of the pieces
    that the answer or its cases run. `forbids` are "module:qualified.name" of what it may not call.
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

    def __post_init__(self) -> None:
        if isinstance(self.targets, str) or not self.targets:
            raise ValueError(f"{self.id}: targets must be a list of one or more names")
        if not self.cases:
            raise ValueError(f"{self.id}: with no cases, any answer would get full marks")
        if not self.points > 0:
            raise ValueError(f"{self.id}: points must be above 0")
