"""Sharing out a vector's features among the heads of attention, and gathering them again."""

from __future__ import annotations

from autograd_lib.tensors import Tensor


def split_heads(x: Tensor, heads: int) -> Tensor:
    """Turn (..., time, heads * width) into (..., heads, time, width)."""
    ### BEGIN SOLUTION
    *batch, time, features = x.shape
    return x.reshape(*batch, time, heads, features // heads).transpose(-3, -2)
    ### END SOLUTION


def join_heads(x: Tensor) -> Tensor:
    """Turn (..., heads, time, width) into (..., time, heads * width)."""
    ### BEGIN SOLUTION
    *batch, heads, time, width = x.shape
    return x.transpose(-3, -2).reshape(*batch, time, heads * width)
    ### END SOLUTION
