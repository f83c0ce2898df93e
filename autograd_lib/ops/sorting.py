"""The largest and the smallest: `max`, `argmax`, `sort` and `topk`."""

from typing import Any, NamedTuple

import numpy as np

from autograd_lib.devices import Array
from autograd_lib.ops.casting import require_tensor
from autograd_lib.ops.comparisons import maximum, minimum
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import Dims, Shape, wrap_dim, wrap_dims
from autograd_lib.tensors import Tensor, wrap


class ValuesAndIndices(NamedTuple):
    values: Tensor
    indices: Tensor


class MinAndMax(NamedTuple):
    min: Tensor
    max: Tensor


def max_along(x: Tensor, dim: int, keepdim: bool) -> tuple[Tensor, Tensor]:
    """Return the largest values of `x` along `dim`, and their indices, as a pair of tensors.

    Both have the shape of `x` without `dim`; with `keepdim`, `dim` stays and has size 1. In a
    tie the first index wins. `dim` may be negative. Build it from `argmax` and `gather`.
    """
    ### BEGIN SOLUTION
    indices = x.argmax(dim, keepdim=True)
    values = x.gather(dim, indices)
    if keepdim:
        return values, indices
    return values.squeeze(dim), indices.squeeze(dim)
    ### END SOLUTION


class Amax(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape, keepdim: bool) -> Array:
        ctx.save_for_backward(x)
        ctx.save_result()
        ctx.dims = dims
        return x.array.max(axis=dims, keepdims=keepdim)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """The elements that tie for first place share the gradient evenly."""
        (x,) = ctx.saved_tensors
        kept = [1 if dim in ctx.dims else size for dim, size in enumerate(x.shape)]
        winners = (x == ctx.saved_result.reshape(kept)).to(x.dtype)
        return grad.reshape(kept) * (winners / winners.sum(ctx.dims, keepdim=True))


class Amin(Amax):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape, keepdim: bool) -> Array:
        ctx.save_for_backward(x)
        ctx.save_result()
        ctx.dims = dims
        return x.array.min(axis=dims, keepdims=keepdim)


def amax(x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Return the largest values along one or more dimensions, without their indices."""
    return Amax.apply(x, dims=_filled_dims(x, dim), keepdim=keepdim)


def amin(x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Return the smallest values along one or more dimensions, without their indices."""
    return Amin.apply(x, dims=_filled_dims(x, dim), keepdim=keepdim)


def aminmax(x: Tensor, *, dim: int | None = None, keepdim: bool = False) -> MinAndMax:
    """Return the smallest and the largest values along `dim`, or of all elements."""
    return MinAndMax(amin(x, dim, keepdim), amax(x, dim, keepdim))


def argmax(x: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """Return the index of the first largest element along `dim`, or in the flattened tensor.

    >>> torch.tensor([[1, 5], [4, 2]]).argmax(dim=1)
    tensor([1, 0])
    """
    return _position("argmax", x, dim, keepdim)


def argmin(x: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """Return the index of the first smallest element along `dim`, or in the flattened tensor."""
    return _position("argmin", x, dim, keepdim)


def reduce_max(x: Tensor, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
    """Return the largest element, or (values, indices) along `dim`, or `maximum(x, tensor)`.

    >>> torch.tensor([[1, 5], [4, 2]]).max(dim=1).values
    tensor([5, 4])
    """
    if dim is None or isinstance(dim, Tensor):
        _refuse_keepdim(keepdim)
        return amax(x) if dim is None else maximum(x, dim)
    return ValuesAndIndices(*max_along(require_tensor(x), dim, keepdim))


def reduce_min(x: Tensor, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
    """Return the smallest element, or (values, indices) along `dim`, or `minimum(x, tensor)`."""
    if dim is None or isinstance(dim, Tensor):
        _refuse_keepdim(keepdim)
        return amin(x) if dim is None else minimum(x, dim)
    values, indices = max_along(_upside_down(x), dim, keepdim)
    return ValuesAndIndices(_upside_down(values), indices)


def argsort(x: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False) -> Tensor:
    """Return the indices that sort `x` along `dim`. Ties keep their order: it is always stable."""
    dim = wrap_dim(dim, require_tensor(x).ndim)
    if x.ndim == 0:
        return wrap(x.xp.zeros((), np.int64))
    if descending:
        backwards = x.xp.argsort(x.xp.flip(x.array, dim), axis=dim, kind="stable")
        order = x.shape[dim] - 1 - x.xp.flip(backwards, dim)
    else:
        order = x.xp.argsort(x.array, axis=dim, kind="stable")
    return wrap(x.xp.ascontiguousarray(order, np.int64))  # CuPy's may be a view.


def sort(
    x: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False
) -> ValuesAndIndices:
    """Return the elements in order along `dim`, and where each came from."""
    indices = argsort(x, dim, descending, stable=stable)
    return ValuesAndIndices(x.gather(dim, indices), indices)


def topk(
    x: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> ValuesAndIndices:
    """Return the `k` largest (or smallest) elements along `dim`, always sorted, with indices."""
    indices = argsort(x, dim, largest)
    if x.ndim or k not in (0, 1):
        indices = indices.narrow(dim, 0, k).clone()
    return ValuesAndIndices(x.gather(dim, indices), indices)


def _upside_down(x: Tensor) -> Tensor:
    """Reverse the order of the values. For integers `~` does so where `-` could overflow."""
    return -x if require_tensor(x).is_floating_point() else ~x


def _position(method: str, x: Tensor, dim: int | None, keepdim: bool) -> Tensor:
    axis = None if dim is None else wrap_dim(dim, require_tensor(x).ndim)
    if require_tensor(x).numel() == 0 and (axis is None or x.shape[axis] == 0):
        raise IndexError(f"{method}() needs at least one element to choose from")
    found = getattr(x.array, method)(axis=axis if x.ndim else None, keepdims=keepdim)
    return wrap(found.astype(np.int64, order="C", copy=False))


def _filled_dims(x: Tensor, dim: Dims) -> Shape:
    dims = wrap_dims(dim, require_tensor(x).ndim)
    if any(x.array.shape[each] == 0 for each in dims):
        error = RuntimeError if dim is None else IndexError
        raise error("an empty tensor has no largest or smallest element")
    return dims


def _refuse_keepdim(keepdim: bool) -> None:
    if keepdim:
        raise TypeError("keepdim needs a dim")
