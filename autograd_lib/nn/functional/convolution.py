"""Convolution: one small linear layer, applied to every patch of an image."""

from __future__ import annotations

import math

from autograd_lib.dispatch import accelerated
from autograd_lib.ops.padding import Borders, add_borders, crop_borders
from autograd_lib.ops.windows import (
    AddPatches,
    Patches,
    Sizes,
    Window,
    count_stops,
    make_window,
    per_dim,
)
from autograd_lib.shapes import Shape
from autograd_lib.tensors import Tensor


def convolve(images: Tensor, weight: Tensor, window: Window, groups: int) -> Tensor:
    """Turn padded `images` (N, C, *sizes) into (N, O, *stops). Autograd finds the gradients.

    `weight` holds O filters, and has the shape (O, C / groups, *window.kernel).
    """
    ### BEGIN SOLUTION
    patches = Patches.apply(images, window=window)
    batch, _, _, *stops = patches.shape
    # One matrix product: each filter becomes a row, and each patch a column.
    filters = weight.reshape(groups, len(weight) // groups, -1)
    columns = patches.view(batch, groups, filters.shape[2], math.prod(stops))
    return (filters @ columns).view(batch, len(weight), *stops)
    ### END SOLUTION


def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Slide filters of shape (O, C / groups, k) along sequences (N, C, L) or (C, L)."""
    return conv(1, input, weight, bias, stride, padding, dilation, groups)


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Slide filters of shape (O, C / groups, kH, kW) over images (N, C, H, W) or (C, H, W)."""
    return conv(2, input, weight, bias, stride, padding, dilation, groups)


def conv(
    dims: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Sizes | str,
    dilation: Sizes,
    groups: int,
    mode: str = "constant",
) -> Tensor:
    """Put the options and the checks around `convolve`."""
    images = as_batch(f"conv{dims}d", input, dims)
    _check_filters(images, weight, bias, groups)
    window = make_window(dims, weight.shape[2:], stride, dilation)
    borders = conv_borders(padding, window)
    output = _pad_and_convolve(images, weight, window, groups, borders, mode)
    if input.ndim == dims + 1:
        output = output.squeeze(0)
    # Either way a new, contiguous tensor: on a view, a ReLU in place would be slow.
    return output.clone() if bias is None else output + bias.reshape(-1, *[1] * dims)


@accelerated
def _pad_and_convolve(
    images: Tensor, weight: Tensor, window: Window, groups: int, borders: Borders, mode: str
) -> Tensor:
    return convolve(add_borders(images, borders, mode), weight, window, groups)


def unfold(
    input: Tensor, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1
) -> Tensor:
    """Make a column of each patch: (N, C, H, W) becomes (N, C * kH * kW, number of patches)."""
    window = make_window(2, kernel_size, stride, dilation)
    images = add_borders(as_batch("unfold", input, 2), even_borders(padding, 2))
    columns = Patches.apply(images, window=window).flatten(3).flatten(1, 2)
    return columns if input.ndim == 4 else columns.squeeze(0)


def fold(
    input: Tensor,
    output_size: Sizes,
    kernel_size: Sizes,
    dilation: Sizes = 1,
    padding: Sizes = 0,
    stride: Sizes = 1,
) -> Tensor:
    """Add the columns that `unfold` makes back into images of `output_size`."""
    window, borders = make_window(2, kernel_size, stride, dilation), even_borders(padding, 2)
    inner = per_dim("output_size", output_size, 2)
    sizes = tuple(size + sum(border) for size, border in zip(inner, borders, strict=True))
    columns = as_batch("fold", input, 1)
    batch, rows, count = columns.shape
    cells, stops = math.prod(window.kernel), count_stops(window, sizes)
    if rows % cells or count != math.prod(stops):
        raise RuntimeError(
            f"fold expected {math.prod(stops)} columns whose length is a multiple of {cells}, "
            f"but got input of size {list(input.shape)}"
        )
    patches = columns.reshape(batch, rows // cells, cells, *stops)
    images = crop_borders(AddPatches.apply(patches, window=window, sizes=sizes), borders)
    return (images if input.ndim == 3 else images.squeeze(0)).contiguous()


def as_batch(name: str, input: Tensor, dims: int) -> Tensor:
    """Return `input` as (N, C, *sizes) with `dims` sizes. A lone sample becomes a batch of one."""
    if input.ndim not in (dims + 1, dims + 2):
        raise RuntimeError(
            f"Expected {dims + 1}D (unbatched) or {dims + 2}D (batched) input to {name}, "
            f"but got input of size: {list(input.shape)}"
        )
    return input if input.ndim == dims + 2 else input.unsqueeze(0)


def even_borders(padding: Sizes, dims: int) -> Borders:
    """Return borders that are as wide before each dimension as after it."""
    return [(width, width) for width in per_dim("padding", padding, dims, least=0)]


def conv_borders(padding: Sizes | str, window: Window) -> Borders:
    """Return the borders for a convolution's `padding`: numbers, "valid" or "same"."""
    if not isinstance(padding, str):
        return even_borders(padding, len(window.kernel))
    if padding == "valid":
        return []
    if padding != "same":
        raise RuntimeError(f"Invalid padding string {padding!r}, should be 'valid' or 'same'")
    if max(window.stride) > 1:
        raise RuntimeError("padding='same' is not supported for strided convolutions")
    return [((span - 1) // 2, span // 2) for span in window.span]


def _check_filters(images: Tensor, weight: Tensor, bias: Tensor | None, groups: int) -> None:
    if weight.ndim != images.ndim or groups < 1 or len(weight) % groups:
        raise RuntimeError(
            f"Given groups={groups}, expected a {images.ndim}D weight whose first size is a "
            f"multiple of that, but got weight of size {list(weight.shape)}"
        )
    if images.shape[1] != weight.shape[1] * groups:
        raise RuntimeError(
            f"Given groups={groups}, weight of size {list(weight.shape)}, expected "
            f"input{list(images.shape)} to have {weight.shape[1] * groups} channels, "
            f"but got {images.shape[1]} channels instead"
        )
    if bias is not None and bias.shape != weight.shape[:1]:
        raise RuntimeError(f"Expected bias of size [{len(weight)}], but got {list(bias.shape)}")
    require_same_dtype(images, weight, bias)


def require_same_dtype(images: Tensor, weight: Tensor, bias: Tensor | None) -> None:
    """Refuse filters of another dtype than the images."""
    for name, given in (("weight", weight), ("bias", bias)):
        if given is not None and given.dtype is not images.dtype:
            raise RuntimeError(
                f"Input type ({images.dtype}) and {name} type ({given.dtype}) should be the same"
            )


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
    _check_transposed_filters(images, weight, bias, groups)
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


def _check_transposed_filters(
    images: Tensor, weight: Tensor, bias: Tensor | None, groups: int
) -> None:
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
