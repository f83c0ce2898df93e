"""Softmax and cross-entropy as one op, on raw arrays."""

from typing import Any

from autograd_lib import dtypes
from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.nn.functional.losses import (
    cross_entropy_per_sample,
    nll_per_sample,
)
from autograd_lib.ops.activations import LogSoftmax
from autograd_lib.ops.indexing import Index
from autograd_lib.ops.op import Context
from autograd_lib.shortcuts.fused import BROADCASTING, VIEWS, Formula, Fused, snapshot
from autograd_lib.tensors import Tensor


@fast_path(cross_entropy_per_sample, [nll_per_sample, LogSoftmax, Index, *BROADCASTING, *VIEWS])
def fused_per_sample(logits: Tensor, labels: Tensor) -> Any:
    if logits.array.dtype.char in "fd" and logits.array.size and are_rows(logits, labels):
        return CrossEntropy.apply(logits, labels, formula=formula_of(cross_entropy_per_sample))
    return NotImplemented


def are_rows(logits: Tensor, labels: Tensor) -> bool:
    return (logits.ndim, labels.dtype, labels.shape) == (2, dtypes.int64, logits.shape[:1])


class CrossEntropy(Fused):
    """Of rows of logits and labels that are in range. It gives one loss a row."""

    label = "NllLossBackward0"

    @staticmethod
    def forward(ctx: Context, logits: Tensor, labels: Tensor, *, formula: Formula) -> Array:
        ctx._saved, ctx.formula = (snapshot(logits), labels), formula
        xp = logits.xp
        places = xp.arange(len(labels.array)), labels.array
        # By columns, since NumPy is slow to reduce many short rows.
        shifted = logits.array.T.copy() if logits.array.shape[1] < 32 else logits.array.T.copy("F")
        shifted -= shifted.max(0)
        picked = shifted[places[::-1]]
        powers = xp.exp(shifted, out=shifted)
        totals = powers.sum(0)
        ctx.work = powers, totals, places
        return xp.log(totals) - picked

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, None]:
        powers, totals, places = ctx.work
        slopes = (powers * (grad / totals)).T
        slopes[places] -= grad
        return ctx._saved[0].xp.ascontiguousarray(slopes), None
