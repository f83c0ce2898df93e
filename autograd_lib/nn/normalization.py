"""The normalisations that transformers use, as modules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograd_lib.creation import ones, zeros
from autograd_lib.nn import init
from autograd_lib.nn.functional.normalization import layer_norm, rms_norm
from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter
from autograd_lib.shapes import as_ints
from autograd_lib.tensors import Tensor


class LayerNorm(Module):
    """Standardises each sample over its last dimensions, then scales and shifts it."""

    weight: Parameter | None
    bias: Parameter | None

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = shape = tuple(as_ints([normalized_shape]))
        self.eps, self.elementwise_affine = eps, elementwise_affine
        scale = Parameter(ones(shape, device=device, dtype=dtype))
        shift = Parameter(zeros(shape, device=device, dtype=dtype))
        self.register_parameter("weight", scale if elementwise_affine else None)
        self.register_parameter("bias", shift if elementwise_affine and bias else None)

    def reset_parameters(self) -> None:
        """Go back to the state of a new layer."""
        if self.weight is not None:
            init.ones_(self.weight)
        if self.bias is not None:
            init.zeros_(self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return (
            f"{self.normalized_shape}, eps={self.eps}, "
            f"elementwise_affine={self.elementwise_affine}, bias={self.bias is not None}"
        )


class RMSNorm(Module):
    """Divides each sample by its root mean square over its last dimensions, then scales it."""

    weight: Parameter | None

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float | None = None,
        elementwise_affine: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = shape = tuple(as_ints([normalized_shape]))
        self.eps, self.elementwise_affine = eps, elementwise_affine
        scale = Parameter(ones(shape, device=device, dtype=dtype))
        self.register_parameter("weight", scale if elementwise_affine else None)

    def reset_parameters(self) -> None:
        """Go back to the state of a new layer."""
        if self.weight is not None:
            init.ones_(self.weight)

    def forward(self, x: Tensor) -> Tensor:
        return rms_norm(x, self.normalized_shape, self.weight, self.eps)

    def extra_repr(self) -> str:
        affine = self.elementwise_affine
        return f"{self.normalized_shape}, eps={self.eps}, elementwise_affine={affine}"
