"""The two commonest losses as kernels, each reduced to one number."""

from pathlib import Path

from autograd_lib.devices import Array
from autograd_lib.kernels.launching import THREADS, Kernel, threads_for
from autograd_lib.kernels.ranges import note_for
from autograd_lib.ops.fused import Formula, Fused
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Tensor

BAD_LABEL = "Target {index} is out of bounds."

_SOURCE = Path(__file__).with_name("losses.cu")
_squared_errors, _scaled_errors, _row_losses, _total_loss, _scaled_slopes = (
    Kernel(_SOURCE, name)
    for name in ("squared_errors", "scaled_errors", "row_losses", "total_loss", "scaled_slopes")
)
_PER_BLOCK = 32 * THREADS


class GpuMseLoss(Fused):
    label = "MseLossBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, target: Tensor, *, mean: bool, formula: Formula) -> Array:
        ctx._saved, ctx.formula = (x, target), formula
        xp, size, dtype = x.xp, x.array.size, x.array.dtype
        blocks = -(-size // _PER_BLOCK)
        ctx.work, ctx.count = xp.empty(x.array.shape, dtype), float(size if mean else 1)
        parts = xp.empty(blocks if blocks > 1 else (), dtype)
        inputs = xp.ascontiguousarray(x.array), xp.ascontiguousarray(target.array)
        _squared_errors.launch(blocks, THREADS, size, *inputs, ctx.work, parts, ctx.count)
        return parts.sum() if blocks > 1 else parts

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, Array]:
        slope = ctx._xp.empty(ctx.work.shape, grad.dtype)
        _scaled_errors.for_each(slope.size, ctx.work, grad, 2 / ctx.count, slope)
        return slope, ctx._edges[1] and -slope


class GpuCrossEntropy(Fused):
    """Softmax and the loss together, of rows of logits. It checks the labels itself."""

    label = "NllLossBackward0"

    @staticmethod
    def forward(
        ctx: Context, logits: Tensor, labels: Tensor, *, ignored: int, mean: bool, formula: Formula
    ) -> Array:
        ctx._saved, ctx.formula = (logits, labels), formula
        xp, (rows, classes), dtype = logits.xp, logits.array.shape, logits.array.dtype
        x, chosen = xp.ascontiguousarray(logits.array), xp.ascontiguousarray(labels.array)
        losses, slopes, loss, scale = (xp.empty(shape, dtype) for shape in (rows, x.shape, (), ()))
        note = note_for(xp, IndexError, BAD_LABEL)
        threads = threads_for(classes)
        _row_losses.launch(rows, threads, x, chosen, losses, slopes, classes, ignored, *note)
        _total_loss.launch(1, threads_for(rows), rows, losses, chosen, ignored, mean, loss, scale)
        ctx.work = slopes, scale
        return loss

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, None]:
        slopes, scale = ctx.work
        result = ctx._xp.empty(slopes.shape, grad.dtype)
        _scaled_slopes.for_each(result.size, slopes, grad, scale, result)
        return result, None
