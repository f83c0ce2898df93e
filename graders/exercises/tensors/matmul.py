"""The shape of a matrix product."""

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import ARRAY_MAKERS, NUMPY_BROADCASTING, REFUSED, Rule, Shape

ONE_KEPT = Mistake(
    "vector-one-kept",
    "A vector is treated as a matrix, and the 1 that was added for it stays in the result.",
)
ONES_DROPPED = Mistake(
    "ones-dropped",
    "A size of 1 that belongs to an operand is dropped. Only a 1 that was added for a vector goes.",
)
NO_VECTORS = Mistake(
    "assumes-matrices",
    "The code fails when a shape has only one size. A vector has no position -2 to look at.",
)
NO_BATCHES = Mistake(
    "batches-lost", "The batch dimensions, which come before the last two, are not in the result."
)
ONE_BATCH = Mistake(
    "batches-not-broadcast",
    "The batch dimensions are taken from one operand. Those of `a` and `b` must be "
    "broadcast together.",
)
INNER_UNCHECKED = Mistake(
    "inner-unchecked",
    "Inner sizes that differ are accepted. They must be equal: they never broadcast, even from 1.",
)
_WRONG_INNER = (
    "The size compared with `a`'s last is the {} size of `b`. The inner size is the length of a "
    "column of `b`'s matrix, and that matrix is the last two dimensions."
)
TWO_VECTORS = Mistake(
    "two-vectors",
    "The code goes wrong only when both shapes are vectors. Then both vector rules apply at once.",
)
RIGHT_VECTOR = Mistake(
    "right-vector",
    "The code goes wrong only when `b` is a vector. It acts as one column, so its only size is "
    "the inner size, and it adds nothing to the result.",
)
LEFT_VECTOR = Mistake(
    "left-vector",
    "The code goes wrong only when `a` is a vector. It acts as one row, so its only size is the "
    "inner size, and it adds nothing to the result.",
)
WITH_BATCHES = Mistake(
    "batches-mishandled",
    "The code goes wrong only when there are batch dimensions. The matrix is then the last two "
    "sizes, so count positions from the end.",
)
MATRICES_REFUSED = Mistake(
    "matrices-refused",
    "Two matrices that can be multiplied are refused. Look at the line that raised the error: only "
    "the inner sizes must be equal, and only sizes before the last two are broadcast.",
)
SCALAR = Mistake(
    "scalar-unchecked",
    "The shape `()` must raise RuntimeError. Test for it before you look up any size.",
)


def _product(a: Shape, b: Shape) -> Shape:
    return np.matmul(np.zeros(a), np.zeros(b)).shape


def _with_batch_of(chosen: Shape, a: Shape, b: Shape) -> Shape:
    return chosen[:-2] + _product(a[-2:], b[-2:])


def _comparing(position: int, a: Shape, b: Shape) -> Shape | type[Exception]:
    """The result if `b[position]` is taken for the inner size."""
    if a[-1] != b[position]:
        return RuntimeError
    return _product((*a[:-1], b[-2:][0]), b)


MATMUL = Rule(
    "matmul_shape",
    ("a", "b"),
    {
        ONE_KEPT: lambda a, b: _product((1,) * (len(a) == 1) + a, b + (1,) * (len(b) == 1)),
        ONES_DROPPED: lambda a, b: np.empty(_product(a, b)).squeeze().shape,
        NO_VECTORS: lambda a, b: Exception if 1 in (len(a), len(b)) else _product(a, b),
        Mistake(NO_VECTORS.id, f"{NO_VECTORS.text} It happens when `b` is the vector."): (
            lambda a, b: IndexError if len(b) == 1 and a else _product(a, b)
        ),
        NO_BATCHES: lambda a, b: _with_batch_of((), a, b),
        ONE_BATCH: lambda a, b: _with_batch_of(a, a, b),
        Mistake(ONE_BATCH.id, f"{ONE_BATCH.text} The longer one is not enough."): (
            lambda a, b: _with_batch_of(max(a, b, key=len), a, b)
        ),
        Mistake(WITH_BATCHES.id, f"{WITH_BATCHES.text} The rows are not `a[0]`."): (
            lambda a, b: _product((*a[:-2], a[0], a[-1]) if len(a) > 2 else a, b)
        ),
        Mistake("wrong-inner", _WRONG_INNER.format("first")): lambda a, b: _comparing(0, a, b),
        Mistake("wrong-inner", _WRONG_INNER.format("last")): lambda a, b: _comparing(-1, a, b),
    },
    weak_spots={
        TWO_VECTORS: lambda a, b: len(a) == len(b) == 1,
        RIGHT_VECTOR: lambda a, b: len(b) == 1 and a != (),
        LEFT_VECTOR: lambda a, b: len(a) == 1 and b != (),
        WITH_BATCHES: lambda a, b: max(len(a), len(b)) > 2,
    },
)
LOOKS_UP = {SCALAR: cases.when(lambda got, **_: isinstance(got, IndexError | tuple))}

MATMUL_SHAPE = Piece(
    id="tensors-matmul-shape",
    title="The shape of a matrix product",
    points=10,
    practice=True,
    module="autograd_lib.shapes",
    targets=("matmul_shape",),
    needs=("tensors-broadcast-shape",),
    forbids=(*ARRAY_MAKERS, *NUMPY_BROADCASTING, "numpy:matmul", "numpy:dot"),
    hints=(
        "The result has three parts: the batch, the rows and the columns. Each part is a "
        "tuple, and "
        "each may be empty. Work them out separately, and join them with `+`.",
        "`a[:-2]` is the batch part of `a`. It is `()` for a matrix and for a vector, so batches "
        "need no special case.",
        "The inner size of `a` is always its last. That of `b` is its second last, or its only one "
        "if it is a vector. A vector on the left gives no rows; one on the right gives no columns.",
    ),
    cases=(
        MATMUL.gives(
            "two matrices",
            (2, 3),
            (3, 4),
            to=(2, 4),
            mistakes={INNER_UNCHECKED: (2, 4), MATRICES_REFUSED: REFUSED},
        ),
        MATMUL.gives(
            "a matrix and a vector", (2, 3), (3,), to=(2,), mistakes={INNER_UNCHECKED: (2,)}
        ),
        MATMUL.gives("a vector and a matrix", (3,), (3, 4), to=(4,)),
        MATMUL.gives("two vectors", (3,), (3,), to=()),
        MATMUL.gives("one row and one column", (1, 3), (3, 1), to=(1, 1)),
        MATMUL.gives("a batch and a matrix", (5, 2, 3), (3, 4), to=(5, 2, 4)),
        MATMUL.gives(
            "a vector and a batch", (3,), (6, 3, 4), to=(6, 4), mistakes={INNER_UNCHECKED: (6, 4)}
        ),
        MATMUL.gives("batches that broadcast", (5, 1, 2, 3), (6, 3, 4), to=(5, 6, 2, 4)),
        MATMUL.gives_tuple((4, 2), (2, 5), to=(4, 5)),
        MATMUL.refuses("inner sizes that differ", (2, 3), (2, 3), if_allowed=INNER_UNCHECKED),
        MATMUL.refuses("an inner size of 1", (2, 1), (3,), if_allowed=INNER_UNCHECKED),
        MATMUL.refuses("batches that do not broadcast", (5, 2, 3), (6, 3, 4)),
        MATMUL.refuses("a scalar on the left", (), (3,), mistakes=LOOKS_UP),
        MATMUL.refuses("a scalar on the right", (2, 3), (), mistakes=LOOKS_UP),
    ),
)
