"""Inverses, determinants and systems of linear equations."""

import numpy as np

from autograd_lib import dtypes
from autograd_lib.devices import Array
from autograd_lib.ops.broadcasting import result_shape
from autograd_lib.ops.casting import require_same_device, require_tensor
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Tensor, wrap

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
