"""What this project's checks share: windows, and what they see, in NumPy."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from graders import Mistake
from graders.exercises.nn.models import error_says

Sizes = tuple[int, ...]

PICTURES_ONLY = Mistake(
    "pictures-only",
    "Your code counts on exactly two sizes, a height and a width. There can be any number of "
    "them: keep them together in a tuple, and spread it with `*`.",
)
MISCOUNTED = error_says("values to unpack", "tuple index out of range", "too many indices")
POSITIONAL = Mistake(
    "option-without-name",
    "An op's `apply` takes tensors by position, and everything else by name: `window=...`.",
)
UNNAMED = error_says("positional argument")


class Frame(NamedTuple):
    """A case's window. It is written into the case as the library's `Window`."""

    kernel: Sizes
    stride: Sizes
    dilation: Sizes

    def __str__(self) -> str:
        return f"Window(kernel={self.kernel}, stride={self.stride}, dilation={self.dilation})"


def frame(*kernel: int, stride: Sizes = (), dilation: Sizes = ()) -> Frame:
    ones = (1,) * len(kernel)
    return Frame(kernel, stride or ones, dilation or ones)


def starts(size: int, span: int, stride: int) -> list[int]:
    """The pixels of a line at which the window starts, found by trying each one."""
    return [at for at in range(size) if at % stride == 0 and at + span <= size]


@cache
def pixel_numbers(window: Frame, sizes: Sizes) -> np.ndarray:
    """For each cell and stop, the place of its pixel in a flattened channel."""
    cells = np.array(list(np.ndindex(window.kernel))) * window.dilation
    lines = map(starts, sizes, cells[-1] + 1, window.stride)
    corners = np.meshgrid(*lines, indexing="ij")
    where = [np.add.outer(offset, corner) for offset, corner in zip(cells.T, corners, strict=True)]
    return np.asarray(np.ravel_multi_index(where, sizes))


def seen(x: np.ndarray, window: Frame) -> Any:
    """The patches of a batch."""
    return x.reshape(*x.shape[:2], -1)[:, :, pixel_numbers(window, x.shape[2:])]


def counting(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """1, 2, 3 and so on, so that a report shows where each number came from."""
    return np.arange(1, np.prod(shape) + 1).astype(dtype).reshape(shape)
