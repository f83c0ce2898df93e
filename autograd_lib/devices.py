"""Where a tensor's numbers live: in a NumPy array on the CPU, or in a CuPy array on the GPU.

The two libraries have nearly the same functions, so the ops are written once, over `xp`,
which stands for whichever of them owns the array.
"""

import contextvars
import importlib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # a numpy.ndarray or a cupy.ndarray


class device:
    """A place for tensors: `device("cpu")`, `device("cuda")` or `device("cuda:0")`."""

    __slots__ = ("index", "type")
    type: str
    index: int | None

    def __init__(self, type: "str | int | device", index: int | None = None) -> None:
        if not isinstance(type, (str, int, device)):
            raise TypeError(f"a device is named by a string such as 'cpu', not by {type!r}")
        name = f"cuda:{type}" if isinstance(type, int) else str(type)
        if index is not None:
            name = f"{name}:{index}"
        self.type, colon, number = name.partition(":")
        if self.type not in ("cpu", "cuda") or (colon and not number.isdecimal()):
            raise RuntimeError(f"Expected 'cpu', 'cuda' or 'cuda:N' as a device, but got {name!r}")
        self.index = int(number) if colon else None

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"

    def __repr__(self) -> str:
        index = "" if self.index is None else f", index={self.index}"
        return f"device(type={self.type!r}{index})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, device) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return device, (str(self),)


DeviceLike: TypeAlias = device | str | int | None

CPU = device("cpu")
GPU = device("cuda:0")


@cache
def find_cupy() -> tuple[Any, str]:
    """Return CuPy and "", or None and the reason why the GPU cannot be used."""
    try:
        cupy = importlib.import_module("cupy")
    except Exception as error:  # A broken installation raises more than ImportError.
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            return None, "CuPy is not installed (environment-cuda.yml installs it)"
        return None, f"CuPy is installed but cannot be imported ({error})"
    try:
        count = cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        return None, f"CuPy found no working NVIDIA driver and GPU ({error})"
    return (cupy, "") if count else (None, "the NVIDIA driver reports no GPU")


def require_cupy() -> Any:
    """Return CuPy, or raise a RuntimeError that says what is missing."""
    cupy, reason = find_cupy()
    if cupy is None:
        raise RuntimeError(f"CUDA is not available: {reason}")
    return cupy


def array_module(place: DeviceLike) -> Any:
    """Return `xp` for a device: NumPy for the CPU (and for None), CuPy for the GPU."""
    if place is None:
        return np
    if not isinstance(place, device):
        place = device(place)
    if place.type == "cpu":
        return np
    cupy = require_cupy()
    if place.index:
        raise RuntimeError(
            f"Only cuda:0 is supported, not {place}. Choose the GPU with CUDA_VISIBLE_DEVICES."
        )
    return cupy


_default = CPU


def set_default_device(device: DeviceLike) -> None:
    """Choose where constructors put a tensor if they are given no device. None means the CPU."""
    global _default
    _default = CPU if array_module(device) is np else GPU


def get_default_device() -> device:
    """Return the device on which constructors put a tensor if they are given none."""
    return _default


# Raises the error that a kernel has left, if any. See `kernels/ranges.py`.
unread_check: Callable[[], None] | None = None


def settle() -> None:
    """Call this before reading numbers from the GPU: an op behind them may have failed."""
    global unread_check
    if unread_check is not None:
        check, unread_check = unread_check, None
        check()


def move(array: Array, xp: Any) -> Array:
    """Return `array` as an array of `xp`, copying it only if it is on the other device."""
    if xp is not np:
        return xp.asarray(array)
    if isinstance(array, np.ndarray):
        return array
    settle()
    return array.get()


# glibc gives freed arrays back to the system, and then pays for fresh pages on every training
# step. Once it has freed one block this large, it keeps up to twice as much for reuse.
np.empty(31 * 2**20, np.uint8)

# NumPy keeps its warning settings in a context variable. Running code in a copy of this context
# silences it at a tenth of the cost of `with np.errstate(...)`.
QUIET = contextvars.Context()
QUIET.run(np.seterr, all="ignore")


def quietly(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call `function` with NumPy's floating-point warnings off: log(0) is -inf, silently."""
    return QUIET.copy().run(function, *args, **kwargs)
