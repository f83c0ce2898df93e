"""Copying out what a window sees."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.convolution.common import (
    MISCOUNTED,
    PICTURES_ONLY,
    Frame,
    counting,
    frame,
    seen,
)
from graders.exercises.nn.models import TENSOR_RETURNED, returned_a_tensor

CELLS_MISPLACED = Mistake(
    "cells-misplaced",
    "The right numbers are there, but the cells are along the wrong dimension. They belong in "
    "dimension 2, after the images and the channels.",
)
SCRAMBLED = Mistake(
    "reshaped-not-moved",
    "The shape is right, but the numbers are in the wrong order. `reshape` keeps the order of the "
    "entries, so it cannot move the cells to another dimension.",
)
BY_COLUMNS = Mistake(
    "cells-by-columns", "Your cells are numbered column by column. Number them row by row."
)
ONE_CELL = Mistake(
    "one-cell-only",
    "Only one cell's pixels are copied. Each cell needs its own place in the result, and the "
    "`return` comes after the loop.",
)
CELLS_ADDED_UP = Mistake(
    "cells-miscounted",
    "The result has room for the wrong number of cells. A 2 by 3 kernel has 6 of them.",
)
NESTED_INDEX = Mistake(
    "index-in-an-index",
    "An index from `cell_slices` is complete: its `...` stands for the images and the channels. "
    "Put nothing else between the square brackets.",
)


def _has_one_cell(got: np.ndarray, right: np.ndarray) -> bool:
    matching = [np.array_equal(got[:, :, at], right[:, :, at]) for at in range(right.shape[2])]
    return got.shape == right.shape and sum(matching) == 1 < len(matching)


def patches_case(kind: str, x: Any, window: Frame) -> Case:
    def moved(x: np.ndarray) -> list[np.ndarray]:
        return [np.moveaxis(seen(x, window), 2, to) for to in (0, 1, -1)]

    def by_columns(x: np.ndarray) -> np.ndarray:
        order = np.arange(np.prod(window.kernel)).reshape(window.kernel).T.ravel()
        return np.asarray(seen(x, window)[:, :, order])

    mistakes = {
        TENSOR_RETURNED: cases.when(returned_a_tensor),
        NESTED_INDEX: cases.when(
            lambda got, x: isinstance(got, IndexError) and "valid indices" in str(got)
        ),
        CELLS_MISPLACED: cases.when(
            lambda got, x: any(np.array_equal(got, each) for each in moved(x))
        ),
        SCRAMBLED: cases.when(
            lambda got, x: any(
                np.array_equal(got, each.reshape(seen(x, window).shape))
                and not np.array_equal(got, seen(x, window))
                for each in moved(x)
            )
        ),
        BY_COLUMNS: by_columns,
        ONE_CELL: cases.when(lambda got, x: _has_one_cell(got, seen(x, window))),
        CELLS_ADDED_UP: cases.when(
            lambda got, x: (
                "out of bounds for axis 2" in str(got)
                or (got.shape[2] != np.prod(window.kernel) and got.shape[2] == sum(window.kernel))
            )
        ),
    }
    if len(window.kernel) != 2:
        mistakes[PICTURES_ONLY] = MISCOUNTED
    code = f"Patches.apply(x, window={window})"
    return cases.value(kind, code, lambda x: seen(x, window), mistakes=mistakes, x=x)


PATCHES = Piece(
    id="convolution-patches",
    title="Patches",
    points=15,
    module="autograd_lib.ops.windows",
    targets=("Patches.forward",),
    needs=("convolution-stops",),
    hints=(
        "Take one index from `cell_slices`, and try it on `image`. Which shape do you get? Which "
        "part of the result is that?",
        "Make an array of the result's shape with `x.xp`, and fill it one cell at a time. Or "
        "collect the parts in a list, and stack them along a new dimension 2.",
    ),
    cases=(
        patches_case("a 2 by 2 window on one image", counting(1, 1, 3, 4), frame(2, 2)),
        patches_case("several images and channels", counting(2, 3, 2, 4), frame(2, 3)),
        patches_case(
            "a stride and a dilation, in float64",
            cases.normal(1, 2, 5, 4),
            frame(2, 2, stride=(2, 1), dilation=(1, 2)),
        ),
        patches_case("integers", counting(1, 1, 4, 4, dtype=np.int64), frame(2, 2, stride=(2, 2))),
        patches_case("a sequence, which has one size", counting(2, 1, 5), frame(3)),
        cases.since(
            2,
            patches_case("a video, which has three sizes", counting(1, 1, 2, 2, 3), frame(1, 2, 2)),
        ),
    ),
)
