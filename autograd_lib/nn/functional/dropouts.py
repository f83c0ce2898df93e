"""Dropout: noise that stops a network from leaning on any one of its units."""

from __future__ import annotations

from autograd_lib.random import rand_like
from autograd_lib.tensors import Tensor


def drop_entries(input: Tensor, p: float, training: bool) -> Tensor:
    """In training, make each entry 0 with probability `p`, and divide the others by 1 - p.

    `p` is between 0 and 1, both included; at 1 every entry becomes 0. The result has the
    dtype of `input`, and gradients flow through it. Outside training, return `input` as it is.
    """
    ### BEGIN SOLUTION
    if not training:
        return input
    kept = input * (rand_like(input) >= p)
    return kept if p == 1 else kept / (1 - p)
    ### END SOLUTION


def check_probability(p: float) -> None:
    """Refuse a `p` that is no probability."""
    if not 0 <= p <= 1:
        raise ValueError(f"dropout probability has to be between 0 and 1, but got {p}")


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Make each entry 0 with probability `p` and scale up the others, if `training`."""
    check_probability(p)
    output = drop_entries(input, p, training and p > 0)
    return input.copy_(output) if inplace and output is not input else output


def dropout2d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """`dropout` of whole channels of (N, C, H, W), since neighbouring pixels say the same thing."""
    check_probability(p)
    if not training or p == 0:
        return input
    if input.ndim < 2:
        raise RuntimeError("Feature dropout requires at least 2 dimensions in the input")
    scales = drop_entries(input.new_ones(*input.shape[:2], *[1] * (input.ndim - 2)), p, True)
    return input.mul_(scales) if inplace else input * scales
