"""Counting elements and looking them up. These have no gradients."""

import math
from typing import Any

import numpy as np

from autograd_lib import dtypes
from autograd_lib.devices import move
from autograd_lib.ops.casting import promote, require_same_device, require_tensor
from autograd_lib.shapes import Dims, wrap_dim
from autograd_lib.tensors import Operand, Tensor, wrap


def count_nonzero(x: Tensor, dim: Dims = None) -> Tensor:
    """Return how many elements are not 0: in all of `x`, or along `dim`."""
    return (require_tensor(x) != 0).sum(dim)


def argwhere(x: Tensor) -> Tensor:
    """The same as `nonzero(x)`."""
    return require_tensor(x).nonzero()


def unique(
    x: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """Return the distinct elements, or slices along `dim`, in order even if `sorted` is False.

    Also, if asked: where in them each element of `x` is, and how often each occurs.
    """
    axis = None if dim is None else wrap_dim(dim, require_tensor(x).ndim)
    values, inverse, counts = np.unique(
        move(x.array, np), return_inverse=True, return_counts=True, axis=axis, equal_nan=False
    )
    found = [values]
    if return_inverse:
        found.append(inverse.reshape(x.shape if dim is None else -1).astype(np.int64))
    if return_counts:
        found.append(counts.astype(np.int64))
    results = tuple(wrap(move(array.copy(), x.xp)) for array in found)
    return results if len(results) > 1 else results[0]


def bincount(x: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """Return how often each of 0, 1, 2... occurs in a vector, or the sum of its `weights`."""
    if x.ndim != 1 or x.dtype.category != dtypes.INTEGER or (x < 0).any() or minlength < 0:
        raise RuntimeError("bincount() needs a vector of integers, and no negative number")
    if weights is None:
        weights = x.new_ones(len(x), dtype=dtypes.int64)
    elif weights.shape != x.shape:
        raise RuntimeError(f"weights must have shape {x.shape}, but have {weights.shape}")
    elif weights.dtype is not dtypes.float32:
        weights = weights.double()
    totals = weights.new_zeros(max(minlength, int(x.max()) + 1 if len(x) else 0))
    return totals.scatter_add(0, x.long(), weights.detach())


def histc(x: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    """Count the elements in equal bins from `min` to `max`: by default, the range of `x`."""
    values = x.detach().flatten()
    if min == max and len(values):
        min, max = values.min().item(), values.max().item()
    if min == max:
        min, max = min - 1, max + 1
    if bins <= 0 or not -math.inf < min < max < math.inf:
        raise RuntimeError(f"histc() cannot make {bins} bins from {min} to {max}")
    inside = values[(values >= min) & (values <= max)]
    places = ((inside - min) * bins / (max - min)).long().clamp(max=bins - 1)
    return bincount(places, minlength=bins).to(x.dtype)


def searchsorted(sorted_sequence: Tensor, x: Operand, *, right: bool = False) -> Tensor:
    """Return where each element of `x` belongs in a sorted vector: before its equals, or after."""
    if require_tensor(sorted_sequence).ndim != 1:
        raise RuntimeError("searchsorted() supports only a vector as the sorted sequence")
    ordered, values = promote(sorted_sequence, x)
    side = "right" if right else "left"
    places = values.xp.searchsorted(ordered.array, values.array.ravel(), side=side)
    return wrap(places.astype(np.int64).reshape(values.shape))


def bucketize(x: Operand, boundaries: Tensor, *, right: bool = False) -> Tensor:
    """Return the number of the bucket, between sorted `boundaries`, that each element is in."""
    return searchsorted(boundaries, x, right=right)


def isin(elements: Tensor, test_elements: Tensor, *, invert: bool = False) -> Tensor:
    """Return whether each of `elements` occurs in `test_elements`."""
    require_same_device((elements, test_elements))
    return wrap(elements.xp.isin(elements.array, test_elements.array, invert=invert).copy())
