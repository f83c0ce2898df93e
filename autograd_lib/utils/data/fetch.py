"""The loop at the heart of a DataLoader, which runs the same in the main process and in workers."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from autograd_lib.dispatch import accelerated


@accelerated
def load_batches(
    dataset: Any, batch_sampler: Iterable[list[int]], collate_fn: Callable[[list[Any]], Any]
) -> Iterator[Any]:
    """For each list of indices in `batch_sampler`, give one batch of those samples of `dataset`.

    A batch is what `collate_fn` makes of the list of samples, which are in the order of their
    indices. Each sample is read once for each time its index appears, and only when its batch
    is asked for.
    """
    ### BEGIN SOLUTION
    for indices in batch_sampler:
        samples = [dataset[index] for index in indices]
        yield collate_fn(samples)
    ### END SOLUTION
