"""What a check found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from graders.cases.base import Attempt, Case, Mismatch
from graders.piece import Mistake, Piece


@dataclass(frozen=True)
class Rerun:
    """A case ran again on a pretend machine with a GPU. `on_gpu` says where its inputs were."""

    on_gpu: bool
    stray_lines: Sequence[int] = ()  # of the answer, which put numbers on the other device
    copied: bool = False


@dataclass(frozen=True)
class Outcome:
    """How one case went. A case that was never started has no attempt, and does not pass."""

    case: Case
    hidden: bool
    attempt: Attempt | None = None
    failure: BaseException | None = None
    printed: str = ""
    ran_piece: bool = False
    odd_return: Mistake | None = None
    rerun: Rerun | None = None

    @property
    def passed(self) -> bool:
        return self.attempt is not None and self.failure is None

    @property
    def mismatch(self) -> Mismatch | None:
        return self.failure if isinstance(self.failure, Mismatch) else None


@dataclass(frozen=True)
class Result:
    """With no outcomes the answer was turned down whole, for `diagnosis` or `error`."""

    piece: Piece
    outcomes: Sequence[Outcome] = ()
    diagnosis: Mistake | None = None
    seen_in: Outcome | None = None
    error: BaseException | None = None
    notes: Sequence[str] = ()
    points: float | None = None  # If the notebook gives the piece other points than its own.

    @property
    def passed(self) -> bool:
        return bool(self.outcomes) and all(outcome.passed for outcome in self.outcomes)

    @property
    def max_score(self) -> float:
        return float(self.piece.points if self.points is None else self.points)

    @property
    def score(self) -> float:
        if self.passed:
            return self.max_score
        share = sum(outcome.passed for outcome in self.outcomes) / max(1, len(self.outcomes))
        # Rounded down, so that a failed case never rounds up to full marks.
        return math.floor(round(100 * self.max_score * share, 6)) / 100

    @property
    def cause(self) -> str | None:
        return self.diagnosis.id if self.diagnosis else None

    @property
    def is_excused(self) -> bool:
        """Whether the student chose to go on without the exercise."""
        return self.cause in ("reference", "practice")
