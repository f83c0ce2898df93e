"""Batch and group normalisation as modules."""

from __future__ import annotations

from typing import Any, ClassVar

from autograd_lib.creation import ones, tensor, zeros
from autograd_lib.nn import functional as F
from autograd_lib.nn import init
from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter
from autograd_lib.tensors import Tensor


class _BatchNorm(Module):
    _ndims: ClassVar[tuple[int, ...]]
    weight: Parameter | None
    bias: Parameter | None
    running_mean: Tensor | None
    running_var: Tensor | None
    num_batches_tracked: Tensor | None

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        one = ones(num_features, device=device, dtype=dtype)
        zero = zeros(num_features, device=device, dtype=dtype)
        self.register_parameter("weight", Parameter(one.clone()) if affine else None)
        self.register_parameter("bias", Parameter(zero.clone()) if affine and bias else None)
        count = tensor(0, device=device)
        buffers = {"running_mean": zero, "running_var": one, "num_batches_tracked": count}
        for name, start in buffers.items():
            self.register_buffer(name, start if track_running_stats else None)

    def reset_running_stats(self) -> None:
        """Forget every batch seen so far."""
        _fill((self.running_mean, 0), (self.running_var, 1), (self.num_batches_tracked, 0))

    def reset_parameters(self) -> None:
        """Go back to the state of a new layer."""
        self.reset_running_stats()
        _fill((self.weight, 1), (self.bias, 0))

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim not in self._ndims:
            expected = " or ".join(f"{ndim}D" for ndim in self._ndims)
            raise ValueError(f"expected {expected} input (got {input.ndim}D input)")
        mean, var, count = self.running_mean, self.running_var, self.num_batches_tracked
        momentum = self.momentum or 0.0
        if self.training and not self.track_running_stats:
            mean = var = None
        elif self.training and count is not None:
            count += 1
            if self.momentum is None:
                momentum = 1 / count.item()
        use_batch = self.training or mean is None
        return F.batch_norm(input, mean, var, self.weight, self.bias, use_batch, momentum, self.eps)

    def extra_repr(self) -> str:
        return (
            f"{self.num_features}, eps={self.eps}, momentum={self.momentum}, "
            f"affine={self.affine}, bias={self.bias is not None}, "
            f"track_running_stats={self.track_running_stats}"
        )


class BatchNorm1d(_BatchNorm):
    """Standardises each feature of an (N, C) or (N, C, L) batch, then scales and shifts it.

    With `momentum=None` the running statistics are plain averages over all batches so far.
    """

    _ndims = (2, 3)


class BatchNorm2d(_BatchNorm):
    """BatchNorm1d for each channel of an (N, C, H, W) batch: every pixel counts as a sample."""

    _ndims = (4,)


class GroupNorm(Module):
    """Standardises groups of channels within each sample, so the batch's size does not matter."""

    weight: Parameter | None
    bias: Parameter | None

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        if num_channels % num_groups:
            raise ValueError("num_channels must be divisible by num_groups")
        self.num_groups, self.num_channels = num_groups, num_channels
        self.eps, self.affine = eps, affine
        one = ones(num_channels, device=device, dtype=dtype)
        self.register_parameter("weight", Parameter(one) if affine else None)
        self.register_parameter("bias", Parameter(one * 0) if affine and bias else None)

    def reset_parameters(self) -> None:
        """Go back to the state of a new layer."""
        _fill((self.weight, 1), (self.bias, 0))

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return (
            f"{self.num_groups}, {self.num_channels}, eps={self.eps}, affine={self.affine}, "
            f"bias={self.bias is not None}"
        )


def _fill(*pairs: tuple[Tensor | None, float]) -> None:
    for target, value in pairs:
        if target is not None:
            init.constant_(target, value)
