"""A window that slides over an image: what convolution and pooling are made of.

An image batch has shape (N, C, *sizes). Nothing here depends on how many sizes there are, so
the same code serves sequences and pictures.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from autograd_lib.devices import Array
from autograd_lib.dispatch import memoize
from autograd_lib.ops.comparisons import where
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import Shape, as_ints
from autograd_lib.tensors import Tensor, wrap

Sizes = int | Sequence[int]


class Window(NamedTuple):
    """Along each dimension: its number of cells, its step, and how far apart its cells are."""

    kernel: Shape
    stride: Shape
    dilation: Shape

    @property
    def span(self) -> Shape:
        """The distance that it covers, from its first cell to its last."""
        return tuple(d * (k - 1) + 1 for k, d in zip(self.kernel, self.dilation, strict=True))

    @property
    def overlaps(self) -> bool:
        """Whether two of its stops can share a pixel."""
        return any(span > step for span, step in zip(self.span, self.stride, strict=True))


def per_dim(name: str, value: Sizes, dims: int, least: int = 1) -> Shape:
    """Turn an option such as `stride=2` or `stride=(2, 1)` into one number a dimension."""
    sizes = as_ints([value])
    if len(sizes) not in (1, dims):
        raise RuntimeError(f"{name} must be one int or {dims} of them, but got {value}")
    if min(sizes) < least:
        raise RuntimeError(f"{name} must be at least {least}, but got {value}")
    return sizes if len(sizes) == dims else sizes * dims


def make_window(dims: int, kernel_size: Sizes, stride: Sizes, dilation: Sizes = 1) -> Window:
    """Check a layer's options, and return the window that they describe."""
    return Window(
        per_dim("kernel_size", kernel_size, dims),
        per_dim("stride", stride, dims),
        per_dim("dilation", dilation, dims),
    )


def stops_along(size: int, span: int, stride: int) -> int:
    """Return at how many places a window fits on a line of `size` pixels. That may be 0."""
    ### BEGIN SOLUTION
    room = size - span
    if room < 0:
        return 0
    return room // stride + 1
    ### END SOLUTION


def slice_along(cell: int, stops: int, stride: int, dilation: int) -> slice:
    """Return the pixels of a line that one cell of the window visits: one at each stop."""
    ### BEGIN SOLUTION
    first = cell * dilation
    last = first + (stops - 1) * stride
    return slice(first, last + 1, stride)
    ### END SOLUTION


@memoize
def count_stops(window: Window, sizes: Shape) -> Shape:
    """Return at how many places the window stops along each dimension."""
    stops = tuple(
        stops_along(*line) for line in zip(sizes, window.span, window.stride, strict=True)
    )
    if 0 in stops:
        raise RuntimeError(
            f"Kernel size can't be greater than actual input size: the kernel covers "
            f"{window.span}, and the padded input is {sizes}"
        )
    return stops


@memoize
def cell_slices(window: Window, sizes: Shape) -> list[tuple[Any, ...]]:
    """For each cell of the window, row by row: the index of all the pixels that it visits."""
    along = [
        [slice_along(cell, stops, step, gap) for cell in range(cells)]
        for cells, step, gap, stops in zip(*window, count_stops(window, sizes), strict=True)
    ]
    return [(..., *slices) for slices in itertools.product(*along)]


class Patches(Op):
    """Copy out what the window sees: (N, C, *sizes) becomes (N, C, cells, *stops).

    The loop is over the window's few cells, and not over its many stops.
    """

    label = "Im2ColBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, window: Window) -> Array:
        image, sizes = x.array, x.array.shape[2:]
        ctx.window, ctx.sizes = window, sizes
        ### BEGIN SOLUTION
        shape = (*image.shape[:2], math.prod(window.kernel), *count_stops(window, sizes))
        patches = x.xp.empty(shape, image.dtype)
        for cell, pixels in enumerate(cell_slices(window, sizes)):
            patches[:, :, cell] = image[pixels]
        return patches
        ### END SOLUTION

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        ### BEGIN SOLUTION
        return AddPatches.apply(grad, window=ctx.window, sizes=ctx.sizes)
        ### END SOLUTION


class AddPatches(Op):
    """Put patches back where they came from. Where they overlap, they add up."""

    label = "Col2ImBackward0"

    @staticmethod
    def forward(ctx: Context, patches: Tensor, *, window: Window, sizes: Shape) -> Array:
        ctx.window = window
        ### BEGIN SOLUTION
        overlaps = window.overlaps
        image = patches.xp.zeros((*patches.array.shape[:2], *sizes), patches.array.dtype)
        for cell, pixels in enumerate(cell_slices(window, sizes)):
            if overlaps:
                image[pixels] += patches.array[:, :, cell]
            else:  # Adding would be right here too, but a copy is faster.
                image[pixels] = patches.array[:, :, cell]
        return image
        ### END SOLUTION

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        ### BEGIN SOLUTION
        return Patches.apply(grad, window=ctx.window)
        ### END SOLUTION


class LargestCell(Op):
    """The largest along dimension 0. In a tie, the first cell gets all of the gradient."""

    label = "MaxPoolBackward0"

    @staticmethod
    def forward(ctx: Context, cells: Tensor) -> Array:
        ### BEGIN SOLUTION
        ctx.save_for_backward(cells)  # And not the result, which a ReLU may change in place.
        return cells.array.max(axis=0)
        ### END SOLUTION

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        ### BEGIN SOLUTION
        (cells,) = ctx.saved_tensors
        winners = cells.array == cells.array.max(axis=0)
        taken = winners[0].copy()
        for cell in winners[1:]:
            cell &= ~taken
            taken |= cell
        return where(wrap(winners), grad.contiguous(), 0)
        ### END SOLUTION
