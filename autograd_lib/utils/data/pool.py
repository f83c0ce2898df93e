"""The main process's side of the workers: starting them, talking to them and stopping them."""

import multiprocessing
import os
import pickle
import sys
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from autograd_lib import dispatch
from autograd_lib.utils.data.transport import pack_recipe
from autograd_lib.utils.data.worker import STOP, Recipe, run_worker

# How long workers get to finish their current batch before they are killed.
_GRACE_SECONDS = 1.0


class WorkerPool:
    """Processes that each answer their jobs in order. They end when the pool is closed or lost."""

    def __init__(self, recipe: Recipe, count: int, seed: int, context: Any = None) -> None:
        context = context or multiprocessing.get_context(_default_start_method())
        self._forked = context.get_start_method() == "fork"
        # A forked worker is a copy of this process. Any other must be sent what it needs.
        inherited = recipe if self._forked else None
        parcels = []
        if not self._forked:
            parcels = [pickle.dumps(list(dispatch.worker_setup.values())), pack_recipe(recipe)]

        self._processes: list[BaseProcess] = []
        self._pipes: list[Connection] = []
        self.close = weakref.finalize(self, _stop, os.getpid(), self._processes, self._pipes)
        try:
            for worker in range(count):
                ours, theirs = context.Pipe()
                self._pipes.append(ours)
                with theirs:
                    arguments = (theirs, worker, count, seed + worker, inherited)
                    process = context.Process(target=run_worker, args=arguments, daemon=True)
                    process.start()
                self._processes.append(process)
            for worker in range(count):
                for parcel in parcels:
                    self._send_bytes(worker, parcel)
        except BaseException:
            self.close()
            raise

    def send(self, worker: int, indices: list[Any]) -> None:
        self._send_bytes(worker, pickle.dumps(indices))

    def wait(self, workers: Sequence[int], timeout: float) -> int:
        """Return the first of `workers` that has an answer, or has died."""
        signals = {
            worker: (self._pipes[worker], self._processes[worker].sentinel) for worker in workers
        }
        ready = wait([signal for pair in signals.values() for signal in pair], timeout or None)
        for worker, (pipe, sentinel) in signals.items():
            if pipe in ready or sentinel in ready:
                return worker
        raise RuntimeError(f"DataLoader timed out after {timeout} seconds")

    def receive(self, worker: int) -> Any:
        """Return the worker's next batch, or raise the exception that it met."""
        pipe, answer = self._pipes[worker], None
        with suppress(EOFError, OSError):
            answer = pipe.recv_bytes() if pipe.poll() else None
        if answer is None:
            raise RuntimeError(self._describe_death(worker))
        batch, error = pickle.loads(answer)
        if error is not None:
            raise error
        return batch

    def _send_bytes(self, worker: int, message: bytes) -> None:
        # A dead worker is reported when its answer is due.
        with suppress(OSError):
            self._pipes[worker].send_bytes(message)

    def _describe_death(self, worker: int) -> str:
        process = self._processes[worker]
        process.join(_GRACE_SECONDS)
        message = (
            f"DataLoader worker {worker} (pid {process.pid}) exited unexpectedly with code "
            f"{process.exitcode}. It may have run out of memory; num_workers=0 may show more."
        )
        if not self._forked:
            message += ' A script must start its workers under `if __name__ == "__main__":`.'
        return message


def _default_start_method() -> str:
    method = multiprocessing.get_start_method(allow_none=True)
    method = method or multiprocessing.get_all_start_methods()[0]
    # CUDA cannot be used in a fork of a process that started it, and only CuPy starts it.
    return "spawn" if method == "fork" and sys.modules.get("cupy") else method


def _stop(owner: int, processes: list[BaseProcess], pipes: list[Connection]) -> None:
    if os.getpid() != owner:
        return  # A forked worker has copies of other pools, which are not its to stop.
    try:
        for pipe in pipes:
            with suppress(OSError):
                pipe.send_bytes(STOP)
        deadline = time.monotonic() + _GRACE_SECONDS
        for process in processes:
            process.join(max(0, deadline - time.monotonic()))
    finally:
        for process in processes:
            process.kill()
            process.join()
        for pipe in pipes:
            pipe.close()
