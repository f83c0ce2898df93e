"""Two rules that mirror each other: a copy's gradient is a sum, and a sum's gradient a copy."""

import math
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.diagnosis.numbers import GRAPH_CUT
from graders.exercises.autograd.common import (
    ENGINE,
    NESTED_PASS,
    confined,
    error_says,
    refused_shape,
    rule,
    true_gradients,
)

Shape = tuple[int, ...]

AVERAGED = Mistake(
    "averaged",
    "The gradient is divided by the number of entries, as for a mean. Nothing here is divided: "
    "each use of an entry counts in full.",
)
TO_NOTHING = Mistake(
    "stretched-to-zero",
    "A dim of size 1 can also be stretched to size 0. It has changed then too, but not grown.",
)
SEVERAL_NEW = Mistake(
    "several-new-dims",
    "One new dim at the front works, but several do not. Remember that the dims get new numbers "
    "each time that a sum removes one.",
)
MISALIGNED = Mistake(
    "misaligned",
    "The wrong dims are summed when `grad` has more dims than `shape`. Shapes are lined up on the "
    "right. So the new dims are at the front, and while they are there, a dim has different "
    "numbers in `shape` and in `grad`.",
)
NEW_DIMS = Mistake(
    "new-dims",
    "The dims that broadcasting put in front are not handled. They must be summed, and be gone "
    "from the result.",
)
STRETCHED_DIMS = Mistake(
    "stretched-dims",
    "The dims that were stretched from size 1 are not handled. They must be summed, and stay in "
    "the result with size 1.",
)
EMPTY_TUPLE = Mistake(
    "empty-dims",
    "Everything is summed when there is nothing to sum. `sum` takes an empty tuple of dims to "
    "mean all of them.",
)


def _totals(grad: np.ndarray, shape: Shape) -> np.ndarray:
    """Add each entry of `grad` to the entry that it is a copy of."""
    size = math.prod(shape)
    owners = np.broadcast_to(np.arange(size).reshape(shape), grad.shape)
    return np.bincount(owners.ravel(), grad.ravel(), size).reshape(shape).astype(grad.dtype)


def undo(kind: str, large: Shape, shape: Shape, dtype: type = np.float64) -> cases.Case:
    """Unbroadcast a gradient of shape `large` to `shape`."""
    new = len(large) - len(shape)
    stretched = large[new:] != shape

    def right(grad: np.ndarray) -> np.ndarray:
        return _totals(grad, shape)

    mistakes = confined(
        {
            TO_NOTHING: 0 in large,
            SEVERAL_NEW: new > 1,
            MISALIGNED: new > 0 and shape != (),
            NEW_DIMS: new > 0,
            STRETCHED_DIMS: stretched,
        },
        right,
    )
    if 0 not in large:
        mistakes[AVERAGED] = lambda grad: right(grad) * math.prod(shape) / grad.size
    if large == shape:
        mistakes[EMPTY_TUPLE] = cases.when(
            lambda got, grad: isinstance(got, Exception) or np.isclose(got, grad.sum()).all()
        )
    code = f"unbroadcast(grad, {shape})"
    return cases.value(kind, code, right, mistakes=mistakes, grad=cases.normal(*large, dtype=dtype))


UNBROADCAST = Piece(
    id="autograd-unbroadcast",
    title="Undo broadcasting",
    points=6,
    module="autograd_lib.ops.broadcasting",
    targets=("unbroadcast",),
    needs=ENGINE,
    forbids=(
        "autograd_lib.ops.broadcasting:summed_to",
        "autograd_lib.ops.broadcasting:sum_to_size",
    ),
    hints=(
        "Treat the two kinds of stretching one after the other. How many dims does `grad` have "
        "that `shape` has not, and where are they?",
        "Sum the new dims away first. After that the two shapes have the same length, and you can "
        "compare them place by place.",
        "Where the sizes still differ, the operand had size 1. Sum over that dim with "
        "`keepdim=True`, so that it stays.",
    ),
    cases=(
        undo("a new dim in front", (2, 3), (3,)),
        undo("a stretched dim", (2, 3), (2, 1)),
        undo("nothing to undo", (2, 3), (2, 3)),
        undo("a square gradient, for a row", (2, 2), (1, 2)),
        undo("a square gradient, for a vector", (2, 2), (2,)),
        undo("a single number", (2, 3), ()),
        undo("new and stretched dims together", (2, 3, 2), (3, 1)),
        undo("two new dims, in float32", (2, 3, 2), (2,), np.float32),
        undo("two stretched dims", (2, 2, 3), (1, 2, 1)),
        undo("a dim stretched to size 0", (2, 0), (2, 1)),
        cases.since(2, undo("a new dim that has size 1", (1, 3), (3,))),
        cases.since(2, undo("a dim that has size 1 in both shapes", (2, 1, 3), (1, 1, 3))),
        cases.since(2, undo("a single number that was not stretched", (), ())),
        cases.gradient(
            "the gradients of a + b",
            "a + b",
            lambda a, b: a + b,
            a=cases.normal(2, 1),
            b=cases.normal(3),
        ),
        # Following this graph needs the rule of `sum`, which comes later: see the hidden cases.
        cases.value(
            "the result has a graph, for second derivatives",
            """
            grad = torch.ones(2, 3, requires_grad=True)
            unbroadcast(grad, (3,)).requires_grad, unbroadcast(grad, (2, 1)).requires_grad
            """,
            (True, True),
            mistakes={GRAPH_CUT: cases.when(lambda got: False in got)},
        ),
    ),
)

WRONG_PLACE = Mistake(
    "wrong-axis",
    "The gradient is copied along the wrong dim. Broadcasting puts missing dims at the front, so "
    "each summed dim must first come back, with size 1, where it was. Remember that `unsqueeze` "
    "and `reshape` return a new tensor.",
)
NOT_EXPANDED = Mistake(
    "not-expanded",
    "The gradient is not copied out to `input_shape`. Each entry of the input needs its own copy, "
    "and the engine does not broadcast for you. Remember that `expand` returns a new tensor.",
)
KEEPDIM = Mistake(
    "keepdim",
    "Only sums with `keepdim` are wrong. There the summed dims are still in `grad`, so do not add "
    "them again. But `grad` must still be expanded.",
)
RESHAPED = Mistake(
    "reshape-for-expand",
    "`reshape` is asked for a shape with another number of entries. It cannot copy: use it only "
    "to put in dims of size 1, and `expand` for the copies.",
)
SEVERAL_DIMS = Mistake(
    "several-dims",
    "One summed dim works, but several do not. Each must come back, and putting one back changes "
    "the numbers of those after it.",
)


def summed(
    kind: str,
    shape: Shape,
    dim: int | Shape | None = None,
    keepdim: bool = False,
    dtype: type = np.float64,
    order: int = 1,
) -> cases.Case:
    """The gradient of a sum over `dim` of a tensor of `shape`."""

    def forward(x: Any) -> Any:
        return x.sum(dim, keepdims=keepdim)

    def misplaced(got: Any, x: np.ndarray, upstream: np.ndarray) -> bool:
        if isinstance(got, Exception):
            return not keepdim and "cannot be expanded" in str(got)
        copied = set(got["x"].flat) == set(upstream.flat)
        return copied and not np.allclose(got["x"], right(upstream, x=x)["x"], atol=1e-4)

    def averaged(x: np.ndarray, upstream: np.ndarray) -> dict[str, np.ndarray]:
        return {"x": right(upstream, x=x)["x"] * upstream.size / x.size}

    right = true_gradients(forward)
    several = isinstance(dim, tuple) or (dim is None and len(shape) != 1)
    mistakes = confined({KEEPDIM: keepdim, SEVERAL_DIMS: several}, right) | {
        WRONG_PLACE: cases.when(misplaced),
        AVERAGED: averaged,
        RESHAPED: error_says("is invalid for input of size"),
        NOT_EXPANDED: refused_shape(
            lambda got, x, upstream: math.prod(got) == upstream.size < x.size
        ),
    }
    arguments = ("" if dim is None else str(dim)) + ", keepdim=True" * keepdim
    x = cases.normal(*shape, dtype=dtype)
    return rule(kind, f"x.sum({arguments})", forward, mistakes, order, x=x)


SUM = Piece(
    id="autograd-sum",
    title="The backward rule of sum",
    points=4,
    module="autograd_lib.ops.reductions",
    targets=("Sum.backward",),
    needs=(*ENGINE, "autograd-unbroadcast", "autograd-mul"),
    forbids=NESTED_PASS,
    hints=(
        "Start with `keepdim=True`. Then `grad` already has a 1 in the place of each summed dim. "
        "Which one call gives it the input's shape?",
        "Without `keepdim`, first make `grad` look as if `keepdim` had been true. For an input of "
        "shape `(2, 3, 4)` and `dims = (0, 2)`, it must go from `(3,)` to `(1, 3, 1)`.",
        "Unsqueeze at each of `dims`, from the smallest to the largest. Then expand.",
    ),
    cases=(
        summed("all of a vector", (3,)),
        summed("the rows of a square matrix", (2, 2), 1),
        summed("the columns of a square matrix", (2, 2), 0),
        summed("unequal sizes, with a negative dim", (2, 3), -1),
        summed("keepdim", (2, 3), 1, keepdim=True),
        summed("all of a matrix", (2, 3)),
        summed("two dims at once", (2, 3, 2), (0, 2)),
        cases.since(2, summed("two dims at once, with keepdim", (2, 3, 2), (0, 1), keepdim=True)),
        cases.since(2, summed("another dim has size 1", (1, 2, 3), 1)),
        cases.since(2, summed("a single number", ())),
        summed("float32", (3, 2), 0, dtype=np.float32),
        summed("second derivative", (2, 3), 1, order=2),
    ),
)
