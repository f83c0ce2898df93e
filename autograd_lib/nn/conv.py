"""Convolutions as modules."""

from __future__ import annotations

from typing import Any, ClassVar

from autograd_lib.creation import empty
from autograd_lib.nn import init
from autograd_lib.nn.functional.convolution import conv, conv_borders
from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter
from autograd_lib.ops.windows import Sizes, make_window, per_dim
from autograd_lib.tensors import Tensor

_PADDING_MODES = ("zeros", "reflect", "replicate", "circular")


class _Conv(Module):
    _dims: ClassVar[int]
    bias: Parameter | None

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if groups <= 0 or in_channels % groups or out_channels % groups:
            raise ValueError("groups must be positive, and divide in_channels and out_channels")
        if padding_mode not in _PADDING_MODES:
            raise ValueError(f"padding_mode must be one of {_PADDING_MODES}, not {padding_mode!r}")
        window = make_window(self._dims, kernel_size, stride, dilation)
        if isinstance(padding, str):
            try:
                conv_borders(padding, window)
            except RuntimeError as error:
                raise ValueError(str(error)) from None
        else:
            padding = per_dim("padding", padding, self._dims, least=0)
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size, self.stride, self.dilation = window
        self.padding, self.padding_mode = padding, padding_mode
        shape = (out_channels, in_channels // groups, *self.kernel_size)
        self.weight = Parameter(empty(shape, device=device, dtype=dtype))
        self.register_parameter(
            "bias", Parameter(empty(out_channels, device=device, dtype=dtype)) if bias else None
        )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw new starting values."""
        init.reset_layer_(self.weight, self.bias)

    def forward(self, input: Tensor) -> Tensor:
        mode = "constant" if self.padding_mode == "zeros" else self.padding_mode
        options = self.stride, self.padding, self.dilation, self.groups, mode
        return conv(self._dims, input, self.weight, self.bias, *options)

    def extra_repr(self) -> str:
        optional = {
            f"padding={self.padding}": self.padding != (0,) * self._dims,
            f"dilation={self.dilation}": self.dilation != (1,) * self._dims,
            f"groups={self.groups}": self.groups != 1,
            "bias=False": self.bias is None,
            f"padding_mode={self.padding_mode}": self.padding_mode != "zeros",
        }
        return (
            f"{self.in_channels}, {self.out_channels}, kernel_size={self.kernel_size}, "
            f"stride={self.stride}"
        ) + "".join(f", {text}" for text, shown in optional.items() if shown)


class Conv1d(_Conv):
    """Slides `out_channels` learned filters along sequences of shape (N, in_channels, L)."""

    _dims = 1


class Conv2d(_Conv):
    """Slides `out_channels` learned filters over images of shape (N, in_channels, H, W)."""

    _dims = 2
