"""Batch and group normalisation: giving each feature a mean of 0 and a variance of 1."""

from __future__ import annotations

import math
from functools import partial

from autograd_lib import _swaps
from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.creation import ones, zeros
from autograd_lib.dtypes import float32, float64
from autograd_lib.kernels.launching import has_kernels
from autograd_lib.ops.casting import require_same_device
from autograd_lib.ops.fused_gpu_norm import GpuNorm
from autograd_lib.ops.fused_group_norm import GroupNorm
from autograd_lib.shortcuts.batch_norm import BatchNorm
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
    if _swaps.swapped or not (training and input.numel() and input.dtype in (float32, float64)):
        return _normalize_channels(input, weight, bias, running, training, momentum, eps)

    def formula(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        unused = x.new_zeros(channels), x.new_ones(channels)
        return _normalize_channels(x, scale, shift, unused, True, momentum, eps)

    weight = input.new_ones(channels) if weight is None else weight
    bias = input.new_zeros(channels) if bias is None else bias
    require_same_device((input, weight, bias, *running))
    op, momentum, eps = BatchNorm.apply, float(momentum), float(eps)
    if has_kernels(input):
        pixels = math.prod(input.shape[2:])
        op = partial(GpuNorm.apply, kind="Batch", sets=channels, outer=len(input), pixels=pixels)
    return op(input, weight, bias, running=running, momentum=momentum, eps=eps, formula=formula)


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
    formula = partial(_normalize_groups, num_groups=num_groups, eps=eps)
    if input.numel() == 0 or input.dtype not in (float32, float64):
        return formula(input, weight, bias)
    weight = input.new_ones(input.shape[1]) if weight is None else weight
    bias = input.new_zeros(input.shape[1]) if bias is None else bias
    require_same_device((input, weight, bias))
    op = partial(GroupNorm.apply, groups=num_groups)
    if has_kernels(input):
        sets, pixels = len(input) * num_groups, math.prod(input.shape[2:])
        op = partial(GpuNorm.apply, kind="Group", sets=sets, pixels=pixels)
    return op(input, weight, bias, eps=float(eps), formula=formula)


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
