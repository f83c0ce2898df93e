"""Views: the same memory, read in another shape or order."""

import math
import operator
from typing import Any

from autograd_lib._swaps import memoize
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.views import is_data, view_origin
from autograd_lib.devices import Array
from autograd_lib.ops.casting import clone
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import (
    Dims,
    Shape,
    as_ints,
    can_view,
    contiguous_strides,
    squeeze_shape,
    unsqueeze_shape,
    view_shape,
    wrap_dim,
    wrap_dims,
)
from autograd_lib.tensors import Tensor, wrap

_can_view = memoize(can_view)
_contiguous_strides = memoize(contiguous_strides)
_squeeze_shape = memoize(squeeze_shape)
_unsqueeze_shape = memoize(unsqueeze_shape)
_view_shape = memoize(view_shape)


class View(Op):
    is_view = True

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, shape: Shape) -> Array:
        ctx.input_shape = x.array.shape
        return x.array.reshape(shape)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return reshape(grad, ctx.input_shape)


class Squeeze(View):
    """A `View` under its own name."""


class Unsqueeze(View):
    """A `View` under its own name."""


class Permute(Op):
    is_view = True

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape) -> Array:
        ctx.dims = dims
        return x.array.transpose(dims)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return Permute.apply(grad, dims=tuple(map(ctx.dims.index, range(len(ctx.dims)))))


class Transpose(Permute):
    """A `Permute` that swaps two dimensions. Doing it again undoes it."""

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return _transposed(grad, ctx.dims)


class T(Transpose):
    """A `Transpose` of a matrix."""


class Flip(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape) -> Array:
        ctx.dims = dims
        return (x.xp.flip(x.array, dims) if dims else x.array).copy()

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return flip(grad, ctx.dims)


def _untracked_view(x: Tensor, array: Array) -> Tensor:
    """Backward rules make many views. While nothing is recorded, those need no node."""
    view = wrap(array)
    view._writes = x._writes
    return view


def stride(x: Tensor, dim: int | None = None) -> Any:
    """Return how many elements apart in memory the neighbours along each dimension are."""
    array = x.array
    if array.flags.c_contiguous:  # NumPy's strides are arbitrary where a size is 0 or 1.
        strides = _contiguous_strides(tuple(size or 1 for size in array.shape))
    else:
        strides = tuple(step // array.itemsize for step in array.strides)
    return strides if dim is None else strides[wrap_dim(dim, x.ndim)]


def is_contiguous(x: Tensor) -> bool:
    """Return whether `x` is stored row by row, without gaps."""
    array = x.array
    if array.size == 0:
        return True
    steps = zip(array.shape, array.strides, _contiguous_strides(array.shape), strict=True)
    return all(size == 1 or actual == ideal * array.itemsize for size, actual, ideal in steps)


def contiguous(x: Tensor) -> Tensor:
    """Return `x` if it is contiguous, and otherwise a copy that is."""
    return x if is_contiguous(x) else clone(x)


def view(x: Tensor, *shape: Any) -> Tensor:
    """Return the same memory in another shape. One size may be -1: whatever is left."""
    array = x.array
    new_shape = _view_shape(array.size, as_ints(shape))
    if not _can_view(array.shape, array.strides, new_shape):
        raise RuntimeError(
            "view size is not compatible with input tensor's size and stride. "
            "Use .reshape(...) instead, which copies when it must."
        )
    return View.apply(x, shape=new_shape)


def reshape(x: Tensor, *shape: Any) -> Tensor:
    """Like `view`, but with a copy if the layout of `x` allows no view."""
    array = x.array
    new_shape = _view_shape(array.size, as_ints(shape))
    viewable = array.flags.c_contiguous or _can_view(array.shape, array.strides, new_shape)
    if viewable and not mode.recording:
        return _untracked_view(x, array.reshape(new_shape))
    return View.apply(x if viewable else clone(x), shape=new_shape)


def flatten(x: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the dimensions from `start_dim` to `end_dim` into one."""
    start, stop, shape = wrap_dim(start_dim, x.ndim), wrap_dim(end_dim, x.ndim) + 1, x.array.shape
    if start >= stop:
        raise RuntimeError("flatten() has invalid args: start_dim cannot come after end_dim")
    return reshape(x, (*shape[:start], math.prod(shape[start:stop]), *shape[stop:]))


def squeeze(x: Tensor, dim: Dims = None) -> Tensor:
    """Drop the dimensions of size 1: all of them, or only those in `dim`."""
    shape = x.array.shape
    if isinstance(dim, (tuple, list)):
        for each in reversed(wrap_dims(dim, x.ndim) if dim else ()):
            shape = _squeeze_shape(shape, each)
    else:
        shape = _squeeze_shape(shape, None if dim is None else as_ints([dim])[0])
    return Squeeze.apply(x, shape=shape)


def unsqueeze(x: Tensor, dim: int) -> Tensor:
    """Insert a dimension of size 1 at position `dim`."""
    shape = _unsqueeze_shape(x.array.shape, operator.index(dim))
    if mode.recording and not is_data(x):
        return Unsqueeze.apply(x, shape=shape)
    result = _untracked_view(x, x.array.reshape(shape))
    if mode.recording:  # A tracked value may yet be written to it.
        result._origin = view_origin(x, Unsqueeze, {"shape": shape})
    return result


def permute(x: Tensor, *dims: Any) -> Tensor:
    """Return a view with the dimensions in the given order."""
    order = tuple(wrap_dim(dim, x.ndim) for dim in as_ints(dims))
    if sorted(order) != list(range(x.ndim)):
        raise RuntimeError(f"permute() needs each of {x.ndim} dimensions once, but got {order}")
    return Permute.apply(x, dims=order)


def transpose(x: Tensor, dim0: int, dim1: int) -> Tensor:
    """Return a view with two dimensions swapped."""
    return _transposed(x, _swapped(x.array.ndim, dim0, dim1))


def _transposed(x: Tensor, dims: Shape) -> Tensor:
    if not mode.recording:
        return _untracked_view(x, x.array.transpose(dims))
    return Transpose.apply(x, dims=dims)


@memoize
def _swapped(ndim: int, dim0: int, dim1: int) -> Shape:
    first, second = wrap_dim(dim0, ndim), wrap_dim(dim1, ndim)
    return tuple({first: second, second: first}.get(dim, dim) for dim in range(ndim))


def t(x: Tensor) -> Tensor:
    """Return the transpose of a matrix, as a view. A vector stays as it is."""
    if x.array.ndim > 2:
        raise RuntimeError(f"t() expects a tensor with <= 2 dimensions, but it has {x.ndim}")
    return T.apply(x, dims=_swapped(x.array.ndim, 0, -1))


def flip(x: Tensor, *dims: Any) -> Tensor:
    """Return a copy with the order along `dims` reversed."""
    listed = as_ints(dims)
    return Flip.apply(x, dims=wrap_dims(listed, x.ndim) if listed else ())


def repeat(x: Tensor, *repeats: Any) -> Tensor:
    """Return a tensor tiled with copies of `x`: `repeats[d]` of them along dimension d."""
    counts = as_ints(repeats)
    if len(counts) < x.ndim:
        raise RuntimeError(f"repeat() needs a count for each of {x.ndim} dimensions")
    pairs = list(zip(counts, (1,) * (len(counts) - x.ndim) + x.array.shape, strict=True))
    spaced = reshape(x, [n for _, size in pairs for n in (1, size)])
    tiles = clone(spaced.expand([n for pair in pairs for n in pair]))
    return view(tiles, [count * size for count, size in pairs])
