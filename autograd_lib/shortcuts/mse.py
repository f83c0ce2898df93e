"""The mean squared error as one op: on raw arrays, or as a kernel."""

from functools import partial
from pathlib import Path
from typing import Any

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.kernels.launching import THREADS, Kernel, has_kernels
from autograd_lib.nn.functional.losses import mse_loss, reduce_loss, squared_errors
from autograd_lib.ops.arithmetic import Pow, Sub
from autograd_lib.ops.op import Context
from autograd_lib.ops.reductions import Mean
from autograd_lib.shortcuts.fused import BROADCASTING, VIEWS, Formula, Fused
from autograd_lib.tensors import Tensor

_SOURCE = Path(__file__).with_suffix(".cu")
_squared_errors, _scaled_errors = (
    Kernel(_SOURCE, "squared_errors"),
    Kernel(_SOURCE, "scaled_errors"),
)
_PER_BLOCK = 32 * THREADS


@fast_path(mse_loss, [squared_errors, reduce_loss, Sub, Pow, Mean, *BROADCASTING, *VIEWS])
def fused_mse(
    input: Tensor, target: Tensor, *older: Any, reduction: str = "mean", **others: Any
) -> Any:
    if older or others or not suits_mse(input, target, reduction):
        return NotImplemented
    formula = partial(formula_of(mse_loss), reduction=reduction)
    op = GpuMseLoss if has_kernels(input) else MseLoss
    return op.apply(input, target, mean=reduction == "mean", formula=formula)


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
        return squares.sum() / ctx.count

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, Array]:
        slope = ctx.work * (grad * (2 / ctx.count))
        return slope, ctx._edges[1] and -slope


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
