"""Checking that indices are in range, without making the host wait for the GPU.

CuPy wraps a bad index around. Asking at once whether there is one would stall every training
step, so a kernel leaves a note on the GPU, and the error comes when a result is next read.
"""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from autograd_lib import devices
from autograd_lib.autograd import anomaly
from autograd_lib.devices import Array
from autograd_lib.kernels.launching import Kernel, runs_kernels

OUT_OF_BOUNDS = "index {index} is out of bounds for a dimension of size {size}"

_check = Kernel(Path(__file__).with_suffix(".cu"), "check_range")
_kinds: dict[tuple[type[Exception], str], int] = {}


def checks_later(xp: Any) -> bool:
    return runs_kernels(xp) and not anomaly.enabled


def require_in_range(
    indices: Array, low: int, size: int, error: type[Exception], text: str = OUT_OF_BOUNDS
) -> None:
    """Refuse an array of indices that has one outside `low <= index < size`."""
    xp = np if isinstance(indices, np.ndarray | np.generic) else devices.require_cupy()
    if size and checks_later(xp):
        whole = xp.ascontiguousarray(indices, np.int64)
        _check.for_each(whole.size, whole, low, size, *note_for(xp, error, text))
    elif (outside := (indices < low) | (indices >= size)).any():
        raise error(text.format(index=int(indices.reshape(-1)[outside.reshape(-1)][0]), size=size))


def note_for(xp: Any, error: type[Exception], text: str) -> tuple[int, Array]:
    """Return the `kind` and the `note` that a kernel needs in order to cause this error."""
    devices.unread_check = partial(_read_note, xp)
    return _kinds.setdefault((error, text), len(_kinds) + 1), _note(xp)


@cache
def _note(xp: Any) -> Array:
    return xp.zeros(3, np.int64)


def _read_note(xp: Any) -> None:
    kind, index, size = _note(xp).tolist()
    if kind:
        _note(xp).fill(0)
        error, text = list(_kinds)[kind - 1]
        raise error(
            f"{text.format(index=index, size=size)}\nThis comes from an earlier op on the GPU, and "
            "what was computed since is wrong. To stop at that op, run the code again "
            "inside `with torch.autograd.detect_anomaly():`."
        )
