"""Attention that takes the keys one block at a time, so that it never holds all the scores."""

from __future__ import annotations

import math

from autograd_lib.autograd.function import Function, once_differentiable
from autograd_lib.autograd.saving import Context
from autograd_lib.ops.joining import cat
from autograd_lib.tensors import Tensor

__all__ = ["blockwise_attention"]


def attend_in_blocks(
    query: Tensor, key: Tensor, value: Tensor, block_size: int
) -> tuple[Tensor, Tensor]:
    """Return `softmax(query @ key.mT) @ value`, and the log of each softmax's denominator."""
    ### BEGIN SOLUTION
    top = query.new_full((*query.shape[:-1], 1), -math.inf)
    total = query.new_zeros(top.shape)
    weighted = query.new_zeros((*query.shape[:-1], value.size(-1)))
    for start in range(0, key.size(-2), block_size):
        block = slice(start, start + block_size)
        scores = query @ key[..., block, :].mT
        new_top = top.maximum(scores.amax(-1, keepdim=True))
        fade = (top - new_top).exp()
        terms = (scores - new_top).exp()
        total = total * fade + terms.sum(-1, keepdim=True)
        weighted = weighted * fade + terms @ value[..., block, :]
        top = new_top
    return weighted / total, top + total.log()
    ### END SOLUTION


def gradients_in_blocks(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    output: Tensor,
    log_total: Tensor,
    grad: Tensor,
    block_size: int,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the gradients of `query`, `key` and `value`, given `grad`, that of `output`."""
    ### BEGIN SOLUTION
    mean = (grad * output).sum(-1, keepdim=True)
    grad_query, grad_keys, grad_values = query.new_zeros(query.shape), [], []
    for start in range(0, key.size(-2), block_size):
        block = slice(start, start + block_size)
        keys, values = key[..., block, :], value[..., block, :]
        weights = (query @ keys.mT - log_total).exp()
        grad_scores = weights * (grad @ values.mT - mean)
        grad_query = grad_query + grad_scores @ keys
        grad_keys.append(grad_scores.mT @ query)
        grad_values.append(weights.mT @ grad)
    return grad_query, cat(grad_keys, -2), cat(grad_values, -2)
    ### END SOLUTION


class BlockwiseAttention(Function):
    @staticmethod
    def forward(ctx: Context, query: Tensor, key: Tensor, value: Tensor, block_size: int) -> Tensor:
        output, log_total = attend_in_blocks(query, key, value, block_size)
        ctx.save_for_backward(query, key, value, output, log_total)
        ctx.block_size = block_size
        return output

    @staticmethod
    @once_differentiable
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, ...]:
        query, key, value, output, log_total = ctx.saved_tensors
        return *gradients_in_blocks(
            query, key, value, output, log_total, grad, ctx.block_size
        ), None


def blockwise_attention(
    query: Tensor, key: Tensor, value: Tensor, *, scale: float | None = None, block_size: int = 128
) -> Tensor:
    """`scaled_dot_product_attention` with no mask, in memory that is linear in the length.

    The shapes are (..., L, E), (..., S, E) and (..., S, V), with the same batch dimensions.
    PyTorch has no such name: its own attention works like this where it can.
    """
    if block_size < 1:
        raise ValueError(f"block_size must be at least 1, not {block_size}")
    if (
        min(query.ndim, key.ndim) < 2
        or key.shape != (*query.shape[:-2], key.size(-2), query.size(-1))
        or key.shape[:-1] != value.shape[:-1]
        or 0 in key.shape[-2:]
    ):
        raise RuntimeError(
            "expected shapes (..., L, E), (..., S, E) and (..., S, V) with S and E above 0, but "
            f"got {tuple(query.shape)}, {tuple(key.shape)} and {tuple(value.shape)}"
        )
    scale = 1 / math.sqrt(query.size(-1)) if scale is None else scale
    return BlockwiseAttention.apply(query * scale, key, value, block_size)
