"""Products of vectors, matrices and batches of matrices."""

import threading
from typing import Any, ClassVar

from autograd_lib._swaps import memoize
from autograd_lib.devices import Array
from autograd_lib.ops.broadcasting import unbroadcast
from autograd_lib.ops.casting import require_same_device, require_tensor
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import Shape, matmul_shape
from autograd_lib.tensors import Tensor

_matmul_shape = memoize(matmul_shape)
LARGE = 4096  # From this many elements on, the layout of a product is worth a few more ops.


class _Layout(threading.local):
    by_columns: Shape | None = None  # A product of this shape is wanted column by column.


_layout = _Layout()


class MatMul(Op):
    label = "MmBackward0"
    used_only_for: ClassVar = {0: 1, 1: 0}

    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        shape = _matmul_shape(a.array.shape, b.array.shape)
        left = a.array
        if left.ndim > 2 >= b.array.ndim and left.size:  # One tall product beats many small ones.
            left = left.reshape(-1, left.shape[-1])
        return a.xp.matmul(left, b.array).reshape(shape)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, Tensor | None]:
        """Return the gradients of `a` and `b`, given `grad`, the gradient of `a @ b`.

        Each has the shape of its own operand. An operand may be a vector, a matrix or a batch of
        matrices, and batches may have been broadcast. `m.mT` transposes each matrix of a batch.
        You may return None for an operand whose entry in `ctx.needs_input_grad` is False.
        """
        a, b = ctx.saved_tensors
        ### BEGIN SOLUTION
        needs_a, needs_b = ctx.needs_input_grad
        left, right = a, b
        if b.dim() == 1:
            right, grad = b.unsqueeze(-1), grad.unsqueeze(-1)
        if a.dim() == 1:
            left, grad = a.unsqueeze(-2), grad.unsqueeze(-2)
        grad_a = unbroadcast(grad @ right.mT, left.shape).reshape(a.shape) if needs_a else None
        grad_b = unbroadcast(left.mT @ grad, right.shape).reshape(b.shape) if needs_b else None
        return grad_a, grad_b
        ### END SOLUTION

    def _input_gradients(self, grad: Tensor) -> Any:
        # In `x @ weight.t()` the gradient of `b` is about to be transposed back. If it is stored
        # by columns, as `b` is, that gives a contiguous gradient with no slow, transposing copy.
        b = self._saved[1].array if self._saved else grad.array
        if b.size < LARGE or b.ndim != 2 or b.flags.c_contiguous:
            return self.backward(self, grad)
        _layout.by_columns = b.shape
        try:
            return self.backward(self, grad)
        finally:
            _layout.by_columns = None


class OuterProducts(MatMul):
    """A batch of columns times a batch of rows. NumPy's matmul is slow with nothing to add up."""

    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        shape = _matmul_shape(a.array.shape, b.array.shape)
        return a.xp.multiply(a.array, b.array, out=a.xp.empty(shape, a.array.dtype))


def matmul(x: Tensor, other: Tensor) -> Tensor:
    """Return `x @ other`, for vectors, matrices or batches of matrices of one dtype."""
    require_same_device((x, other))
    a, b = x.array, other.array
    if a.dtype != b.dtype:
        raise RuntimeError(f"a product needs one dtype, but got {x.dtype} and {other.dtype}")
    if a.dtype.kind == "b":
        raise RuntimeError("a matrix product of bools is not supported")
    if b.ndim == 2:
        if a.ndim > 2 and a.size * b.shape[1] >= 16 * LARGE:
            # With the batch folded into the rows, the gradient of `other` is one product too.
            shape = _matmul_shape(a.shape, b.shape)
            return MatMul.apply(x.flatten(0, -2), other).view(shape)
        if a.ndim == 2 and _layout.by_columns == (len(a), b.shape[1]) and not a.flags.c_contiguous:
            return MatMul.apply(other.t(), x.t()).t()
    elif b.ndim > 2 and a.ndim > 1 and a.shape[-1] == 1:
        return OuterProducts.apply(x, other)
    return MatMul.apply(x, other)


def dot(x: Tensor, other: Tensor) -> Tensor:
    """Return the dot product of two vectors."""
    _require_dims("dot", x, other, 1, 1)
    return matmul(x, other)


def mv(x: Tensor, vec: Tensor) -> Tensor:
    """Return the product of a matrix and a vector."""
    _require_dims("mv", x, vec, 2, 1)
    return matmul(x, vec)


def mm(x: Tensor, mat2: Tensor) -> Tensor:
    """Return the product of two matrices."""
    _require_dims("mm", x, mat2, 2, 2)
    return matmul(x, mat2)


def bmm(x: Tensor, mat2: Tensor) -> Tensor:
    """Return the products of two batches of matrices, of the same length."""
    _require_dims("bmm", x, mat2, 3, 3)
    if len(x) != len(mat2):
        raise RuntimeError(f"bmm() needs batches of one length, but got {len(x)} and {len(mat2)}")
    return matmul(x, mat2)


def outer(x: Tensor, vec2: Tensor) -> Tensor:
    """Return the matrix of every element of one vector times every element of another."""
    _require_dims("outer", x, vec2, 1, 1)
    return x[:, None] * vec2


def _require_dims(name: str, a: Tensor, b: Tensor, *expected: int) -> None:
    got = require_tensor(a).array.ndim, require_tensor(b).array.ndim
    if got != expected:
        raise RuntimeError(f"{name}() needs tensors with {expected} dimensions, but got {got}")
