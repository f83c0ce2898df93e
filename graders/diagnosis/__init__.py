"""Names the likely cause of a failed check, from what the answer computed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from graders.cases.base import when
from graders.diagnosis import errors, numbers
from graders.piece import Mistake, Piece
from graders.results import Outcome, Result

KEEPS_STATE = Mistake(
    "keeps-state",
    "This case passes when it runs first, and fails after other calls. So something is kept from "
    "one call to the next: look for a global, a class attribute, or a list or dict as a default.",
)
_FITTED = Mistake(
    "fitted",
    "Every visible case passes, but most other inputs fail. The answer must follow the rule "
    "in the exercise's text, not only the examples.",
)
# Nothing that the numbers suggest matters while one of these stands in the way.
_OBSTACLES = ("unanswered", "blocked", "undefined-name", "returns-none", "returns-error")
# Many causes end in one of these, so a piece's own mistake says more.
_VAGUE = (
    "shape",
    "gradient-shape",
    "not-finite",
    "missing-key",
    "past-the-end",
    "type",
    "input-changed",
    "tensor-as-condition",
)
# A pattern in one result is often chance, so every wrong result must have it.
_PATTERNS = ("factor", "offset", "reversed")
# They say what went wrong, and not yet where.
_SYMPTOMS = (
    *_VAGUE,
    *_PATTERNS,
    "sign",
    "transposed",
    "dtype",
    "no-error",
    "zero-gradient",
    "uses-none",
)
# These are mere side effects, unless the answer is right on all good input.
_ABOUT_BAD_INPUT = ("no-error", "wrong-error")

Finding = tuple[Mistake, list[Outcome]]


def diagnose(piece: Piece, outcomes: Sequence[Outcome]) -> tuple[Mistake | None, Outcome | None]:
    """The cause, and the case that shows it. Both are None where the evidence names no cause."""
    failed = [outcome for outcome in outcomes if outcome.failure]
    if not failed:
        return None, None
    general = list(_general_causes(piece, failed))
    for cause, shown_by in general:
        attempt = shown_by[0].attempt
        only_fault = cause.id == "input-changed" and attempt and attempt.numbers_right
        if shown_by[0] is failed[0] and (only_fault or cause.id in _OBSTACLES):
            return cause, failed[0]
    predicted = _predicted_mistakes(outcomes)
    most = len(predicted[0][1]) if predicted else 0
    fitted = failed[0].hidden and len(failed) > max(1, sum(each.hidden for each in outcomes) / 2)
    # The first failure is the smallest, so a cause that explains that one comes first.
    direct = [each for each in general if each[1][0] is failed[0]]
    ranked = [
        *(each for each in predicted if each[1][0] is failed[0]),
        *(each for each in direct if each[0].id not in _VAGUE and len(each[1]) > most),
        *predicted,
        *([(_FITTED, failed)] if fitted else []),
        *_predicted_beside_another(outcomes),
        *direct,
        *(each for each in general if 2 * len(each[1]) >= len(failed)),
        *(each for each in general if each[0].id not in _VAGUE),
    ]
    # A report shows the case that it explains, and can show little of a hidden one.
    ranked = [each for each in ranked if failed[0].hidden or not each[1][0].hidden]
    return (ranked[0][0], ranked[0][1][0]) if ranked else (None, None)


def is_symptom(result: Result) -> bool:
    """Whether the cause, if there is one, leaves open which line is wrong."""
    if result.diagnosis is None or result.seen_in is None:
        return result.diagnosis is None
    is_a_guess = isinstance(result.seen_in.case.mistakes.get(result.diagnosis), when)
    return is_a_guess or result.diagnosis.id in _SYMPTOMS


def _predicted_mistakes(outcomes: Sequence[Outcome]) -> list[Finding]:
    """The piece's own mistakes that no case speaks against, by how many failures they explain."""
    explains: dict[Mistake, list[Outcome]] = defaultdict(list)
    refuted = set()
    for outcome in outcomes:
        if outcome.attempt is None:
            continue
        for mistake in outcome.case.mistakes:
            shown = outcome.case.shows(mistake, outcome.attempt)
            if shown is False:
                refuted.add(mistake)
            elif shown and outcome.failure:
                explains[mistake].append(outcome)
    standing = [finding for finding in explains.items() if finding[0] not in refuted]
    return sorted(standing, key=lambda finding: -len(finding[1]))


def _predicted_beside_another(outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    """Mistakes that give one failure exactly. A second mistake may spoil their other cases."""
    tried = [(each, each.attempt) for each in outcomes if each.attempt]
    for outcome, attempt in tried:
        for mistake in outcome.case.mistakes if _symptom(outcome) in ("value", "gradient") else ():
            others = [(each, run) for each, run in tried if mistake in each.case.mistakes]
            is_ruled_out = any(
                each.passed and each.case.shows(mistake, run) is False for each, run in others
            )
            is_exact = not isinstance(outcome.case.mistakes[mistake], when)
            if is_exact and not is_ruled_out and outcome.case.shows(mistake, attempt):
                yield mistake, [outcome]


def _general_causes(piece: Piece, failed: list[Outcome]) -> Iterator[Finding]:
    if any(_symptom(outcome) == "gradient" for outcome in failed):
        # A second derivative runs the first-order rules, and one of those is wrong.
        failed = [outcome for outcome in failed if _symptom(outcome) != "second-order"]
    clues = [(clue, outcome) for outcome in failed if (clue := _clue(piece, outcome))]
    for name in dict.fromkeys(clue.cause.id for clue, _ in clues):
        alike = [(clue, outcome) for clue, outcome in clues if clue.cause.id == name]
        first, shown_by = alike[0][0], [outcome for _, outcome in alike]
        agreeing = sum(clue.cause == first.cause for clue, _ in alike)
        if not any(clue.sure for clue, _ in alike) and agreeing < 2:
            continue
        if name in _ABOUT_BAD_INPUT and any(_symptom(o) not in _ABOUT_BAD_INPUT for o in failed):
            continue
        wrong_values = sum(_symptom(outcome) == "value" for outcome in failed)
        if name in _PATTERNS and _symptom(shown_by[0]) == "value" and len(alike) < wrong_values:
            continue
        yield first.cause, shown_by


def _symptom(outcome: Outcome) -> str | None:
    return outcome.mismatch.symptom if outcome.mismatch else None


def _clue(piece: Piece, outcome: Outcome) -> numbers.Clue | None:
    assert outcome.attempt and outcome.failure
    if outcome.odd_return:
        return numbers.Clue(outcome.odd_return)
    if outcome.mismatch:
        return numbers.explain(outcome.mismatch, outcome.attempt)
    cause = errors.explain(outcome.failure, piece)
    return numbers.Clue(cause) if cause else None
