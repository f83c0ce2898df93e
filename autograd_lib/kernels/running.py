"""Runs the kernels of sources.py: on the GPU, or in the simulator if that was asked for."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograd_lib.devices import Array
from autograd_lib.dispatch import memoize
from autograd_lib.kernels.faults import KernelError
from autograd_lib.kernels.launching import REALS, THREADS, Kernel, has_kernels, with_real
from autograd_lib.kernels.sources import SOURCES, launch_size
from autograd_lib.tensors import Tensor
from autograd_lib.unsupported import LeftOut


@dataclass(frozen=True)
class Launch:
    """What one launch did in the simulator. The counts leave shared memory out."""

    kernel: str
    blocks: int
    threads: int
    reads: int
    writes: int
    atomics: int
    busiest: int  # The most reads, writes and atomics by any one thread.


class _Simulation(threading.local):
    launches: list[Launch] | None = None


_simulation = _Simulation()
_unsafe: set[str] = set()  # Sources that the simulator has stopped.
_kernel = functools.lru_cache(maxsize=64)(Kernel)


@contextmanager
def simulate_kernels() -> Iterator[list[Launch]]:
    """Inside `with`, CPU tensors run the CUDA kernels of `F.silu`, `x.sum()` and fused Adam.

    This is slow, and needs a C++ compiler. It gives a list, which collects the launches.
    """
    before, launches = _simulation.launches, list[Launch]()
    _simulation.launches = launches
    try:
        yield launches
    finally:
        _simulation.launches = before


def takes_kernels(x: Tensor, *names: str) -> bool:
    """Whether these kernels do the work for `x`. If not, tensor ops do."""
    if x.xp is np:
        return _simulation.launches is not None and x.array.dtype.char in REALS and x.array.size > 0
    return has_kernels(x) and _in_this_copy(names)


@memoize
def _in_this_copy(names: tuple[str, ...]) -> bool:
    """A handout leaves the kernels out, and its lessons must still run on a GPU."""
    pieces: list[Callable[[], object]] = [lambda: launch_size(1, THREADS)]
    for piece in [*pieces, *(SOURCES[name] for name in names)]:
        try:
            piece()
        except LeftOut:
            return False
        except Exception:  # It is raised again when its piece is needed.
            continue
    return True


def unwritten_like(x: Tensor) -> Array:
    """Room for a result. In the simulator it holds NaN, so that an element left out shows."""
    if x.xp is np:
        return np.full(x.array.shape, np.nan, x.array.dtype)
    return x.xp.empty(x.array.shape, x.array.dtype)


def flat(array: Array) -> Array:
    """A kernel sees no strides, so this copies an array that is not contiguous."""
    return array if array.flags.c_contiguous else array.copy(order="C")


def run(name: str, n: int, *args: Any, full_blocks: bool = False) -> None:
    """Launch one of SOURCES with a thread for each of `n` elements."""
    blocks, threads = launch_size(n, THREADS)
    _launch(SOURCES[name](), name, blocks, THREADS if full_blocks else threads, args)


def launch(source: str, name: str, blocks: int, threads: int, *args: Tensor | float) -> None:
    """Launch any kernel: on the GPU for CUDA tensors, and in the simulator for CPU tensors.

    `real` is the dtype of the first tensor. An int arrives as `long long`, and a float as `real`.
    """
    tensors = [each for each in args if isinstance(each, Tensor)]
    if not tensors or tensors[0].array.dtype.char not in REALS:
        raise TypeError("the first tensor that a kernel gets must be float32 or float64")
    if any(each.xp is not tensors[0].xp or not each.array.flags.c_contiguous for each in tensors):
        raise RuntimeError("a kernel's tensors must be contiguous, and on the same device")
    _launch(source, name, blocks, threads, [getattr(each, "array", each) for each in args])


def _launch(source: str, name: str, blocks: int, threads: int, args: Any) -> None:
    if not isinstance(source, str):
        raise TypeError(f"the source of {name} must be a string, not {type(source).__name__}")
    first = next(each for each in args if hasattr(each, "flags"))
    if isinstance(first, np.ndarray):
        _simulate(source, name, blocks, threads, args, first.dtype)
    elif source in _unsafe:
        # There it could run for ever, or spoil the GPU's memory until Python is started again.
        raise RuntimeError(f"The simulator stopped {name}, so it is kept off the GPU. Mend it.")
    else:
        _kernel(source, name).launch(blocks, threads, *args)


def _simulate(source: str, name: str, blocks: int, threads: int, args: Any, real: Any) -> None:
    from autograd_lib.kernels.inspector import inspect  # Most programs never need it.

    types = {float: real.type, int: np.int64, bool: np.int64}
    typed = [types[type(each)](each) if type(each) in types else each for each in args]
    try:
        counts = inspect(with_real(source, REALS[real.char]), name, blocks, threads, typed)
    except KernelError:
        _unsafe.add(source)
        raise
    if _simulation.launches is not None:
        _simulation.launches.append(Launch(name, blocks, threads, *counts))
