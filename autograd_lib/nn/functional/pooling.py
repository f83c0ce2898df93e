"""Pooling: each patch of a channel shrinks to its largest value, or to its average."""

from __future__ import annotations

import math
from typing import Any

from autograd_lib.creation import arange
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
    images = as_batch("max pooling", input, len(window.kernel))
    borders = _pool_borders(images, window, padding, ceil_mode)
    lowest = -math.inf if input.is_floating_point() else input.xp.iinfo(input.array.dtype).min
    patches = Patches.apply(add_borders(images, borders, value=lowest), window=window)
    largest = _shaped_like(input, LargestCell.apply(patches))
    if not return_indices:
        return largest
    sizes = images.shape[2:]
    numbers = arange(math.prod(sizes), device=input.device).view(1, 1, *sizes)
    places = Patches.apply(add_borders(numbers, borders, value=-1), window=window)
    won = (patches == LargestCell.apply(patches.detach()).unsqueeze(2)) | patches.isnan()
    first = places.masked_fill(places < 0, numbers.numel()).where(won, numbers.numel()).amin(2)
    return largest, _shaped_like(input, first)


def _avg_pool(
    input: Tensor,
    window: Window,
    padding: Sizes,
    ceil_mode: bool,
    count_include_pad: bool,
    divisor: int | Tensor | None,
) -> Tensor:
    images = as_batch("average pooling", input, len(window.kernel))
    if not input.is_floating_point():
        raise RuntimeError(f"average pooling needs floats, but got {input.dtype}")
    borders = _pool_borders(images, window, padding, ceil_mode)
    if divisor is None and (ceil_mode or not count_include_pad):
        # Pool an image of ones to count the cells. What ceil_mode adds never counts.
        asked = even_borders(padding, len(borders))
        counted = add_borders(
            images.new_ones(1, 1, *images.shape[2:]), asked, value=count_include_pad
        )
        overhang = [(0, after - before) for before, after in borders]
        divisor = _window_sums(counted, overhang, window)
    sums = _window_sums(images, borders, window)
    return _shaped_like(input, sums / (math.prod(window.kernel) if divisor is None else divisor))


def _window_sums(images: Tensor, borders: Borders, window: Window) -> Tensor:
    return Patches.apply(add_borders(images, borders), window=window).sum(2)


def _pool_borders(images: Tensor, window: Window, padding: Sizes, ceil_mode: bool) -> Borders:
    """With `ceil_mode`, leave room for a last window that hangs over the edge."""
    borders, asked = [], even_borders(padding, len(window.kernel))
    for size, cells, span, step, (width, _) in zip(
        images.shape[2:], window.kernel, window.span, window.stride, asked, strict=True
    ):
        if width > cells // 2:
            raise RuntimeError(f"pad should be at most half of kernel size, but got pad={width}")
        overhang = -(size + 2 * width - span) % step if ceil_mode else 0
        starts_in_border = width + overhang >= span
        borders.append((width, width if starts_in_border else width + overhang))
    return borders


def _or_kernel(stride: Sizes | None, kernel_size: Sizes) -> Sizes:
    return kernel_size if stride is None or stride in ((), []) else stride


def _shaped_like(input: Tensor, output: Tensor) -> Tensor:
    return output if output.ndim == input.ndim else output.squeeze(0)
