"""Pooling: each patch of a channel shrinks to its largest value, or to its average."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from autograd_lib.creation import arange
from autograd_lib.dispatch import accelerated
from autograd_lib.nn.functional.convolution import as_batch, even_borders
from autograd_lib.ops.padding import Borders, add_borders
from autograd_lib.ops.windows import LargestCell, Patches, Sizes, Window, make_window
from autograd_lib.tensors import Tensor


def max_pool1d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The largest value of each window of (N, C, L) or (C, L). By default they do not overlap."""
    window = make_window(1, kernel_size, _or_kernel(stride, kernel_size), dilation)
    return _max_pool(input, window, padding, ceil_mode, return_indices)


def max_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The largest value of each window of (N, C, H, W) or (C, H, W).

    With `return_indices`, also return where each was in its flattened channel.
    """
    window = make_window(2, kernel_size, _or_kernel(stride, kernel_size), dilation)
    return _max_pool(input, window, padding, ceil_mode, return_indices)


def avg_pool1d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """The average of each window of (N, C, L) or (C, L)."""
    window = make_window(1, kernel_size, _or_kernel(stride, kernel_size))
    return _avg_pool(input, window, padding, ceil_mode, count_include_pad, None)


def avg_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """The average of each window of (N, C, H, W) or (C, H, W)."""
    if divisor_override == 0:
        raise RuntimeError("divisor must be not zero")
    window = make_window(2, kernel_size, _or_kernel(stride, kernel_size))
    return _avg_pool(input, window, padding, ceil_mode, count_include_pad, divisor_override)


def _max_pool(
    input: Tensor, window: Window, padding: Sizes, ceil_mode: bool, return_indices: bool
) -> Any:
    borders = _pool_borders(input, window, padding, ceil_mode)
    lowest = -math.inf if input.is_floating_point() else np.iinfo(input.array.dtype).min
    padded = add_borders(input, borders, value=lowest)
    if not return_indices:
        return _window_maxima(padded, window)
    patches = _pool_patches(padded, window)
    largest = LargestCell.apply(patches)
    sizes = input.shape[-len(borders) :]
    count = math.prod(sizes)
    numbers = arange(count, device=input.device).view(*[1] * (input.ndim - len(sizes)), *sizes)
    places = _pool_patches(add_borders(numbers, borders, value=count), window)
    winners = (patches == largest) | patches.isnan()
    return largest, places.where(winners, count).amin(0)


def _avg_pool(
    input: Tensor,
    window: Window,
    padding: Sizes,
    ceil_mode: bool,
    count_include_pad: bool,
    divisor: int | Tensor | None,
) -> Tensor:
    borders = _pool_borders(input, window, padding, ceil_mode)
    if not input.is_floating_point():
        raise RuntimeError(f"average pooling needs floats, but got {input.dtype}")
    if divisor is None and (ceil_mode or not count_include_pad):
        # Pool an image of ones to count the cells. What ceil_mode adds never counts.
        ones = input.new_ones(input.shape[-len(borders) :])
        ones = add_borders(ones, even_borders(padding, len(borders)), value=count_include_pad)
        divisor = _window_sums(ones, [(0, after - before) for before, after in borders], window)
    sums = _window_sums(input, borders, window)
    return sums / (math.prod(window.kernel) if divisor is None else divisor)


@accelerated
def _window_maxima(x: Tensor, window: Window) -> Tensor:
    return LargestCell.apply(_pool_patches(x, window))


def _window_sums(x: Tensor, borders: Borders, window: Window) -> Tensor:
    return _pool_patches(add_borders(x, borders), window).sum(0)


def _pool_patches(x: Tensor, window: Window) -> Tensor:
    """Return patches of shape (cells, N, C, *stops), by taking all of `x` as one image.

    Each cell's values are then one block of memory, which is the quickest to compare or add.
    """
    extra = (1,) * (x.ndim - len(window.kernel))
    image = x.unsqueeze(0).unsqueeze(0)
    patches = Patches.apply(image, window=Window(*[extra + sizes for sizes in window]))
    return patches.view(patches.shape[2:])


def _pool_borders(input: Tensor, window: Window, padding: Sizes, ceil_mode: bool) -> Borders:
    """With `ceil_mode`, leave room for a last window that hangs over the edge."""
    sizes = as_batch("pooling", input, len(window.kernel)).shape[2:]
    borders, asked = [], even_borders(padding, len(window.kernel))
    for size, cells, span, step, (width, _) in zip(
        sizes, window.kernel, window.span, window.stride, asked, strict=True
    ):
        if width > cells // 2:
            raise RuntimeError(f"pad should be at most half of kernel size, but got pad={width}")
        overhang = -(size + 2 * width - span) % step if ceil_mode else 0
        starts_in_border = width + overhang >= span
        borders.append((width, width if starts_in_border else width + overhang))
    return borders


def _or_kernel(stride: Sizes | None, kernel_size: Sizes) -> Sizes:
    return kernel_size if stride is None or stride in ((), []) else stride
