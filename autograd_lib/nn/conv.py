"""Convolutions as modules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from autograd_lib.creation import empty
from autograd_lib.nn import init
from autograd_lib.nn.functional.convolution import conv, conv_borders, conv_transpose, painted_sizes
from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter
from autograd_lib.ops.windows import Sizes, make_window, per_dim
from autograd_lib.tensors import Tensor

_PADDING_MODES = ("zeros", "reflect", "replicate", "circular")


class _Conv(Module):
    _dims: ClassVar[int]
    transposed = False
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
        self.output_padding = (0,) * self._dims
        rows, columns = (
            (in_channels, out_channels) if self.transposed else (out_channels, in_channels)
        )
        shape = (rows, columns // groups, *self.kernel_size)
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
            f"output_padding={self.output_padding}": any(self.output_padding),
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


class _ConvTranspose(_Conv):
    transposed = True
    padding: tuple[int, ...]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        if padding_mode != "zeros" or isinstance(padding, str):
            raise ValueError(
                f"{type(self).__name__} takes only numbers as padding, in mode 'zeros'"
            )
        options = stride, padding, dilation, groups, bias, padding_mode, device, dtype
        super().__init__(in_channels, out_channels, kernel_size, *options)
        self.output_padding = per_dim("output_padding", output_padding, self._dims, least=0)

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        """A stride maps several sizes to one. `output_size` says which of them to go back to."""
        extra = self.output_padding if output_size is None else self._extra(input, output_size)
        options = self.stride, self.padding, extra, self.groups, self.dilation
        return conv_transpose(self._dims, input, self.weight, self.bias, *options)

    def _extra(self, input: Tensor, output_size: Sequence[int]) -> tuple[int, ...]:
        if len(output_size) not in (self._dims, input.ndim):
            raise ValueError(f"output_size must have {self._dims} or {input.ndim} elements")
        window = make_window(self._dims, self.kernel_size, self.stride, self.dilation)
        painted = painted_sizes(window, input.shape[-self._dims :])
        extra = []
        for wanted, size, cut, step in zip(
            output_size[-self._dims :], painted, self.padding, self.stride, strict=True
        ):
            least = size - 2 * cut
            if not least <= wanted < least + step:
                raise ValueError(
                    f"requested an output size of {wanted}, "
                    f"but valid sizes range from {least} to {least + step - 1}"
                )
            extra.append(wanted - least)
        return tuple(extra)


class ConvTranspose1d(_ConvTranspose):
    """Stretches sequences (N, in_channels, L): the shapes of `Conv1d`, the other way round."""

    _dims = 1


class ConvTranspose2d(_ConvTranspose):
    """Enlarges images (N, in_channels, H, W): the shapes of `Conv2d`, the other way round."""

    _dims = 2
