"""Reading and writing chosen elements: `x[index]`, `gather`, `scatter` and their kin."""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from autograd_lib import dtypes
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.views import is_data, view_origin
from autograd_lib.creation import tensor
from autograd_lib.devices import Array, move
from autograd_lib.kernels.ranges import require_in_range
from autograd_lib.ops.broadcasting import require_expandable, summed_to
from autograd_lib.ops.casting import constant, require_same_device, require_tensor, single_number_to
from autograd_lib.ops.op import Context, Op
from autograd_lib.ops.reshaping import broadcast_tensors
from autograd_lib.shapes import wrap_dim
from autograd_lib.tensors import Number, Tensor, wrap

RawIndex: TypeAlias = tuple[Any, ...]
ALL = slice(None)


def parse_index(x: Tensor, index: Any) -> tuple[RawIndex | None, RawIndex | None]:
    """Split an index into a basic part, which gives a view, and an array part, which copies.

    The array part applies to the result of the basic part. Either is None if it does nothing.
    """
    if type(index) is int:
        return (index, ...), None
    items = [_item(x, item) for item in (index if isinstance(index, tuple) else (index,))]
    ellipses = [place for place, item in enumerate(items) if item is ...]
    if len(ellipses) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    array_types = np.ndarray, x.xp.ndarray
    if not any(isinstance(item, array_types) for item in items):
        # With an ellipsis, NumPy gives a view even of a single element.
        return tuple(items) if ellipses else (*items, ...), None

    spare = x.ndim - sum(map(_dims_used, items))
    if spare < 0:
        raise IndexError(f"too many indices for tensor of dimension {x.ndim}")
    if ellipses:
        items[ellipses[0] : ellipses[0] + 1] = [ALL] * spare
    basic: list[Any] = []
    arrays: list[Any] = []
    dim = 0
    for item in items:
        if not isinstance(item, array_types):
            basic.append(item)
            arrays += [] if isinstance(item, int) else [ALL]
        elif item.dtype.kind != "b":
            if x.is_cuda:  # NumPy checks this itself. CuPy would wrap around.
                require_in_range(item, -x.shape[dim], x.shape[dim], IndexError)
            basic.append(ALL)
            arrays.append(move(item, x.xp))  # Only now: on the host, the check fails at once.
        else:
            if item.shape != x.shape[dim : dim + item.ndim]:
                raise IndexError(f"a mask of shape {item.shape} does not match {x.shape}")
            basic += [ALL] * item.ndim or [None]
            arrays += x.xp.nonzero(move(item if item.ndim else item.reshape(1), x.xp))
        dim += _dims_used(item)
    _require_broadcastable([item.shape for item in arrays if item is not ALL])
    return None if all(item == ALL for item in basic) else (*basic, ...), tuple(arrays)


def _require_broadcastable(shapes: list[tuple[int, ...]]) -> None:
    if len(shapes) > 1:
        try:
            np.broadcast(*[np.empty(shape, dtype=[]) for shape in shapes])
        except ValueError:
            raise IndexError(f"index tensors of shapes {shapes} do not broadcast") from None


def _dims_used(item: Any) -> int:
    if item is None or item is ...:
        return 0
    return 1 if isinstance(item, (int, slice)) or item.dtype.kind != "b" else item.ndim


def _item(x: Tensor, item: Any) -> Any:
    """Return None, an ellipsis, an int, a slice, or a private array."""
    if item is None or item is ... or type(item) is int:
        return item
    if isinstance(item, slice):
        parts = (item.start, item.stop, item.step)
        start, stop, step = (None if part is None else operator.index(part) for part in parts)
        if step is not None and step <= 0:
            raise ValueError("step must be greater than zero. To reverse a tensor, use flip().")
        return slice(start, stop, step)
    if isinstance(item, (list, tuple, range)):
        item = tensor(item) if len(item) else np.zeros(0, np.int64)
    if isinstance(item, Tensor):
        if item.is_cuda and not x.is_cuda and item.ndim:
            raise RuntimeError("indices should be on the cpu, as the indexed tensor is")
        array = item.array
    else:
        array = np.asarray(item)
    if array.dtype.kind not in "biu":
        raise IndexError("only integers, slices, ..., None, and integer or bool tensors can index")
    is_mask = array.dtype.kind == "b" or (isinstance(item, Tensor) and array.dtype.kind == "u")
    if array.ndim == 0 and not is_mask:
        return int(move(array, np))
    array = array.astype(bool if is_mask else np.int64)
    return array if x.is_cuda else move(array, np)


class Index(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, index: RawIndex) -> Array:
        ctx.input_shape, ctx.index = x.array.shape, index
        return x.array[index]

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of `x[index]`.

        The result has `input_shape`, the shape of `x`, and the dtype and device of `grad`. An
        element that was not picked gets 0. One that was picked several times gets the sum.
        `put_at` and `add_at` take `index` as it is, and both can be differentiated.
        """
        input_shape, index = ctx.input_shape, ctx.index
        ### BEGIN SOLUTION
        zeros = grad.new_zeros(input_shape)
        return add_at(zeros, index, grad)
        ### END SOLUTION


class Slice(Index):
    """An `Index` made of slices, which needs no copy."""

    is_view = True


class Select(Slice):
    """A `Slice` that drops a dimension."""


class Gather(Index):
    """An `Index` under its own name."""


class PutAt(Op):
    label = "IndexPutBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, values: Tensor, *, index: RawIndex) -> Array:
        ctx.values_shape, ctx.index = values.array.shape, index
        result = x.array.copy()
        result[index] = values.array
        return result

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        kept = put_at(grad, ctx.index, grad.new_zeros(()))
        return kept, summed_to(_pick(grad, ctx.index), ctx.values_shape)


class AddAt(Op):
    label = "IndexPutBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, values: Tensor, *, index: RawIndex) -> Array:
        ctx.values_shape, ctx.index = values.array.shape, index
        result = x.array.copy()
        if not _has_arrays(x, index):
            result[index] += values.array
        elif x.is_cuda and x.dtype not in (dtypes.float32, dtypes.float64):
            wide = result.astype("float64")  # CuPy's add.at knows only some dtypes.
            x.xp.add.at(wide, index, values.array.astype("float64"))
            result[...] = wide
        elif len(index) == 1 and x.ndim == 2 and values.shape == (*index[0].shape, x.shape[1]):
            # Whole rows, as for an embedding. add.at is several times faster on a vector.
            places = index[0].reshape(-1, 1) * x.shape[1] + x.xp.arange(x.shape[1])
            x.xp.add.at(result.reshape(-1), places.reshape(-1), values.array.reshape(-1))
        else:
            x.xp.add.at(result, index, values.array)
        return result

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        return grad, summed_to(_pick(grad, ctx.index), ctx.values_shape)


def put_at(x: Tensor, index: RawIndex, values: Tensor) -> Tensor:
    """Return a copy of `x` with `values` written at `index`. Of repeated places, one wins."""
    return PutAt.apply(x, values, index=index)


def add_at(x: Tensor, index: RawIndex, values: Tensor) -> Tensor:
    """Return a copy of `x` with `values` added at `index`. A repeated place gets them all."""
    require_same_device((x, values))
    return AddAt.apply(x, values, index=index)


def _has_arrays(x: Tensor, index: RawIndex) -> bool:
    return any(isinstance(item, x.xp.ndarray) for item in index)


def _pick(x: Tensor, index: RawIndex) -> Tensor:
    return (Index if _has_arrays(x, index) else Slice).apply(x, index=index)


def view_at(x: Tensor, basic: RawIndex | None) -> Tensor:
    """Apply the basic part of an index."""
    if basic is None:
        return x
    return (Select if int in map(type, basic) else Slice).apply(x, index=basic)


def getitem(x: Tensor, index: Any) -> Tensor:
    """Return `x[index]`: a view, unless the index holds a tensor or a list."""
    if type(index) is int and is_data(x):  # Every sample of a dataset comes here: no node.
        row = wrap(x.array[index, ...])
        row._writes = x._writes
        if mode.recording:  # A tracked value may yet be written to it.
            row._origin = view_origin(x, Select, {"index": (index, ...)})
        return row
    basic, arrays = parse_index(x, index)
    x = view_at(x, basic)
    return x if arrays is None else Index.apply(x, index=arrays)


def index_put(
    x: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False
) -> Tensor:
    """Return a copy of `x` with `values` written, or with `accumulate` added, at `indices`."""
    basic, arrays = parse_index(x, tuple(indices))
    if basic is not None and arrays is not None:
        raise IndexError("index_put() needs indices that all have at least one dimension")
    index = arrays or basic or ()
    values = single_number_to(values, x)
    _require_alike(x, values)
    require_expandable(values.array.shape, x.array[index].shape)
    return (add_at if accumulate else put_at)(x, index, values)


def index_select(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """Return the rows, columns or other slices along `dim` that the vector `index` lists."""
    dim = wrap_dim(dim, x.ndim)
    if index.ndim > 1:
        raise IndexError("index_select() needs a vector of indices")
    if x.ndim == 0:
        return index_select(x[None], 0, index).view(())
    positions = _positions(x, dim, index, IndexError).reshape(-1)
    return Index.apply(x, index=(*[ALL] * dim, positions))


def gather(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """Pick one element along `dim` for each element of `index`, which gives the result its shape.

    For a matrix and `dim` 1, `result[i][j]` is `x[i][index[i][j]]`.

    >>> torch.tensor([[1, 5], [4, 2]]).gather(1, torch.tensor([[1], [0]]))
    tensor([[5],
            [4]])
    """
    if x.ndim == 0:
        return gather(x[None], dim, _vector(index)).reshape(index.shape)
    return Gather.apply(x, index=_along(x, dim, index))


def scatter(
    x: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor | Number | None = None,
    *,
    value: Number | None = None,
    reduce: str | None = None,
) -> Tensor:
    """Return a copy of `x` with `src`, or `value`, in the places that `gather` would read.

    With `reduce="add"` it is added to what is there.
    """
    if reduce not in (None, "add"):
        raise RuntimeError(f"reduce must be None or 'add', not {reduce!r}")
    if (src is None) == (value is None):
        raise TypeError("scatter() needs either src or value")
    index, src = _vector(index), _vector(value if src is None else src)
    if x.ndim == 0:
        return scatter(x[None], dim, index, src, reduce=reduce).view(())
    values = _source(x, index, src) if isinstance(src, Tensor) else constant(src, x.dtype, x.xp)
    return (add_at if reduce else put_at)(x, _along(x, dim, index), values)


def scatter_add(x: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """Return a copy of `x` with `src` added at the places that `gather` would read."""
    if x.ndim == 0:
        return scatter_add(x[None], dim, _vector(index), _vector(src)).view(())
    return add_at(x, _along(x, dim, index), _source(x, index, src))


def nonzero(x: Tensor, *, as_tuple: bool = False) -> Any:
    """Return the indices of the non-zero elements: a row for each, or a vector a dimension."""
    rows = wrap(x.xp.argwhere((_vector(x) if as_tuple else x).array).astype(np.int64, order="C"))
    return rows.unbind(1) if as_tuple else rows


def _vector(x: Any) -> Any:
    return x[None] if isinstance(x, Tensor) and x.ndim == 0 else x


def _along(x: Tensor, dim: int, index: Tensor) -> RawIndex:
    """Return an index that takes `index` along `dim`, and counts up along the other dimensions."""
    dim, shape = wrap_dim(dim, x.ndim), index.array.shape
    if index.ndim != x.ndim or any(n > x.shape[d] for d, n in enumerate(shape) if d != dim):
        raise RuntimeError(f"an index of shape {shape} does not fit {x.shape} along dim {dim}")
    return tuple(
        _positions(x, dim, index, RuntimeError)
        if each == dim
        else x.xp.arange(size).reshape((size,) + (1,) * (len(shape) - each - 1))
        for each, size in enumerate(shape)
    )


def _positions(x: Tensor, dim: int, index: Tensor, error: type[Exception]) -> Array:
    require_same_device((x, index))
    if index.dtype not in (dtypes.int64, dtypes.int32):
        raise RuntimeError(f"Expected dtype int64 or int32 for index, but got {index.dtype}")
    require_in_range(index.array, 0, x.shape[dim], error)
    return index.array.astype("int64")


def _source(x: Tensor, index: Tensor, src: Tensor) -> Tensor:
    _require_alike(x, src)
    if src.ndim != index.ndim or any(n > src.shape[d] for d, n in enumerate(index.shape)):
        raise RuntimeError(f"a source of {src.shape} is too small for an index of {index.shape}")
    return src[tuple(slice(size) for size in index.shape)]


def _require_alike(x: Tensor, values: Tensor) -> None:
    require_same_device((x, values))
    if values.dtype is not x.dtype:
        raise RuntimeError(f"cannot put values of {values.dtype} into a tensor of {x.dtype}")


def select(x: Tensor, dim: int, index: int) -> Tensor:
    """Return the view at one index along `dim`, without that dimension."""
    return x[(slice(None),) * wrap_dim(dim, require_tensor(x).ndim) + (operator.index(index),)]


def take(x: Tensor, index: Tensor) -> Tensor:
    """Return the elements at `index` in the flattened tensor."""
    if require_tensor(index).dtype is not dtypes.int64:
        raise RuntimeError(f"take() needs an index of int64, not of {index.dtype}")
    return x.flatten()[index.flatten()].view(index.shape)


def take_along_dim(x: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    """Like `gather`, but `x` and `indices` broadcast along the other dimensions."""
    if dim is None:
        return x.flatten().gather(0, indices.flatten())
    if x.ndim != indices.ndim:
        raise RuntimeError(f"indices of shape {indices.shape} do not fit {x.shape}")
    sizes = [m if n == 1 else n for n, m in zip(x.shape, indices.shape, strict=True)]
    sizes[wrap_dim(dim, x.ndim)] = -1
    return x.expand(sizes).gather(dim, indices.expand(sizes))


def masked_select(x: Tensor, mask: Tensor) -> Tensor:
    """Return a vector of the elements where `mask` is True. The two broadcast."""
    x, mask = broadcast_tensors(x, _mask(mask))
    return x[mask]


def masked_scatter(x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """Return a copy of `x` with the elements of `source`, in order, where `mask` is True."""
    x, mask = broadcast_tensors(x, _mask(mask))
    values = source.flatten().narrow(0, 0, int(mask.sum()))
    return x.flatten().index_put((mask.flatten(),), values).view(x.shape)


def index_add(x: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1) -> Tensor:
    """Return a copy of `x` with each slice of `source` added to the one that `index` names."""
    places = _slices(x, dim, index, source)
    return x.scatter_add(dim, places, source if alpha == 1 else source * alpha)


def index_copy(x: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """Return a copy of `x` with each slice of `source` in place of the one that `index` names."""
    return x.scatter(dim, _slices(x, dim, index, source), source)


def index_fill(x: Tensor, dim: int, index: Tensor, value: Number | Tensor) -> Tensor:
    """Return a copy of `x` with `value` in the slices along `dim` that `index` lists."""
    dim = wrap_dim(dim, x.ndim)
    chosen = x.new_zeros(x.size(dim) if x.ndim else 1, dtype=dtypes.bool_)
    chosen[index] = True
    return x.masked_fill(chosen.view([n if d == dim else 1 for d, n in enumerate(x.shape)]), value)


def _slices(x: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """Spread a vector of indices over `source`, as `scatter` wants them."""
    dim, count = wrap_dim(dim, x.ndim), index.numel()
    if index.ndim > 1:
        raise IndexError(f"index must be a vector, but has shape {index.shape}")
    shape = tuple(count if each == dim else size for each, size in enumerate(x.shape))
    if source.shape != shape:
        raise RuntimeError(f"the source must have shape {shape}, but has {source.shape}")
    return index.reshape([count if each == dim else 1 for each in range(x.ndim)]).expand(shape)


def _mask(mask: Tensor) -> Tensor:
    if require_tensor(mask).dtype is not dtypes.bool_:
        raise RuntimeError(f"the mask must be a tensor of bools, not of {mask.dtype}")
    return mask
