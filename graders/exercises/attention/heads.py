"""Splitting the features among the heads, and joining them again."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, variants

SPLIT_BY_RESHAPE = Mistake(
    "split-by-reshape",
    "The shape is right, but a head holds the wrong numbers: whole positions, where it needs some "
    "features of every position. A reshape alone never changes the order of the numbers.",
)
SPLIT_INTERLEAVED = Mistake(
    "split-interleaved",
    "The features are dealt out in turn, like cards. Each head must get `width` neighbours.",
)
NOT_MOVED = Mistake(
    "heads-after-time", "The features are split, but the heads must come before the time."
)
JOIN_BY_RESHAPE = Mistake(
    "join-by-reshape",
    "The shape is right, but a row holds several positions of one head. It needs one position of "
    "every head. Move the heads next to the features before you reshape.",
)
JOIN_INTERLEAVED = Mistake(
    "join-interleaved",
    "The features of the heads alternate. All those of head 0 must come first, then those of "
    "head 1.",
)
VIEW = Mistake(
    "view-after-transpose",
    "After a transpose, the numbers are not in order in memory, so `view` refuses. `reshape` "
    "copies them when it must.",
)
ONE_BATCH_DIM = Mistake(
    "one-batch-dimension",
    "It works with exactly one dimension in front, but there can be none, or several. Count the "
    "dimensions from the end.",
)


def split(x: Any, heads: int, mistake: Mistake | None = None) -> Any:
    """The heads in NumPy."""
    if mistake is SPLIT_INTERLEAVED:
        return np.stack([x[..., head::heads] for head in range(heads)], -3)
    parts = np.stack(np.split(x, heads, -1), -2 if mistake is NOT_MOVED else -3)
    return x.reshape(parts.shape) if mistake is SPLIT_BY_RESHAPE else parts


def join(x: Any, mistake: Mistake | None = None) -> Any:
    """The heads side by side, in NumPy."""
    joined = np.concatenate(list(np.moveaxis(x, -3, 0)), -1)
    if mistake is JOIN_INTERLEAVED:
        return np.moveaxis(x, -3, -1).reshape(joined.shape)
    return x.reshape(joined.shape) if mistake is JOIN_BY_RESHAPE else joined


def _counting(shape: tuple[int, ...], dtype: type) -> Any:
    return np.arange(np.prod(shape), dtype=dtype).reshape(shape)


def _shared_mistakes(batch_dims: int) -> dict[Mistake, Any]:
    mistakes = {VIEW: error_says("view size is not compatible", "reshape(")}
    if batch_dims != 1:
        mistakes[ONE_BATCH_DIM] = cases.when(lambda got, **_: True)
    return mistakes


def split_case(kind: str, shape: tuple[int, ...], heads: int, dtype: type = np.float32) -> Case:
    """Compare the heads of a tensor that counts up from 0."""
    mistakes = variants(split, SPLIT_BY_RESHAPE, SPLIT_INTERLEAVED, NOT_MOVED, ONE_BATCH_DIM)
    mistakes |= _shared_mistakes(len(shape) - 2)
    x = _counting(shape, dtype)
    return cases.value(kind, "split_heads(x, heads)", split, mistakes=mistakes, x=x, heads=heads)


def join_case(kind: str, shape: tuple[int, ...], dtype: type = np.float32) -> Case:
    """Compare the joined heads of a tensor that counts up from 0."""
    mistakes = variants(join, JOIN_BY_RESHAPE, JOIN_INTERLEAVED, ONE_BATCH_DIM)
    mistakes |= _shared_mistakes(len(shape) - 3)
    return cases.value(kind, "join_heads(x)", join, mistakes=mistakes, x=_counting(shape, dtype))


HEADS = Piece(
    id="attention-heads",
    title="Splitting and joining heads",
    points=16,
    module="autograd_lib.nn.functional.attention",
    targets=("split_heads", "join_heads"),
    hints=(
        "Each function is two steps. One only regroups numbers that are neighbours already. The "
        "other changes the order of two dimensions.",
        "`split_heads` passes through the shape `(..., time, heads, width)`. `join_heads` passes "
        "through the same shape, on the way back.",
        "After `*batch, time, features = x.shape`, you can write `x.reshape(*batch, time, ...)`. "
        "`transpose` takes negative dimensions too.",
    ),
    cases=(
        split_case("splitting a batch of one", (1, 2, 6), 2),
        join_case("joining a batch of one", (1, 2, 3, 2)),
        split_case("splitting with no batch", (3, 4), 2),
        join_case("joining with no batch, in float64", (2, 2, 3), np.float64),
        cases.gradient(
            "the gradient of a split",
            "split_heads(x, 3)",
            lambda x: split(x, 3),
            x=cases.normal(2, 2, 6),
        ),
        cases.gradient("the gradient of a join", "join_heads(x)", join, x=cases.normal(2, 2, 3, 2)),
        cases.since(2, split_case("splitting a batch of batches", (2, 2, 1, 4), 2)),
        cases.since(2, join_case("joining a batch of batches", (2, 1, 2, 2, 2))),
        cases.since(
            2,
            cases.value(
                "splitting a tensor that is not contiguous",
                "split_heads(x.transpose(0, 1), 2)",
                lambda x: split(x.swapaxes(0, 1), 2),
                mistakes=_shared_mistakes(1),
                x=_counting((3, 2, 4), np.float32),
            ),
        ),
    ),
)
