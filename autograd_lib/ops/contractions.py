"""More products of vectors and matrices, all made of `@` and `*`."""

import math
from typing import Any

from autograd_lib.ops.broadcasting import require_expandable
from autograd_lib.ops.casting import require_tensor
from autograd_lib.ops.matrices import bmm, mm, mv
from autograd_lib.shapes import wrap_dim
from autograd_lib.tensors import Number, Tensor


def addmm(x: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """Return `beta * x + alpha * mm(mat1, mat2)`."""
    return _added(x, mm(mat1, mat2), beta, alpha)


def addmv(x: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """Return `beta * x + alpha * mv(mat, vec)`."""
    return _added(x, mv(mat, vec), beta, alpha)


def baddbmm(
    x: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1
) -> Tensor:
    """Return `beta * x + alpha * bmm(batch1, batch2)`."""
    return _added(x, bmm(batch1, batch2), beta, alpha)


def tensordot(a: Tensor, b: Tensor, dims: Any = 2) -> Tensor:
    """Multiply and sum over the last `dims` of `a` and the first of `b`, or over two lists."""
    listed = (range(-dims, 0), range(dims)) if isinstance(dims, int) else dims
    left = [wrap_dim(dim, require_tensor(a).ndim) for dim in listed[0]]
    right = [wrap_dim(dim, require_tensor(b).ndim) for dim in listed[1]]
    summed = [a.shape[dim] for dim in left]
    if summed != [b.shape[dim] for dim in right] or (isinstance(dims, int) and dims < 0):
        raise RuntimeError(f"cannot contract shapes {a.shape} and {b.shape} over dims {dims}")
    a, b = a.movedim(left, list(range(-len(left), 0))), b.movedim(right, list(range(len(right))))
    rows, columns, size = a.shape[: a.ndim - len(left)], b.shape[len(right) :], math.prod(summed)
    product = a.reshape(math.prod(rows), size) @ b.reshape(size, math.prod(columns))
    return product.reshape((*rows, *columns))


def inner(x: Tensor, other: Tensor) -> Tensor:
    """Return the dot products of all vectors along the last dimensions of two tensors."""
    return tensordot(x, other, ([-1], [-1])) if x.ndim and other.ndim else x * other


def kron(x: Tensor, other: Tensor) -> Tensor:
    """Return the Kronecker product: each element of `x` becomes a block, itself times `other`."""
    ndim = max(x.ndim, other.ndim)
    blocks, block = ((1,) * (ndim - each.ndim) + each.shape for each in (x, other))
    spaced = x.reshape([n for size in blocks for n in (size, 1)])
    product = spaced * other.reshape([n for size in block for n in (1, size)])
    return product.reshape([count * size for count, size in zip(blocks, block, strict=True)])


def cross(x: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """Return cross products along `dim`, which by default is the first of size 3."""
    if dim is None:
        dim = x.shape.index(3) if 3 in x.shape else -1
    if x.ndim != other.ndim or x.size(dim) != 3 or other.size(dim) != 3:
        raise RuntimeError(f"cross() needs vectors of size 3, but got {x.shape} and {other.shape}")
    return x.roll(-1, dim) * other.roll(1, dim) - x.roll(1, dim) * other.roll(-1, dim)


def _added(x: Tensor, product: Tensor, beta: Number, alpha: Number) -> Tensor:
    require_expandable(require_tensor(x).array.shape, product.array.shape)
    if x.dtype is not product.dtype:
        raise RuntimeError(f"a product needs one dtype, but got {x.dtype} and {product.dtype}")
    if beta == 0:  # Then even a NaN in x does not count.
        x = x.masked_fill(~x.isfinite(), 0)
    return (x if beta == 1 else beta * x).add(product, alpha=alpha)
