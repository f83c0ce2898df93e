"""Broadcasting, forward and backward."""

import math
from typing import Any

import numpy as np

from autograd_lib.devices import QUIET, Array
from autograd_lib.dispatch import memoize
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import Shape, as_ints, broadcast_shapes
from autograd_lib.tensors import Tensor, wrap

result_shape = memoize(broadcast_shapes)


def empty_result(a: Tensor, b: Tensor, dtype: Any = None) -> Array:
    """Return the array that an elementwise op on `a` and `b` will fill."""
    left = a.array
    return a.xp.empty(result_shape(left.shape, b.array.shape), dtype or left.dtype)


def untracked(ufunc: Any, a: Tensor, b: Tensor, dtype: Any = None) -> Tensor:
    """Return the result of an elementwise function of NumPy or CuPy, with no history."""
    return wrap(QUIET.copy().run(ufunc, a.array, b.array, empty_result(a, b, dtype)))


def unbroadcast(grad: Tensor, shape: Shape) -> Tensor:
    """Return the gradient of a tensor of `shape` that was broadcast to the shape of `grad`.

    Broadcasting uses one element in many places, so the gradients of all those places add up.
    It may have put new dimensions in front, and it may have stretched dimensions of size 1.
    The result has exactly `shape`. Use tensor ops, and do not change `grad`.
    """
    ### BEGIN SOLUTION
    for _ in range(grad.dim() - len(shape)):
        grad = grad.sum(0)
    for dim, size in enumerate(grad.shape):
        if size != shape[dim]:
            grad = grad.sum(dim, keepdim=True)
    return grad
    ### END SOLUTION


def summed_to(grad: Tensor, shape: Shape) -> Tensor:
    """Call `unbroadcast` if there was any broadcasting."""
    return grad if grad.array.shape == shape else unbroadcast(grad, shape)


class Expand(Op):
    is_view = True

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, shape: Shape) -> Array:
        array = x.array
        ctx.input_shape = array.shape
        if math.prod(shape) == array.size != 0:  # Nothing is repeated, so it can stay writable.
            return array.reshape(shape)
        if array.size == 1 and x.xp is np:  # Every loss comes here, and broadcast_to is slow.
            return np.ndarray(shape, array.dtype, array.data.toreadonly(), 0, (0,) * len(shape))
        return x.xp.broadcast_to(array, shape)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return summed_to(grad, ctx.input_shape)


def expand(x: Tensor, *size: Any) -> Tensor:
    """Return a view that repeats `x` along new and size-1 dimensions. A size of -1 is kept.

    >>> torch.tensor([1, 2]).expand(2, -1)
    tensor([[1, 2],
            [1, 2]])
    """
    shape, old = as_ints(size), x.array.shape
    added = len(shape) - len(old)
    if -1 in shape and added >= 0:
        pairs = zip(shape[added:], old, strict=True)
        shape = shape[:added] + tuple(kept if new == -1 else new for new, kept in pairs)
    require_expandable(old, shape)
    return Expand.apply(x, shape=shape)


def broadcast_to(x: Tensor, size: Shape) -> Tensor:
    """The same as `x.expand(size)`."""
    return expand(x, size)


def sum_to_size(x: Tensor, *sizes: Any) -> Tensor:
    """Sum `x` down to a shape that could be expanded to its own."""
    require_expandable(as_ints(sizes), x.array.shape)
    return summed_to(x, as_ints(sizes))


@memoize
def require_expandable(old: Shape, new: Shape) -> None:
    """Refuse a shape `old` that cannot be stretched to `new`."""
    pairs = zip(reversed(old), reversed(new), strict=False)
    fits = len(old) <= len(new) and all(size in (1, target) for size, target in pairs)
    if not fits or any(size < 0 for size in new):
        raise RuntimeError(f"a tensor of shape {old} cannot be expanded to shape {new}")
