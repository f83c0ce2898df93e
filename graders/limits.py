"""Runs a student's code for a limited time, quietly, and from a known state."""

import ctypes
import io
import random
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stderr, redirect_stdout

import numpy as np

import autograd_lib as torch
from autograd_lib.host import IN_BROWSER
from graders import browser_clock
from graders.errors import Endless
from graders.patching import replaced
from graders.pretend.module import unwritten

# Processor time decides, so that a busy machine does not fail a right answer.
BUSY_SECONDS = 2.0
WAITING_SECONDS = 15.0
_TICK = 0.1
PRINTED_CHARACTERS = 1500


def time_limit(seconds: float | None = None) -> AbstractContextManager[None]:
    """Raise Endless in this thread when time is up."""
    limit = browser_clock.time_limit if IN_BROWSER else _watched_by_a_thread
    return limit(seconds or BUSY_SECONDS)


@contextmanager
def _watched_by_a_thread(busy: float) -> Iterator[None]:
    """Unlike a signal, this works on Windows."""
    thread = ctypes.c_ulong(threading.get_ident())
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    finished = threading.Event()
    used = time.process_time()

    def watch() -> None:
        # It counts its own waits, since the clock would also count a laptop's sleep.
        elapsed = 0.0
        # It keeps raising, because a bare `except:` can swallow one.
        while not finished.wait(_TICK):
            elapsed += _TICK
            if min(elapsed, time.process_time() - used) > busy or elapsed > WAITING_SECONDS:
                raise_in(thread, ctypes.py_object(Endless))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        try:
            finished.set()
        finally:
            finished.set()  # the first call may itself have been interrupted
            watcher.join()


class _ShortText(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, PRINTED_CHARACTERS - self.tell())])
        return len(text)


@contextmanager
def quiet() -> Iterator[io.StringIO]:
    """Collect what is printed, and drop warnings: nbgrader gives 0 for anything on stderr."""
    printed = _ShortText()
    with (
        redirect_stdout(printed),
        redirect_stderr(printed),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield printed


@contextmanager
def no_leftover_memory() -> Iterator[None]:
    """Make NumPy's `empty` give NaN, so that no score depends on what the memory held before."""
    with (
        replaced(np, "empty", unwritten(np.empty)),
        replaced(np, "empty_like", unwritten(np.empty_like)),
    ):
        yield


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed every global generator and record gradients; then restore the notebook's own state."""
    states = torch.get_rng_state(), np.random.get_state(), random.getstate()
    torch.manual_seed(seed)
    np.random.seed(seed)
    random.seed(seed)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_rng_state(states[0])
        np.random.set_state(states[1])
        random.setstate(states[2])
