"""One pass over a DataLoader. After a batch fails, `next` goes on with the following batch."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice, repeat
from typing import TYPE_CHECKING, Any

from autograd_lib.host import IN_BROWSER
from autograd_lib.utils.data.fetch import load_batches
from autograd_lib.utils.data.pool import WorkerPool
from autograd_lib.utils.data.turns import TakingTurns
from autograd_lib.utils.data.worker import Recipe, StreamEnd

if TYPE_CHECKING:
    from autograd_lib.utils.data.dataloader import DataLoader


class Epoch(Iterator[Any]):
    """`jobs` gives the list of indices of each batch."""

    def __init__(
        self, loader: "DataLoader[Any]", jobs: Iterator[list[Any]], collate_fn: Callable[[Any], Any]
    ) -> None:
        self._loader = loader
        self._jobs = jobs
        self._collate_fn = collate_fn

    def __len__(self) -> int:
        return len(self._loader)


class LocalEpoch(Epoch):
    """Loads each batch in this process, at the moment it is asked for."""

    _batches: Iterator[Any] | None = None

    def __next__(self) -> Any:
        # A generator is finished once it has raised, so it is kept only after a success.
        batches, self._batches = self._batches, None
        if batches is None:
            batches = iter(load_batches(self._loader.dataset, self._jobs, self._collate_fn))
        batch = next(batches)
        self._batches = batches
        return batch


class LocalStream(Epoch):
    """Reads an IterableDataset in this process. Here `jobs` gives the samples themselves."""

    def __next__(self) -> Any:
        return self._collate_fn(next(self._jobs))


class WorkerEpoch(Epoch):
    """Keeps worker processes busy with the next few batches."""

    _stream: Iterable[list[Any]] | None = None

    def __init__(
        self,
        loader: "DataLoader[Any]",
        jobs: Iterator[list[Any]],
        collate_fn: Callable[[Any], Any],
        seed: int,
    ) -> None:
        super().__init__(loader, jobs, collate_fn)
        self._seed = seed
        self._limit = loader.num_workers * (loader.prefetch_factor or 2)
        # The jobs that were sent and not yet answered, oldest first, each with its worker.
        self._pending: deque[tuple[int, list[Any]]] = deque()
        self._pool, loader._idle_pool = loader._idle_pool, None
        for position, indices in enumerate(islice(jobs, self._limit)):
            self._submit(position % loader.num_workers, indices)

    def __next__(self) -> Any:
        if not self._pending:
            self._finish()
            raise StopIteration
        try:
            batch = self._next_batch()
        except BaseException:
            # A notebook keeps the traceback, and with it this object: do not wait for its end.
            self._close()
            raise
        if not self._pending:
            self._finish()
        return batch

    def _next_batch(self) -> Any:
        pool = self._running_pool()
        workers = [worker for worker, _ in self._pending]
        worker = workers[0]
        try:
            candidates = [worker] if self._loader.in_order else workers
            worker = pool.wait(candidates, self._loader.timeout)
            return pool.receive(worker)
        finally:
            del self._pending[workers.index(worker)]
            for indices in islice(self._jobs, 1):
                self._submit(worker, indices)

    def _submit(self, worker: int, indices: list[Any]) -> None:
        self._running_pool().send(worker, indices)
        self._pending.append((worker, list(indices)))

    def _running_pool(self) -> WorkerPool | TakingTurns:
        if self._pool is None:
            loader = self._loader
            recipe = Recipe(loader.dataset, self._collate_fn, loader.worker_init_fn, self._stream)
            self._pool = (TakingTurns if IN_BROWSER else WorkerPool)(
                recipe, loader.num_workers, self._seed, loader.multiprocessing_context
            )
            # Workers that replace these after an error must not repeat their random numbers.
            self._seed += loader.num_workers
            for worker, indices in self._pending:
                self._pool.send(worker, indices)
        return self._pool

    def _finish(self) -> None:
        if self._loader.persistent_workers and self._loader._idle_pool is None:
            self._loader._idle_pool, self._pool = self._pool, None
        self._close()

    def _close(self) -> None:
        if self._pool is not None:
            self._pool.close()
            self._pool = None


class WorkerStream(WorkerEpoch):
    """Takes batches in turn from the workers' copies of an IterableDataset, until all end."""

    _epochs = count()

    def __init__(
        self,
        loader: "DataLoader[Any]",
        stream: Iterable[list[Any]],
        collate_fn: Callable[[Any], Any],
        seed: int,
    ) -> None:
        self._stream = stream
        self._ended: set[int] = set()
        super().__init__(loader, repeat([next(self._epochs)]), collate_fn, seed)

    def __next__(self) -> Any:
        try:
            while isinstance(batch := super().__next__(), StreamEnd):
                self._ended.add(batch.worker)
        except BaseException:
            # New workers would begin their streams again, so an error ends the epoch.
            self._pending.clear()
            raise
        return batch

    def _submit(self, worker: int, indices: list[Any]) -> None:
        if worker not in self._ended:
            super()._submit(worker, indices)
