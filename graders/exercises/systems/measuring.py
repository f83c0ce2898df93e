"""Counts the memory that a function takes, for the checks and for the lesson."""

import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

IMPORT = f"from {__name__} import memory_of"


class Memory(NamedTuple):
    """Bytes of main memory: those that the result holds on to, and the most in use at one time."""

    kept: int
    peak: int


def memory_of(function: Callable[..., object], *args: object) -> Memory:
    """Call `function(*args)`. What was in memory before does not count."""
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        before, _ = tracemalloc.get_traced_memory()
        tracemalloc.reset_peak()
        _result = function(*args)
        now, peak = tracemalloc.get_traced_memory()
        return Memory(now - before, peak - before)
    finally:
        if not was_tracing:
            tracemalloc.stop()
