"""Medians, quantiles, distances, and counting."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from autograd_lib import dtypes
from autograd_lib.creation import as_tensor
from autograd_lib.devices import move, quietly
from autograd_lib.ops.casting import floating, promote, require_same_device, require_tensor
from autograd_lib.ops.reductions import mean, norm, std, var
from autograd_lib.ops.reshaping import atleast_2d
from autograd_lib.ops.sorting import ValuesAndIndices, argsort
from autograd_lib.shapes import Dims, wrap_dim
from autograd_lib.tensors import Operand, Tensor, wrap


def kthvalue(x: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> ValuesAndIndices:
    """Return the `k`th smallest elements along `dim`, counted from 1, and their indices."""
    if not 1 <= k <= _size(x, dim):
        raise RuntimeError(f"kthvalue(): k is {k}, but the dimension has {_size(x, dim)} elements")
    return _picked(x, dim, _ranked(x, dim, k - 1), keepdim)


def median(x: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """Return the middle element, or (values, indices) along `dim`. Of two, the lower is taken."""
    if dim is None:
        if keepdim:
            raise TypeError("keepdim needs a dim")
        if require_tensor(x).numel() == 0:
            return x.mean()
        middle = median(x.detach().flatten(), 0).values
        ties = ((x == middle) | x.isnan()).to(x.dtype)
        # The elements that tie share the gradient. What is added is 0.
        shared = (x - x.detach()).nan_to_num() * ties
        return middle + shared.sum() / ties.sum() if x.requires_grad else middle
    indices, gaps = _ranked(x, dim, (_size(x, dim) - 1) // 2), x.isnan()
    indices = gaps.argmax(dim, True).where(gaps.any(dim, True), indices)  # A NaN always wins.
    return _picked(x, dim, indices, keepdim)


def mode(x: Tensor, dim: int = -1, keepdim: bool = False) -> ValuesAndIndices:
    """Return the most common elements along `dim`, and their last indices. Of two, the lower."""
    _size(x, dim)
    ordered, order = x.detach().sort(dim)
    places = order.new_ones(x.shape).cumsum(dim)
    run_starts = (
        places.where(ordered != ordered.roll(1, dim), 1).cummax(dim).values if x.ndim else places
    )
    return _picked(x, dim, order.gather(dim, (places - run_starts).argmax(dim, True)), keepdim)


def quantile(x: Tensor, q: float | Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """Return the value below which a share `q` of the elements lie, interpolated linearly."""
    shares = as_tensor(q, x.dtype, x.device)
    if not x.is_floating_point() or x.numel() == 0:
        raise RuntimeError("quantile() needs a tensor of floats that is not empty")
    if shares.ndim > 1 or not ((shares >= 0) & (shares <= 1)).all():
        raise RuntimeError("q must be a number from 0 to 1, or a vector of such numbers")
    dims = range(x.ndim) if dim is None else [wrap_dim(dim, x.ndim)]
    ordered = (x.flatten() if dim is None or x.ndim == 0 else x.movedim(dim, 0)).sort(0).values
    ordered = ordered.where(~ordered[-1].isnan(), ordered[-1])
    ranks = shares.flatten() * (len(ordered) - 1)
    weights = ranks.frac().view(-1, *[1] * (ordered.ndim - 1))
    result = ordered[ranks.long()].lerp(ordered[ranks.ceil().long()], weights)
    kept = [1 if d in dims else size for d, size in enumerate(x.shape) if keepdim or d not in dims]
    return result.reshape((*shares.shape, *kept))


def var_mean(
    x: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    """Return `var` and `mean`."""
    spread = var(x, dim, unbiased, keepdim, correction=correction)
    return spread, mean(x, None if isinstance(dim, bool) else dim, keepdim)


def std_mean(
    x: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> tuple[Tensor, Tensor]:
    """Return `std` and `mean`."""
    spread = std(x, dim, unbiased, keepdim, correction=correction)
    return spread, mean(x, None if isinstance(dim, bool) else dim, keepdim)


def nansum(x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Return the sum of the elements that are not NaN."""
    return x.masked_fill(x.isnan(), 0).sum(dim, keepdim)


def nanmean(x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Return the average of the elements that are not NaN."""
    if not require_tensor(x).is_floating_point():
        raise RuntimeError(f"nanmean() needs floats, but got {x.dtype}. Call .float() first.")
    return nansum(x, dim, keepdim) / (~x.isnan()).sum(dim, keepdim)


def cov(x: Tensor, *, correction: int = 1) -> Tensor:
    """Return the covariances of variables, one in each row, whose observations are the columns."""
    if require_tensor(x).ndim > 2:
        raise RuntimeError(f"cov() needs a vector or a matrix, but got shape {x.shape}")
    rows = atleast_2d(floating(x))
    centred = rows - rows.mean(1, keepdim=True)
    return (centred @ centred.T / max(rows.shape[1] - correction, 0)).squeeze()


def corrcoef(x: Tensor) -> Tensor:
    """Return `cov`, scaled so that each variable has a variance of 1."""
    covariances = cov(x)
    spreads = atleast_2d(covariances).diagonal().sqrt()
    return (covariances / spreads / spreads[:, None]).clamp(-1, 1).view(covariances.shape)


def dist(x: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """Return the p-norm of `x - other`."""
    return norm(x - other, p)


def cdist(x1: Tensor, x2: Tensor, p: float = 2.0) -> Tensor:
    """Return the distance from every row of `x1` to every row of `x2`, in the p-norm."""
    if min(x1.ndim, x2.ndim) < 2 or x1.shape[-1] != x2.shape[-1]:
        raise RuntimeError(f"cdist() needs rows of one length, but got {x1.shape} and {x2.shape}")
    return norm(x1.unsqueeze(-2) - x2.unsqueeze(-3), p, -1)


def _size(x: Tensor, dim: int) -> int:
    dim = wrap_dim(dim, require_tensor(x).ndim)
    if x.ndim and x.shape[dim] == 0:
        raise IndexError(f"dimension {dim} is empty, so it has no element to choose")
    return x.shape[dim] if x.ndim else 1


def _ranked(x: Tensor, dim: int, rank: int) -> Tensor:
    order = argsort(x, dim)
    return order.narrow(dim, rank, 1).clone() if x.ndim else order


def _picked(x: Tensor, dim: int, indices: Tensor, keepdim: bool) -> ValuesAndIndices:
    pair = x.gather(dim, indices), indices
    return ValuesAndIndices(*(each if keepdim else each.squeeze(dim) for each in pair))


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


class Histogram(NamedTuple):
    hist: Tensor
    bin_edges: Tensor


def histogram(
    x: Tensor,
    bins: int | Tensor = 100,
    *,
    range: Sequence[float] | None = None,
    weight: Tensor | None = None,
    density: bool = False,
) -> Histogram:
    """Return the count, or the total `weight`, of the elements in each bin, and the bins' edges.

    `bins` is the edges, or a number of equal bins over `range`: by default, that of `x`.
    With `density`, the result is scaled so that the bars have an area of 1.
    """
    if isinstance(bins, Tensor) and range is not None:
        raise TypeError("histogram() takes the edges of the bins or a range, but not both")
    given = [each for each in (require_tensor(x), bins, weight) if isinstance(each, Tensor)]
    if not all(each.is_floating_point() and each.dtype is x.dtype for each in given):
        raise RuntimeError("histogram() needs tensors of one floating point dtype")

    def on_host(value: Any) -> Any:
        return move(value.array, np).astype(np.float64) if isinstance(value, Tensor) else value

    values, limits = on_host(x), None if range is None else on_host(as_tensor(range, x.dtype))
    try:
        edges = np.histogram_bin_edges(values, on_host(bins), limits).astype(x.array.dtype)
        hist, _ = quietly(np.histogram, values, edges, weights=on_host(weight), density=density)
    except ValueError as error:
        raise RuntimeError(f"histogram(): {error}") from None
    return Histogram(x.new_tensor(hist), x.new_tensor(edges))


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
