"""Layer normalisation as one op. `nn/functional/normalization.py` has the formula."""

from functools import partial
from typing import Any

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.kernels.launching import has_kernels
from autograd_lib.nn.functional import normalization
from autograd_lib.ops.normalization import Standardize
from autograd_lib.ops.op import Context
from autograd_lib.shortcuts.fused import Formula, Fused
from autograd_lib.shortcuts.gpu_norm import GpuNorm
from autograd_lib.tensors import Tensor


@fast_path(normalization.normalize_layer, bypasses=[Standardize])
def fused_layer_norm(input: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Any:
    if not (weight.shape == bias.shape == input.shape[-1:] and input.dtype is weight.dtype):
        return NotImplemented
    formula, op = partial(formula_of(normalization.normalize_layer), eps=eps), LayerNorm.apply
    if has_kernels(input):
        op = partial(GpuNorm.apply, kind="Layer", sets=input.numel() // len(weight))
    return op(input, weight, bias, eps=eps, formula=formula)


class LayerNorm(Fused):
    """Means and sums are products with a vector here: NumPy is slow to add up short rows."""

    label = "NativeLayerNormBackward0"

    @staticmethod
    def forward(
        ctx: Context,
        x: Tensor,
        weight: Tensor,
        bias: Tensor,
        *,
        eps: float,
        formula: Formula,
    ) -> Array:
        ctx.save_for_backward(x, weight, bias)
        xp, width = x.xp, weight.array.size
        rows = x.array.reshape(-1, width)
        average = xp.full(width, 1 / width, rows.dtype)
        normal = rows - (rows @ average)[:, None]
        result = normal * normal
        inverse_std = 1 / xp.sqrt(result @ average + eps)[:, None]
        normal *= inverse_std
        xp.multiply(normal, weight.array, out=result)
        result += bias.array
        ctx.formula, ctx.work = formula, (normal, inverse_std)
        return result.reshape(x.array.shape)

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, Array, Array]:
        weight, (normal, inverse_std) = ctx.saved_tensors[1], ctx.work
        xp, rows = weight.xp, grad.reshape(normal.shape)
        ones, average = xp.ones(len(rows), grad.dtype), weight.array / weight.array.size
        product = rows * normal
        grad_weight, grad_bias = ones @ product, ones @ rows
        grad_x = rows * weight.array
        grad_x -= (rows @ average)[:, None]
        grad_x -= xp.multiply(normal, (product @ average)[:, None], out=product)
        grad_x *= inverse_std
        return grad_x.reshape(grad.shape), grad_weight, grad_bias
