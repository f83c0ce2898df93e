"""The DataLoader connects a dataset, a sampler and a collate function."""

import multiprocessing
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from multiprocessing.context import BaseContext
from typing import Any, Generic

from autograd_lib.host import IN_BROWSER
from autograd_lib.random import Generator
from autograd_lib.utils.data.collate import default_collate, default_convert
from autograd_lib.utils.data.dataset import IterableDataset, Sample
from autograd_lib.utils.data.epoch import LocalEpoch, LocalStream, WorkerEpoch, WorkerStream
from autograd_lib.utils.data.pool import WorkerPool
from autograd_lib.utils.data.sampler import (
    BatchSampler,
    RandomSampler,
    SequentialSampler,
    draw_seed,
)
from autograd_lib.utils.data.turns import TakingTurns

# These are built into the samplers or the workers, where a later change would have no effect.
_FIXED = frozenset(
    ["dataset", "batch_size", "sampler", "batch_sampler", "drop_last", "persistent_workers"]
)


class DataLoader(Generic[Sample]):
    """The batches of a dataset. Each `for` loop over the loader is one epoch.

    >>> [batch.tolist() for batch in DataLoader(range(5), batch_size=2)]
    [[0, 1], [2, 3], [4]]

    With `num_workers`, other processes load up to `prefetch_factor` batches each ahead of the loop.
    They end with the epoch, unless `persistent_workers` keeps them after an epoch that ran to its
    end. `timeout` is the longest wait for a batch in seconds, and 0 means no limit.
    In a browser the workers take turns in one process, so they save no time.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable[Any] | None = None,
        batch_sampler: Iterable[list[Any]] | None = None,
        num_workers: int = 0,
        collate_fn: Callable[[Any], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: Callable[[int], None] | None = None,
        multiprocessing_context: str | BaseContext | None = None,
        generator: Generator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
    ) -> None:
        if not hasattr(dataset, "__getitem__"):
            raise TypeError(
                f"a dataset needs __getitem__, which {type(dataset).__name__} lacks. "
                "A stream of samples must be an IterableDataset."
            )
        if isinstance(dataset, IterableDataset):
            if shuffle or sampler is not None or batch_sampler is not None:
                raise ValueError(
                    "an IterableDataset has no indices, so it cannot go with shuffle, sampler "
                    "or batch_sampler"
                )
            sampler = dataset  # Its samples are grouped into batches just as indices would be.
        _check_worker_options(
            num_workers, timeout, prefetch_factor, persistent_workers, multiprocessing_context
        )
        if pin_memory or pin_memory_device:
            warnings.warn("pin_memory has no effect: batches stay in ordinary memory", stacklevel=2)
        if sampler is not None and shuffle:
            raise ValueError("sampler option is mutually exclusive with shuffle")
        if batch_sampler is not None:
            if batch_size != 1 or shuffle or sampler is not None or drop_last:
                raise ValueError(
                    "batch_sampler option is mutually exclusive with batch_size, shuffle, "
                    "sampler, and drop_last"
                )
            batch_size = None
        elif batch_size is None and drop_last:
            raise ValueError("batch_size=None makes no batches, so it cannot go with drop_last")

        if sampler is None and shuffle:
            sampler = RandomSampler(dataset, generator=generator)
        elif sampler is None:
            sampler = SequentialSampler(dataset)
        if batch_size is not None:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        if collate_fn is None:
            collate_fn = default_convert if batch_sampler is None else default_collate
        if isinstance(multiprocessing_context, str) and not IN_BROWSER:
            multiprocessing_context = multiprocessing.get_context(multiprocessing_context)

        self.dataset = dataset
        self.batch_size = batch_size
        self.sampler = sampler
        self.batch_sampler = batch_sampler
        self.num_workers = num_workers
        self.collate_fn = collate_fn
        self.pin_memory = pin_memory
        self.drop_last = drop_last
        self.timeout = timeout
        self.worker_init_fn = worker_init_fn
        self.multiprocessing_context = multiprocessing_context
        self.generator = generator
        self.prefetch_factor = prefetch_factor or (2 if num_workers else None)
        self.persistent_workers = persistent_workers
        self.pin_memory_device = pin_memory_device
        self.in_order = in_order
        self._idle_pool: WorkerPool | TakingTurns | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _FIXED and "_idle_pool" in vars(self):
            raise ValueError(f"{name} attribute should not be set after DataLoader is initialized")
        super().__setattr__(name, value)

    def __len__(self) -> int:
        source: Any = self.sampler if self.batch_sampler is None else self.batch_sampler
        return len(source)

    def __iter__(self) -> Iterator[Any]:
        # Drawn even with no workers, so that their number does not change the order of samples.
        seed = draw_seed(self.generator)
        groups, collate_fn = self.batch_sampler, self.collate_fn
        if groups is None:
            groups, collate_fn = _Singly(self.sampler), partial(_convert_only_sample, collate_fn)
        is_stream = isinstance(self.dataset, IterableDataset)
        if self.num_workers == 0:
            return (LocalStream if is_stream else LocalEpoch)(self, iter(groups), collate_fn)
        if is_stream:
            return WorkerStream(self, groups, collate_fn, seed)
        return WorkerEpoch(self, iter(groups), collate_fn, seed)


class _Singly:
    """For a loader that makes no batches: each item of `source` in a list of its own."""

    def __init__(self, source: Iterable[Any]) -> None:
        self._source = source

    def __iter__(self) -> Iterator[list[Any]]:
        return ([item] for item in self._source)


def _convert_only_sample(convert: Callable[[Any], Any], samples: list[Any]) -> Any:
    return convert(samples[0])


def _check_worker_options(
    count: int, timeout: float, prefetch_factor: int | None, persistent: bool, context: object
) -> None:
    if count < 0:
        raise ValueError("num_workers option should be non-negative; 0 means no worker processes")
    if timeout < 0:
        raise ValueError("timeout option should be non-negative")
    if prefetch_factor is not None and prefetch_factor < 1:
        raise ValueError("prefetch_factor option should be at least 1")
    if not isinstance(context, str | BaseContext | None):
        raise TypeError(f"multiprocessing_context must be a context or its name, not {context!r}")
    in_use = {
        "timeout": timeout,
        "prefetch_factor": prefetch_factor,
        "persistent_workers": persistent,
        "multiprocessing_context": context,
    }
    for name, value in in_use.items():
        if value and count == 0:
            raise ValueError(f"{name} option needs num_workers > 0")
