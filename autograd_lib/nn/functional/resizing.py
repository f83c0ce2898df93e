"""Bringing images to a chosen size: adaptive pooling, and enlarging by repeating pixels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from autograd_lib.creation import arange
from autograd_lib.dtypes import float32
from autograd_lib.nn.functional.convolution import as_batch
from autograd_lib.ops.windows import per_dim
from autograd_lib.shapes import Shape
from autograd_lib.tensors import Tensor

# None keeps a dimension's size.
OutputSize = int | Sequence[int | None] | None


def adaptive_avg_pool1d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Cut each sequence into `output_size` nearly equal parts, and average each."""
    return _adaptive_avg(input, _output_sizes(input, output_size, 1))


def adaptive_avg_pool2d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Cut each image into a grid of `output_size` nearly equal parts, and average each."""
    return _adaptive_avg(input, _output_sizes(input, output_size, 2))


def adaptive_max_pool1d(
    input: Tensor, output_size: OutputSize, return_indices: bool = False
) -> Any:
    """Cut each sequence into `output_size` nearly equal parts, and take the largest of each."""
    return _adaptive_max(input, _output_sizes(input, output_size, 1), return_indices)


def adaptive_max_pool2d(
    input: Tensor, output_size: OutputSize, return_indices: bool = False
) -> Any:
    """Cut each image into a grid of `output_size` parts, and take the largest of each."""
    return _adaptive_max(input, _output_sizes(input, output_size, 2), return_indices)


def interpolate(
    input: Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    """Resize (N, C, ...) to `size`, or by `scale_factor`. Only the mode "nearest" is supported."""
    if mode != "nearest" or input.ndim not in (3, 4, 5):
        raise NotImplementedError("interpolate supports mode='nearest' on 3D, 4D and 5D input")
    if align_corners is not None:
        raise ValueError("align_corners option can only be set with the interpolating modes")
    given = scale_factor if size is None else size
    if given is None or (size is not None and (scale_factor is not None or recompute_scale_factor)):
        raise ValueError("exactly one of size or scale_factor should be defined")
    amounts = list(given) if isinstance(given, Sequence) else [given] * (input.ndim - 2)
    if len(amounts) != input.ndim - 2:
        raise ValueError(f"expected {input.ndim - 2} sizes or factors, but got {given}")
    for dim, amount in enumerate(amounts, 2):
        old = input.shape[dim]
        (new,) = per_dim("output size", math.floor(old * amount if size is None else amount), 1)
        step = 1 / amount if size is None and not recompute_scale_factor else old / new
        if new % old == 0 and step == old / new:
            input = _repeat_pixels(input, dim, new // old)
        else:
            sources = (arange(new, dtype=float32, device=input.device) * step).long()
            input = input.index_select(dim, sources.clamp(max=old - 1))
    return input


def _repeat_pixels(x: Tensor, dim: int, times: int) -> Tensor:
    shape = x.shape
    repeated = x.unsqueeze(dim + 1).expand(*shape[: dim + 1], times, *shape[dim + 1 :])
    return repeated.clone().flatten(dim, dim + 1)


def _output_sizes(input: Tensor, output_size: OutputSize, dims: int) -> Shape:
    sizes = as_batch("adaptive pooling", input, dims).shape[2:]
    asked = output_size if isinstance(output_size, Sequence) else [output_size] * dims
    if len(asked) != dims:
        raise RuntimeError(f"output_size must be one int or {dims} of them, but got {output_size}")
    per_dim("the input's size", sizes, dims)
    chosen = [old if new is None else new for old, new in zip(sizes, asked, strict=True)]
    return per_dim("output_size", chosen, dims)


def _cut(x: Tensor, dim: int, parts: int) -> tuple[Tensor, Tensor | None]:
    """Replace dimension `dim`, which is negative, by (parts, length of the longest part).

    A shorter part repeats its last entry. If any does, also return which entries are real.
    """
    size = x.shape[dim]
    if size % parts == 0:
        return x.reshape(*x.shape[:dim], parts, size // parts, *x.shape[x.ndim + dim + 1 :]), None
    part = arange(parts, device=x.device).unsqueeze(1)
    last = ((part + 1) * size - 1) // parts
    places = part * size // parts + arange(size // parts + 2, device=x.device)
    after = -dim - 1
    real = (places <= last).view(*places.shape, *[1] * after)
    return x[(..., places.minimum(last), *[slice(None)] * after)], real


def _adaptive_avg(x: Tensor, sizes: Shape) -> Tensor:
    if max(sizes) == 1:
        return x.mean(tuple(range(-len(sizes), 0)), keepdim=True)
    for dim, parts in enumerate(sizes, -len(sizes)):
        x, real = _cut(x, dim, parts)
        x = x.mean(dim) if real is None else x.where(real, 0).sum(dim) / real.sum(dim)
    return x


def _adaptive_max(x: Tensor, sizes: Shape, return_indices: bool) -> Any:
    old = x.shape[-len(sizes) :]
    places = arange(math.prod(old), device=x.device).view(old).expand(x.shape)
    for dim in range(-1, -len(sizes) - 1, -1):  # Rows first, so that the first of a tie wins.
        x, best = _cut(x, dim, sizes[dim])[0].max(dim)
        if return_indices:
            places = _cut(places, dim, sizes[dim])[0].gather(dim, best.unsqueeze(dim)).squeeze(dim)
    return (x, places) if return_indices else x
