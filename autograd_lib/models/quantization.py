"""Weights in one byte each: whole numbers from -127 to 127, and a scale for each row."""

from __future__ import annotations

from autograd_lib import dtypes, nn
from autograd_lib.models.replacing import replace_layers
from autograd_lib.nn import functional as F
from autograd_lib.tensors import Tensor


def quantize_rows(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Return int8 `codes` (out, in) and `scales` (out,): a row is about its codes times a scale."""
    ### BEGIN SOLUTION
    scales = weight.abs().amax(1) / 127
    scales = scales.masked_fill(scales == 0, 1)
    codes = (weight / scales.unsqueeze(1)).round()
    return codes.to(dtypes.int8), scales
    ### END SOLUTION


def int8_linear(x: Tensor, codes: Tensor, scales: Tensor, bias: Tensor | None) -> Tensor:
    """Apply a linear layer whose weight is stored as `codes` and `scales`."""
    ### BEGIN SOLUTION
    output = F.linear(x, codes.to(x.dtype)) * scales
    return output if bias is None else output + bias
    ### END SOLUTION


class Int8Linear(nn.Module):
    """Stands in for `layer`, in about a quarter of its memory. Its weight cannot be trained."""

    codes: Tensor
    scales: Tensor

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.in_features, self.out_features = layer.in_features, layer.out_features
        codes, scales = quantize_rows(layer.weight.detach())
        self.register_buffer("codes", codes)
        self.register_buffer("scales", scales)
        self.bias = layer.bias

    def forward(self, input: Tensor) -> Tensor:
        return int8_linear(input, self.codes, self.scales, self.bias)

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}"


def quantize(model: nn.Module) -> None:
    """Replace every `nn.Linear` inside `model` by an `Int8Linear`."""
    replace_layers(model, nn.Linear, Int8Linear)
