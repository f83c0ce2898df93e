"""Reading and writing by mask, by slice and by flat position. The ops are in indexing.py."""

import operator

from autograd_lib import dtypes
from autograd_lib.ops.arranging import broadcast_tensors
from autograd_lib.ops.casting import require_tensor
from autograd_lib.shapes import wrap_dim
from autograd_lib.tensors import Number, Tensor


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
