"""Moving, repeating and lining up elements. The ops behind them are in reshaping.py."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

from autograd_lib.devices import Array
from autograd_lib.ops.broadcasting import result_shape
from autograd_lib.ops.casting import require_same_device, require_tensor
from autograd_lib.ops.joining import stack
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import Dims, Shape, Size, as_ints, view_shape, wrap_dim
from autograd_lib.tensors import Tensor, wrap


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


def cartesian_prod(*tensors: Tensor) -> Tensor:
    """Return a row for each way to choose one element from every vector."""
    columns = [grid.flatten() for grid in meshgrid(*tensors)]
    return stack(columns, 1) if len(columns) > 1 else columns[0]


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
