"""A shortcut for data that is already in tensors: take all the rows of a batch at once.

Reading 32 samples and stacking them gives the same batch, but takes far longer.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from autograd_lib import shapes
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.ops.joining import stack
from autograd_lib.tensors import Tensor, wrap
from autograd_lib.utils.data.collate import default_collate, join_samples
from autograd_lib.utils.data.dataset import Subset, TensorDataset
from autograd_lib.utils.data.fetch import load_batches

_PLAIN_INDICES = frozenset([int, np.int64, np.intp])


@fast_path(
    load_batches,
    bypasses=[
        TensorDataset,
        Subset.__getitem__,
        default_collate,
        join_samples,
        stack,
        shapes.unsqueeze_shape,
    ],
)
def take_whole_batches(
    dataset: Any, batch_sampler: Iterable[list[Any]], collate_fn: Callable[[Any], Any]
) -> Any:
    source = dataset
    while type(source) is Subset:
        source = source.dataset
    if type(source) is TensorDataset and collate_fn is default_collate:
        return _whole_batches(dataset, batch_sampler)
    return NotImplemented


def _whole_batches(dataset: Any, jobs: Iterable[list[Any]]) -> Iterator[Any]:
    for indices in jobs:
        # Asked again, since a notebook may install a piece halfway through an epoch.
        if not take_whole_batches.is_on:
            yield from load_batches(dataset, [indices], default_collate)
        elif batch := _take_rows(dataset, indices):
            yield batch
        else:
            yield from formula_of(load_batches)(dataset, [indices], default_collate)


def _take_rows(dataset: Any, indices: Any) -> list[Tensor] | None:
    """Return the batch, or None if it is of a kind that only the general path can make."""
    if type(indices) is not list or not indices:
        return None
    while type(dataset) is Subset:
        chosen: Any = dataset.indices
        if type(chosen) is Tensor and not chosen.is_cuda:
            chosen = chosen.array
        if not _PLAIN_INDICES.issuperset(map(type, indices)):
            return None
        dataset, indices = dataset.dataset, [chosen[index] for index in indices]
    if not _PLAIN_INDICES.issuperset(map(type, indices)):
        return None
    rows = np.fromiter(indices, np.intp, len(indices))
    batch = []
    for x in dataset.tensors:
        if type(x) is not Tensor or x.requires_grad:
            return None
        if x.xp is np and x.array.flags.c_contiguous:  # Otherwise `take` would copy all of `x`.
            batch.append(wrap(x.array.take(rows, 0)))
        else:
            batch.append(x[rows])
    return batch
