"""A fully connected layer as one op."""

from typing import Any, ClassVar

import numpy as np

from autograd_lib import shapes
from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.nn.functional.dense import linear
from autograd_lib.ops.arithmetic import Add, add
from autograd_lib.ops.matmul import MatMul, matmul
from autograd_lib.ops.op import Context
from autograd_lib.ops.reshaping import T
from autograd_lib.shortcuts.fused import BROADCASTING, VIEWS, Formula, Fused
from autograd_lib.tensors import Tensor


@fast_path(
    linear, bypasses=[matmul, MatMul, add, Add, T, shapes.matmul_shape, *BROADCASTING, *VIEWS]
)
def fused_linear(input: Tensor, weight: Tensor, bias: Any = None) -> Any:
    if suits_linear(input, weight, bias):
        return Linear.apply(input, weight, bias, formula=formula_of(linear))
    return NotImplemented


def suits_linear(x: Tensor, weight: Tensor, bias: Tensor) -> bool:
    """Anything else, every mistake included, is left to the formula."""
    if not (isinstance(x, Tensor) and isinstance(weight, Tensor) and isinstance(bias, Tensor)):
        return False
    rows, matrix, shift = x.array, weight.array, bias.array
    return (
        x.xp is weight.xp is bias.xp
        and rows.dtype == matrix.dtype == shift.dtype
        and rows.dtype.char in "fd"
        and min(rows.size, shift.size) > 0
        and rows.ndim >= 2
        and shift.ndim == 1
        and matrix.shape == (shift.size, rows.shape[-1])
    )


class Linear(Fused):
    label = "AddmmBackward0"
    used_only_for: ClassVar = {0: 1, 1: 0, 2: None}

    @staticmethod
    def forward(
        ctx: Context, x: Tensor, weight: Tensor, bias: Tensor, *, formula: Formula
    ) -> Array:
        ctx.save_for_backward(x, weight, bias)
        ctx.formula = formula
        rows = x.array
        if rows.ndim == 2:
            result = rows.dot(weight.array.T)
        else:
            result = rows.reshape(-1, rows.shape[-1]) @ weight.array.T
            result = result.reshape(*rows.shape[:-1], -1)
        result += bias.array
        return result

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array | None, ...]:
        (x, weight, _), (needs_x, needs_weight, needs_bias) = ctx._saved, ctx.needs_input_grad
        rows = x.array
        if rows.ndim > 2:
            rows, grad = rows.reshape(-1, rows.shape[-1]), grad.reshape(-1, grad.shape[-1])
        return (
            grad.dot(weight.array).reshape(x.array.shape) if needs_x else None,
            grad.T.dot(rows) if needs_weight else None,
            _column_sums(grad, x.xp) if needs_bias else None,
        )


def _column_sums(rows: Array, xp: Any) -> Array:
    """Many rows add up faster as a product with ones."""
    if rows.size >= (2**11 if xp is np else 2**16):
        return xp.ones(len(rows), rows.dtype).dot(rows)
    return np.add.reduce(rows) if xp is np else rows.sum(0)
