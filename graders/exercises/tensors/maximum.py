"""The largest values along a dimension, and where they are."""

from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import RAW_ARRAYS, error_says
from graders.exercises.tensors.marking import MARKING

SWAPPED = Mistake("pair-swapped", "The pair is the wrong way round: the values come first.")
SMALLEST = Mistake("smallest", "These are the smallest values, not the largest.")
ALWAYS_KEPT = Mistake(
    "dim-kept",
    "Without `keepdim`, dimension `dim` must be gone from both tensors. It is still there.",
)
NEVER_KEPT = Mistake(
    "keepdim-ignored", "With `keepdim`, dimension `dim` must stay in both tensors, with size 1."
)
INVERTED = Mistake(
    "keepdim-inverted", "`keepdim` works the wrong way round: True must keep the dimension."
)
UNEQUAL = Mistake(
    "shapes-unequal",
    "`values` and `indices` have different shapes. Whatever you do to dimension `dim` of one, do "
    "it to the other too.",
)
FLAT_INDICES = Mistake(
    "gather-indices",
    "`gather` gets indices that do not fit `x`. They need as many dimensions as `x`, so dimension "
    "`dim` must still be there, with size 1, even when `keepdim` is False.",
)
INDEXED = Mistake(
    "indexed",
    "The indices seem to stand in square brackets, which pick whole rows or columns. `gather` "
    "picks one entry for each index.",
)
GATHERED_FROM_INDICES = Mistake(
    "gather-swapped",
    "`gather` gets the values as its indices. The call is `x.gather(dim, indices)`.",
)
NO_DIM = Mistake("no-dim", "`argmax` searches the whole tensor. Give it `dim`.")
NOT_A_PAIR = Mistake("not-a-pair", "One tensor is returned. Return both: `values, indices`.")
_FIXED_DIM = "{} along dimension {}, whatever `dim` says. Pass `dim` on to every step."
OVER_SQUEEZED = Mistake(
    "over-squeezed", "Every dimension of size 1 is removed. Only dimension `dim` should go."
)
LAST_TIE = Mistake("last-tie", "When values tie, the last index wins here. The first one should.")


def _largest(x: Any, dim: int, keepdim: bool) -> tuple[np.ndarray, np.ndarray]:
    return x.max(dim, keepdims=keepdim), x.argmax(dim, keepdims=keepdim).astype(np.int64)


def _are_right(pair: Any, expected: tuple[np.ndarray, np.ndarray]) -> bool:
    return all(map(np.array_equal, map(np.ravel, pair), map(np.ravel, expected)))


def _is_indexed(got: Any) -> bool:
    if isinstance(got, IndexError):
        return "out of bounds for axis" in str(got)
    return bool(got[0].size > got[1].size)


def _along_fixed(x: Any, steps: tuple[int | None, int, int], keepdim: bool) -> list[np.ndarray]:
    """The pair, if each of the three steps works along a dimension of its own."""
    search, pick, drop = steps
    indices = x.argmax(search, keepdims=True)
    where = list(np.indices(indices.shape))
    where[pick] = indices
    pair = [x[tuple(where)], indices]
    return pair if keepdim or indices.shape[drop] != 1 else [part.squeeze(drop) for part in pair]


def finds(kind: str, x: Any, dim: int, keepdim: bool = False) -> cases.Case:
    def last(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, indices = _largest(np.flip(x, dim), dim, keepdim)
        return values, x.shape[dim] - 1 - indices

    def squeezed(x: np.ndarray) -> list[np.ndarray]:
        return [part if keepdim else part.squeeze() for part in _largest(x, dim, keepdim)]

    def smallest(x: Any) -> tuple[np.ndarray, np.ndarray]:
        return x.min(dim, keepdims=keepdim), x.argmin(dim, keepdims=keepdim)

    mistakes: dict[Mistake, Any] = {
        SWAPPED: lambda x: _largest(x, dim, keepdim)[::-1],
        SMALLEST: smallest,
        ALWAYS_KEPT: lambda x: _largest(x, dim, True),
        NEVER_KEPT: lambda x: _largest(x, dim, False),
        OVER_SQUEEZED: squeezed,
        LAST_TIE: last,
        INVERTED: lambda x: _largest(x, dim, not keepdim),
        NOT_A_PAIR: cases.when(lambda got, x: isinstance(got, np.ndarray)),
        UNEQUAL: cases.when(
            lambda got, x: got[0].shape != got[1].shape and _are_right(got, _largest(x, dim, False))
        ),
        INDEXED: cases.when(lambda got, x: _is_indexed(got)),
        GATHERED_FROM_INDICES: error_says("for index, but got"),
        NO_DIM: partial(_along_fixed, steps=(None, dim, dim), keepdim=keepdim),
        FLAT_INDICES: error_says("an index of shape"),
    }
    for fixed in (0, 1, -1):
        for what, steps in {
            "The code always works": (fixed, fixed, fixed),
            "`argmax` always searches": (fixed, dim, dim),
            "`gather` always picks": (dim, fixed, dim),
            "`squeeze` always works": (dim, dim, fixed),
        }.items():
            mistake = Mistake("dim-ignored", _FIXED_DIM.format(what, fixed))
            mistakes[mistake] = partial(_along_fixed, steps=steps, keepdim=keepdim)
    code = f"max_along(x, {dim}, keepdim={keepdim})"
    return cases.value(kind, code, lambda x: _largest(x, dim, keepdim), mistakes=mistakes, x=x)


MAX = Piece(
    id="tensors-max",
    title="The maximum along a dimension",
    points=5,
    module="autograd_lib.ops.sorting",
    targets=("max_along",),
    needs=("tensors-squeeze",),
    forbids=(
        "autograd_lib:Tensor.max",
        "autograd_lib.ops.statistics:kthvalue",
        "autograd_lib.ops.reductions:cummax",
        *(
            f"autograd_lib.ops.sorting:{name}"
            for name in ("amax", "amin", "aminmax", "sort", "topk")
        ),
        *(f"numpy:{name}" for name in ("max", "amax", "sort")),
    ),
    hints=(
        "Find the indices first. Then use them to pick the values out of `x`.",
        "`gather` wants indices with as many dimensions as `x`. So keep the dimension while you "
        "work, whatever the caller's `keepdim` is.",
        "Look at `keepdim` only at the end. If it is False, squeeze dimension `dim`, and no other, "
        "out of both tensors.",
    ),
    cases=(
        finds("a vector", np.array([1.0, 5.0, 2.0], np.float32), 0),
        finds("each row", cases.distinct(2, 3, dtype=np.float32), 1),
        finds("each column", cases.distinct(2, 3), 0),
        finds("keepdim", cases.distinct(2, 3), 1, keepdim=True),
        finds("a tie", np.array([[4, 7, 7], [3, 3, 1]]), 1),
        finds("negative numbers and a negative dim", np.array([[-3.0, -1.0], [-2.0, -5.0]]), -1),
        finds("another dimension has size 1", cases.distinct(1, 3, 2), 1),
        cases.value(
            "only tensor operations are used",
            f"{MARKING}values, _ = max_along(x.requires_grad_(), 1, False)\n"
            "values, values.requires_grad",
            lambda x: (x.max(1), True),
            mistakes={RAW_ARRAYS: lambda x: (x.max(1), False)},
            x=cases.distinct(2, 3),
        ),
        cases.since(
            2, finds("keepdim, in the middle of three", cases.distinct(2, 3, 2), -2, keepdim=True)
        ),
        cases.since(2, finds("only one entry to choose from", cases.distinct(1, 2), 0)),
        cases.since(2, finds("pixels", np.array([[0, 255], [7, 3]], np.uint8), 1)),
    ),
)
