"""The time limit in a browser, which has no threads, no timer signals and no processor clock.

Running Python code looks into Pyodide's interrupt buffer for the number of a signal. This buffer
works out its content when it is read, so it needs no second thread to write to it.
"""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any

from graders.errors import Endless

_TICKING_BUFFER = """(signal, kernels) => {
    let last = performance.now();
    return {
        get 0() {
            if (kernels?.[0]) return kernels[0];
            if (performance.now() - last < 100) return 0;
            last = performance.now();
            return signal;
        },
        set 0(value) { if (kernels) kernels[0] = value; },
    };
}"""
# A longer pause between ticks may be a laptop's sleep, or a tab that the browser froze.
_LONGEST_TICK = 1.0
_LEAST_SLOWNESS = 3.0
_YARDSTICK_STEPS = 200_000
_YARDSTICK_SECONDS = 0.006  # About what those steps take in an installed Python.


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise Endless after as much work as an installed Python does in this time."""
    import pyodide_js

    elapsed, last, allowed = 0.0, time.monotonic(), seconds * _LEAST_SLOWNESS
    measured = finished = False

    def tick(number: int, frame: FrameType | None) -> None:
        nonlocal elapsed, last, allowed, measured
        elapsed += min(time.monotonic() - last, _LONGEST_TICK)
        last = time.monotonic()
        if elapsed > allowed and not measured:
            measured, least, allowed = True, allowed, float("inf")  # Ticks go on meanwhile.
            allowed = max(least, seconds * _slowness())
        # It keeps raising, because a bare `except:` can swallow one.
        if elapsed > allowed and not finished:
            raise Endless

    # The kernel may have a buffer of its own, for its stop button.
    kernels = getattr(pyodide_js._module, "Py_EmscriptenSignalBuffer", None)
    handler = signal.signal(signal.SIGALRM, tick)
    try:
        pyodide_js.setInterruptBuffer(_ticking_buffer()(int(signal.SIGALRM), kernels))
        yield
    finally:
        finished = True
        pyodide_js.setInterruptBuffer(kernels)
        signal.signal(signal.SIGALRM, handler)


def _slowness() -> float:
    """How many times slower than an installed Python this one is, under its present load."""
    began, total = time.perf_counter(), 0
    for step in range(_YARDSTICK_STEPS):
        total += step & 7
    return (time.perf_counter() - began) / _YARDSTICK_SECONDS


@cache
def _ticking_buffer() -> Any:
    from pyodide.code import run_js

    return run_js(_TICKING_BUFFER)
