"""A DataLoader's workers in a browser, which has no processes: they take turns in this one."""

import copy
import pickle
import random
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

import autograd_lib as torch
from autograd_lib.utils.data import worker as workers
from autograd_lib.utils.data.transport import cannot_send
from autograd_lib.utils.data.worker import Recipe, Worker


class TakingTurns:
    """Does what a WorkerPool does, and no faster than one process.

    Each worker has its own copy of the dataset, its own random numbers and its `get_worker_info()`.
    """

    def __init__(self, recipe: Recipe, count: int, seed: int, context: Any = None) -> None:
        try:
            recipes = [copy.deepcopy(recipe) for _ in range(count)]
        except Exception as error:
            raise RuntimeError(cannot_send(error)) from error
        self._workers = [Worker(each, at, count, seed + at) for at, each in enumerate(recipes)]
        self._jobs: list[deque[bytes]] = [deque() for _ in recipes]
        self._states: dict[int, tuple[Any, ...]] = {}

    def send(self, worker: int, indices: list[Any]) -> None:
        self._jobs[worker].append(pickle.dumps(indices))

    def wait(self, workers: Sequence[int], timeout: float) -> int:
        return workers[0]

    def receive(self, worker: int) -> Any:
        job = pickle.loads(self._jobs[worker].popleft())
        with self._turn_of(worker):
            return self._workers[worker].answer(job)

    def close(self) -> None:
        self._workers.clear()

    @contextmanager
    def _turn_of(self, worker: int) -> Iterator[None]:
        outside = _state()
        try:
            if worker in self._states:
                _restore(self._states[worker])
            else:
                self._workers[worker].begin()
            yield
        finally:
            self._states[worker] = _state()
            _restore(outside)


def _state() -> tuple[Any, ...]:
    return workers._info, torch.get_rng_state(), np.random.get_state(), random.getstate()


def _restore(state: tuple[Any, ...]) -> None:
    workers._info = state[0]
    torch.set_rng_state(state[1])
    np.random.set_state(state[2])
    random.setstate(state[3])
