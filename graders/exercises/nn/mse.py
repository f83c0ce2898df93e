"""Squared errors and the reductions."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, is_raised_by_hand, variants

NOT_SQUARED = Mistake("not-squared", "The differences are not squared.")
SQUARES_FIRST = Mistake("squares-first", "You subtract the squares. Square the difference.")
ONE_SQUARED = Mistake(
    "one-side-squared", "Only one of the two is squared. `**` comes before `-`: use brackets."
)
DOUBLED = Mistake("doubled", "The difference is multiplied by 2. A power is written `**`.")
ONE_DIM = Mistake(
    "one-dim-reduced", "Some dimensions are left. The mean and the sum use all the entries."
)
REDUCED_EARLY = Mistake(
    "reduced-early",
    "`squared_errors` keeps every entry. Reducing them is the other function's job.",
)
BY_ROWS = Mistake(
    "mean-by-rows", "The mean divides by the number of rows. Divide by the number of entries."
)
SUM_FOR_MEAN = Mistake("mean-and-sum", "The mean and the sum are mixed up.")
SILENT = Mistake(
    "silent-broadcast",
    "These shapes differ, and you broadcast them with no warning. Compare the shapes themselves.",
)
ALWAYS_WARNS = Mistake(
    "always-warns",
    "You warn although the shapes are equal. Warn only where `!=` finds the two shapes different.",
)
STOPS = Mistake(
    "raises-for-shapes",
    "You raise an error when the shapes differ. Only call `warn_about_shapes`, with no `raise`, "
    "and carry on.",
)
SHAPES_PASSED = Mistake(
    "shapes-passed", "`warn_about_shapes` takes the two tensors, and not their shapes."
)
RESHAPES = Mistake(
    "shapes-mended",
    "You change a shape to make the two fit. After the warning, leave both as they are, and let "
    "them broadcast.",
)
NONE_REFUSED = Mistake(
    "none-refused",
    'The reduction "none" is refused. It is a string in small letters, and not Python\'s `None`.',
)


def squares(x: Any, y: Any, mistake: Mistake | None = None) -> Any:
    """The squared errors in NumPy."""
    if mistake is NOT_SQUARED:
        return np.abs(x - y)
    if mistake is SQUARES_FIRST:
        return x * x - y * y
    if mistake is ONE_SQUARED:
        return x - y * y
    return 2 * (x - y) if mistake is DOUBLED else np.square(x - y)


def reduction_case(kind: str, reduction: str, x: Any) -> Case:
    """Compare one reduction."""

    def model(x: Any, mistake: Mistake | None = None) -> Any:
        if reduction == "none":
            return x
        if (reduction == "sum") != (mistake is SUM_FOR_MEAN):
            return x.sum()
        return x.sum() / (len(x) if mistake is BY_ROWS else x.size)

    code = f'reduce_loss(x, "{reduction}")'
    mistakes = variants(model, BY_ROWS, SUM_FOR_MEAN)
    if reduction != "none":
        mistakes[ONE_DIM] = cases.when(lambda got, x: 0 < got.ndim < x.ndim)
    else:
        mistakes[NONE_REFUSED] = cases.when(lambda got, x: isinstance(got, ValueError))
    return cases.value(kind, code, lambda x: model(x), mistakes=mistakes, x=x)


def warning_case(kind: str, x: Any, y: Any) -> Case:
    """Count the warnings, and compare the errors that come with them."""
    code = """
        import warnings
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            errors = squared_errors(x, y)
        {"warned": len(caught) > 0, "errors": errors}
    """
    differ = x.shape != y.shape
    mistake = SILENT if differ else ALWAYS_WARNS
    mistakes = {mistake: cases.when(lambda got, **_: got["warned"] != differ)}
    if differ:
        mistakes[STOPS] = cases.when(lambda got, **_: is_raised_by_hand(got))
        mistakes[SHAPES_PASSED] = error_says("'Size' object has no attribute 'shape'")
        mistakes[RESHAPES] = cases.when(
            lambda got, x, y: got["errors"].size == x.size == y.size < (x - y).size
        )
    expected = {"warned": differ, "errors": squares(x, y)}
    return cases.value(kind, code, expected, mistakes=mistakes, x=x, y=y)


MSE = Piece(
    id="nn-mse",
    title="Mean squared error",
    points=4,
    module="autograd_lib.nn.functional.losses",
    targets=("squared_errors", "reduce_loss"),
    forbids=("autograd_lib.nn.functional.losses:reduce_weighted",),
    hints=(
        "Shapes are tuples, so `==` and `!=` compare them. (3, 1) and (3,) are not equal.",
        "With no `dim`, a tensor's `mean` and `sum` use all of its entries.",
    ),
    cases=(
        cases.value(
            "entry by entry",
            "squared_errors(x, y)",
            lambda x, y: squares(x, y),
            mistakes={
                **variants(squares, SQUARES_FIRST, ONE_SQUARED, DOUBLED),
                REDUCED_EARLY: cases.when(lambda got, **_: got.shape == ()),
                NOT_SQUARED: cases.when(
                    lambda got, x, y: np.shape(got) == x.shape and np.allclose(abs(got), abs(x - y))
                ),
            },
            x=np.array([1, 5, -2], np.float32),
            y=np.array([3, 2, 2], np.float32),
        ),
        warning_case(
            "no warning for equal shapes", np.array([[1.0], [2.0]]), np.array([[3.0], [2.0]])
        ),
        warning_case("a column against a vector", np.array([[1.0], [2.0]]), np.array([1.0, 2.0])),
        cases.since(2, warning_case("a column against a matrix", np.ones((2, 1)), np.eye(2))),
        cases.since(2, warning_case("a vector against a row", np.ones(2), np.zeros((1, 2)))),
        reduction_case("the mean", "mean", cases.normal(2, 3, dtype=np.float32)),
        reduction_case("the sum", "sum", cases.normal(2, 3)),
        reduction_case("no reduction", "none", cases.normal(2, 3)),
        cases.raises(
            "an unknown reduction", 'reduce_loss(x, "average")', ValueError, x=cases.normal(2)
        ),
        cases.gradient(
            "gradients of the whole loss",
            "F.mse_loss(x, y)",
            lambda x, y: squares(x, y).mean(),
            x=cases.normal(2, 3),
            y=cases.normal(2, 3),
        ),
        cases.since(
            2,
            cases.gradient(
                "gradients of a sum over three dimensions",
                'reduce_loss(x, "sum") + reduce_loss(reduce_loss(x, "none"), "mean")',
                lambda x: x.sum() + x.mean(),
                x=cases.normal(2, 3, 2),
            ),
        ),
    ),
)
