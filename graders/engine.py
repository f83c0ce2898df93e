"""Scores one answer, with the reference in place of every other piece."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from graders import catalog, limits, live
from graders.answer import Answer
from graders.cases.base import Attempt, Case, Mismatch
from graders.cases.snippet import Snippet
from graders.diagnosis import KEEPS_STATE, diagnose, errors, imitation
from graders.errors import Endless, Unanswered
from graders.piece import Mistake, Piece
from graders.results import Outcome, Result
from graders.watch import Watch

# After this many cases run out of time the rest are not tried, so a check ends within seconds.
_ENDLESS_CASES = 2


def grade(
    piece: Piece,
    source: str | None,
    hidden: bool = True,
    seed: int = 0,
    stand_ins: Iterable[Answer] = (),
) -> Result:
    """Run the piece's cases on this source, and leave the live library as it was.

    `stand_ins` fill in for pieces that this copy of the library has no reference for.
    """
    if source is None:
        return Result(piece, diagnosis=errors.cell_not_run(piece))
    cases = [(case, False) for case in piece.cases]
    if hidden:
        cases += [(case, True) for case in catalog.hidden_cases(piece)]
    watch = Watch(piece)
    with live.only(stand_ins), watch.guarding():
        try:
            with limits.quiet(), limits.seeded(seed), limits.time_limit():
                answer = live.install_source(piece, source)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Result(piece, diagnosis=errors.explain(error, piece), error=error)
        live.install(watch.observed(answer))
        outcomes: list[Outcome] = []
        for case, is_hidden in cases:
            if sum(isinstance(each.failure, Endless) for each in outcomes) < _ENDLESS_CASES:
                outcomes.append(_try(case, is_hidden, watch, seed))
            else:
                outcomes.append(Outcome(case, is_hidden))
        with limits.quiet():
            result = _verdict(watch, source, outcomes)
            if result.outcomes and (first := _passes_when_run_first(watch, source, outcomes, seed)):
                result = replace(result, diagnosis=KEEPS_STATE, seen_in=first)
        return replace(result, notes=answer.notes)


def _passes_when_run_first(
    watch: Watch, source: str, outcomes: list[Outcome], seed: int
) -> Outcome | None:
    """The first failure, if a newly compiled answer does not repeat it."""
    first = next((outcome for outcome in outcomes if outcome.failure), outcomes[0])
    if first is outcomes[0] or isinstance(first.failure, Endless):
        return None
    with limits.seeded(seed):
        live.install_source(watch.piece, source)
    return first if _try(first.case, first.hidden, watch, seed).passed else None


def _try(case: Case, hidden: bool, watch: Watch, seed: int) -> Outcome:
    # Seeded by name, so that adding a case changes the inputs of no other.
    case_seed = zlib.crc32(f"{watch.piece.id}/{case.kind}/{hidden}/{seed}".encode())
    attempt = Attempt(Snippet(watch.piece), np.random.default_rng(case_seed))
    failure: BaseException | None = None
    watch.next_case()
    with limits.quiet() as printed, limits.seeded(case_seed):
        try:
            with limits.time_limit():
                case.run(attempt)
        except KeyboardInterrupt:
            raise
        except Mismatch as mismatch:
            failure = mismatch
        except BaseException as error:  # `exit()` in an answer must not end the check
            failure = attempt.error = error
        finally:
            attempt.snippet.close()
    return Outcome(case, hidden, attempt, failure, printed.getvalue(), watch.ran, watch.odd_return)


def _verdict(watch: Watch, source: str, outcomes: list[Outcome]) -> Result:
    piece = watch.piece
    if watch.forbidden:
        return Result(piece, diagnosis=Mistake("forbidden", watch.forbidden))
    if imitation.uses_finite_differences(source, outcomes):
        return Result(piece, diagnosis=imitation.FINITE_DIFFERENCES)
    failures = [outcome.failure for outcome in outcomes if outcome.failure]
    unanswered = [failure for failure in failures if isinstance(failure, Unanswered)]
    if unanswered and len(unanswered) == len(outcomes):
        return Result(piece, diagnosis=errors.explain(unanswered[0], piece))
    return Result(piece, outcomes, *diagnose(piece, outcomes))
