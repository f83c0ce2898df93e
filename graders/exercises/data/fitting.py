"""Early stopping."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.cases.inputs import literal
from graders.exercises.data.epochs import predictions

NEVER_STOPS = Mistake(
    "never-stops",
    "All the epochs run. The count of bad epochs must grow from one epoch to the next, and `break` "
    "must leave the loop when it reaches `patience`.",
)
BEST_FORGOTTEN = Mistake(
    "best-forgotten",
    "Every finite loss counts as a new best. Set the best loss to `math.inf` once, before the "
    "loop, and replace it at each new best.",
)
AGAINST_FIRST = Mistake(
    "against-first", "Each loss is compared with the first one. Replace the best at each new best."
)
STOPS_LATE = Mistake(
    "stops-late", "It waits one epoch too long. Stop as soon as the count reaches `patience`."
)
STOPS_EARLY = Mistake(
    "stops-early", "It stops before `patience` epochs in a row have passed with no new best."
)
NOT_RESET = Mistake(
    "not-reset", "Bad epochs from before the best one still count. A new best sets the count to 0."
)
AGAINST_LAST = Mistake(
    "against-last", "Each loss is compared with the one before it. Compare it with the best so far."
)
TIE_WINS = Mistake("tie-wins", "A loss that only equals the best counts as a new best.")
NAN_WINS = Mistake(
    "nan-wins",
    "A loss of NaN counts as a new best. Every `<` and `>=` with NaN is false, so ask whether the "
    "loss is lower, and not whether it is higher.",
)
HIGHEST_WINS = Mistake("highest-wins", "The highest loss counts as the best. Lower is better.")
WATCHES_TRAINING = Mistake(
    "watches-training", "The training loss decides which epoch is best. The validation loss must."
)
LAST_WEIGHTS = Mistake(
    "last-weights",
    "The model ends with its last weights, not its best. The tensors of a `state_dict()` go on "
    "changing with the model, so keep clones. Load them into `model` however the loop ends.",
)
FIRST_WEIGHTS = Mistake(
    "first-weights", "The model ends as it was before training. Keep the weights of each new best."
)
NO_BEST = Mistake(
    "no-best",
    "The first epoch does not count as a new best. The best loss must start at `math.inf`, and a "
    "loss wins if it is lower than the best of the epochs before it.",
)
KEPT_EARLY = Mistake(
    "kept-early", "The weights are from just before the best epoch. Copy them after `train()`."
)
FIRST_NAN_WINS = Mistake(
    "first-nan-wins",
    "The first epoch counts as the best, even with a loss of NaN. Start the best loss at "
    "`math.inf`, and test the first epoch like any other.",
)
NOTHING_KEPT = Mistake(
    "nothing-kept", "If no epoch was ever the best, there are no weights to load. Allow for that."
)
BUFFERS_LOST = Mistake(
    "buffers-lost",
    "The parameters are those of the best epoch, but the buffers are not. `state_dict()` has both.",
)
LAST_UNRECORDED = Mistake(
    "last-unrecorded", "The last epoch is missing from the lists. Record it before you stop."
)
LISTS_SWAPPED = Mistake("lists-swapped", "The lists are swapped. The training losses come first.")
CUT_TO_BEST = Mistake(
    "cut-to-best", "The lists end at the best epoch. They need every epoch that ran."
)
VALIDATES_FIRST = Mistake(
    "validates-first", "`validate` is called before `train`, so it judges the epoch before."
)
NOT_CALLED = Mistake(
    "never-called",
    "`train()` or `validate()` never runs. Each needs its `()`, and `train()` is the function "
    "that you were given, not `model.train()`.",
)
FIRST_EPOCH = Mistake(
    "first-epoch", "Only one epoch runs. Is `return` in the loop, or `break` outside its `if`?"
)
EPOCH_COUNT = Mistake(
    "epoch-count", "The loss falls every time, so exactly `epochs` epochs must run. Check the loop."
)
CALLED_TWICE = Mistake(
    "called-twice", "`train` or `validate` runs twice in an epoch. Call it once, and keep the loss."
)
_RULE_MISTAKES = (
    *(STOPS_LATE, STOPS_EARLY, NOT_RESET, AGAINST_LAST, TIE_WINS, NAN_WINS),
    *(NEVER_STOPS, HIGHEST_WINS, BEST_FORGOTTEN, AGAINST_FIRST, WATCHES_TRAINING),
)


def _run(losses: Sequence[float], patience: int, slip: Mistake | None) -> tuple[int, int]:
    """How many epochs run, and which of them is the best, counting from 1."""
    patience += (slip is STOPS_LATE) - (slip is STOPS_EARLY)
    lowest, best, waited = math.inf, 0, 0
    for epoch, loss in enumerate(losses, start=1):
        loss = -epoch if slip is WATCHES_TRAINING else -loss if slip is HIGHEST_WINS else loss
        if slip is BEST_FORGOTTEN or (slip is AGAINST_FIRST and epoch > 1):
            lowest = math.inf if slip is BEST_FORGOTTEN else losses[0]
        wins = loss < lowest or (slip is TIE_WINS and loss == lowest)
        if wins or (slip is NAN_WINS and not loss >= lowest):
            lowest, best, waited = loss, epoch, waited * (slip is NOT_RESET)
            continue
        lowest, waited = loss if slip is AGAINST_LAST else lowest, waited + 1
        if waited >= patience and slip is not NEVER_STOPS:
            return epoch, best
    return len(losses), best


def _code(losses: list[float], patience: int, result: str, epochs: int | None = None) -> str:
    return f"""
        model = nn.BatchNorm1d(1)
        calls = []
        def train():  # A parameter and a buffer count the epochs.
            calls.append("train")
            with torch.no_grad():
                model.bias.add_(1)
                model.running_mean.add_(1)
            return 100 - model.bias.item()
        def validate():
            calls.append("validate")
            return {literal(losses)}[int(model.bias.item()) - 1]
        curves = fit(model, train, validate, epochs={epochs or len(losses)}, patience={patience})
        {result}
        """


def stopping_case(kind: str, losses: list[float], patience: int) -> Case:
    def results() -> dict[Mistake | None, Any]:
        found = {slip: _run(losses, patience, slip) for slip in (None, *_RULE_MISTAKES)}
        ran, best = found[None]
        found[KEPT_EARLY] = (ran, best - 1)
        found |= {LAST_WEIGHTS: (ran, ran), FIRST_WEIGHTS: (ran, 0), NO_BEST: (patience, patience)}
        return {
            slip: {"epochs run": count, "weights of epoch": best}
            for slip, (count, best) in found.items()
        }

    return cases.value(
        kind,
        _code(
            losses,
            patience,
            '{"epochs run": calls.count("train"), "weights of epoch": int(model.bias.item())}',
        ),
        results()[None],
        mistakes=predictions(
            results, [LAST_WEIGHTS, NO_BEST, *_RULE_MISTAKES, FIRST_WEIGHTS, KEPT_EARLY]
        ),
    )


def curves_case(kind: str, losses: list[float], patience: int) -> Case:
    ran, best = _run(losses, patience, None)

    def curves(count: int) -> tuple[list[float], list[float]]:
        return [99.0 - epoch for epoch in range(count)], losses[:count]

    found = {
        None: curves(ran),
        LAST_UNRECORDED: curves(ran - 1),
        CUT_TO_BEST: curves(best),
        LISTS_SWAPPED: curves(ran)[::-1],
    }
    return cases.value(
        kind,
        _code(losses, patience, "curves"),
        found[None],
        mistakes=predictions(lambda: found, [LAST_UNRECORDED, CUT_TO_BEST, LISTS_SWAPPED]),
    )


FIT = Piece(
    id="data-fit",
    title="Early stopping",
    points=12,
    module="graders.programs.data",
    targets=("fit",),
    hints=(
        "First run all the epochs, and fill the two lists. Then keep three more things: the best "
        "loss so far, the weights that gave it, and a count of the epochs since.",
        "Start the best loss at `math.inf`. After each epoch there are two cases. A new best "
        "changes all three things. Otherwise the count grows, and may end the loop.",
        "To keep the weights, make a new dict with a `clone()` of each tensor in "
        "`model.state_dict()`. Load it once, after the loop, if there was any best epoch.",
    ),
    cases=(
        cases.value(
            "each epoch trains, and then validates",
            _code([3.0, 2.0, 1.0, 0.5, 0.2], 5, "calls", epochs=4),
            ["train", "validate"] * 4,
            mistakes={
                NOTHING_KEPT: ["train", "validate"] * 4,  # It fails only with no best epoch.
                NOT_CALLED: cases.when(lambda got: len(set(got)) < 2),
                VALIDATES_FIRST: cases.when(lambda got: got[0] == "validate"),
                CALLED_TWICE: cases.when(lambda got: any(a == b for a, b in pairwise(got))),
                EPOCH_COUNT: cases.when(
                    lambda got: got[1::2] in (["validate"] * 3, ["validate"] * 5)
                ),
                FIRST_EPOCH: cases.when(lambda got: got == ["train", "validate"]),
            },
        ),
        stopping_case("patience runs out", [4.0, 2.0, 3.0, 5.0, 6.0, 7.0, 8.0], 2),
        curves_case("the two lists", [4.0, 2.0, 3.0, 5.0, 6.0], 2),
        stopping_case("the epochs run out first", [4.0, 2.0, 3.0, 5.0], 5),
        stopping_case("the last epoch is the best", [300.0, 200.0, 100.0], 1),
        stopping_case("a new best starts the count again", [4.0, 5.0, 3.0, 6.0, 7.0, 1.0], 2),
        stopping_case("better than the last is not enough", [2.0, 6.0, 5.0, 4.0, 3.0, 1.0], 3),
        stopping_case("an equal loss is no new best", [3.0, 2.0, 2.0, 2.0, 2.0, 1.0], 2),
        stopping_case("a run that diverges", [3.0, 2.0, *[math.nan] * 4], 2),
        cases.value(
            "a run with no best epoch",
            _code([math.nan] * 3, 2, "curves[0]"),
            [99.0, 98.0],
            mistakes={
                NOTHING_KEPT: Exception,
                FIRST_NAN_WINS: cases.when(lambda got: got == [99.0, 98.0, 97.0]),
            },
        ),
        cases.value(
            "buffers come back too",
            _code([4.0, 2.0, 3.0, 5.0], 2, "model.bias.item(), model.running_mean.item()"),
            (2.0, 2.0),
            mistakes={BUFFERS_LOST: cases.when(lambda got: got[0] == 2 != got[1])},
        ),
    ),
)
