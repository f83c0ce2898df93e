"""Batch normalisation in training, as one op."""

import math
from functools import partial
from typing import Any

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.kernels.launching import has_kernels
from autograd_lib.nn.functional import normalization
from autograd_lib.ops.casting import require_same_device
from autograd_lib.ops.op import Context
from autograd_lib.shortcuts.fused import Formula, Fused, dots
from autograd_lib.shortcuts.gpu_norm import GpuNorm
from autograd_lib.tensors import Tensor


@fast_path(normalization._normalize_channels, bypasses=[normalization.normalize_batch])
def fused_batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running: tuple[Tensor, Tensor],
    training: bool,
    momentum: float,
    eps: float,
) -> Any:
    if not (training and input.numel() and input.array.dtype.char in "fd"):
        return NotImplemented
    channels, momentum, eps = input.shape[1], float(momentum), float(eps)

    def formula(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        unused = x.new_zeros(channels), x.new_ones(channels)
        plain = formula_of(normalization._normalize_channels)
        return plain(x, scale, shift, unused, True, momentum, eps)

    weight = input.new_ones(channels) if weight is None else weight
    bias = input.new_zeros(channels) if bias is None else bias
    require_same_device((input, weight, bias, *running))
    op = BatchNorm.apply
    if has_kernels(input):
        pixels = math.prod(input.shape[2:])
        op = partial(GpuNorm.apply, kind="Batch", sets=channels, outer=len(input), pixels=pixels)
    return op(input, weight, bias, running=running, momentum=momentum, eps=eps, formula=formula)


class BatchNorm(Fused):
    """Its arrays have the shape (samples, channels, pixels). It moves the running statistics."""

    label = "NativeBatchNormBackward0"

    @staticmethod
    def forward(
        ctx: Context,
        x: Tensor,
        weight: Tensor,
        bias: Tensor,
        *,
        running: tuple[Tensor, Tensor],
        momentum: float,
        eps: float,
        formula: Formula,
    ) -> Array:
        ctx._saved, ctx.formula = (x, weight, bias), formula
        values = x.array.reshape(*x.array.shape[:2], -1)
        count = values.size // values.shape[1]
        mean = _totals(x, values) / count
        centered = values - mean[:, None]
        variance = _totals(x, centered, centered) / count
        for kept, new in zip(running, (mean, variance * (count / (count - 1))), strict=True):
            kept.array += momentum * (new - kept.array)
            kept._writes[0] += 1
        inverse_std = 1 / x.xp.sqrt(variance + eps)
        result = centered * (inverse_std * weight.array)[:, None]
        result += bias.array[:, None]
        ctx.work = centered, inverse_std
        return result.reshape(x.array.shape)

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, Array, Array]:
        (x, weight, _), (centered, inverse_std) = ctx._saved, ctx.work
        grads = x.xp.ascontiguousarray(grad).reshape(centered.shape)
        count = grads.size // grads.shape[1]
        grad_bias, grad_weight = _totals(x, grads), _totals(x, grads, centered) * inverse_std
        grad_x = centered * (grad_weight * inverse_std / -count)[:, None]
        grad_x += grads
        grad_x -= (grad_bias / count)[:, None]
        grad_x *= (inverse_std * weight.array)[:, None]
        return grad_x.reshape(grad.shape), grad_weight, grad_bias


def _totals(x: Tensor, a: Array, b: Array | None = None) -> Array:
    """Return each channel's sum of `a`, or of `a * b`."""
    if a.shape[2] < 16:
        return (a if b is None else a * b).sum((0, 2))
    return dots(a, x.xp.ones(a.shape[2], a.dtype) if b is None else b).sum((0, 2))
