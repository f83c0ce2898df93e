"""A collate function joins a list of samples into one batch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import autograd_lib as torch
from autograd_lib.nn.utils.rnn import pad_sequence
from autograd_lib.tensors import Tensor


def default_collate(batch: Sequence[Any]) -> Any:
    """Join samples into one batch with the same structure as a sample, as PyTorch does.

    >>> default_collate([(np.zeros(3), 7), (np.ones(3), 8)])[1]
    tensor([7, 8])
    """
    if len(batch) == 0:
        raise IndexError("cannot collate an empty batch")
    first = batch[0]
    if isinstance(first, Tensor):
        return join_samples(batch)
    if _is_numpy_data(first):
        batch = [_from_numpy(sample) for sample in batch]
    elif isinstance(first, Mapping):
        if any(sample.keys() != first.keys() for sample in batch):
            raise KeyError("each sample in a batch should have the same keys")
    elif isinstance(first, Sequence) and not isinstance(first, str | bytes):
        batch = list(map(tuple, batch))
        if len(set(map(len, batch))) > 1:
            raise RuntimeError("each element in list of batch should be of equal size")
    joined = join_samples(batch)
    return type(first)(*joined) if _is_named_tuple(first) else joined


def join_samples(batch: Sequence[Any]) -> Any:
    """Join one or more samples, all of the same kind, into a batch.

    Tensors: one tensor, with the samples along a new dimension 0.
    Floats: a float64 tensor. Ints: an int64 tensor. Bools: a bool tensor.
    Strings (str or bytes): `batch` as it is.
    Mappings, such as dicts: a dict with the same keys, each with its values collated.
    Tuples or lists: a list with one entry for each position, each with its values collated.
    Anything else raises TypeError. Collate the parts of a sample with `default_collate`.
    """
    ### BEGIN SOLUTION
    first = batch[0]
    if isinstance(first, Tensor):
        return torch.stack(batch)
    if isinstance(first, float):
        return torch.tensor(batch, dtype=torch.float64)
    if isinstance(first, int):
        return torch.tensor(batch)
    if isinstance(first, str | bytes):
        return batch
    if isinstance(first, Mapping):
        return {key: default_collate([sample[key] for sample in batch]) for key in first}
    if isinstance(first, tuple | list):
        return [default_collate(tuple(sample[i] for sample in batch)) for i in range(len(first))]
    raise TypeError(f"a batch must hold tensors, arrays, numbers, dicts or lists: {type(first)}")
    ### END SOLUTION


def pad_collate(batch: Sequence[tuple[Tensor, Any]]) -> tuple[Tensor, Tensor, Any]:
    """Join (sequence, label) pairs whose sequences differ in length.

    Return (padded, lengths, labels), all in the order of `batch`. `padded` has the shape
    (batch size, longest length, ...), with zeros after the end of each sequence. `lengths` is an
    int64 tensor of the lengths before padding. `labels` are joined by `default_collate`.
    """
    ### BEGIN SOLUTION
    sequences = [sequence for sequence, _ in batch]
    lengths = torch.tensor([len(sequence) for sequence in sequences])
    labels = default_collate([label for _, label in batch])
    return pad_sequence(sequences, batch_first=True), lengths, labels
    ### END SOLUTION


def default_convert(data: Any) -> Any:
    """Turn the NumPy arrays in one sample into tensors, for a loader that makes no batches."""
    if _is_numpy_data(data):
        return _from_numpy(data)
    if isinstance(data, Mapping):
        return {key: default_convert(value) for key, value in data.items()}
    if isinstance(data, tuple | list):
        parts = [default_convert(part) for part in data]
        return type(data)(*parts) if _is_named_tuple(data) else parts
    return data


def _is_numpy_data(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufc"


def _from_numpy(value: Any) -> Tensor:
    return torch.from_numpy(np.asarray(value))


def _is_named_tuple(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")
