"""Layouts in which a convolution copies less. Each still runs `convolve`."""

import math
from typing import Any

import numpy as np

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path
from autograd_lib.nn.functional.convolution import _pad_and_convolve, convolve
from autograd_lib.ops.op import Context, Op
from autograd_lib.ops.padding import Borders, add_borders
from autograd_lib.ops.windows import Window, count_stops
from autograd_lib.tensors import Tensor


@fast_path(_pad_and_convolve)
def by_columns(
    images: Tensor, weight: Tensor, window: Window, groups: int, borders: Borders, mode: str
) -> Any:
    """Convolve with each column of the filters, then shift and add the results.

    A 3x3 filter then needs 3 copies of the image and not 9, and the product is nearer to square.
    """
    is_plain = groups == 1 and window.stride == window.dilation == (1, 1)
    if not (is_plain and images.xp is np and images.is_floating_point()):
        return NotImplemented
    filters, channels, height, width = weight.shape
    # The results are copied in place of the patches, so there must not be many more of them.
    if width == 1 or filters > channels or images.shape[-1] < 4 * width or not images.numel():
        return NotImplemented
    padded = add_borders(images, borders, mode)
    count_stops(window, padded.shape[2:])
    columns = weight.movedim(-1, 0).reshape(width * filters, channels, height, 1)
    parts = convolve(padded, columns, window._replace(kernel=(height, 1)), 1)
    return AddShifted.apply(parts.unflatten(1, (width, filters)))


class AddShifted(Op):
    """Add up (N, parts, O, H, W) over its parts, with part k moved k pixels to the left."""

    label = "ConvolutionBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        batch, ctx.parts, *shape = x.array.shape
        # Whole images move at once. What spills into the row above lands where it is cut off.
        flat = x.array.reshape(batch, ctx.parts, -1)
        total = np.empty_like(flat[:, 0])
        kept = total.shape[1] - ctx.parts + 1
        np.add(flat[:, 0, :kept], flat[:, 1, 1 : kept + 1], out=total[:, :kept])
        for part in range(2, ctx.parts):
            total[:, :kept] += flat[:, part, part : kept + part]
        return total.reshape(batch, *shape)[..., : 1 - ctx.parts]

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return CopyShifted.apply(grad, parts=ctx.parts)


class CopyShifted(Op):
    """The transpose of `AddShifted`."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, parts: int) -> Array:
        batch, *shape, width = x.array.shape
        copies = np.empty((batch, parts, *shape, width + parts - 1), x.array.dtype)
        flat = copies.reshape(batch, parts, -1)
        flat[:, 0] = 0
        copies[:, 0, ..., :width] = x.array
        for part in range(1, parts):
            flat[:, part, :part], flat[:, part, part:] = 0, flat[:, 0, :-part]
        return copies

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return AddShifted.apply(grad)


@fast_path(_pad_and_convolve)
def batch_last(
    images: Tensor, weight: Tensor, window: Window, groups: int, borders: Borders, mode: str
) -> Any:
    """Treat many small images as one whose last dimension is the batch, so that rows are long."""
    if not _has_many_short_rows(images, weight, window):
        return NotImplemented
    image = add_borders(images.movedim(0, -1).unsqueeze(0), [*borders, (0, 0)], mode)
    window = Window(*[(*sizes, 1) for sizes in window])
    output = convolve(image.contiguous(), weight.unsqueeze(-1), window, groups)
    return output.squeeze(0).movedim(-1, 0)


def _has_many_short_rows(images: Tensor, weight: Tensor, window: Window) -> bool:
    """Whether copying the patches, which costs by the row, outweighs rearranging the output."""
    patch_size = images.shape[1] * math.prod(window.kernel)
    return len(images) >= 4 and images.shape[-1] < 24 and patch_size > 2 * len(weight)
