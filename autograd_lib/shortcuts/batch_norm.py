"""Batch normalisation in training, as one op."""

from autograd_lib.devices import Array
from autograd_lib.ops.fused import Formula, Fused, dots
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Tensor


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
