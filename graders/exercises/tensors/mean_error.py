"""The repair of a model's error, in which a column is silently broadcast against a vector."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import ARITHMETIC, PRODUCT_SLIPS, SHAPES_CLASH, error_says

ALL_PAIRS = Mistake(
    "all-pairs",
    "Each prediction is compared with every target, and not only with its own. Print the shape of "
    "each tensor on the way: n samples should give n errors.",
)
SIGNED = Mistake(
    "signed", "The errors keep their signs, so too high and too low cancel. Average their sizes."
)
CANCELLED = Mistake(
    "cancelled",
    "The errors are averaged before their signs are removed, so too high and too low cancel.",
)
SQUARED = Mistake("squared", "The errors are squared. This exercise averages their sizes.")
SUMMED = Mistake("summed", "This is the sum of the errors. The exercise asks for their mean.")
DIVIDED_AGAIN = Mistake(
    "divided-again",
    "The result is divided by n once more. That makes it smaller, but it does not mend the cause.",
)
NO_BIAS = Mistake("no-bias", "The bias is left out of the predictions, or has the wrong sign.")
BEST_MATCH = Mistake(
    "best-match",
    "Each prediction is compared with the target that is nearest to it. It must meet its own.",
)
FIRST_ONLY = Mistake(
    "first-only", "Only the first prediction is used. `[0]` picks a row, and `[:, 0]` a column."
)
MISALIGNED = Mistake(
    "misaligned",
    "Two shapes do not broadcast in the line that failed. Print them. The weighted sums need `@`, "
    "since `*` multiplies entry by entry.",
)
ONLY_ASSERTED = Mistake(
    "only-asserted",
    "Your `assert` fails, so it has found something. Print what it compares, and mend that.",
)
NOT_SCALAR = Mistake(
    "not-scalar", "The number is right, but it must be a scalar. Take the mean of all entries."
)
A_NUMBER = Mistake(
    "type", "The result is a Python number. Leave out `item()`: it must be a tensor."
)
SQUEEZED = Mistake(
    "weights-squeezed",
    "With one feature, `squeeze()` leaves a scalar. Name the dimension that should go.",
)
FIXED_SIZE = Mistake(
    "fixed-size", "A new shape does not fit these samples. Their number can be anything: use -1."
)


def _model(summary: Callable[[np.ndarray], Any], sign: int = 1) -> Callable[..., Any]:
    """`summary` gets the table of each prediction minus each target."""
    return lambda samples, weights, bias, targets: summary(
        samples @ weights + sign * bias - targets
    )


def _own(table: np.ndarray) -> np.ndarray:
    return np.abs(table.diagonal())


def averages(kind: str, samples: Any, weights: Any, bias: float, targets: Any) -> cases.Case:
    mistakes = {
        **PRODUCT_SLIPS,
        SQUEEZED: error_says("need at least one dimension"),
        ALL_PAIRS: _model(lambda table: np.abs(table).mean()),
        SIGNED: _model(np.mean),
        CANCELLED: _model(lambda table: np.abs(table.mean())),
        SQUARED: _model(lambda table: (_own(table) ** 2).mean()),
        SUMMED: _model(lambda table: _own(table).sum()),
        DIVIDED_AGAIN: _model(lambda table: np.abs(table).mean() / len(table)),
        NO_BIAS: _model(lambda table: _own(table).mean(), sign=0),
        Mistake(NO_BIAS.id, f"{NO_BIAS.text} It must be added."): _model(
            lambda table: _own(table).mean(), sign=-1
        ),
        BEST_MATCH: _model(lambda table: np.abs(table).min(1).mean()),
        FIRST_ONLY: _model(lambda table: np.abs(table[0]).mean()),
        MISALIGNED: SHAPES_CLASH,
        ONLY_ASSERTED: AssertionError,
        NOT_SCALAR: _model(lambda table: _own(table).mean(keepdims=True)),
        A_NUMBER: cases.when(lambda got, **_: isinstance(got, float)),
        FIXED_SIZE: error_says("is invalid for input"),
    }
    return cases.value(
        kind,
        "mean_error(samples, weights, bias, targets)",
        _model(lambda table: _own(table).mean()),
        mistakes=mistakes,
        samples=samples,
        weights=weights,
        bias=bias,
        targets=targets,
    )


def near_targets(kind: str, count: int, features: int, bias: float) -> cases.Case:
    """The predictions lie far apart, each near its own target, so all pairs give much more."""
    steps = 10.0 * np.arange(count)

    def samples(rng: np.random.Generator) -> np.ndarray:
        return np.column_stack([steps, cases.uniform(count, features - 1, low=-1, high=1)(rng)])

    def weights(rng: np.random.Generator) -> np.ndarray:
        return np.vstack([[1.0], cases.uniform(features - 1, 1, low=-1, high=1)(rng)])

    return averages(kind, samples, weights, bias, lambda rng: steps + cases.normal(count)(rng))


_BASKETS = np.array([[1, 2], [3, 1], [0, 4], [9, 1]], np.float32)
_PRICES = np.array([[2], [3]], np.float32)

MEAN_ERROR = Piece(
    id="tensors-mean-error",
    title="The error that is never 0",
    points=7,
    module="graders.programs.tensors",
    targets=("mean_error",),
    needs=ARITHMETIC,
    repair=True,
    hints=(
        "Run the function's lines one at a time in a new cell. Before you print each shape, say "
        "what it should be. How many errors should four baskets give?",
        "`predictions` has the shape `(4, 1)`, and `targets` has `(4,)`. Apply your broadcasting "
        "rule to these two shapes.",
        "Give both the same shape before you subtract: take a dimension from one, or add one to "
        "the other.",
    ),
    cases=(
        averages("the true prices", _BASKETS, _PRICES, 1.0, np.array([9, 10, 13, 22], np.float32)),
        averages(
            "one too high and one too low",
            _BASKETS[:3],
            _PRICES,
            0.0,
            np.array([6, 14, 12], np.float32),
        ),
        near_targets("one feature", 2, 1, 0.5),
        near_targets("as many samples as features", 3, 3, -1.0),
        near_targets("more samples", 5, 2, 2.0),
    ),
)
