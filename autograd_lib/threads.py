"""How many CPU threads a matrix product may use. Every other op runs on one.

The threads belong to the BLAS library under NumPy, and threadpoolctl knows how to reach it.
"""

import operator
import os
import warnings
from typing import Any

from autograd_lib.host import IN_BROWSER


def set_num_threads(count: int, /) -> None:
    """Let matrix products use `count` threads, NumPy's own too. Warns if that cannot be done."""
    if operator.index(count) < 1:
        raise RuntimeError("set_num_threads expects a positive integer")
    for library in _blas_libraries("set_num_threads has no effect"):
        library.set_num_threads(operator.index(count))


def get_num_threads() -> int:
    """Return the number of threads that a matrix product may use."""
    libraries = _blas_libraries("get_num_threads gives the number of CPUs instead")
    return max((library.num_threads for library in libraries), default=os.cpu_count() or 1)


def _blas_libraries(otherwise: str) -> list[Any]:
    if IN_BROWSER:
        return []  # It has one thread, and `os.cpu_count` says so.
    try:
        from threadpoolctl import ThreadpoolController  # Late: nothing else needs more than NumPy.
    except ImportError:
        libraries, reason = [], "threadpoolctl is not installed (pip install threadpoolctl)"
    else:
        libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        reason = "the BLAS library under this NumPy does not let its threads be controlled"
    if not libraries:
        warnings.warn(f"{otherwise}: {reason}", stacklevel=4)
    return libraries
