"""Samplers choose which samples come when. They deal in indices, and never touch the data."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from numbers import Integral
from typing import Any, Generic, TypeVar

import numpy as np

import autograd_lib as torch
from autograd_lib.dispatch import accelerated
from autograd_lib.random import Generator
from autograd_lib.tensors import Tensor

Index = TypeVar("Index", covariant=True)
BLOCK = 100_000  # About so many indices are drawn at a time, so that a sampler may be endless.


class Sampler(Generic[Index]):
    """The base of samplers. A subclass defines `__iter__`, and `__len__` if it can."""

    def __iter__(self) -> Iterator[Index]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__")


class SequentialSampler(Sampler[int]):
    """The indices 0, 1, 2, ... of a dataset."""

    def __init__(self, data_source: Sized) -> None:
        self.data_source = data_source

    def __len__(self) -> int:
        return len(self.data_source)

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))


class RandomSampler(Sampler[int]):
    """The indices of a dataset, in a new random order each time."""

    def __init__(
        self,
        data_source: Sized,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: Generator | None = None,
    ) -> None:
        if not isinstance(replacement, bool):
            raise TypeError(f"replacement should be a boolean value, but got {replacement!r}")
        self.data_source = data_source
        self.replacement = replacement
        self._num_samples = num_samples
        self.generator = generator
        if len(data_source) == 0:
            raise ValueError("cannot draw samples from an empty dataset (num_samples=0)")
        _require_positive("num_samples", self.num_samples)

    @property
    def num_samples(self) -> int:
        return len(self.data_source) if self._num_samples is None else self._num_samples

    def __len__(self) -> int:
        return self.num_samples

    @accelerated
    def __iter__(self) -> Iterator[int]:
        """Give `self.num_samples` indices into `self.data_source`, as Python ints.

        Each call draws anew, from `self.generator`. With `self.replacement`, every index is an
        independent draw. Without it, the indices are a random permutation, followed by further
        new permutations if more are needed, and cut off at `self.num_samples`.
        """
        ### BEGIN SOLUTION
        size = len(self.data_source)
        if self.replacement:
            draws = torch.randint(size, (self.num_samples,), generator=self.generator)
            return iter(draws.tolist())
        order: list[int] = []
        while len(order) < self.num_samples:
            order += torch.randperm(size, generator=self.generator).tolist()
        return iter(order[: self.num_samples])
        ### END SOLUTION


class SubsetRandomSampler(Sampler[int]):
    """The given indices, in a new random order each time."""

    def __init__(self, indices: Sequence[int], generator: Generator | None = None) -> None:
        self.indices = indices
        self.generator = generator

    def __len__(self) -> int:
        return len(self.indices)

    def __iter__(self) -> Iterator[int]:
        if len(self):
            for position in RandomSampler(self.indices, generator=self.generator):
                yield self.indices[position]


class WeightedRandomSampler(Sampler[int]):
    """`num_samples` indices, where index i is drawn in proportion to `weights[i]`."""

    def __init__(
        self,
        weights: Sequence[float] | Tensor,
        num_samples: int,
        replacement: bool = True,
        generator: Generator | None = None,
    ) -> None:
        _require_positive("num_samples", num_samples)
        _require_boolean("replacement", replacement)
        self.weights = torch.as_tensor(weights, dtype=torch.float64)
        if self.weights.dim() != 1:
            raise ValueError(f"weights should be a 1d sequence, but have {self.weights.shape}")
        self.num_samples = num_samples
        self.replacement = replacement
        self.generator = generator

    def __len__(self) -> int:
        return self.num_samples

    def __iter__(self) -> Iterator[int]:
        weights = self.weights.detach().cpu().numpy()
        if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
            raise RuntimeError("weights must be finite, not negative, and not all zero")
        if not self.replacement and self.num_samples > np.count_nonzero(weights):
            raise RuntimeError("without replacement, num_samples cannot exceed the weights above 0")
        rng = np.random.default_rng(draw_seed(self.generator))
        chances = weights / weights.sum()
        block = max(len(weights), BLOCK)  # Draws without replacement must share one block.
        counts = (min(block, len(self) - start) for start in range(0, len(self), block))
        draws = (rng.choice(len(weights), count, self.replacement, chances) for count in counts)
        return (index for drawn in draws for index in drawn.tolist())


class BatchSampler(Sampler[list[int]]):
    """Another sampler's indices, grouped into lists of `batch_size`."""

    def __init__(self, sampler: Iterable[int], batch_size: int, drop_last: bool) -> None:
        _require_positive("batch_size", batch_size)
        _require_boolean("drop_last", drop_last)
        self.sampler: Any = sampler
        self.batch_size = batch_size
        self.drop_last = drop_last

    def __iter__(self) -> Iterator[list[int]]:
        """Go through `self.sampler` once, giving a new list for every `self.batch_size` indices.

        Indices that are left over make a shorter last batch, unless `self.drop_last` is true.
        No batch is empty.
        """
        ### BEGIN SOLUTION
        batch = []
        for index in self.sampler:
            batch.append(index)
            if len(batch) == self.batch_size:
                yield batch
                batch = []
        if batch and not self.drop_last:
            yield batch
        ### END SOLUTION

    def __len__(self) -> int:
        """Return the number of batches, from `len(self.sampler)`, without drawing any index."""
        ### BEGIN SOLUTION
        full, left_over = divmod(len(self.sampler), self.batch_size)
        if left_over and not self.drop_last:
            return full + 1
        return full
        ### END SOLUTION


def draw_seed(generator: Generator | None) -> int:
    """Draw a seed for another source of randomness, so that `manual_seed` decides it too."""
    return int(torch.randint(2**62, (1,), generator=generator).item())


def _require_positive(name: str, value: Any) -> None:
    if isinstance(value, bool) or not isinstance(value, int | Integral) or int(value) <= 0:
        raise ValueError(f"{name} should be a positive integer value, but got {name}={value!r}")


def _require_boolean(name: str, value: Any) -> None:
    if not isinstance(value, bool):
        raise ValueError(f"{name} should be a boolean value, but got {name}={value!r}")
