"""The two commonest losses, each as one op on raw arrays."""

import numpy as np

from autograd_lib.devices import Array
from autograd_lib.ops.fused import Formula, Fused
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Tensor


def suits_mse(x: Tensor, target: Tensor, reduction: str) -> bool:
    return (
        isinstance(x, Tensor)
        and isinstance(target, Tensor)
        and reduction in ("mean", "sum")
        and x.xp is target.xp
        and x.array.shape == target.array.shape
        and x.array.dtype == target.array.dtype
        and x.array.dtype.char in "fd"
        and x.array.size > 0
    )


class MseLoss(Fused):
    label = "MseLossBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, target: Tensor, *, mean: bool, formula: Formula) -> Array:
        ctx._saved, ctx.formula = (x, target), formula
        ctx.work = errors = x.array - target.array
        ctx.count = errors.size if mean else 1
        squares = errors * errors
        total = np.add.reduce(squares, None) if x.xp is np else squares.sum()
        return total / ctx.count

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, Array]:
        slope = ctx.work * (grad * (2 / ctx.count))
        return slope, ctx._edges[1] and -slope


class CrossEntropy(Fused):
    """Of rows of logits and labels that are in range. It gives one loss a row."""

    label = "NllLossBackward0"

    @staticmethod
    def forward(ctx: Context, logits: Tensor, labels: Tensor, *, formula: Formula) -> Array:
        ctx._saved, ctx.formula = (logits, labels), formula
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
