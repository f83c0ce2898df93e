"""The search for a learning rate, on finer and finer logarithmic grids."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.cases.compare import same_numbers
from graders.exercises.optim.trials import Slip, error_saying, verdicts

LINEAR = Mistake(
    "linear-grid", "The rates are equal distances apart. They should be equal factors apart."
)
SHORT = Mistake(
    "high-left-out", "The grid stops short of `high`. Between `count` rates are `count - 1` gaps."
)
LARGEST = Mistake("largest-loss", "The rate with the highest loss wins. It should be the lowest.")
GIVES_LOSS = Mistake("returns-loss", "The result is the best loss. It should be that loss's rate.")
NAN_WINS = Mistake(
    "nan-wins",
    "A run that diverged wins. nan is not less than, more than or equal to anything, even itself, "
    "so `==`, `min` and `argmin` cannot find it. Leave out what is not `math.isfinite`, and keep "
    "each loss with its own rate.",
)
GIVES_UP = Mistake(
    "stops-early", "The rates after a run that diverged are not tried. Skip that one, and go on."
)
NO_ZOOM = Mistake(
    "no-zoom",
    "No round after the first tries new rates. Does the loop run `rounds` times, with no `return` "
    "inside, and make its grid from a new `low` and `high` each time?",
)
EXTRA_ROUND = Mistake("extra-round", "There is one round too many.")
FROM_WINNER = Mistake(
    "one-sided", "The next grid starts at the winner. The best rate may lie on either side of it."
)
WRAPS = Mistake(
    "wraps-round",
    "When the lowest rate wins, the next grid starts at the highest. Index -1 is the last item.",
)
LAST_ROUND = Mistake(
    "last-round", "The last round's winner is returned, though an earlier round had a better one."
)
LATER_TIE = Mistake("tie", "Of two rates with the same loss, the larger wins. Keep the smaller.")
TO_WINNER = Mistake(
    "one-sided", "The next grid ends at the winner. The best rate may lie on either side of it."
)
OLD_WINNER = Mistake(
    "old-winner",
    "A round without a new record zooms in on an earlier round's position. Each round has its own "
    "winner, so start its comparison afresh.",
)
EARLIER_TIE = Mistake(
    "tie", "Of two rounds' winners with the same loss, the earlier is kept. Keep the smaller rate."
)
RAISES_EARLY = Mistake(
    "raises-early", "A ValueError comes although some runs are good. Raise it only if all diverged."
)
INF_COUNTS = Mistake(
    "inf-counts", "A round of `inf` losses raises no error. `inf` has diverged too, just like nan."
)
PAST_THE_END = Mistake(
    "past-the-end",
    "An index goes past the end of a list. A grid's last position is `count - 1`, and a winner "
    "there has no higher neighbour.",
)
# For a search that no model predicts, the rates that it tried tell which step is wrong.
WRONG_COUNT = Mistake("wrong-count", "The grid does not have `count` rates. Check its `range`.")
WRONG_GRID = Mistake(
    "grid-formula",
    "The first grid is wrong. Print it: it must start at `low`, and reach `high` after `count - 1` "
    "multiplications by one factor.",
)
WRONG_ZOOM = Mistake(
    "zoom-formula",
    "The first grid is right, but a later one is not. Print each round's winner and the new `low` "
    "and `high`: they must be the rates just before and after it in that round's grid.",
)
AT_AN_END = Mistake(
    "winner-at-end",
    "When the winner is at an end of the grid, the next grid is wrong. It must go from the winner "
    "to its one neighbour.",
)
BESIDE_DIVERGED = Mistake(
    "diverged-neighbour",
    "When a run diverges, the next grid is wrong. That rate cannot win, but it keeps its place as "
    "a neighbour. A position among the good runs is not a position in the whole grid.",
)
WRONG_RESULT = Mistake(
    "wrong-result",
    "The right rates are tried, but the result is wrong. It must be one number: the rate that had "
    "the lowest loss in all the rounds.",
)
_BUILT_IN = "math domain|to unpack|not in list|empty"
_STAGES = (WRONG_COUNT, WRONG_GRID, WRONG_ZOOM, AT_AN_END, BESIDE_DIVERGED, WRONG_RESULT)

_SLIPS = (
    *(TO_WINNER, OLD_WINNER, EARLIER_TIE),
    *(LINEAR, SHORT, LARGEST, GIVES_LOSS, GIVES_UP),
    *(NO_ZOOM, EXTRA_ROUND, FROM_WINNER, WRAPS, LAST_ROUND, LATER_TIE),
)


def _search(
    trial: Callable[[float], float], low: float, high: float, count: int, rounds: int, slip: Slip
) -> dict[str, Any]:
    def rank(rate: float) -> tuple[float, float]:
        loss = -trial(rate) if slip is LARGEST else trial(rate)
        return loss if math.isfinite(loss) else math.inf, -rate if slip is LATER_TIE else rate

    tried: list[float] = []
    at = 0
    for _ in range(1 if slip is NO_ZOOM else rounds + (slip is EXTRA_ROUND)):
        spaced = np.linspace if slip is LINEAR else np.geomspace
        rates = spaced(low, high, count, endpoint=slip is not SHORT).tolist()
        ends = [at + 1 for at, rate in enumerate(rates) if not math.isfinite(trial(rate))]
        rates = rates[: ends[0]] if slip is GIVES_UP and ends else rates
        tried += rates
        winner = min((rate for rate in rates if math.isfinite(trial(rate))), key=rank)
        if slip is not OLD_WINNER or winner == min(tried, key=rank):
            at = rates.index(winner)
        below: dict[Slip, int] = {FROM_WINNER: at, WRAPS: at - 1}
        above = at if slip is TO_WINNER else min(at + 1, len(rates) - 1)
        low, high = rates[below.get(slip, max(at - 1, 0))], rates[above]
    best = winner if slip is LAST_ROUND else min(tried, key=rank)
    if slip is EARLIER_TIE:
        best = min(tried, key=lambda rate: rank(rate)[0])
    return {
        "rates tried": sorted({float(f"{rate:.4g}") for rate in tried}),
        "best": trial(best) if slip is GIVES_LOSS else best,
    }


def _gives(got: Any, model: Callable[[Slip], Any], slip: Slip) -> bool:
    try:
        return same_numbers(got, model(slip))
    except ValueError:  # with this slip, no run of a round is left to win
        return False


def searching(kind: str, loss: str, low: float, high: float, count: int, rounds: int) -> Case:
    """A search in which the expression `loss` gives the result of a run with `rate`."""
    code = f"""
        tried = set()

        def trial(rate):
            tried.add(float(f"{{rate:.4g}}"))
            return {loss}

        best = search_rate(trial, low={low}, high={high}, count={count}, rounds={rounds})
        {{"rates tried": sorted(tried), "best": best}}
        """
    trial = eval(f"lambda rate: {loss}", {"math": math})
    model = partial(_search, trial, low, high, count, rounds)

    def stage(got: Any) -> Slip:
        tried, grid = got["rates tried"], model(NO_ZOOM)["rates tried"]
        diverges = any(math.isnan(trial(rate)) for rate in grid)
        # Beside a diverged run, a wrong neighbour looks like many other slips.
        if any(_gives(got, model, slip) for slip in (None, *([GIVES_UP] if diverges else _SLIPS))):
            return None
        if rounds == 1 and len(tried) != count:
            return WRONG_COUNT
        if not set(grid) <= set(tried):
            return WRONG_GRID
        if tried == model(None)["rates tried"]:
            return WRONG_RESULT
        if diverges:
            return None if math.isnan(trial(got["best"])) else BESIDE_DIVERGED
        return AT_AN_END if min(grid, key=trial) in (low, high) else WRONG_ZOOM

    mistakes: dict[Mistake, Any] = {slip: partial(model, slip) for slip in _SLIPS}
    mistakes |= verdicts(stage, _STAGES) | {PAST_THE_END: error_saying("list index out of range")}
    # Which nan wins depends on where it stands, and on the function that picks the winner.
    mistakes[NAN_WINS] = cases.when(lambda got: math.isnan(trial(got["best"])))
    if "nan" in loss:
        # Python's own ValueErrors come from other slips.
        mistakes[RAISES_EARLY] = cases.when(
            lambda got: isinstance(got, ValueError) and not re.search(_BUILT_IN, str(got))
        )
    return cases.value(kind, code, model(None), mistakes=mistakes)


SEARCH = Piece(
    id="optim-search",
    title="Search for the learning rate",
    points=10,
    module="graders.programs.optim",
    targets=("search_rate",),
    on_gpu=None,
    hints=(
        "Write one round first. From `low` to `high` there are `count - 1` equal factors, so one "
        "of them is `(high / low) ** (1 / (count - 1))`.",
        "Keep the winner's position in the grid, since the next round needs its neighbours. Take "
        "care at both ends: index -1 is the last item. `math.isfinite` finds the runs that count.",
        "Python compares tuples item by item. So the `min` of pairs `(loss, rate)` has the lowest "
        "loss and, in a tie, the smaller rate. Keep such pairs from all the rounds.",
    ),
    cases=(
        searching("one round", "abs(rate - 0.02)", 0.001, 1, 4, 1),
        searching("two rounds", "abs(rate - 5)", 1, 256, 5, 2),
        searching("three rounds", "abs(math.log(rate / 0.02))", 0.001, 10, 5, 3),
        searching("the lowest rate wins", "2 * rate", 1, 16, 3, 2),
        searching("the highest rate wins", "1 / rate", 1, 16, 3, 2),
        searching("an earlier round was better", "abs(rate - 8)", 1, 512, 4, 2),
        searching("a round with no new record", "abs(rate - 64)", 1, 512, 4, 3),
        searching("equal losses", "max(10 - rate, 1.0)", 1, 256, 5, 2),
        searching("equal losses in two rounds", "max(7 - rate, 1.0)", 1, 256, 5, 2),
        searching("large rates diverge", "1 / rate if rate < 20 else math.nan", 1, 256, 5, 2),
        searching("the first run is lost", "rate + 1 if rate > 1.5 else math.nan", 1, 16, 3, 2),
        cases.raises(
            "every run gives nan", "search_rate(lambda rate: math.nan, 1, 16, 3, 1)", ValueError
        ),
        cases.raises(
            "every run gives inf",
            "search_rate(lambda rate: math.inf, 1, 16, 3, 1)",
            ValueError,
            mistakes={INF_COUNTS: cases.when(lambda got: isinstance(got, int | float))},
        ),
    ),
)
