"""A fully connected layer as one op, and ReLU with a backward rule on raw arrays."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from autograd_lib.autograd.grad_mode import mode
from autograd_lib.devices import Array
from autograd_lib.kernels.launching import Kernel, has_kernels
from autograd_lib.ops import activations
from autograd_lib.ops.fused import Formula, Fused
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Tensor, wrap

_relu_gradient = Kernel(Path(__file__).with_suffix(".cu"), "relu_gradient")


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
            result = rows.dot(weight.array.T)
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
            needs_x and grad.dot(weight.array).reshape(x.array.shape),
            needs_weight and grad.T.dot(rows),
            needs_bias and _column_sums(grad, x.xp),
        )


class Relu(activations.Relu):
    def _input_gradients(self, grad: Tensor) -> Any:
        if mode.recording or not (grad.xp is np or has_kernels(grad)):
            return self.backward(self, grad)
        result = self._unchanged_saved()[0].array
        if grad.xp is not np:
            out = grad.xp.empty(result.shape, result.dtype)
            _relu_gradient.for_each(out.size, grad.xp.ascontiguousarray(grad.array), result, out)
            return wrap(out)
        # A product of the bits, unlike one of the numbers, turns inf and NaN into 0 too.
        return wrap((grad.array.view(f"i{result.itemsize}") * ~(result <= 0)).view(result.dtype))


def _column_sums(rows: Array, xp: Any) -> Array:
    """Many rows add up faster as a product with ones."""
    if rows.size >= (2**11 if xp is np else 2**16):
        return xp.ones(len(rows), rows.dtype).dot(rows)
    return np.add.reduce(rows) if xp is np else rows.sum(0)
