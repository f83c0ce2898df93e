"""Activation functions, with the options that `nn.functional` adds to the tensor methods."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from typing import Any

from autograd_lib.devices import Array
from autograd_lib.dispatch import accelerated
from autograd_lib.ops.comparisons import where
from autograd_lib.ops.inplace import in_place
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Tensor


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Keep the positive entries and make the others 0."""
    return input.relu_() if inplace else input.relu()


def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """Keep the positive entries and multiply the others by `negative_slope`."""
    return _bend(lambda x: where(x > 0, x, x * negative_slope), input, inplace)


def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """`leaky_relu` with a tensor of slopes: one in all, or one for each channel (dimension 1)."""
    channels = input.shape[1] if input.ndim > 1 else 1
    if weight.ndim > 1 or weight.numel() not in (1, channels) or weight.dtype is not input.dtype:
        raise RuntimeError(
            f"prelu needs 1 or {channels} slopes of {input.dtype}, "
            f"but got {list(weight.shape)} of {weight.dtype}"
        )
    slopes = weight.reshape((-1, *[1] * (input.ndim - 2)) if input.ndim else ())
    return where(input > 0, input, input * slopes)


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """Keep the positive entries and make the others `alpha * (exp(x) - 1)`."""
    return _bend(lambda x: where(x > 0, x, alpha * x.clamp(max=0).expm1()), input, inplace)


def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> Tensor:
    """Clamp each entry. Unlike with `clamp`, one that lies exactly on a bound gets no gradient."""
    if min_val > max_val:
        raise ValueError("min_val cannot be greater than max_val")

    def clamped(x: Tensor) -> Tensor:
        return x.masked_fill(x <= min_val, min_val).masked_fill(x >= max_val, max_val)

    return in_place(clamped, input) if inplace else clamped(input)


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """Clamp each entry between 0 and 6."""
    return hardtanh(input, 0, 6, inplace)


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """A smooth ReLU: `x * sigmoid(x)`."""
    return _bend(_silu, input, inplace)


@accelerated
def _silu(x: Tensor) -> Tensor:
    return x * x.sigmoid()


def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """A smooth ReLU: `x` times the chance that a standard normal number is below `x`."""
    x = _floats(input)
    if approximate == "none":
        return _exact_gelu(x)
    if approximate == "tanh":  # (1 + tanh(u)) / 2 is sigmoid(2u).
        scale = 2 * math.sqrt(2 / math.pi)
        return x * (x * (scale + scale * 0.044715 * (x * x))).sigmoid()
    raise RuntimeError("approximate argument must be either none or tanh.")


@accelerated
def _exact_gelu(x: Tensor) -> Tensor:
    return x * (0.5 + 0.5 * (x * math.sqrt(0.5)).erf())


class LogSigmoid(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.xp.minimum(x.array, 0) - x.xp.log1p(x.xp.exp(-abs(x.array)))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad * (-x).sigmoid()


def logsigmoid(input: Tensor) -> Tensor:
    """The logarithm of `sigmoid`, computed without overflow."""
    return LogSigmoid.apply(_floats(input))


def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """A smooth ReLU: `log(1 + exp(beta * x)) / beta`, and `x` where `beta * x > threshold`."""
    scaled = _floats(input) * beta
    return where(scaled > threshold, input, logsigmoid(-scaled) / -beta)


def tanh(input: Tensor) -> Tensor:
    """Squeeze each entry into (-1, 1)."""
    return input.tanh()


def sigmoid(input: Tensor) -> Tensor:
    """Squeeze each entry into (0, 1)."""
    return input.sigmoid()


def softmax(input: Tensor, dim: int | None = None, *, dtype: Any = None) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `dim`."""
    return input.softmax(_guess_dim(input) if dim is None else dim, dtype)


def log_softmax(input: Tensor, dim: int | None = None, *, dtype: Any = None) -> Tensor:
    """The logarithm of `softmax`, computed without overflow."""
    return input.log_softmax(_guess_dim(input) if dim is None else dim, dtype)


def _guess_dim(input: Tensor) -> int:
    dim = 0 if input.ndim in (0, 1, 3) else 1
    warnings.warn(
        f"Implicit dimension choice for softmax is deprecated. Pass dim={dim} to keep this result.",
        stacklevel=3,
    )
    return dim


def _bend(function: Callable[[Tensor], Tensor], input: Tensor, inplace: bool) -> Tensor:
    return in_place(function, _floats(input)) if inplace else function(_floats(input))


def _floats(input: Tensor) -> Tensor:
    if not input.is_floating_point():
        raise RuntimeError(f"this activation needs floats, but got {input.dtype}")
    return input
