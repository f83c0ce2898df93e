"""Softmax, cross-entropy and the mean of a batch, as kernels."""

from functools import partial
from pathlib import Path
from typing import Any

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.kernels.launching import Kernel, has_kernels, threads_for
from autograd_lib.kernels.ranges import checks_later, note_for
from autograd_lib.nn.functional.losses import (
    BAD_LABEL,
    cross_entropy,
    reduce_loss,
)
from autograd_lib.ops.arithmetic import Div
from autograd_lib.ops.op import Context
from autograd_lib.ops.reductions import Mean
from autograd_lib.shortcuts.cross_entropy import are_rows, fused_per_sample
from autograd_lib.shortcuts.fused import Formula, Fused, snapshot
from autograd_lib.tensors import Tensor

_SOURCE = Path(__file__).with_suffix(".cu")
_row_losses, _total_loss, _scaled_slopes = (
    Kernel(_SOURCE, name) for name in ("row_losses", "total_loss", "scaled_slopes")
)


@fast_path(cross_entropy, bypasses=[*fused_per_sample.bypasses, reduce_loss, Mean, Div])
def cross_entropy_kernels(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *others: Any,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    **older: Any,
) -> Any:
    is_plain = weight is None and not (others or older or label_smoothing)
    if not (is_plain and reduction in ("mean", "sum") and has_kernels(input)):
        return NotImplemented
    if not (checks_later(target.xp) and are_rows(input, target)):
        return NotImplemented
    formula = partial(formula_of(cross_entropy), ignore_index=ignore_index, reduction=reduction)
    ignored, mean = int(ignore_index), reduction == "mean"
    return GpuCrossEntropy.apply(input, target, ignored=ignored, mean=mean, formula=formula)


class GpuCrossEntropy(Fused):
    """Softmax and the loss together, of rows of logits. It checks the labels itself."""

    label = "NllLossBackward0"

    @staticmethod
    def forward(
        ctx: Context, logits: Tensor, labels: Tensor, *, ignored: int, mean: bool, formula: Formula
    ) -> Array:
        ctx._saved, ctx.formula = (snapshot(logits), labels), formula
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
