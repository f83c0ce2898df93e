"""Where jobs run: on this machine, or on a Dask cluster."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager

from course.errors import CourseError
from course.running.jobs import Job, Outcome, run

_CONNECT_SECONDS = 15
_WORKER_SECONDS = 60


@contextmanager
def pool(jobs: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many jobs to give it at a time."""
    if scheduler is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        size = jobs or cores or 1
        # A thread only waits for its process. One job in reserve fills in while a result is saved.
        threads = ThreadPoolExecutor(size)
        try:
            yield threads, size + 1
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise CourseError('--scheduler needs Dask: pip install "distributed>=2024.8".') from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CourseError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise CourseError(f"The Dask scheduler at {scheduler} has no workers.") from error
        yield client.get_executor(pure=False), jobs or 2 * sum(client.nthreads().values())


def submit(executor: Executor, job: Job) -> Future[Outcome]:
    try:
        return executor.submit(run, job)
    except Exception as error:  # Dask has no one class for a cluster that is gone.
        raise CourseError(f"Grading stopped: {error} Run it again to go on.") from error
