"""A fully connected layer as one op, and ReLU with a backward rule on raw arrays."""

from typing import Any, ClassVar

import numpy as np

from autograd_lib.autograd.grad_mode import mode
from autograd_lib.devices import Array
from autograd_lib.ops import activations
from autograd_lib.ops.fused import Formula, Fused
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Tensor, wrap

_MANY = 2048  # From this many elements on, NumPy adds up rows faster as a product with ones.


def suits_linear(x: Tensor, weight: Tensor, bias: Tensor) -> bool:
    """Anything else, every mistake included, is left to the formula."""
    if not (isinstance(x, Tensor) and isinstance(weight, Tensor) and isinstance(bias, Tensor)):
        return False
    rows, matrix, shift = x.array, weight.array, bias.array
    return (
        x.xp is weight.xp is bias.xp
        and rows.dtype == matrix.dtype == shift.dtype
        and rows.dtype.char in "fd"
        and rows.size > 0 < shift.size
        and rows.ndim > 1 == shift.ndim
        and matrix.shape == (shift.size, rows.shape[-1])
    )


class Linear(Fused):
    label = "AddmmBackward0"
    used_only_for: ClassVar = {0: 1, 1: 0, 2: None}

    @staticmethod
    def forward(
        ctx: Context, x: Tensor, weight: Tensor, bias: Tensor, *, formula: Formula
    ) -> Array:
        ctx._saved, ctx.formula = (x, weight, bias), formula
        rows = x.array
        if rows.ndim == 2:
            result = rows @ weight.array.T
        else:
            result = rows.reshape(-1, rows.shape[-1]) @ weight.array.T
            result = result.reshape(*rows.shape[:-1], -1)
        result += bias.array
        return result

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, Array, Array]:
        (x, weight, _), (needs_x, needs_weight, needs_bias) = ctx._saved, ctx._edges
        rows = x.array
        if rows.ndim > 2:
            rows, grad = rows.reshape(-1, rows.shape[-1]), grad.reshape(-1, grad.shape[-1])
        return (
            needs_x and (grad @ weight.array).reshape(x.array.shape),
            needs_weight and grad.T @ rows,
            needs_bias and _column_sums(grad),
        )


class Relu(activations.Relu):
    def _input_gradients(self, grad: Tensor) -> Any:
        if mode.recording or grad.xp is not np:
            return self.backward(self, grad)
        # A product of the bits, unlike one of the numbers, turns inf and NaN into 0 too.
        result, bits = self._unchanged_saved()[0].array, f"i{grad.array.itemsize}"
        return wrap((grad.array.view(bits) * ~(result <= 0)).view(result.dtype))


def _column_sums(rows: Array) -> Array:
    if type(rows) is not np.ndarray:
        return rows.sum(0)
    return np.ones(len(rows), rows.dtype) @ rows if rows.size >= _MANY else np.add.reduce(rows)
