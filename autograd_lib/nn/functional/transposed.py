"""Transposed convolution: each pixel paints a patch, where a convolution reads one."""

from __future__ import annotations

import math

from autograd_lib.nn.functional.convolution import as_batch, require_same_dtype
from autograd_lib.ops.padding import add_borders, crop_borders
from autograd_lib.ops.windows import AddPatches, Sizes, Window, make_window, per_dim
from autograd_lib.shapes import Shape
from autograd_lib.tensors import Tensor


def paint(images: Tensor, weight: Tensor, window: Window, groups: int) -> Tensor:
    """Run `convolve` backward: a matrix product makes a patch of each pixel, and they add up."""
    batch, channels, *stops = images.shape
    filters = weight.reshape(groups, channels // groups, -1)
    pixels = images.reshape(batch, groups, channels // groups, math.prod(stops))
    shape = (batch, groups * weight.shape[1], math.prod(window.kernel), *stops)
    patches = (filters.mT @ pixels).view(shape)
    return AddPatches.apply(patches, window=window, sizes=painted_sizes(window, tuple(stops)))


def painted_sizes(window: Window, stops: Shape) -> Shape:
    """Return the smallest image on which the window stops that often."""
    along = zip(stops, window.stride, window.span, strict=True)
    return tuple((count - 1) * step + span for count, step, span in along)


def conv_transpose1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Tensor:
    """Stretch sequences (N, C, L) or (C, L) with filters of shape (C, O / groups, k)."""
    return conv_transpose(1, input, weight, bias, stride, padding, output_padding, groups, dilation)


def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Tensor:
    """Enlarge images (N, C, H, W) or (C, H, W) with filters of shape (C, O / groups, kH, kW)."""
    return conv_transpose(2, input, weight, bias, stride, padding, output_padding, groups, dilation)


def conv_transpose(
    dims: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Sizes,
    output_padding: Sizes,
    groups: int,
    dilation: Sizes,
) -> Tensor:
    """Put the options and the checks around `paint`.

    `padding` is cut off both ends of the result, and `output_padding` is given back at the far end.
    """
    images = as_batch(f"conv_transpose{dims}d", input, dims)
    _check_filters(images, weight, bias, groups)
    window = make_window(dims, weight.shape[2:], stride, dilation)
    cut = per_dim("padding", padding, dims, least=0)
    extra = per_dim("output_padding", output_padding, dims, least=0)
    if any(more >= max(steps) for more, *steps in zip(extra, *window[1:], strict=True)):
        raise RuntimeError("output padding must be smaller than either stride or dilation")
    output = add_borders(paint(images, weight, window, groups), [(0, more) for more in extra])
    sizes = [size - 2 * width for size, width in zip(output.shape[2:], cut, strict=True)]
    if min(sizes) < 1:
        raise RuntimeError(f"Output size is too small: padding={cut} would leave {sizes}")
    output = crop_borders(output, [(width, width) for width in cut])
    if input.ndim == dims + 1:
        output = output.squeeze(0)
    return output.clone() if bias is None else output + bias.reshape(-1, *[1] * dims)


def _check_filters(images: Tensor, weight: Tensor, bias: Tensor | None, groups: int) -> None:
    channels = images.shape[1]
    if weight.ndim != images.ndim or len(weight) != channels or groups < 1 or channels % groups:
        raise RuntimeError(
            f"Given groups={groups} and input{list(images.shape)}, expected a {images.ndim}D "
            f"weight whose first size is the input's {channels} channels and a multiple of "
            f"groups, but got weight of size {list(weight.shape)}"
        )
    if 0 in images.shape[2:]:
        raise RuntimeError(f"Only the batch may be empty, but got input{list(images.shape)}")
    outputs = weight.shape[1] * groups
    if bias is not None and bias.shape != (outputs,):
        raise RuntimeError(f"Expected bias of size [{outputs}], but got {list(bias.shape)}")
    require_same_dtype(images, weight, bias)
