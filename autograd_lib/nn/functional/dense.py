"""The arithmetic of a fully connected layer."""

from __future__ import annotations

from autograd_lib.dispatch import accelerated
from autograd_lib.tensors import Tensor


@accelerated
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Map `input` of shape (..., in) to (..., out) with `weight` of shape (out, in).

    Output j is the dot product of the input with row j of `weight`, plus `bias[j]` if there
    is a bias.
    """
    ### BEGIN SOLUTION
    output = input @ weight.t()
    if bias is None:
        return output
    return output + bias
    ### END SOLUTION
