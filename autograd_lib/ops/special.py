"""The error function, and logarithms that stay finite where the plain formula would not."""

import importlib
import math
from functools import cache

import numpy as np

from autograd_lib import dtypes
from autograd_lib.devices import Array
from autograd_lib.ops.broadcasting import empty_result, summed_to
from autograd_lib.ops.casting import floating, promote, require_tensor
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import Dims, Shape, wrap_dims
from autograd_lib.tensors import Operand, Tensor

_ERF_IS_ONE = 4.0  # From here on, in float32.


class Erf(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        if x.is_cuda or x.dtype is dtypes.float64:
            return _exactly("erf", x)
        # NumPy has no erf. The tanh of an odd polynomial is fast, and as close as float32 gets.
        near = np.clip(x.array, -_ERF_IS_ONE, _ERF_IS_ONE, dtype=np.float32)
        squares, (highest, *middle, lowest) = near * near, _erf_polynomial()
        total = squares * highest
        for coefficient in middle:
            total += coefficient
            total *= squares
        total += lowest
        total *= near
        return np.tanh(total).astype(x.array.dtype, copy=False)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad * (2 / math.sqrt(math.pi)) * (-x * x).exp()


class Erfc(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return _exactly("erfc", x)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return Erf.backward(ctx, -grad)


def _exactly(name: str, x: Tensor) -> Array:
    if x.is_cuda:
        values = getattr(importlib.import_module("cupyx.scipy.special"), name)(x.array)
    else:
        values = np.vectorize(getattr(math, name), otypes=[float])(x.array)
    return values.astype(x.array.dtype, copy=False)


@cache
def _erf_polynomial() -> list[float]:
    """Fit p in `erf(x) = tanh(x * p(x * x))`, with most weight where an error in p shows most."""
    x = np.linspace(0.01, _ERF_IS_ONE, 400)
    y = np.array([math.erf(each) for each in x])
    return np.polyfit(x * x, np.arctanh(y) / x, 6, w=x * (1 - y * y) / y).tolist()


class Logsumexp(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape) -> Array:
        ctx.save_for_backward(x)
        ctx.save_result()
        xp = x.xp
        peak = (x.array.max if x.array.size else x.array.sum)(axis=dims, keepdims=True)
        peak = xp.where(xp.isfinite(peak), peak, xp.zeros_like(peak))
        return peak + xp.log(xp.exp(x.array - peak).sum(axis=dims, keepdims=True))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad * (x - ctx.saved_result).exp()


class Logaddexp(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        return a.xp.logaddexp(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        a, b = ctx.saved_tensors
        grad_a, grad_b = grad * (a - b).sigmoid(), grad * (b - a).sigmoid()
        return summed_to(grad_a, a.shape), summed_to(grad_b, b.shape)


def erf(x: Tensor) -> Tensor:
    """Return the error function: the area under a bell curve between `-x` and `x`."""
    return Erf.apply(floating(x))


def erfc(x: Tensor) -> Tensor:
    """Return `1 - erf(x)`, accurately even for large `x`."""
    return Erfc.apply(floating(x))


def logsumexp(x: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
    """Return `log(sum(exp(x)))` along `dim`, with no overflow."""
    dims = wrap_dims(dim, require_tensor(x).ndim)
    result = Logsumexp.apply(floating(x), dims=dims)
    return result if keepdim else result.squeeze(dims)


def logaddexp(x: Tensor, other: Tensor) -> Tensor:
    """Return `log(exp(x) + exp(other))`, with no overflow."""
    return Logaddexp.apply(*promote(x, other, at_least_float=True))


def logit(x: Tensor, eps: float | None = None) -> Tensor:
    """Undo `sigmoid`. With `eps`, `x` is first kept that far from 0 and 1."""
    p = floating(x) if eps is None else floating(x).clamp(eps, 1 - eps)
    return p.log() - (-p).log1p()


def xlogy(x: Operand, other: Operand) -> Tensor:
    """Return `x * log(other)`, which is 0 where `x` is 0."""
    a, b = promote(x, other, at_least_float=True)
    return a * b.masked_fill((a == 0) & ((b <= 0) | b.isinf()), 1).log()


def nan_to_num(
    x: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """Replace NaN by `nan`, and infinities by the given numbers or by the dtype's limits."""
    if not require_tensor(x).is_floating_point():
        return x.clone()
    limits = dtypes.finfo(x.dtype)
    result = x.masked_fill(x.isnan(), nan or 0.0)
    result = result.masked_fill(x == math.inf, limits.max if posinf is None else posinf)
    return result.masked_fill(x == -math.inf, limits.min if neginf is None else neginf)
