"""The public `linear`. `dense.py` has its formula."""

from __future__ import annotations

from autograd_lib import _swaps
from autograd_lib.nn.functional import dense
from autograd_lib.shortcuts.dense import Linear, suits_linear
from autograd_lib.tensors import Tensor


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Map `input` of shape (..., in) to (..., out) with `weight` of shape (out, in), and `bias`."""
    if not _swaps.swapped and bias is not None and suits_linear(input, weight, bias):
        return Linear.apply(input, weight, bias, formula=dense.linear)
    return dense.linear(input, weight, bias)
