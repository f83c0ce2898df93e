"""Diagonals, inverses, determinants and linear systems."""

import numpy as np

from autograd_lib import dtypes
from autograd_lib.creation import ones
from autograd_lib.devices import Array, DeviceLike
from autograd_lib.ops.broadcasting import result_shape
from autograd_lib.ops.casting import require_same_device, require_tensor
from autograd_lib.ops.indexing import put_at
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import Shape, wrap_dim
from autograd_lib.tensors import Tensor, wrap


class Diagonal(Op):
    is_view = True

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, offset: int, dims: Shape) -> Array:
        ctx.sizes, ctx.offset, ctx.dims = [x.array.shape[dim] for dim in dims], offset, dims
        view = x.array.diagonal(offset, *dims)
        if not x.is_cuda and x.array.flags.writeable:
            view.flags.writeable = True  # NumPy makes a diagonal read-only.
        return view

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return _embed(grad, ctx.sizes, ctx.offset, ctx.dims)


def diagonal(x: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """Return a view in which `dim1` and `dim2` give way to a last dimension: their diagonal."""
    return Diagonal.apply(x, offset=offset, dims=_two_dims(dim1, dim2, require_tensor(x).ndim))


def diag_embed(x: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Turn each vector along the last dimension into the diagonal of a square matrix."""
    side = require_tensor(x).size(-1) + abs(offset)
    return _embed(x, [side, side], offset, _two_dims(dim1, dim2, x.ndim + 1))


def diag(x: Tensor, diagonal: int = 0) -> Tensor:
    """Return the matrix that has a vector as its diagonal, or a copy of a matrix's diagonal."""
    if require_tensor(x).ndim not in (1, 2):
        raise RuntimeError(f"diag() needs a vector or a matrix, but got shape {x.shape}")
    return diag_embed(x, diagonal) if x.ndim == 1 else x.diagonal(diagonal).clone()


def trace(x: Tensor) -> Tensor:
    """Return the sum of the diagonal of a matrix."""
    if require_tensor(x).ndim != 2:
        raise RuntimeError(f"trace() needs a matrix, but got shape {x.shape}")
    return diagonal(x).sum()


def tril_indices(row: int, col: int, offset: int = 0, *, device: DeviceLike = None) -> Tensor:
    """Return the rows, and below them the columns, of the places that `tril` keeps."""
    return ones(row, col, device=device).tril(offset).nonzero().T.contiguous()


def triu_indices(row: int, col: int, offset: int = 0, *, device: DeviceLike = None) -> Tensor:
    """Return the rows, and below them the columns, of the places that `triu` keeps."""
    return ones(row, col, device=device).triu(offset).nonzero().T.contiguous()


def fill_diagonal_(x: Tensor, fill_value: float) -> Tensor:
    """Set every element on the diagonal of a matrix to one number."""
    if x.ndim != 2:
        raise RuntimeError(f"fill_diagonal_() needs a matrix, but got shape {x.shape}")
    diagonal(x).fill_(fill_value)
    return x


def _embed(vectors: Tensor, sizes: list[int], offset: int, dims: Shape) -> Tensor:
    steps = vectors.xp.arange(vectors.shape[-1])
    index = (..., steps + max(-offset, 0), steps + max(offset, 0))
    matrices = put_at(vectors.new_zeros((*vectors.shape[:-1], *sizes)), index, vectors)
    return matrices.movedim((-2, -1), dims)


def _two_dims(dim1: int, dim2: int, ndim: int) -> Shape:
    dims = wrap_dim(dim1, ndim), wrap_dim(dim2, ndim)
    if dims[0] == dims[1]:
        raise RuntimeError(f"a diagonal needs two different dimensions, not {dim1} and {dim2}")
    return dims


_SINGULAR = "the matrix is singular, so it has no inverse"


class LinalgSolve(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a)
        ctx.save_result()
        try:
            result = a.xp.linalg.solve(a.array, b.array)
        except np.linalg.LinAlgError:
            raise RuntimeError(_SINGULAR) from None
        # CuPy does not raise: it divides by zero.
        if a.is_cuda and _finite(a) & _finite(b) & ~_finite(wrap(result)):
            raise RuntimeError(_SINGULAR)
        return result

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        (a,) = ctx.saved_tensors
        grad_b = LinalgSolve.apply(a.mT, grad)
        return -grad_b @ ctx.saved_result.mT, grad_b


class LinalgDet(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor) -> Array:
        ctx.save_for_backward(a)
        ctx.save_result()
        return a.xp.linalg.det(a.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        (a,) = ctx.saved_tensors
        return (grad * ctx.saved_result)[..., None, None] * inverse(a).mT


def solve(A: Tensor, B: Tensor) -> Tensor:
    """Return the `X` for which `A @ X` is `B`. `B` holds vectors or matrices."""
    require_same_device((_square(A), B))
    if B.ndim == 1 or B.shape == A.shape[:-1]:
        return solve(A.unsqueeze(-3), B[..., None, :, None]).squeeze((-3, -1))
    if B.dtype is not A.dtype or B.shape[-2:-1] != A.shape[-1:]:
        raise RuntimeError(f"cannot solve {A.shape} of {A.dtype} for {B.shape} of {B.dtype}")
    batch = result_shape(A.array.shape[:-2], B.array.shape[:-2])
    return LinalgSolve.apply(A.expand(*batch, -1, -1), B.expand(*batch, -1, -1))


def inverse(x: Tensor) -> Tensor:
    """Return the inverse of a square matrix, or of each in a batch."""
    identity = wrap(x.xp.eye(_square(x).shape[-1], dtype=x.array.dtype))
    return solve(x, identity.expand(x.shape))


def det(x: Tensor) -> Tensor:
    """Return the determinant of a square matrix, or of each in a batch."""
    return LinalgDet.apply(_square(x))


def _finite(x: Tensor) -> Array:
    return x.xp.isfinite(x.array).all()


def _square(x: Tensor) -> Tensor:
    if require_tensor(x).ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise RuntimeError(f"expected square matrices, but got shape {x.shape}")
    if x.dtype not in (dtypes.float32, dtypes.float64):
        raise RuntimeError(f"expected float32 or float64, but got {x.dtype}")
    return x
