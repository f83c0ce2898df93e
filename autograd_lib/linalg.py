"""The part of `torch.linalg` that a first course uses."""

import math
from collections.abc import Sequence

from autograd_lib.keywords import pytorch_keywords
from autograd_lib.ops import matmul, reductions
from autograd_lib.ops.linalg import det, solve
from autograd_lib.ops.linalg import inverse as inv
from autograd_lib.shapes import Dims, wrap_dims
from autograd_lib.tensors import Tensor

__all__ = ["cross", "det", "inv", "matrix_norm", "norm", "solve", "vector_norm"]


@pytorch_keywords
def vector_norm(x: Tensor, ord: float = 2, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Return the length of `x` as one vector, or of its vectors along `dim`."""
    return reductions.norm(x, ord, dim, keepdim)


@pytorch_keywords
def matrix_norm(
    x: Tensor, ord: float | str = "fro", dim: Sequence[int] = (-2, -1), keepdim: bool = False
) -> Tensor:
    """Return the Frobenius norm, or the largest sum of a column (1) or a row (inf)."""
    if x.ndim < 2 or len(dim) != 2:
        raise RuntimeError(f"a matrix norm needs two dimensions, but got {dim} of {x.shape}")
    if ord == "fro":
        return reductions.norm(x, 2, dim, keepdim)
    if isinstance(ord, str) or abs(ord) not in (1, math.inf):
        raise RuntimeError(f"the matrix norms are 'fro', 1, -1, inf and -inf, not {ord!r}")
    summed, compared = dim if abs(ord) == 1 else reversed(dim)
    totals = reductions.norm(x, 1, summed, keepdim=True)
    result = totals.amax(compared, True) if ord > 0 else totals.amin(compared, True)
    return result if keepdim else result.squeeze(dim)


@pytorch_keywords
def norm(
    x: Tensor, ord: float | str | None = None, dim: Dims = None, keepdim: bool = False
) -> Tensor:
    """Return a vector norm along one dimension, or a matrix norm along two."""
    if ord is None:
        return vector_norm(x, 2, dim, keepdim)
    if len(wrap_dims(dim, x.ndim)) == 1 and not isinstance(ord, str):
        return vector_norm(x, ord, dim, keepdim)
    return matrix_norm(x, ord, dim if isinstance(dim, Sequence) else tuple(range(x.ndim)), keepdim)


@pytorch_keywords
def cross(x: Tensor, other: Tensor, *, dim: int = -1) -> Tensor:
    """Return the cross products of the vectors along `dim`."""
    return matmul.cross(x, other, dim)
