"""What runs inside a DataLoader's worker process."""

import multiprocessing
import os
import pickle
import random
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, NamedTuple

import numpy as np

import autograd_lib as torch
from autograd_lib.utils.data.fetch import load_batches
from autograd_lib.utils.data.transport import pack_batch, pack_error, unpack_recipe

STOP = b"stop"


class Recipe(NamedTuple):
    """All that a worker needs to turn indices into a batch."""

    dataset: Any
    collate_fn: Callable[[Any], Any]
    worker_init_fn: Callable[[int], None] | None
    stream: Iterable[list[Any]] | None = None  # An IterableDataset's samples, in lists.


class StreamEnd(NamedTuple):
    """A worker's answer when its copy of an IterableDataset has no more samples."""

    worker: int


@dataclass(frozen=True)
class WorkerInfo:
    """Which worker this is, its seed, and its own copy of the dataset."""

    id: int
    num_workers: int
    seed: int
    dataset: Any


_info: WorkerInfo | None = None


def get_worker_info() -> WorkerInfo | None:
    """Describe the worker that runs this code. In the main process, return None."""
    return _info


class Worker:
    """Turns jobs into batches."""

    def __init__(self, recipe: Recipe, worker: int, count: int, seed: int) -> None:
        self._recipe, self._info = recipe, WorkerInfo(worker, count, seed, recipe.dataset)
        self._epoch: list[Any] | None = None
        self._groups: Iterator[list[Any]] = iter(())

    def begin(self) -> None:
        global _info
        _info = self._info
        _seed_everything(_info.seed)
        if self._recipe.worker_init_fn is not None:
            self._recipe.worker_init_fn(_info.id)

    def answer(self, job: list[Any]) -> Any:
        dataset, collate_fn, _, stream = self._recipe
        if stream is None:
            [batch] = load_batches(dataset, [job], collate_fn)
            return batch
        if job != self._epoch:  # A stream has no indices: its jobs only name their epoch.
            self._epoch, self._groups = job, iter(stream)
        samples = next(self._groups, None)
        return StreamEnd(self._info.id) if samples is None else collate_fn(samples)


def run_worker(pipe: Connection, worker: int, count: int, seed: int, recipe: Recipe | None) -> None:
    """Answer each list of indices from `pipe` with a batch or an exception, until told to stop."""
    # Ctrl-C reaches every process of the terminal; the main one then stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, daemon=True).start()
    messages, answers = _connect(pipe)
    try:
        if recipe is None:
            for step in pickle.loads(next(messages)):
                step()
            recipe = unpack_recipe(next(messages))
        loading = Worker(recipe, worker, count, seed)
        loading.begin()
    except Exception as error:
        answers.put(pack_error(error, worker))
        for _ in messages:
            pass
        return

    for message in messages:
        try:
            answers.put(pack_batch(loading.answer(pickle.loads(message))))
        except Exception as error:
            answers.put(pack_error(error, worker))


def _seed_everything(seed: int) -> None:
    """Without this, forked workers would all repeat the main process's random numbers."""
    torch.manual_seed(seed)
    random.seed(seed)
    np.random.seed(np.random.SeedSequence(seed).generate_state(4))


def _connect(pipe: Connection) -> tuple[Iterator[bytes], SimpleQueue[bytes]]:
    """Serve both directions of `pipe` from threads, so that a full pipe never blocks the work."""
    inbox: SimpleQueue[bytes] = SimpleQueue()
    outbox: SimpleQueue[bytes] = SimpleQueue()
    stopping = Event()

    def read() -> None:
        with suppress(EOFError, OSError):
            for message in iter(pipe.recv_bytes, STOP):
                inbox.put(message)
        stopping.set()
        inbox.put(STOP)

    def write() -> None:
        with suppress(OSError):
            while True:
                pipe.send_bytes(outbox.get())

    def take() -> bytes:
        return STOP if stopping.is_set() else inbox.get()

    Thread(target=read, daemon=True).start()
    Thread(target=write, daemon=True).start()
    return iter(take, STOP), outbox


def _exit_with_parent() -> None:
    """A main process that is killed cannot stop its workers, so they watch it."""
    parent = multiprocessing.parent_process()
    if parent is not None:
        wait([parent.sentinel])
        os._exit(1)
