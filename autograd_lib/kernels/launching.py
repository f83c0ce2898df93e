"""Compiling a kernel for the dtype of its arguments, and starting it on the GPU."""

from pathlib import Path
from typing import Any

import numpy as np

from autograd_lib import devices
from autograd_lib.tensors import Tensor

THREADS = 256
REALS = {"f": "float", "d": "double"}
_PRELUDE = Path(__file__).with_name("common.cu")


def has_kernels(x: Tensor) -> bool:
    """Whether `x` holds float32 or float64 numbers, at least one, on a device that runs kernels."""
    return runs_kernels(x.xp) and x.array.dtype.char in REALS and x.array.size > 0


def runs_kernels(xp: Any) -> bool:
    return xp is not np and hasattr(xp, "RawKernel")


def with_real(source: str, real: str) -> str:
    """Return the source with its type `real` defined, as "float" or "double"."""
    return f"typedef {real} real; {source}"


def file_source(path: Path) -> str:
    """Return the source of one of the library's `.cu` files, after what they all share."""
    return "\n".join(each.read_text(encoding="utf-8") for each in (_PRELUDE, path))


class Kernel:
    """One kernel of a source, or of a `.cu` file. It is compiled when it is first launched.

    A kernel sees pointers and no strides, so every array must be contiguous.
    """

    def __init__(self, source: str | Path, name: str) -> None:
        self.source, self.name = source, name
        self._compiled: dict[tuple[Any, str], Any] = {}

    def launch(self, blocks: int, threads: int, *args: Any) -> None:
        """`real` is the dtype of the first float array. Ints are `long long`, floats `real`."""
        char = "f"
        for arg in args:
            if type(arg) not in (int, float, bool) and arg.dtype.kind == "f":
                char = arg.dtype.char
                break
        cupy, real = devices.require_cupy(), np.float32 if char == "f" else np.float64
        if (kernel := self._compiled.get((cupy, char))) is None:
            source = self.source if isinstance(self.source, str) else file_source(self.source)
            kernel = cupy.RawKernel(with_real(source, REALS[char]), self.name)
            self._compiled[cupy, char] = kernel
        types: dict[type, Any] = {float: real, int: np.int64, bool: np.int64}
        typed = [types[type(arg)](arg) if type(arg) in types else arg for arg in args]
        kernel((blocks,), (threads,), tuple(typed))

    def for_each(self, count: int, *args: Any) -> None:
        """Launch one thread for each of `count` elements. The kernel gets `count` first."""
        if count:
            self.launch(-(-count // THREADS), THREADS, count, *args)


def threads_for(count: int) -> int:
    """Return the size of a block that is to add up `count` numbers: a multiple of 32."""
    return min(THREADS, -(-count // 32) * 32)
