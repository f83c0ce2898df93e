"""The largest cell of each window: max pooling, forward and backward."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.autograd.common import NESTED_PASS, refused_shape, rule
from graders.exercises.nn.models import TENSOR_RETURNED, error_says, returned_a_tensor

WRONG_DIM = Mistake(
    "wrong-dimension", "You take the maximum along the wrong dimension. The cells are dimension 0."
)
DIM_KEPT = Mistake("dimension-kept", "The result still has dimension 0. It should be gone.")
FROM_ZERO = Mistake(
    "maximum-from-zero", "A window of negative numbers gives 0. Start from a cell, and not from 0."
)
FROM_INFINITY = Mistake(
    "maximum-from-infinity", "Integers cannot hold minus infinity. Start from a cell instead."
)
EVERY_CELL = Mistake(
    "every-cell",
    "Cells that did not win get a gradient too. A small change in them does not change the result.",
)
TIMES_VALUE = Mistake(
    "value-for-slope", "You multiply by the winner's value. The slope of a maximum is just 1."
)
ONE_WINNER = Mistake(
    "one-winner-in-all", "Only one window passes its gradient on. Each has a winner of its own."
)
GRAD_SHAPE = Mistake(
    "shape-of-grad",
    "Your gradient has one number for each window. It needs one for each cell of each window.",
)
ALL_TIED = Mistake(
    "tie-to-all",
    "In a tie, every equal cell gets the whole gradient, so it counts several times. Only the "
    "first should get it.",
)
SHARED = Mistake("tie-shared", "In a tie, your cells split the gradient. The first should get all.")
LAST_TIED = Mistake("tie-to-last", "In a tie, your last cell wins. It should be the first.")
RESULT_SAVED = Mistake(
    "result-saved",
    "`backward` depends on the result of `forward`, which a later layer has changed in place. "
    "Work from `cells`, and do not save the result.",
)


def value_case(kind: str, cells: Any) -> Case:
    def other_maximum(got: np.ndarray, cells: np.ndarray) -> bool:
        return any(np.array_equal(got, cells.max(dim)) for dim in (None, *range(1, cells.ndim)))

    mistakes = {
        TENSOR_RETURNED: cases.when(returned_a_tensor),
        WRONG_DIM: cases.when(other_maximum),
        DIM_KEPT: lambda cells: cells.max(0)[None],
        FROM_ZERO: lambda cells: cells.max(0, initial=0),
        FROM_INFINITY: error_says("infinity to integer"),
    }
    code = "LargestCell.apply(cells)"
    return cases.value(kind, code, lambda cells: cells.max(0), mistakes=mistakes, cells=cells)


def gradient_case(kind: str, cells: Any, order: int = 1) -> Case:
    mistakes = {
        EVERY_CELL: cases.when(lambda got, cells, upstream: got["cells"].all()),
        TIMES_VALUE: lambda cells, upstream: {"cells": upstream * cells * (cells == cells.max(0))},
        ONE_WINNER: lambda cells, upstream: {"cells": upstream * (cells == cells.max())},
        GRAD_SHAPE: refused_shape(lambda shape, cells, upstream: shape == upstream.shape),
    }
    code = "LargestCell.apply(cells)"
    return rule(kind, code, lambda cells: cells.max(0), mistakes, order, cells=cells)


def _winners(cells: np.ndarray, mistake: Mistake | None = None) -> np.ndarray:
    """Each cell's fraction of its window's gradient, one window at a time."""
    fractions = np.zeros_like(cells)
    for window in np.ndindex(cells.shape[1:]):
        values, own = cells[:, *window], fractions[:, *window]
        tied = np.flatnonzero(values == max(values))
        chosen = {None: tied[0], LAST_TIED: tied[-1]}.get(mistake, tied)
        own[chosen] = 1 / len(tied) if mistake is SHARED else 1
    return fractions


def tie_case(kind: str, cells: np.ndarray) -> Case:
    """Finite differences cannot judge a tie, so the expected gradient is written out."""

    def gradient(mistake: Mistake | None) -> Any:
        return lambda cells, upstream: upstream * _winners(cells, mistake)

    return cases.value(
        kind,
        "LargestCell.apply(cells.requires_grad_()).backward(upstream)\ncells.grad",
        gradient(None),
        mistakes={mistake: gradient(mistake) for mistake in (ALL_TIED, SHARED, LAST_TIED)},
        cells=cells,
        upstream=cases.normal(*cells.shape[1:]),
    )


MAX_POOL = Piece(
    id="convolution-max-pool",
    title="Max pooling",
    points=20,
    module="autograd_lib.ops.windows",
    targets=("LargestCell.forward", "LargestCell.backward"),
    forbids=NESTED_PASS,
    hints=(
        "In `backward`, make a mask with the shape of `cells` that is true once in each window. "
        "Then `grad` broadcasts against it.",
        "Comparing with the maximum marks every cell of a tie. `argmax` gives one position, and it "
        "is the first.",
        "For each cell number $k$, the gradient is $g$ where the winner's number is $k$, and 0 "
        "elsewhere. Stack these, or compare the winners with an `arange` that broadcasts.",
    ),
    cases=(
        value_case("two windows of three cells", np.array([[1, -4], [5, -2], [3, -6]], np.float32)),
        gradient_case("the gradient of two windows", np.array([[1.5, -4], [5, -2], [3, -0.5]])),
        gradient_case("a batch, in float32", cases.distinct(4, 2, 1, 3, dtype=np.float32)),
        tie_case("ties", np.array([[0.0, 1, 7], [0, 2, 3], [0, 2, 7]])),
        cases.value(
            "a result that is changed in place",
            """
            result = LargestCell.apply(cells.requires_grad_())
            result.relu_().sum().backward()
            cells.grad
            """,
            np.array([[0.0, 0], [1, 0]]),
            mistakes={RESULT_SAVED: error_says("inplace operation")},
            cells=np.array([[1.0, -4], [5, -2]]),
        ),
        gradient_case("second derivative", cases.distinct(3, 2), order=2),
        cases.since(2, value_case("whole numbers", np.array([[3, -7], [8, -9]]))),
        cases.since(2, gradient_case("a single cell in each window", cases.distinct(1, 2))),
        cases.since(
            2,
            cases.gradient(
                "cells that are not contiguous",
                "LargestCell.apply(x.permute(2, 1, 0))",
                lambda x: x.T.max(0),
                x=cases.distinct(2, 2, 3),
            ),
        ),
    ),
)
