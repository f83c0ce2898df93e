"""A dataset says how many samples there are, and returns one when given its index."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import accumulate
from typing import Any, Generic, TypeVar

from autograd_lib.tensors import Tensor

Sample = TypeVar("Sample", covariant=True)


class Dataset(Generic[Sample]):
    """The base of datasets. A subclass defines `__getitem__` and `__len__`."""

    def __getitem__(self, index: int) -> Sample:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__")

    def __add__(self, other: "Dataset[Sample]") -> "Dataset[Sample]":
        return ConcatDataset([self, other])


class TensorDataset(Dataset[tuple[Tensor, ...]]):
    """Samples that are rows of tensors: `TensorDataset(x, y)[i]` is `(x[i], y[i])`."""

    tensors: tuple[Tensor, ...]

    def __init__(self, *tensors: Tensor) -> None:
        """Keep the tensors, without copying, as the tuple `self.tensors`.

        Raise AssertionError, as PyTorch does, if their first dimensions are not all equal.
        """
        ### BEGIN SOLUTION
        sizes = [len(tensor) for tensor in tensors]
        if len(set(sizes)) > 1:
            raise AssertionError(f"Size mismatch between tensors: they have {sizes} rows")
        self.tensors = tensors
        ### END SOLUTION

    def __len__(self) -> int:
        """Return the number of samples."""
        ### BEGIN SOLUTION
        return len(self.tensors[0])
        ### END SOLUTION

    def __getitem__(self, index: int) -> tuple[Tensor, ...]:
        """Return a tuple with row `index` of each tensor, even if there is only one tensor."""
        ### BEGIN SOLUTION
        return tuple(tensor[index] for tensor in self.tensors)
        ### END SOLUTION


class Subset(Dataset[Sample]):
    """Some samples of another dataset: `Subset(data, [4, 2])[0]` is `data[4]`."""

    def __init__(self, dataset: Dataset[Sample], indices: Sequence[int]) -> None:
        self.dataset = dataset
        self.indices = indices

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: Any) -> Sample:
        chosen: Any = (
            [self.indices[i] for i in index] if isinstance(index, list) else self.indices[index]
        )
        return self.dataset[chosen]


class ConcatDataset(Dataset[Sample]):
    """Several datasets as one, end to end. `a + b` makes one too."""

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = list(datasets)
        if not self.datasets:
            raise AssertionError("datasets should not be an empty iterable")
        if any(isinstance(dataset, IterableDataset) for dataset in self.datasets):
            raise AssertionError("ConcatDataset cannot index an IterableDataset: use ChainDataset")
        self.cumulative_sizes = list(accumulate(map(len, self.datasets)))

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]

    def __getitem__(self, index: int) -> Sample:
        if index < -len(self):
            raise ValueError("absolute value of index should not exceed dataset length")
        index = index + len(self) if index < 0 else index
        part = bisect_right(self.cumulative_sizes, index)
        start = self.cumulative_sizes[part - 1] if part else 0
        return self.datasets[part][index - start]


class IterableDataset(Dataset[Sample]):
    """The base of streams, whose samples have no indices. A subclass defines `__iter__`.

    Each worker of a loader goes through a copy of the whole stream. To give every sample once,
    `__iter__` must choose its share with `get_worker_info()`.
    """

    def __iter__(self) -> Iterator[Sample]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__")

    def __add__(self, other: Dataset[Sample]) -> Dataset[Sample]:
        return ChainDataset([self, other])


class ChainDataset(IterableDataset[Sample]):
    """Several streams as one, each begun when the last has ended. `a + b` makes one too."""

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = datasets

    def __iter__(self) -> Iterator[Sample]:
        for dataset in self.datasets:
            if not isinstance(dataset, IterableDataset):
                raise AssertionError("ChainDataset only supports IterableDataset")
            yield from dataset

    def __len__(self) -> int:
        return sum(map(len, self.datasets))


def __getattr__(name: str) -> Any:
    # PyTorch keeps `random_split` in this module. Ours needs `Subset`, so it is imported late.
    if name == "random_split":
        return import_module(f"{__package__}.split").random_split
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
