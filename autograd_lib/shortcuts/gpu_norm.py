"""Layer, group and batch normalisation on the GPU: one kernel forward, and two backward."""

from pathlib import Path

from autograd_lib import kernels
from autograd_lib.devices import Array
from autograd_lib.kernels.launching import Kernel, threads_for
from autograd_lib.ops.op import Context
from autograd_lib.shortcuts.fused import Formula, Fused
from autograd_lib.tensors import Tensor

_SOURCE = Path(kernels.__file__).with_name("normalization.cu")
_normalize, _input_gradient, _weight_gradients = (
    Kernel(_SOURCE, name) for name in ("normalize", "input_gradient", "weight_gradients")
)


class GpuNorm(Fused):
    """Seen as (outer, sets, inner), each set of `x` is standardised.

    Seen as (samples, channels, pixels), each channel has its own weight and bias.
    """

    @staticmethod
    def forward(
        ctx: Context,
        x: Tensor,
        weight: Tensor,
        bias: Tensor,
        *,
        kind: str,
        sets: int,
        outer: int = 1,
        pixels: int = 1,
        eps: float,
        running: tuple[Tensor, Tensor] | None = None,
        momentum: float = 0.0,
        formula: Formula,
    ) -> Array:
        ctx.save_for_backward(x, weight, bias)
        xp, inner = x.xp, x.array.size // (outer * sets)
        inputs = [xp.ascontiguousarray(each.array) for each in (x, weight, bias)]
        result, normal = (xp.empty(x.array.shape, x.array.dtype) for _ in range(2))
        inverse_stds = xp.empty(sets, x.array.dtype)
        layout = outer, inner, weight.array.size, pixels
        kept = [xp.ascontiguousarray(each.array) for each in running or (weight, bias)]
        arguments = *inputs, result, normal, inverse_stds, *layout, eps, bool(running), *kept
        _normalize.launch(sets, threads_for(outer * inner), *arguments, momentum)
        for statistic, moved in zip(running or (), kept, strict=False):
            if moved is not statistic.array:
                statistic.array[...] = moved
            statistic._writes[0] += 1
        ctx.label, ctx.formula = f"Native{kind}NormBackward0", formula
        ctx.work = inputs[1], normal, inverse_stds, layout
        return result

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, Array, Array]:
        xp, (weight, normal, inverse_stds, layout) = ctx._xp, ctx.work
        outer, inner, channels, pixels = layout
        grad, grad_x = xp.ascontiguousarray(grad), xp.empty_like(normal)
        arrays = grad, weight, normal, inverse_stds, grad_x
        _input_gradient.launch(inverse_stds.size, threads_for(outer * inner), *arrays, *layout)
        grads, count = (xp.empty_like(weight), xp.empty_like(weight)), grad.size // channels
        sizes = count // pixels, pixels
        _weight_gradients.launch(channels, threads_for(count), grad, normal, *grads, *sizes)
        return grad_x, *grads
