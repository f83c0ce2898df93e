"""Products of vectors, matrices and batches of matrices."""

import math
from typing import Any, ClassVar

from autograd_lib.devices import Array
from autograd_lib.dispatch import accelerated, memoize
from autograd_lib.ops.broadcasting import require_expandable, unbroadcast
from autograd_lib.ops.casting import require_same_device, require_tensor
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import matmul_shape, wrap_dim
from autograd_lib.tensors import Number, Tensor

_matmul_shape = memoize(matmul_shape)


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


@accelerated
def matmul(x: Tensor, other: Tensor) -> Tensor:
    """Return `x @ other`, for vectors, matrices or batches of matrices of one dtype.

    >>> (torch.ones(5, 2, 3) @ torch.ones(3, 4)).shape
    torch.Size([5, 2, 4])
    """
    require_same_device((x, other))
    a, b = x.array, other.array
    if a.dtype != b.dtype:
        raise RuntimeError(f"a product needs one dtype, but got {x.dtype} and {other.dtype}")
    if a.dtype.kind == "b":
        raise RuntimeError("a matrix product of bools is not supported")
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


def addmm(x: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """Return `beta * x + alpha * mm(mat1, mat2)`."""
    return _added(x, mm(mat1, mat2), beta, alpha)


def addmv(x: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor:
    """Return `beta * x + alpha * mv(mat, vec)`."""
    return _added(x, mv(mat, vec), beta, alpha)


def baddbmm(
    x: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1
) -> Tensor:
    """Return `beta * x + alpha * bmm(batch1, batch2)`."""
    return _added(x, bmm(batch1, batch2), beta, alpha)


def tensordot(a: Tensor, b: Tensor, dims: Any = 2) -> Tensor:
    """Multiply and sum over the last `dims` of `a` and the first of `b`, or over two lists."""
    listed = (range(-dims, 0), range(dims)) if isinstance(dims, int) else dims
    left = [wrap_dim(dim, require_tensor(a).ndim) for dim in listed[0]]
    right = [wrap_dim(dim, require_tensor(b).ndim) for dim in listed[1]]
    summed = [a.shape[dim] for dim in left]
    if summed != [b.shape[dim] for dim in right] or (isinstance(dims, int) and dims < 0):
        raise RuntimeError(f"cannot contract shapes {a.shape} and {b.shape} over dims {dims}")
    a, b = a.movedim(left, list(range(-len(left), 0))), b.movedim(right, list(range(len(right))))
    rows, columns, size = a.shape[: a.ndim - len(left)], b.shape[len(right) :], math.prod(summed)
    product = a.reshape(math.prod(rows), size) @ b.reshape(size, math.prod(columns))
    return product.reshape((*rows, *columns))


def inner(x: Tensor, other: Tensor) -> Tensor:
    """Return the dot products of all vectors along the last dimensions of two tensors."""
    return tensordot(x, other, ([-1], [-1])) if x.ndim and other.ndim else x * other


def kron(x: Tensor, other: Tensor) -> Tensor:
    """Return the Kronecker product: each element of `x` becomes a block, itself times `other`."""
    ndim = max(x.ndim, other.ndim)
    blocks, block = ((1,) * (ndim - each.ndim) + each.shape for each in (x, other))
    spaced = x.reshape([n for size in blocks for n in (size, 1)])
    product = spaced * other.reshape([n for size in block for n in (1, size)])
    return product.reshape([count * size for count, size in zip(blocks, block, strict=True)])


def cross(x: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """Return cross products along `dim`, which by default is the first of size 3."""
    if dim is None:
        dim = x.shape.index(3) if 3 in x.shape else -1
    if x.ndim != other.ndim or x.size(dim) != 3 or other.size(dim) != 3:
        raise RuntimeError(f"cross() needs vectors of size 3, but got {x.shape} and {other.shape}")
    return x.roll(-1, dim) * other.roll(1, dim) - x.roll(1, dim) * other.roll(-1, dim)


def _added(x: Tensor, product: Tensor, beta: Number, alpha: Number) -> Tensor:
    require_expandable(require_tensor(x).array.shape, product.array.shape)
    if x.dtype is not product.dtype:
        raise RuntimeError(f"a product needs one dtype, but got {x.dtype} and {product.dtype}")
    if beta == 0:  # Then even a NaN in x does not count.
        x = x.masked_fill(~x.isfinite(), 0)
    return (x if beta == 1 else beta * x).add(product, alpha=alpha)
