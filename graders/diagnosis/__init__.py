"""Names the likely cause of a failed check, from what the answer computed."""

from collections import defaultdict
from collections.abc import Sequence

from graders.diagnosis import errors, numbers
from graders.piece import Mistake, Piece
from graders.results import Outcome

# Nothing that the numbers suggest matters while one of these stands in the way.
_OBSTACLES = ("unanswered", "blocked", "undefined-name", "returns-none")


def diagnose(piece: Piece, outcomes: Sequence[Outcome]) -> tuple[Mistake | None, Outcome | None]:
    """The cause, and the case that shows it. Both are None where the evidence names no cause."""
    failed = [outcome for outcome in outcomes if outcome.failure]
    if not failed:
        return None, None
    clues = [(clue, outcome) for outcome in failed if (clue := _general_clue(piece, outcome))]
    if clues and clues[0][1] is failed[0] and clues[0][0].cause.id in _OBSTACLES:
        return clues[0][0].cause, failed[0]
    if predicted := _predicted_mistake(outcomes):
        return predicted
    symptoms = {outcome.mismatch.symptom for outcome in failed if outcome.mismatch}
    for clue, outcome in clues:
        if "gradient" in symptoms and _is_second_order(outcome):
            continue  # a second derivative runs the first-order rules, and one of those is wrong
        if clue.sure or sum(other.cause == clue.cause for other, _ in clues) > 1:
            return clue.cause, outcome
    return None, None


def _is_second_order(outcome: Outcome) -> bool:
    return outcome.mismatch is not None and outcome.mismatch.symptom == "second-order"


def _predicted_mistake(outcomes: Sequence[Outcome]) -> tuple[Mistake, Outcome] | None:
    """The piece's own mistake that explains the most failures, and that no case speaks against."""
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
    standing = [mistake for mistake in explains if mistake not in refuted]
    if not standing:
        return None
    best = max(standing, key=lambda mistake: len(explains[mistake]))
    return best, explains[best][0]


def _general_clue(piece: Piece, outcome: Outcome) -> numbers.Clue | None:
    assert outcome.attempt and outcome.failure
    if outcome.returned_none:
        text = f"`{outcome.returned_none}` returned None. Does every path end in a `return`?"
        return numbers.Clue(Mistake("returns-none", text))
    if outcome.mismatch:
        return numbers.explain(outcome.mismatch, outcome.attempt)
    cause = errors.explain(outcome.failure, piece)
    return numbers.Clue(cause) if cause else None
