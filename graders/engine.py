"""Scores one answer, with the reference in place of every other piece."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from graders import catalog, limits, live, packages, portability
from graders.answer import Answer
from graders.cases.base import Attempt, Case, Mismatch
from graders.cases.snippet import Snippet
from graders.diagnosis import KEEPS_STATE, devices, diagnose, errors, imitation, is_symptom, nearby
from graders.editions import LATEST
from graders.errors import Endless, Forbidden, Unanswered
from graders.piece import Mistake, Piece
from graders.pretend import machine
from graders.results import Outcome, Result
from graders.simulation import KernelPiece
from graders.source import SOLUTION_REGION, reference_answer
from graders.watch import Watch

# After this many cases run out of time the rest are not tried, so a check ends within seconds.
_ENDLESS_CASES = 2
_GLANCE = 0.3  # Seconds for one case of a changed answer, which may well never end.


def grade(
    piece: Piece,
    source: str | None,
    hidden: bool = True,
    seed: int = 0,
    stand_ins: Iterable[Answer] = (),
    gpu: bool = True,
    strict: bool = False,
    edition: int = LATEST,
    locate: bool = True,
) -> Result:
    """Run the piece's cases on this source, and leave the live library as it was.

    `stand_ins` fill in for pieces that this copy of the library has no reference for, and for
    earlier stages. With `gpu`, a right answer is also tried on a pretend GPU. With `strict`, an
    answer may not import a package that only this machine may have. With `locate`, a cause that is
    only a symptom is followed by a search for the line at fault, as an unknown one always is.
    """
    if source is None:
        return Result(piece, diagnosis=errors.cell_not_run(piece))
    if strict and (mistake := packages.missing_for(source)):
        return Result(piece, diagnosis=mistake)
    with live.only(stand_ins), limits.no_leftover_memory():
        with machine.without_gpu() as looked_for_gpu:
            result = _on_cpu(piece, source, hidden, seed, edition)
            if not result.passed and result.outcomes and (stage := _failing_stage(piece, edition)):
                return replace(result, diagnosis=errors.blocked_by(stage), seen_in=None)
            is_open = is_symptom(result) if locate else not result.diagnosis
            if result.outcomes and not result.passed and is_open:
                return _with_place(result, source, seed)
        # Only a right answer goes on, so a wrong one keeps its score and its diagnosis.
        if gpu and result.passed:
            return _on_gpu(result, source, seed, bool(looked_for_gpu))
        return result


def _failing_stage(piece: Piece, edition: int) -> str | None:
    """The first of the student's earlier stages that does not pass its own check."""
    for stage in filter(None, map(live.installed, piece.builds_on or ())):
        if not (stage.source and _on_cpu(stage.piece, stage.source, False, 0, edition).passed):
            return stage.piece.id
    return None


def _on_cpu(piece: Piece, source: str, hidden: bool, seed: int, edition: int) -> Result:
    cases = [(case, False) for case in piece.cases]
    if hidden:
        cases += [(case, True) for case in catalog.hidden_cases(piece)]
    cases = [each for each in cases if each[0].edition <= edition]
    watch = Watch(piece)
    with watch.guarding():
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


def _with_place(result: Result, source: str, seed: int) -> Result:
    """Look for the line that is at fault. In a repair, that is the student's own task."""
    piece, known = result.piece, result.diagnosis
    if piece.repair or isinstance(piece, KernelPiece):
        return result
    watch = Watch(piece)
    outcomes = sorted(result.outcomes, key=lambda outcome: outcome.passed)

    def passes(changed: str) -> bool:
        try:
            with limits.seeded(seed), limits.time_limit(_GLANCE):
                live.install_source(piece, changed)
        except (Exception, SystemExit, Endless, Forbidden):
            return False
        return all(
            _try(each.case, each.hidden, watch, seed, seconds=_GLANCE).passed for each in outcomes
        )

    given = SOLUTION_REGION.sub("", reference_answer(piece))
    with watch.guarding(), limits.quiet():
        found = nearby.find(source, given, passes)
    Answer(piece, {}, source).show_in_tracebacks()
    if found is None:
        return result
    # The change is proven. A guess from some later case is not, and gives way to it.
    if known is None or result.seen_in is not outcomes[0]:
        return replace(result, diagnosis=found, seen_in=None)
    return replace(result, diagnosis=replace(known, text=f"{known.text} {found.text}"))


def _on_gpu(result: Result, source: str, seed: int, looks_for_gpu: bool) -> Result:
    """Add one more case: that the answer works on a GPU too."""
    watch = Watch(result.piece)

    def repeat(earlier: Outcome, afresh: bool) -> Outcome:
        return _try(earlier.case, False, watch, seed, earlier.attempt, source if afresh else None)

    outcome = portability.gpu_outcome(result.piece, result.outcomes, repeat, looks_for_gpu)
    if outcome is None:
        return result
    diagnosis = None if outcome.passed else devices.explain(outcome)
    return replace(result, outcomes=[*result.outcomes, outcome], diagnosis=diagnosis)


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


def _try(
    case: Case,
    hidden: bool,
    watch: Watch,
    seed: int,
    earlier: Attempt | None = None,
    source: str | None = None,
    seconds: float | None = None,
) -> Outcome:
    """Run a case, perhaps for a second time. With `source`, compile the answer first."""
    # Seeded by name, so that adding a case changes the inputs of no other.
    case_seed = zlib.crc32(f"{watch.piece.id}/{case.kind}/{hidden}/{seed}".encode())
    attempt = Attempt(Snippet(watch.piece), np.random.default_rng(case_seed))
    if earlier:
        attempt.remembered = earlier.remembered
    failure: BaseException | None = None
    watch.next_case()
    with limits.quiet() as printed, limits.seeded(case_seed):
        try:
            with limits.time_limit(seconds):
                if source is not None:
                    live.install(watch.observed(live.install_source(watch.piece, source)))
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
