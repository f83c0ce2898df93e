"""Runs a CUDA kernel's own source on the CPU, one thread at a time."""

import ctypes
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograd_lib.kernels.compiling import build_library

Launch = Callable[[Sequence[int], Sequence[int], Sequence[Any]], None]


@functools.cache
def simulate(source: str, name: str) -> Launch:
    """Like `cupy.RawKernel(source, name)`, for NumPy arrays and NumPy scalars.

    Unlike CuPy, it refuses arguments that do not have the types of the kernel's parameters.
    """
    library = ctypes.PyDLL(
        str(build_library(source, name))
    )  # It keeps the GIL: the scheduler is global.
    describe, run = library[f"parameters_of_{name}"], library[f"launch_of_{name}"]
    describe.restype = ctypes.c_char_p
    parameters = describe().decode()

    def launch(grid: Sequence[int], block: Sequence[int], args: Sequence[Any]) -> None:
        check_arguments(name, parameters, args)
        shape = (ctypes.c_uint * 6)(*launch_shape(grid, block))
        values = [
            np.array(np.uintp(a.ctypes.data) if isinstance(a, np.ndarray) else a) for a in args
        ]
        if line := run(shape, (ctypes.c_void_p * len(values))(*(v.ctypes.data for v in values))):
            raise RuntimeError(f"Only some threads reached the __syncthreads() on line {line}.")

    return launch


def launch_shape(grid: Sequence[int], block: Sequence[int]) -> tuple[int, ...]:
    """Three sizes for the grid and three for the block, within a GPU's limits."""
    blocks, threads = (*grid, 1, 1)[:3], (*block, 1, 1)[:3]
    too_large = math.prod(threads) > 1024 or blocks[0] >= 2**31 or max(blocks[1:]) > 65535
    if too_large or min(*blocks, *threads) < 1:
        raise ValueError(f"A GPU cannot launch a grid of {grid} blocks of {block} threads.")
    return (*blocks, *threads)


def check_arguments(name: str, parameters: str, args: Sequence[Any]) -> None:
    """`parameters` has three characters for each: see `describe` in scheduler.h."""
    if len(parameters) != 3 * len(args):
        raise TypeError(f"{name} takes {len(parameters) // 3} arguments, not {len(args)}.")
    for i, value in enumerate(args):
        if not isinstance(value, np.ndarray | np.generic):
            raise TypeError(f"Argument {i} of {name} is not a NumPy array or scalar: {value!r}.")
        form = "*" if isinstance(value, np.ndarray) else " "
        given = f"{form}{'f' if value.dtype.kind == 'f' else 'i'}{value.itemsize}"
        if (wanted := parameters[3 * i : 3 * i + 3]) not in (given, f"{form}??"):
            raise TypeError(
                f"Argument {i} of {name} should be {wanted.strip()}, not {given.strip()}."
            )
