"""Masks that are added to the scores: from bools, and the causal one."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.attention.weights import softmax
from graders.exercises.nn.models import variants

INVERTED = Mistake(
    "mask-inverted", "The places that should be hidden are open, and the open ones are hidden."
)
TIMES_INFINITY = Mistake(
    "zero-times-infinity",
    "The open places hold nan, which is what 0 times infinity gives. Choose or fill, and do not "
    "multiply.",
)
FINITE = Mistake(
    "finite-mask",
    "The hidden places hold a finite number, and a large score could still get past that. "
    "Use `-math.inf`.",
)
POSITIVE = Mistake("plus-infinity", "The hidden places hold +inf. They need minus infinity.")
OPEN_IS_ONE = Mistake("open-is-one", "The open places hold 1. The mask is added, so they need 0.")
SELF_HIDDEN = Mistake(
    "diagonal-hidden",
    "A position cannot see itself, so the first one sees nothing at all. Leave the diagonal open.",
)
PEEKS = Mistake("next-visible", "Each position can see the next one, which it has to predict.")
PAST_HIDDEN = Mistake(
    "past-hidden", "The past is hidden and the future is open. A row is a query, a column is a key."
)
SIZES = Mistake(
    "mask-sizes",
    "The mask needs `queries` rows and `keys` columns. The two numbers can differ.",
)
_FILLINGS: dict[Mistake | None, tuple[float, float]] = {
    INVERTED: (0, -np.inf),
    TIMES_INFINITY: (-np.inf, np.nan),
    POSITIVE: (np.inf, 0),
    OPEN_IS_ONE: (-np.inf, 1),
}


def _filled(hidden: Any, like: Any, mistake: Mistake | None = None) -> Any:
    return np.where(hidden, *_FILLINGS.get(mistake, (-np.inf, 0))).astype(like.dtype)


def _future(queries: int, keys: int) -> Any:
    return ~np.tri(queries, keys, dtype=bool)


def _filling_mistakes(places: Any) -> dict[Mistake, Any]:
    """Each is a test, since either function of the exercise may be right where the other is not."""

    def filled_as(mistake: Mistake) -> cases.when:
        return cases.when(
            lambda got, like, **_: np.array_equal(got, _filled(places, like, mistake), True)
        )

    def finite(got: Any, **_: Any) -> bool:
        return np.isfinite(got).all() and (got[places] < 0).all() and not got[~places].any()

    return {mistake: filled_as(mistake) for mistake in _FILLINGS if mistake} | {
        FINITE: cases.when(finite)
    }


def hiding_case(kind: str, hidden: list[Any], like: Any) -> Case:
    """Compare a mask that is made from bools."""
    places = np.array(hidden, bool)
    return cases.value(
        kind,
        "hiding_mask(hidden, like)",
        _filled,
        mistakes=_filling_mistakes(places),
        hidden=places,
        like=like,
    )


def causal_case(kind: str, queries: int, keys: int, like: Any) -> Case:
    """Compare the causal mask."""

    def model(like: Any, mistake: Mistake | None = None) -> Any:
        ahead = np.arange(keys) - np.arange(queries)[:, None]
        rules: dict[Mistake | None, Any] = {
            SELF_HIDDEN: ahead >= 0,
            PEEKS: ahead > 1,
            PAST_HIDDEN: ahead < 0,
        }
        return _filled(rules.get(mistake, _future(queries, keys)), like)

    mistakes = variants(model, SELF_HIDDEN, PEEKS, PAST_HIDDEN)
    mistakes |= _filling_mistakes(_future(queries, keys))
    if queries != keys:
        shapes = (keys, queries), (keys, keys), (queries, queries)
        mistakes[SIZES] = cases.when(lambda got, like: got.shape in shapes)
    code = f"causal_mask({queries}, {keys}, like)"
    return cases.value(kind, code, model, mistakes=mistakes, like=like)


def gradient_case(kind: str, queries: int, keys: int) -> Case:
    """Finite differences find that a hidden score changes nothing."""
    return cases.gradient(
        kind,
        f"(scores + causal_mask({queries}, {keys}, scores)).softmax(-1)",
        lambda scores: softmax(np.where(_future(queries, keys), -np.inf, scores)),
        scores=cases.normal(queries, keys),
    )


MASKS = Piece(
    id="attention-masks",
    title="Masks",
    points=12,
    module="autograd_lib.nn.functional.attention",
    targets=("hiding_mask", "causal_mask"),
    forbids=("autograd_lib.nn.transformer:Transformer.generate_square_subsequent_mask",),
    hints=(
        "For `hiding_mask`, start from zeros of the right shape, dtype and device. Then fill some "
        "of the places.",
        "Write down the causal mask for three positions. In row $i$, which columns $j$ are hidden?",
        "Compare a row of key positions with a column of query positions: broadcasting gives the "
        "whole table of $j > i$. Or look at `x.triu(k)`, which keeps what lies $k$ or more places "
        "above the diagonal, and sets the rest to 0.",
    ),
    cases=(
        hiding_case("a row of bools", [0, 1, 0], cases.normal(1, dtype=np.float32)),
        hiding_case("a table of bools, for float64", [[1, 0, 0], [0, 1, 1]], cases.normal(2)),
        causal_case("three positions", 3, 3, cases.normal(1, dtype=np.float32)),
        causal_case("more keys than queries, for float64", 2, 4, cases.normal(2)),
        gradient_case("no gradient reaches the future", 3, 3),
        cases.since(2, causal_case("fewer keys than queries", 4, 2, cases.normal(1))),
        cases.since(2, hiding_case("a batch of tables", [[[1, 0]], [[0, 0]]], cases.normal(2, 2))),
    ),
)
