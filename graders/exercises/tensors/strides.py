"""The strides of a contiguous tensor."""

from math import prod

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import ARRAY_MAKERS, Rule, Shape

COLUMN_MAJOR = Mistake(
    "column-major",
    "These strides store the tensor column by column: the first dimension has stride 1. Row by "
    "row, it is the last dimension whose neighbours are next to each other.",
)
OWN_SIZE = Mistake(
    "own-size",
    "Each stride includes the size of its own dimension. One step skips only the "
    "dimensions after it.",
)
BACKWARDS = Mistake(
    "reversed", "The strides are in reverse order. If you work from the right, turn them round."
)
NEXT_SIZE_ONLY = Mistake(
    "next-size-only",
    "Each stride is just the size of the next dimension. One step must skip a whole block, made of "
    "all the dimensions after it.",
)
ALWAYS_ONE = Mistake(
    "scalar-stride",
    "A scalar gets a stride, but it has no dimensions. There is one stride for each.",
)
ADDED = Mistake(
    "sizes-added",
    "The sizes are added up. How many entries are in a block of 3 rows with 5 entries each?",
)
ONE_TOO_MANY = Mistake(
    "one-too-many",
    "There is one stride too many, at the front. The first size is not part of any stride.",
)
FROM_THE_LEFT = Mistake(
    "from-the-left",
    "The product starts with the first size. A stride is made of the sizes after its dimension, so "
    "walk through the shape from the right.",
)
SHIFTED = Mistake(
    "size-shifted",
    "Each stride is the one on its right times the wrong size. It needs the size of that dimension "
    "on the right, not its own.",
)
NOT_RESET = Mistake(
    "not-reset", "The product goes on from the last stride. Start it at 1 again for each dimension."
)
FIRST_SKIPPED = Mistake(
    "first-skipped",
    "The first stride is never computed. A `range` stops before its end, so counting down to "
    "position 0 needs the end -1.",
)
SIZE_ONE = Mistake(
    "size-one", "A dimension of size 1 gets a special stride. It follows the rule like any other."
)
EQUAL_SIZES = Mistake(
    "found-by-size",
    "The code goes wrong only when a size occurs twice. Looking a size up, as `shape.index` does, "
    "always finds the first one. Loop over the positions instead.",
)


def _sums(shape: Shape) -> list[int]:
    return [sum(shape[start + 1 :]) for start in range(len(shape))]


def _strides(shape: Shape) -> np.ndarray:
    return np.array(np.empty(shape, np.uint8).strides)


STRIDE = Rule(
    "contiguous_strides",
    ("shape",),
    {
        COLUMN_MAJOR: lambda shape: tuple(_strides(shape[::-1])[::-1]),
        OWN_SIZE: lambda shape: tuple(_strides(shape) * shape),
        BACKWARDS: lambda shape: tuple(_strides(shape)[::-1]),
        NEXT_SIZE_ONLY: lambda shape: (*shape, 1)[1:],
        ALWAYS_ONE: lambda shape: tuple(_strides(shape)) or (1,),
        ONE_TOO_MANY: lambda shape: (prod(shape), *_strides(shape)),
        FROM_THE_LEFT: lambda shape: tuple(_strides(shape[::-1])),
        SHIFTED: lambda shape: tuple(_strides((1, *shape)[:-1])),
        NOT_RESET: lambda shape: tuple(np.cumprod(_strides(shape))),
        FIRST_SKIPPED: lambda shape: (1, *_strides(shape)[1:]) if shape else (),
        SIZE_ONE: lambda shape: tuple(np.where(np.equal(shape, 1), 0, _strides(shape))),
        EQUAL_SIZES: lambda shape: tuple(_strides(shape)[shape.index(size)] for size in shape),
        ADDED: lambda shape: tuple(1 + total for total in _sums(shape)),
        Mistake(ADDED.id, f"{ADDED.text} Look at your `sum`."): (
            lambda shape: tuple(total or 1 for total in _sums(shape))
        ),
    },
)

STRIDES = Piece(
    id="tensors-strides",
    title="Contiguous strides",
    points=4,
    module="autograd_lib.shapes",
    targets=("contiguous_strides",),
    forbids=ARRAY_MAKERS,
    hints=(
        "Start with the last dimension. Its stride is always the same. How do you get from one "
        "stride to the one on its left?",
        "The stride of a dimension is the product of all the sizes after it. The product of no "
        "sizes at all is 1.",
    ),
    cases=(
        STRIDE.gives("a vector", (5,), to=(1,)),
        STRIDE.gives("a matrix", (2, 3), to=(3, 1)),
        STRIDE.gives("three dimensions", (4, 3, 5), to=(15, 5, 1)),
        STRIDE.gives("sizes of 1", (3, 1, 4, 1), to=(4, 4, 1, 1)),
        STRIDE.gives("a scalar", (), to=()),
        STRIDE.gives_tuple((4, 2), to=(2, 1)),
        cases.since(2, STRIDE.gives("a size that occurs twice", (2, 5, 2, 3), to=(30, 6, 3, 1))),
    ),
)
