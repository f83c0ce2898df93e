"""Scores one answer, with the reference in place of every other piece."""

from collections.abc import Iterable
from dataclasses import replace

from graders import catalog, limits, live, locating, packages, portability
from graders.answer import Answer
from graders.diagnosis import KEEPS_STATE, devices, diagnose, errors, imitation, is_symptom
from graders.editions import LATEST
from graders.errors import Endless, Unanswered
from graders.piece import Mistake, Piece
from graders.pretend import machine
from graders.results import Outcome, Result
from graders.trying import try_case
from graders.watch import Watch

# After this many cases run out of time the rest are not tried, so a check ends within seconds.
_ENDLESS_CASES = 2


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
    pretend_gpu: str = "graded",
) -> Result:
    """Run the piece's cases on this source, and leave the live library as it was.

    `stand_ins` fill in for pieces that this copy of the library has no reference for, and for
    earlier stages. With `gpu`, a right answer is also tried on a pretend GPU, where a failure is
    only a note if that is "advisory". With `strict`, an answer may not import a package that only
    this machine may have. With `locate`, a cause that is unknown or only a symptom is followed by a
    search for the line at fault.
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
        if locate and result.outcomes and not result.passed and is_symptom(result):
            return locating.with_place(result, source, seed)
        # Only a right answer goes on, so a wrong one keeps its score and its diagnosis.
        if not (gpu and result.passed):
            return result
        tried = _on_gpu(result, source, seed, bool(looked_for_gpu))
        if pretend_gpu == "advisory" and tried.diagnosis:
            advice = f"This costs no points, but it would fail on a GPU. {tried.diagnosis.text}"
            return replace(result, notes=[*result.notes, advice])
        return tried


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
                outcomes.append(try_case(case, is_hidden, watch, seed))
            else:
                outcomes.append(Outcome(case, is_hidden))
        with limits.quiet():
            result = _verdict(watch, source, outcomes)
            if result.outcomes and (first := _passes_when_run_first(watch, source, outcomes, seed)):
                result = replace(result, diagnosis=KEEPS_STATE, seen_in=first)
        return replace(result, notes=answer.notes)


def _on_gpu(result: Result, source: str, seed: int, looks_for_gpu: bool) -> Result:
    """Add one more case: that the answer works on a GPU too."""
    watch = Watch(result.piece)

    def repeat(earlier: Outcome, afresh: bool) -> Outcome:
        return try_case(
            earlier.case, False, watch, seed, earlier.attempt, source if afresh else None
        )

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
    return first if try_case(first.case, first.hidden, watch, seed).passed else None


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
