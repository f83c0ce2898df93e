"""The distance from each of some samples to each of some others."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import ARITHMETIC, NO_ERROR, OWN_REFUSAL, SHAPES_CLASH
from graders.exercises.tensors.loops import SIZE, loop_free

NOT_A_TENSOR = Mistake(
    "type",
    "The numbers are right, but they must be in a tensor with the dtype of `a`. Use no cast, and "
    "the tensor's own methods in place of NumPy's.",
)
NO_ROOT = Mistake("no-root", "These are the squares of the distances. The square root is missing.")
ABSOLUTE = Mistake(
    "root-too-early",
    "This adds up the sizes of the differences. Square them, then add, and take the root last.",
)
SUM_FIRST = Mistake(
    "sum-too-early",
    "The differences are added before they are squared, so positive and negative ones cancel.",
)
NOT_SQUARED = Mistake("not-squared", "The differences are added up without being squared.")
SQUARED_FIRST = Mistake(
    "squared-first",
    "Entries are squared before they are subtracted. Put `(...)` round the difference.",
)
HALVED = Mistake(
    "precedence", "The sum is halved, and has no root. Python reads `s ** 1/2` as `(s ** 1) / 2`."
)
NOT_SUMMED = Mistake("not-summed", "The squares are never added up. Sum along the features.")
RESHAPED = Mistake(
    "reshaped",
    "The rows of an input are mixed up. `view` and `reshape` keep the order of the storage, so "
    "they cannot swap two dimensions. Use them only to add a size of 1.",
)
SQUEEZED = Mistake(
    "squeezed", "`squeeze()` also removes `n` or `m` when it is 1. The result is always `(n, m)`."
)
AVERAGED = Mistake("averaged", "The squares are averaged. A distance adds them up.")
ADDED = Mistake("rows-added", "The two rows are added. A distance starts from their difference.")
WRONG_DIM = Mistake(
    "wrong-dim",
    "The sum runs over the wrong dimension, or over all. Of the shape `(n, m, d)`, only `d` should "
    "disappear.",
)
KEPT = Mistake("dim-kept", "The result has a last dimension of size 1. Leave out `keepdim`.")
NOT_PAIRED = Mistake(
    "not-paired",
    "The rows of `a` meet the rows of `b` one to one, or not at all. To get every pair, `n` and "
    "`m` must be in different dimensions, and each must meet a size of 1.",
)
COUNTS_COMPARED = Mistake(
    "counts-compared",
    "Your code refuses `a` and `b` although their rows have one length, `shape[1]`. They may have "
    "different numbers of rows.",
)
UNCHECKED = Mistake(
    "no-error",
    "Rows of different lengths are accepted, because a length of 1 broadcasts. Compare the two "
    "lengths yourself.",
)


def between(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.linalg.norm(a[:, None] - b, axis=2)


def measures(kind: str, a: Any, b: Any) -> cases.Case:
    def summed_wrongly(got: np.ndarray, a: np.ndarray, b: np.ndarray) -> bool:
        wrong = [np.sqrt(((a[:, None] - b) ** 2).sum(axis)) for axis in (0, 1, None)]
        return any(got.shape == each.shape and np.allclose(got, each) for each in wrong)

    mistakes = {
        NOT_A_TENSOR: between,
        NO_ROOT: lambda a, b: between(a, b) ** 2,
        ABSOLUTE: lambda a, b: np.abs(a[:, None] - b).sum(2),
        SUM_FIRST: lambda a, b: np.abs((a[:, None] - b).sum(2)),
        NOT_SQUARED: lambda a, b: np.sqrt((a[:, None] - b).sum(2)),
        SQUARED_FIRST: lambda a, b: np.sqrt((a[:, None] ** 2 - b**2).sum(2)),
        Mistake(SQUARED_FIRST.id, f"{SQUARED_FIRST.text} Only `b` is squared."): (
            lambda a, b: np.sqrt((a[:, None] - b**2).sum(2))
        ),
        HALVED: lambda a, b: between(a, b) ** 2 / 2,
        NOT_SUMMED: lambda a, b: np.abs(a[:, None] - b),
        RESHAPED: lambda a, b: between(a, b.reshape(b.shape[::-1]).T),
        SQUEEZED: lambda a, b: between(a, b).squeeze(),
        AVERAGED: lambda a, b: between(a, b) / a.shape[1] ** 0.5,
        ADDED: lambda a, b: between(a, -b),
        WRONG_DIM: cases.when(summed_wrongly),
        KEPT: lambda a, b: between(a, b)[..., None],
        NOT_PAIRED: SHAPES_CLASH,
        COUNTS_COMPARED: OWN_REFUSAL,
    }
    return cases.value(kind, "pairwise_distances(a, b)", between, mistakes=mistakes, a=a, b=b)


def refuses(kind: str, a: Any, b: Any) -> cases.Case:
    call = "pairwise_distances(a, b)"
    return cases.raises(kind, call, RuntimeError, mistakes={UNCHECKED: NO_ERROR}, a=a, b=b)


_POINTS = np.array([[0, 0, 1], [3, -4, 1], [2, 2, 2], [-1, 5, 0]], np.float32)

DISTANCES = Piece(
    id="tensors-distances",
    title="Every distance at once",
    points=7,
    module="graders.programs.tensors",
    targets=("pairwise_distances",),
    needs=ARITHMETIC,
    forbids=("autograd_lib.ops.statistics:cdist",),
    hints=(
        "Aim for one tensor of shape `(n, m, d)`, in which `[i, j]` is row `i` of `a` minus row "
        "`j` of `b`. The rest is a reduction.",
        "Write `(n, d)` above `(m, d)`. Where must a 1 go in the first, so that the two broadcast "
        "to `(n, m, d)`? `unsqueeze` puts it there.",
        "Square the differences, sum along the last dimension, and take the root.",
    ),
    cases=(
        measures(
            "two points and three points",
            np.array([[0, 0], [3, 0]], np.float32),
            np.array([[3, 4], [0, 4], [3, 0]], np.float32),
        ),
        measures("one row each", _POINTS[:1], _POINTS[1:2]),
        measures("the same rows on both sides", _POINTS, _POINTS),
        measures("one feature", np.array([[1.0], [4.0], [-2.0]]), np.array([[0.0], [6.0]])),
        measures("longer rows, in float64", cases.normal(3, 5), cases.normal(2, 5)),
        loop_free(
            "no loop",
            f"a, b = torch.randn({SIZE}, {SIZE}), torch.randn({SIZE}, {SIZE})",
            "pairwise_distances(a, b)",
            (SIZE, SIZE),
            "One subtraction can make all the pairs, if the shapes broadcast to `(n, m, d)`.",
        ),
        refuses("the rows of b have length 1", cases.normal(2, 3), cases.normal(2, 1)),
        refuses("the rows of a have length 1", cases.normal(2, 1), cases.normal(2, 3)),
    ),
)
