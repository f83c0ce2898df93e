"""Draws from distributions whose parameters are tensors. They start from random.py's numbers."""

from collections.abc import Sequence
from typing import Unpack

from autograd_lib import dtypes
from autograd_lib.creation import Options, like
from autograd_lib.ops.broadcasting import result_shape
from autograd_lib.random import Generator, default_generator, rand, randint, randn
from autograd_lib.tensors import Tensor


def multinomial(
    x: Tensor, num_samples: int, replacement: bool = False, *, generator: Generator | None = None
) -> Tensor:
    """Draw indices from each row of `x`, with chances in proportion to its elements."""
    if x.ndim not in (1, 2) or not x.is_floating_point():
        raise RuntimeError("multinomial() needs a vector or a matrix of floats")
    if num_samples <= 0 or (num_samples > x.shape[-1] and not replacement):
        raise RuntimeError(f"cannot draw {num_samples} samples from {x.shape[-1]} categories")
    weights = x.detach().double()
    if not ((weights.isfinite() & (weights >= 0)).all() & (weights.sum(-1) > 0).all()):
        raise RuntimeError("probabilities must be finite, not negative, and not all 0")
    if not replacement:
        # A race: each category arrives after a random time, sooner if its weight is large.
        times = exponential_(weights.clone(), generator=generator)
        return (weights / times).topk(num_samples).indices
    shape = (*x.shape[:-1], num_samples)
    draws = rand(shape, generator=generator, dtype=dtypes.float64, device=x.device)
    edges = weights.cumsum(-1)
    edges, result = (edges / edges[..., -1:]).array, x.new_zeros(shape, dtype=dtypes.int64)
    for row in range(len(x)) if x.ndim == 2 else [...]:
        result.array[row] = x.xp.searchsorted(edges[row], draws.array[row], side="right")
    return result


def normal(
    mean: float | Tensor = 0.0,
    std: float | Tensor = 1.0,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[Options],
) -> Tensor:
    """Draw from normal distributions. Two plain numbers need a `size`; tensors broadcast."""
    tensors = [each for each in (mean, std) if isinstance(each, Tensor)]
    if (size is None) != bool(tensors):
        raise TypeError("normal() takes two numbers and a size, or a tensor and no size")
    if not ((std >= 0).all() if isinstance(std, Tensor) else std >= 0):
        raise RuntimeError("normal() needs std >= 0")
    if tensors:
        size = result_shape(tensors[0].array.shape, tensors[-1].array.shape)
        options = like(tensors[0], options)
    tracked = options.pop("requires_grad", False)
    values = randn(size, generator=generator, **options) * std + mean
    return values.detach().requires_grad_(tracked)


def poisson(x: Tensor, generator: Generator | None = None) -> Tensor:
    """Draw counts of events, which happen on average as often as the elements of `x` say."""
    if not x.is_floating_point() or not (x >= 0).all():
        raise RuntimeError("poisson() needs floats that are not negative")
    counts = (generator or default_generator).rng.poisson(x.detach().cpu().array, x.shape)
    return x.new_tensor(counts)


def exponential_(x: Tensor, lambd: float = 1.0, *, generator: Generator | None = None) -> Tensor:
    """Fill `x` with the waiting times between events that happen at the rate `lambd`."""
    if lambd <= 0 or not x.is_floating_point():
        raise RuntimeError("exponential_() needs a tensor of floats and lambd > 0")
    return x.copy_((-rand(x.shape, generator=generator, dtype=dtypes.float64)).log1p() / -lambd)


def random_(
    x: Tensor, low: int, to: int | None = None, *, generator: Generator | None = None
) -> Tensor:
    """Fill `x` with whole numbers: `random_(to)` or `random_(low, to)`, without `to` itself."""
    return x.copy_(randint(low, to, x.shape, generator=generator))
