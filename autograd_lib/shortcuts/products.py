"""Large matrix products, laid out as BLAS likes them. Each still runs `MatMul.backward`."""

import threading
from typing import Any

from autograd_lib import shapes
from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, memoize
from autograd_lib.ops.broadcasting import empty_result
from autograd_lib.ops.matmul import MatMul, matmul
from autograd_lib.ops.op import Context
from autograd_lib.shapes import Shape
from autograd_lib.tensors import Tensor

LARGE = 4096  # From this many elements on, the layout of a product is worth a few more ops.
_checked_shape = memoize(shapes.matmul_shape)


class _Layout(threading.local):
    by_columns: Shape | None = None  # A product of this shape is wanted column by column.


_layout = _Layout()


class TimesTransposed(MatMul):
    """`x @ weight.t()`, where the second gradient is about to be transposed back.

    If it is stored by columns, as its operand is, that needs no slow, transposing copy.
    """

    def _run_backward(self, grad: Tensor) -> Any:
        _layout.by_columns = self._saved[1].array.shape if self._saved else None
        try:
            return super()._run_backward(grad)
        finally:
            _layout.by_columns = None


class OuterProducts(MatMul):
    """A batch of columns times a batch of rows. NumPy's matmul is slow with nothing to add up."""

    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        return a.xp.multiply(a.array, b.array, out=empty_result(a, b))


@fast_path(matmul, bypasses=[MatMul.forward])
def large_product(x: Tensor, other: Tensor) -> Any:
    if not (isinstance(x, Tensor) and isinstance(other, Tensor) and x.xp is other.xp):
        return NotImplemented
    a, b = x.array, other.array
    if a.size + b.size < LARGE or a.dtype != b.dtype or a.dtype.kind != "f" or a.ndim < 2:
        return NotImplemented
    if b.ndim > 2 and a.shape[-1] == 1:
        _checked_shape(a.shape, b.shape)
        return OuterProducts.apply(x, other)
    if b.ndim != 2:
        return NotImplemented
    if a.ndim > 2 and a.size * b.shape[1] >= 16 * LARGE:
        # With the batch folded into the rows, the gradient of `other` is one product too.
        shape = _checked_shape(a.shape, b.shape)
        return matmul(x.flatten(0, -2), other).view(shape)
    if _layout.by_columns == (len(a), b.shape[1]) and a.ndim == 2 and not a.flags.c_contiguous:
        return MatMul.apply(other.t(), x.t()).t()
    if b.size >= LARGE and not b.flags.c_contiguous:
        return TimesTransposed.apply(x, other)
    return NotImplemented
