"""A convolution with one filter for each channel and a stride of 1, as one op on the CPU.

Each channel of the whole batch is laid out as one long row. A cell of the window is then a shift
along that row, and is copied in one piece. Stops where the window runs over the edge of an image
are computed too, and dropped. `convolve` in `nn/functional/convolution.py` is the formula.
"""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path
from autograd_lib.nn.functional.convolution import _pad_and_convolve, convolve
from autograd_lib.ops.op import Context
from autograd_lib.ops.padding import Borders, add_borders
from autograd_lib.ops.windows import Window, count_stops
from autograd_lib.shortcuts.fused import SLIDING, Formula, Fused
from autograd_lib.tensors import Tensor

_BLOCK = 131072  # Patches of so many elements stay in the processor's cache.


@fast_path(_pad_and_convolve, bypasses=[convolve, *SLIDING])
def depthwise(
    images: Tensor, weight: Tensor, window: Window, groups: int, borders: Borders, mode: str
) -> Any:
    one_each = weight.shape[:2] == (images.shape[1], 1) and max(window.stride) == 1
    if not (
        one_each
        and images.xp is weight.xp is np
        and images.array.dtype.char in "fd"
        and images.numel()
    ):
        return NotImplemented
    formula = partial(convolve, window=window, groups=groups)
    return Depthwise.apply(
        add_borders(images, borders, mode), weight, window=window, formula=formula
    )


class Depthwise(Fused):
    label = "ConvolutionBackward0"

    @staticmethod
    def forward(
        ctx: Context, images: Tensor, weight: Tensor, *, window: Window, formula: Formula
    ) -> Array:
        ctx.save_for_backward(images, weight)
        planes = np.ascontiguousarray(images.array.swapaxes(0, 1))
        sizes, channels = planes.shape[2:], len(planes)
        ctx.stops = (..., *map(slice, count_stops(window, sizes)))
        cells = itertools.product(*map(range, [0] * len(sizes), window.span, window.dilation))
        shifts = [int(np.ravel_multi_index(cell, sizes)) for cell in cells]
        rows, filters = planes.reshape(channels, -1), weight.array.reshape(channels, 1, -1)
        output, length = np.empty_like(rows), rows.shape[1] - shifts[-1]
        for block, patches in _shifted(rows, shifts, length):
            np.matmul(filters[block], patches, out=output[block, None, :length])
        ctx.formula, ctx.work, ctx.shifts = formula, planes, shifts
        return output.reshape(planes.shape)[ctx.stops].swapaxes(0, 1)

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, Array]:
        """Both gradients are products with the patches of `grad`, shifted the other way."""
        weight, planes, reach = ctx.saved_tensors[1].array, ctx.work, ctx.shifts[-1]
        rows, filters = planes.reshape(len(planes), -1), weight.reshape(len(planes), 1, -1)
        spread = np.zeros((len(rows), reach + rows.shape[1]), grad.dtype)
        spread[:, reach:].reshape(planes.shape)[ctx.stops] = grad.swapaxes(0, 1)
        grad_rows, grad_filters = np.empty_like(rows), np.empty(filters.shape, grad.dtype)
        for block, patches in _shifted(spread, [reach - n for n in ctx.shifts], rows.shape[1]):
            np.matmul(filters[block], patches, out=grad_rows[block, None])
            np.matmul(rows[block, None], patches.swapaxes(1, 2), out=grad_filters[block])
        return grad_rows.reshape(planes.shape).swapaxes(0, 1), grad_filters.reshape(weight.shape)


def _shifted(rows: Array, shifts: list[int], length: int) -> Iterator[tuple[slice, Array]]:
    """Give a few channels at a time, with their patches of shape (channels, cells, length)."""
    count = max(1, _BLOCK // (len(shifts) * length))
    space = np.empty((min(count, len(rows)), len(shifts), length), rows.dtype)
    for start in range(0, len(rows), count):
        block, patches = slice(start, start + count), space[: len(rows) - start]
        for cell, shift in enumerate(shifts):
            patches[:, cell] = rows[block, shift : shift + length]
        yield block, patches
