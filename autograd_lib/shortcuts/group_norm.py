"""Group normalisation as one op. `nn/functional/normalization.py` has the formula."""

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


@fast_path(normalization._normalize_groups)
def fused_group_norm(
    input: Tensor, weight: Tensor | None, bias: Tensor | None, num_groups: int, eps: float
) -> Any:
    if not (input.numel() and input.array.dtype.char in "fd"):
        return NotImplemented
    formula = partial(formula_of(normalization._normalize_groups), num_groups=num_groups, eps=eps)
    weight = input.new_ones(input.shape[1]) if weight is None else weight
    bias = input.new_zeros(input.shape[1]) if bias is None else bias
    require_same_device((input, weight, bias))
    op = partial(GroupNorm.apply, groups=num_groups)
    if has_kernels(input):
        sets, pixels = len(input) * num_groups, math.prod(input.shape[2:])
        op = partial(GpuNorm.apply, kind="Group", sets=sets, pixels=pixels)
    return op(input, weight, bias, eps=float(eps), formula=formula)


class GroupNorm(Fused):
    """Its arrays have the shape (samples, groups, channels of a group, pixels)."""

    label = "NativeGroupNormBackward0"

    @staticmethod
    def forward(
        ctx: Context,
        x: Tensor,
        weight: Tensor,
        bias: Tensor,
        *,
        groups: int,
        eps: float,
        formula: Formula,
    ) -> Array:
        ctx.save_for_backward(x, weight, bias)
        samples, channels = x.array.shape[:2]
        values = x.array.reshape(samples, groups, channels // groups, -1)
        centered = values - values.mean(axis=(2, 3), keepdims=True)
        variance = dots(centered, centered).mean(axis=2, keepdims=True) / values.shape[3]
        inverse_std = 1 / x.xp.sqrt(variance + eps)
        scale = inverse_std * weight.array.reshape(groups, -1, 1)
        result = centered * scale
        result += bias.array.reshape(groups, -1, 1)
        ctx.formula, ctx.work = formula, (centered, inverse_std, scale)
        return result.reshape(x.array.shape)

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, Array, Array]:
        xp, (centered, inverse_std, scale) = ctx.saved_tensors[0].xp, ctx.work
        grads, pixels = xp.ascontiguousarray(grad).reshape(centered.shape), centered.shape[3]
        sums = dots(grads, xp.ones(pixels, grad.dtype))
        products = dots(grads, centered) * inverse_std
        by_mean = (sums * scale).mean(axis=2, keepdims=True) / pixels
        by_variance = (products * scale).mean(axis=2, keepdims=True) * inverse_std / pixels
        grad_x = grads * scale
        grad_x -= centered * by_variance
        grad_x -= by_mean
        grad_weight, grad_bias = products.sum(axis=0).reshape(-1), sums.sum(axis=0).reshape(-1)
        return grad_x.reshape(grad.shape), grad_weight, grad_bias
