"""A dataset says how many samples there are, and returns one when given its index."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from autograd_lib.tensors import Tensor

Sample = TypeVar("Sample", covariant=True)


class Dataset(Generic[Sample]):
    """The base of datasets. A subclass defines `__getitem__` and `__len__`."""

    def __getitem__(self, index: int) -> Sample:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__")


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
