"""Batch, group and layer normalisation, and vectors of length 1."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from autograd_lib import dtypes
from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.creation import ones, zeros
from autograd_lib.dispatch import accelerated
from autograd_lib.ops.broadcasting import result_shape
from autograd_lib.ops.casting import require_same_device
from autograd_lib.ops.normalization import Standardize
from autograd_lib.shapes import Dims
from autograd_lib.tensors import Tensor


def normalize_batch(
    input: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    training: bool,
    momentum: float,
    eps: float,
) -> Tensor:
    """Return (input - mean) / sqrt(variance + eps) for a batch of shape (N, C).

    In training, use each column's own mean and variance (divided by N), and move the running
    statistics, of shape (C,), a fraction `momentum` of the way toward that mean and toward
    the unbiased variance (divided by N - 1): in place, and outside the graph.
    Otherwise use the running statistics, and leave them alone.
    """
    ### BEGIN SOLUTION
    if not training:
        return (input - running_mean) / (running_var + eps).sqrt()
    count = input.shape[0]
    mean = input.mean(0)
    centered = input - mean
    variance = (centered**2).mean(0)
    with no_grad():
        running_mean += momentum * (mean - running_mean)
        running_var += momentum * (variance * count / (count - 1) - running_var)
    return centered / (variance + eps).sqrt()
    ### END SOLUTION


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Standardise each channel of an (N, C, ...) batch, then scale by `weight` and add `bias`."""
    channels = input.shape[1]
    given = {
        "running_mean": running_mean,
        "running_var": running_var,
        "weight": weight,
        "bias": bias,
    }
    for name, values in given.items():
        if values is not None and values.shape != (channels,):
            raise RuntimeError(f"{name} should contain {channels} elements not {values.numel()}")
        if values is not None and values.dtype != input.dtype:
            raise RuntimeError(f"{name} has dtype {values.dtype}, but the input has {input.dtype}")
    if training and input.numel() == channels:
        raise ValueError(
            f"Expected more than 1 value per channel when training, got input size {input.shape}"
        )
    if eps < 0 or (training and eps == 0):
        raise ValueError(f"batch_norm eps must be positive, but got {eps}")
    if running_mean is None and running_var is None and training:
        running_mean = zeros(channels, dtype=input.dtype, device=input.device)
        running_var = ones(channels, dtype=input.dtype, device=input.device)
    if running_mean is None or running_var is None:
        raise RuntimeError(
            "running_mean and running_var must both be given, or in training neither"
        )
    running = running_mean, running_var
    return _normalize_channels(input, weight, bias, running, training, momentum, eps)


@accelerated
def _normalize_channels(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running: tuple[Tensor, Tensor],
    training: bool,
    momentum: float,
    eps: float,
) -> Tensor:
    # Every position along the further dimensions counts as one more sample.
    channels_last = input if input.ndim == 2 else input.movedim(1, -1)
    rows = input if input.ndim == 2 else channels_last.reshape(-1, input.shape[1])
    has_samples = rows.shape[0] > 0
    output = normalize_batch(rows, *running, training and has_samples, momentum, eps)
    if input.ndim > 2:
        output = output.reshape(channels_last.shape).movedim(-1, 1).contiguous()
    return _scale_and_shift(output, weight, bias)


def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardise each group of channels of each sample of (N, C, ...), then scale and shift."""
    if input.ndim < 2 or num_groups < 1 or input.shape[1] % num_groups:
        raise RuntimeError(f"cannot make {num_groups} groups of the channels of {input.shape}")
    for values in (weight, bias):
        if values is not None and (values.shape, values.dtype) != (input.shape[1:2], input.dtype):
            raise RuntimeError(f"weight and bias need {input.shape[1]} numbers of {input.dtype}")
    return _normalize_groups(input, weight, bias, num_groups, eps)


@accelerated
def _normalize_groups(
    input: Tensor, weight: Tensor | None, bias: Tensor | None, num_groups: int, eps: float
) -> Tensor:
    groups = input.reshape(len(input), num_groups, math.prod(input.shape[1:]) // num_groups)
    centered = groups - groups.mean(2, keepdim=True)
    scale = ((centered * centered).mean(2, keepdim=True) + eps).rsqrt()
    return _scale_and_shift((centered * scale).view(input.shape), weight, bias)


def _scale_and_shift(x: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
    per_channel = (-1, *[1] * (x.ndim - 2))
    if weight is not None:
        x = x * (weight if x.ndim == 2 else weight.reshape(per_channel))
    if bias is not None:
        x = x + (bias if x.ndim == 2 else bias.reshape(per_channel))
    return x


@accelerated
def normalize_layer(input: Tensor, weight: Tensor, bias: Tensor, eps: float) -> Tensor:
    """Give the last dimension a mean of 0 and a variance of 1, then scale and shift it."""
    return Standardize.apply(input, eps=eps) * weight + bias


def layer_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Standardise over the last dimensions, of `normalized_shape`; then scale and shift."""
    shape = _checked_shape(input, normalized_shape, weight, bias)
    weight = input.new_ones(shape) if weight is None else weight
    bias = input.new_zeros(shape) if bias is None else bias
    if input.dtype is dtypes.float16:  # Too coarse for sums of squares.
        return layer_norm(input.float(), shape, weight.float(), bias.float(), eps).half()
    if len(shape) > 1:
        rows, weight, bias = input.flatten(-len(shape)), weight.flatten(), bias.flatten()
        return layer_norm(rows, weight.shape, weight, bias, eps).view(input.shape)
    if input.numel() == 0:
        return input * weight + bias
    return normalize_layer(input, weight, bias, float(eps))


def rms_norm(
    input: Tensor,
    normalized_shape: Sequence[int],
    weight: Tensor | None = None,
    eps: float | None = None,
) -> Tensor:
    """Divide by the root mean square over the last dimensions, then scale by `weight`."""
    dims = tuple(range(-len(_checked_shape(input, normalized_shape, weight)), 0))
    x = input.float() if input.dtype is dtypes.float16 else input
    eps = float(np.finfo(x.array.dtype).eps) if eps is None else eps
    output = x * ((x * x).mean(dims, keepdim=True) + eps).rsqrt()
    return (output if weight is None else output * weight).to(input.dtype)


def _checked_shape(input: Tensor, sizes: Sequence[int], *affine: Tensor | None) -> tuple[int, ...]:
    shape, given = tuple(sizes), [x for x in affine if x is not None]
    require_same_device([input, *given])
    if not shape or input.array.shape[-len(shape) :] != shape:
        raise RuntimeError(
            f"Given normalized_shape={list(shape)}, expected an input that ends in those sizes, "
            f"but got input of size {list(input.shape)}"
        )
    if not input.is_floating_point():
        raise RuntimeError(f"only floats can be normalised, but got {input.dtype}")
    for x in given:
        if x.array.shape != shape or x.dtype is not input.dtype:
            raise RuntimeError(
                f"Expected weight and bias of shape {list(shape)} and {input.dtype}, "
                f"but got {list(x.shape)} and {x.dtype}"
            )
    return shape


def normalize(input: Tensor, p: float = 2.0, dim: Dims = 1, eps: float = 1e-12) -> Tensor:
    """Divide each vector along `dim` by its length in the p-norm, or by `eps` if that is more."""
    return input / input.norm(p, dim, keepdim=True).clamp(min=eps)


def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `dim`: 1 if they point the same way."""
    if x1.shape != x2.shape:
        shape = result_shape(x1.array.shape, x2.array.shape)
        x1, x2 = x1.expand(shape), x2.expand(shape)
    return (normalize(x1, 2, dim, eps) * normalize(x2, 2, dim, eps)).sum(dim)
