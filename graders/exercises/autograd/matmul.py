"""The backward rule of the matrix product."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.autograd.common import (
    ENGINE,
    NESTED_PASS,
    ONE_IS_NONE,
    ONLY_ONE,
    WRONG_FLAG,
    confined,
    refused_shape,
    rule,
    true_gradients,
)

NO_TRANSPOSE = Mistake(
    "no-transpose",
    "The other operand is not transposed. With square matrices the shapes still fit, so work it "
    "out with shapes (n, k) and (k, m).",
)
WRONG_SIDE = Mistake(
    "wrong-side",
    "The factors of a product are in the wrong order. With square matrices the shapes still fit, "
    "so work it out with shapes (n, k) and (k, m).",
)
ENTRY_BY_ENTRY = Mistake(
    "entry-by-entry", "This multiplies entry by entry, with `*`. The rule needs `@`."
)
BATCH_NOT_SUMMED = Mistake(
    "not-summed",
    "An operand that is broadcast over a batch is used once for each matrix of the batch. Its "
    "gradients must be added up to its own shape.",
)
TWO_VECTORS = Mistake(
    "two-vectors",
    "One vector works, but two do not. Then both operands need an extra dim, so look for an "
    "`elif`. And `grad` has no dims: it needs two, and only -1 or 0 can place the first.",
)
VECTOR_AND_BATCH = Mistake(
    "vector-and-batch",
    "A vector works with one matrix, but not with a batch. The batch dims of `grad` stay in "
    "front, so count the place of its extra dim from the end. Its gradient must also be "
    "added up over the batch.",
)
VECTORS = Mistake(
    "vector-operand",
    "Matrices work, but a vector does not. Make it a row if it is on the left, or a column if it "
    "is on the right. Give `grad` the same extra dim, and take it off the gradient at the end.",
)
BATCHES = Mistake(
    "batch-operand",
    "Single matrices work, but batches do not. Only the last two dims may be swapped: `.T` "
    "reverses all dims, and `.t()` takes at most two.",
)
TWO_DIMS = Mistake(
    "two-dims-only",
    "The rule is right for two matrices, and assumes that there are always two dims. An operand "
    "may also be a vector, or a batch of matrices.",
)
SQUEEZED = Mistake(
    "squeezed-all",
    "A matrix has a dim of size 1, and its gradient has lost it. `squeeze()` removes every such "
    "dim. Remove only a dim that you added, or reshape to the operand's shape.",
)

# What slips would give for two square matrices, where no shape gives them away.
_SQUARE_SLIPS: dict[Mistake, Any] = {
    NO_TRANSPOSE: lambda a, b, upstream: {"a": upstream @ b, "b": a @ upstream},
    WRONG_SIDE: lambda a, b, upstream: {"a": b.T @ upstream, "b": upstream @ a.T},
    ENTRY_BY_ENTRY: lambda a, b, upstream: {"a": upstream * b, "b": upstream * a},
}


def _forward(a: np.ndarray, b: np.ndarray) -> Any:
    return a @ b


def matmul(
    kind: str,
    left: tuple[int, ...],
    right: tuple[int, ...],
    dtype: type = np.float64,
    order: int = 1,
) -> cases.Case:
    """The gradients of a product of operands with these shapes."""
    vector, batch = 1 in (len(left), len(right)), max(len(left), len(right)) > 2
    mistakes = confined(
        {
            TWO_VECTORS: len(left) == len(right) == 1,
            VECTOR_AND_BATCH: vector and batch,
            VECTORS: vector,
            BATCH_NOT_SUMMED: left[:-2] != right[:-2],
            BATCHES: batch,
            TWO_DIMS: vector or batch,
        },
        true_gradients(_forward),
    )
    mistakes[ONLY_ONE] = ONE_IS_NONE
    if not vector and not batch and 1 in left + right:
        mistakes[SQUEEZED] = refused_shape(lambda shape, **inputs: len(shape) < 2)
    if len(left) == 2 and left == right:
        mistakes |= _SQUARE_SLIPS
    a, b = cases.normal(*left, dtype=dtype), cases.normal(*right, dtype=dtype)
    return rule(kind, "a @ b", _forward, mistakes, order, a=a, b=b)


def one_tracked(kind: str, name: str) -> cases.Case:
    """Only the operand `name` needs a gradient."""
    inputs: dict[str, Any] = {"a": cases.normal(2, 3), "b": cases.normal(3, 2)}
    inputs = {key: spec if key == name else cases.constant(spec) for key, spec in inputs.items()}
    return rule(kind, "a @ b", _forward, {WRONG_FLAG: {name: None}}, **inputs)


MATMUL = Piece(
    id="autograd-matmul",
    title="The backward rule of the matrix product",
    points=7,
    module="autograd_lib.ops.matmul",
    targets=("MatMul.backward",),
    needs=(*ENGINE, "autograd-unbroadcast", "autograd-mul", "autograd-sum"),
    forbids=NESTED_PASS,
    hints=(
        "Start with two matrices. The gradient of $A$ must have shape $(n, k)$, and you can make "
        "it from $G$, which is $(n, m)$, and $B$, which is $(k, m)$. Then do the same for $B$.",
        r"The gradients are $G B^\top$ and $A^\top G$. For batches, transpose with `.mT`, and "
        "unbroadcast each product to its operand's shape.",
        "If `b` is a vector, unsqueeze it and `grad` at -1. After that, if `a` is a vector, "
        "unsqueeze it and `grad` at -2. Use the rule for matrices, and reshape each gradient to "
        "the shape that its operand had at the start.",
    ),
    cases=(
        matmul("square matrices", (2, 2), (2, 2)),
        matmul("matrices of unequal sizes", (2, 3), (3, 4)),
        matmul("float32", (3, 2), (2, 1), np.float32),
        one_tracked("only the right operand needs a gradient", "b"),
        cases.since(2, one_tracked("the right operand needs no gradient", "a")),
        matmul("second derivatives", (2, 3), (3, 2), order=2),
        matmul("two batches", (2, 2, 3), (2, 3, 2)),
        matmul("a batch times one matrix", (2, 2, 3), (3, 2)),
        matmul("one matrix times a batch", (2, 3), (2, 3, 2)),
        matmul("a batch of one matrix on the right", (2, 2, 3), (1, 3, 2)),
        cases.since(2, matmul("a batch of one matrix on the left", (1, 2, 3), (2, 3, 2))),
        cases.since(2, matmul("two batch dims, times one matrix", (2, 2, 1, 3), (3, 2))),
        cases.since(2, matmul("one matrix, times two batch dims", (1, 3), (2, 2, 3, 2))),
        matmul("a square matrix times a vector", (2, 2), (2,)),
        matmul("a vector times a matrix", (2,), (2, 3)),
        matmul("two vectors", (3,), (3,)),
        matmul("a vector times a batch", (3,), (2, 3, 2)),
        matmul("a batch times a vector", (2, 2, 3), (3,)),
        cases.since(2, matmul("vectors of one entry", (1,), (1,))),
        cases.since(2, matmul("second derivatives of two vectors", (2,), (2,), order=2)),
    ),
)
