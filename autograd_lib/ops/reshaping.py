"""The same elements in another shape or order: `view`, `permute`, `flip`, `tile` and their kin."""

import math
import operator
from collections.abc import Sequence
from enum import Enum
from functools import reduce
from typing import Any

from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.views import is_data, view_origin
from autograd_lib.devices import Array
from autograd_lib.dispatch import memoize
from autograd_lib.ops import reshaping
from autograd_lib.ops.broadcasting import result_shape
from autograd_lib.ops.casting import clone, require_same_device, require_tensor
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import (
    Dims,
    Shape,
    Size,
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
    """Return the same memory in another shape. One size may be -1: whatever is left.

    >>> torch.arange(6).view(2, -1)
    tensor([[0, 1, 2],
            [3, 4, 5]])
    """
    array = x.array
    new_shape = _view_shape(array.size, as_ints(shape))
    if not _can_view(array.shape, array.strides, new_shape):
        raise RuntimeError(
            "view size is not compatible with input tensor's size and stride. "
            "Use .reshape(...) instead, which copies when it must."
        )
    return View.apply(x, shape=new_shape)


def reshape(x: Tensor, *shape: Any) -> Tensor:
    """Like `view`, but with a copy if the layout of `x` allows no view.

    >>> torch.tensor([[1, 5], [4, 2]]).t().reshape(4)
    tensor([1, 4, 5, 2])
    """
    array = x.array
    new_shape = _view_shape(array.size, as_ints(shape))
    viewable = array.flags.c_contiguous or _can_view(array.shape, array.strides, new_shape)
    if viewable and not mode.recording:
        return _untracked_view(x, array.reshape(new_shape))
    return View.apply(x if viewable else clone(x), shape=new_shape)


def flatten(x: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the dimensions from `start_dim` to `end_dim` into one.

    >>> torch.zeros(8, 3, 4).flatten(1).shape
    torch.Size([8, 12])
    """
    start, stop, shape = wrap_dim(start_dim, x.ndim), wrap_dim(end_dim, x.ndim) + 1, x.array.shape
    if start >= stop:
        raise RuntimeError("flatten() has invalid args: start_dim cannot come after end_dim")
    return reshape(x, (*shape[:start], math.prod(shape[start:stop]), *shape[stop:]))


def squeeze(x: Tensor, dim: Dims = None) -> Tensor:
    """Drop the dimensions of size 1: all of them, or only those in `dim`.

    >>> torch.zeros(1, 3, 1).squeeze(0).shape
    torch.Size([3, 1])
    """
    shape = x.array.shape
    if isinstance(dim, (tuple, list)):
        for each in reversed(wrap_dims(dim, x.ndim) if dim else ()):
            shape = _squeeze_shape(shape, each)
    else:
        shape = _squeeze_shape(shape, None if dim is None else as_ints([dim])[0])
    return Squeeze.apply(x, shape=shape)


def unsqueeze(x: Tensor, dim: int) -> Tensor:
    """Insert a dimension of size 1 at position `dim`.

    >>> torch.zeros(3).unsqueeze(1).shape
    torch.Size([3, 1])
    """
    shape = _unsqueeze_shape(x.array.shape, operator.index(dim))
    if mode.recording and not is_data(x):
        return Unsqueeze.apply(x, shape=shape)
    result = _untracked_view(x, x.array.reshape(shape))
    if mode.recording:  # A tracked value may yet be written to it.
        result._origin = view_origin(x, Unsqueeze, {"shape": shape})
    return result


def permute(x: Tensor, *dims: Any) -> Tensor:
    """Return a view with the dimensions in the given order.

    >>> torch.zeros(2, 3, 4).permute(2, 0, 1).shape
    torch.Size([4, 2, 3])
    """
    order = tuple(wrap_dim(dim, x.ndim) for dim in as_ints(dims))
    if sorted(order) != list(range(x.ndim)):
        raise RuntimeError(f"permute() needs each of {x.ndim} dimensions once, but got {order}")
    return Permute.apply(x, dims=order)


def transpose(x: Tensor, dim0: int, dim1: int) -> Tensor:
    """Return a view with two dimensions swapped.

    >>> torch.zeros(2, 3, 4).transpose(0, 2).shape
    torch.Size([4, 3, 2])
    """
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


class Roll(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, shifts: Shape, dims: Shape) -> Array:
        ctx.shifts, ctx.dims = shifts, dims
        return x.xp.roll(x.array, shifts, dims) if x.array.size else x.array.copy()

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return roll(grad, [-shift for shift in ctx.shifts], ctx.dims)


def roll(x: Tensor, shifts: int | Sequence[int], dims: Dims = None) -> Tensor:
    """Shift along `dims`, or the flattened tensor. What leaves one end comes in at the other."""
    if dims is None:
        return roll(require_tensor(x).flatten(), shifts, 0).view(x.shape)
    steps, axes = as_ints([shifts]), as_ints([dims])
    if len(steps) != len(axes):
        raise RuntimeError(f"roll() needs a shift for each dim, but got {shifts} and {dims}")
    return Roll.apply(x, shifts=steps, dims=tuple(wrap_dim(dim, x.ndim) for dim in axes))


def movedim(x: Tensor, source: int | Sequence[int], destination: int | Sequence[int]) -> Tensor:
    """Return a view with some dimensions moved, and the others in their old order."""
    old, new = ([wrap_dim(dim, x.ndim) for dim in as_ints([d])] for d in (source, destination))
    if len({len(old), len(new), len(set(old)), len(set(new))}) != 1:
        raise RuntimeError(f"movedim() cannot move the dimensions {source} to {destination}")
    moved = dict(zip(new, old, strict=True))
    others = (dim for dim in range(x.ndim) if dim not in old)
    return x.permute([moved[dim] if dim in moved else next(others) for dim in range(x.ndim)])


def unflatten(x: Tensor, dim: int, sizes: Sequence[int]) -> Tensor:
    """Split one dimension into several. One of `sizes` may be -1."""
    dim = wrap_dim(dim, require_tensor(x).ndim)
    parts = view_shape(x.size(dim), as_ints([sizes]))
    return x.view((*x.shape[:dim], *parts, *x.shape[dim + 1 :]))


def ravel(x: Tensor) -> Tensor:
    """Return the elements as a contiguous vector."""
    return require_tensor(x).contiguous().view(-1)


def fliplr(x: Tensor) -> Tensor:
    """Reverse the order of the columns."""
    return _with_dims(x, 2).flip(1)


def flipud(x: Tensor) -> Tensor:
    """Reverse the order of the rows."""
    return _with_dims(x, 1).flip(0)


def rot90(x: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    """Turn `k` quarters, from the first of `dims` toward the second."""
    first, second = dims
    flipped = _with_dims(x, 2).flip([(), (second,), (first, second), (first,)][k % 4])
    return flipped.transpose(first, second) if k % 2 else flipped


def tile(x: Tensor, *dims: Any) -> Tensor:
    """Like `x.repeat`, but the counts may be fewer than the dimensions: they are for the last."""
    counts = as_ints(dims)
    return x.repeat((1,) * (x.ndim - len(counts)) + counts)


def repeat_interleave(x: Tensor, repeats: int | Tensor, dim: int | None = None) -> Tensor:
    """Repeat each slice along `dim`, or each element: [1, 2] becomes [1, 1, 2, 2]."""
    if dim is None:
        x, dim = require_tensor(x).flatten(), 0
    size, dim = x.size(dim), wrap_dim(dim, x.ndim)
    if isinstance(repeats, Tensor):
        require_same_device((x, repeats))
        if repeats.shape not in ((), (1,), (size,)) or repeats.is_floating_point():
            raise RuntimeError(f"repeats must be one whole number, or a vector of {size}")
        if (repeats < 0).any():
            raise RuntimeError("repeats can not be negative")
        ends = repeats.expand(size).cumsum(0).array
        places = x.xp.arange(int(ends[-1]) if size else 0)
        return x.index_select(dim, wrap(x.xp.searchsorted(ends, places, side="right")))
    before, after = x.shape[:dim], x.shape[dim + 1 :]
    copies = x.unsqueeze(dim + 1).expand(*before, size, repeats, *after).clone()
    return copies.view(*before, size * repeats, *after)


def unfold(x: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """Copy windows of `size`, `step` apart along `dimension`, into a new last dimension."""
    total, dim = x.size(dimension), wrap_dim(dimension, x.ndim)
    if not 0 <= size <= total or step <= 0:
        raise RuntimeError(f"windows of {size}, {step} apart, do not fit a size of {total}")
    places = x.xp.arange(0, total - size + 1, step)[:, None] + x.xp.arange(size)
    return movedim(x[(slice(None),) * dim + (wrap(places),)], dim + 1, -1)


def broadcast_shapes(*shapes: int | Sequence[int]) -> Size:
    """Return the shape to which tensors of these shapes would be broadcast."""
    common: Shape = reduce(result_shape, [as_ints([shape]) for shape in shapes], ())
    return Size(common)


def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """Return views of the tensors that all have their common shape."""
    shape = broadcast_shapes(*[require_tensor(x).shape for x in tensors])
    return tuple(x.expand(shape) for x in tensors)


def meshgrid(*tensors: Any, indexing: str = "ij") -> tuple[Tensor, ...]:
    """Return a grid for each vector. With "xy", the first runs across and the second down."""
    vectors = tensors[0] if len(tensors) == 1 and not isinstance(tensors[0], Tensor) else tensors
    if indexing not in ("ij", "xy"):
        raise RuntimeError(f"indexing must be 'ij' or 'xy', not {indexing!r}")
    require_same_device(vectors)
    if len({x.dtype for x in vectors}) != 1 or any(x.ndim > 1 for x in vectors):
        raise RuntimeError("meshgrid() needs vectors of one dtype")
    lines = [x.view(x.numel(), *[1] * (len(vectors) - 1 - dim)) for dim, x in enumerate(vectors)]
    grids = broadcast_tensors(*lines)
    return tuple(x.transpose(0, 1) for x in grids) if indexing == "xy" and grids[1:] else grids


def atleast_1d(x: Tensor) -> Tensor:
    """Return `x`, as a vector if it has no dimensions."""
    return x if require_tensor(x).ndim else x.view(1)


def atleast_2d(x: Tensor) -> Tensor:
    """Return `x`, as one row if it has fewer than two dimensions."""
    return x if require_tensor(x).ndim > 1 else x.view(1, math.prod(x.shape))


def atleast_3d(x: Tensor) -> Tensor:
    """Return `x`, as a matrix with a last dimension of size 1 if it has fewer than three."""
    return x if require_tensor(x).ndim > 2 else atleast_2d(x).unsqueeze(-1)


def _with_dims(x: Tensor, least: int) -> Tensor:
    if require_tensor(x).ndim < least:
        raise RuntimeError(f"expected at least {least} dimensions, but got shape {x.shape}")
    return x


class MemoryFormat(Enum):
    contiguous_format = "row by row"
    channels_last = "images (N, C, H, W), stored as (N, H, W, C)"
    preserve_format = "as it is"

    def __repr__(self) -> str:
        return f"torch.{self.name}"

    __str__ = __repr__


contiguous_format, channels_last, preserve_format = MemoryFormat


def is_stored_as(x: Tensor, memory_format: MemoryFormat) -> bool:
    """Return whether `x` is stored in that order, without gaps."""
    if not isinstance(memory_format, MemoryFormat):
        raise TypeError(f"memory_format must be like torch.channels_last, not {memory_format!r}")
    if memory_format is channels_last:
        return x.ndim == 4 and reshaping.is_contiguous(x.movedim(1, -1))
    return reshaping.is_contiguous(x)


def store_as(x: Tensor, memory_format: MemoryFormat) -> Tensor:
    """Return `x` if it is stored in that order, and otherwise a copy that is."""
    if is_stored_as(x, memory_format):
        return x
    if memory_format is contiguous_format:
        return x.clone()
    if memory_format is preserve_format:
        raise RuntimeError("preserve memory format is unsupported by the contiguous operator")
    if x.ndim != 4:
        raise RuntimeError("required rank 4 tensor to use channels_last format")
    return x.movedim(1, -1).clone().movedim(-1, 1)
