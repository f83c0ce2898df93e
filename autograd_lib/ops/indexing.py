"""Reading and writing chosen elements."""

from collections.abc import Sequence
from typing import Any

from autograd_lib import dtypes
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.views import is_data, view_origin
from autograd_lib.devices import Array
from autograd_lib.kernels.ranges import require_in_range
from autograd_lib.ops.broadcasting import require_expandable, summed_to
from autograd_lib.ops.casting import constant, require_same_device, single_number_to
from autograd_lib.ops.indices import ALL, RawIndex, parse_index
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import wrap_dim
from autograd_lib.tensors import Number, Tensor, wrap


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
    rows = wrap(x.xp.argwhere((_vector(x) if as_tuple else x).array).copy())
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
