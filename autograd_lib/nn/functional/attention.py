"""Attention: each query takes an average of the values, weighted by how well their keys fit it."""

from __future__ import annotations

import math

from autograd_lib import dtypes
from autograd_lib.nn.functional.dropouts import dropout
from autograd_lib.ops.broadcasting import require_expandable
from autograd_lib.shapes import matmul_shape
from autograd_lib.tensors import Tensor


def attention_weights(
    query: Tensor, key: Tensor, mask: Tensor | None = None, scale: float | None = None
) -> Tensor:
    """Return (..., queries, keys) weights that add up to 1 for each query.

    `mask` is added to the scores, so -inf in it hides a key from a query.
    """
    ### BEGIN SOLUTION
    if scale is None:
        scale = 1 / math.sqrt(query.size(-1))
    scores = (query * scale) @ key.mT
    if mask is not None:
        scores = scores + mask
    return scores.softmax(-1)
    ### END SOLUTION


def hiding_mask(hidden: Tensor, like: Tensor) -> Tensor:
    """Return -inf where `hidden` is True and 0 elsewhere, with the dtype and device of `like`."""
    ### BEGIN SOLUTION
    return like.new_zeros(hidden.shape).masked_fill(hidden, -math.inf)
    ### END SOLUTION


def causal_mask(queries: int, keys: int, like: Tensor) -> Tensor:
    """Return the (queries, keys) mask that hides from each position all later ones."""
    ### BEGIN SOLUTION
    all_hidden = like.new_full((queries, keys), -math.inf)
    return all_hidden.triu(1)
    ### END SOLUTION


def additive_mask(mask: Tensor, like: Tensor, hide: bool) -> Tensor:
    """Return a mask to add to scores. A mask of bools hides the places where it equals `hide`."""
    if mask.dtype is dtypes.bool_:
        return hiding_mask(mask if hide else ~mask, like)
    if mask.dtype not in (like.dtype, dtypes.float32):
        raise RuntimeError(f"Expected a mask of bools or of {like.dtype}, but got {mask.dtype}")
    return mask.to(like.dtype)


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Attend with `query` (..., L, E) to `key` (..., S, E), and average `value` (..., S, V).

    `attn_mask` is added to the scores or, if it holds bools, is True where a query may look.
    A query that may look nowhere gets zeros. With `enable_gqa`, heads share keys and values.
    """
    if min(query.ndim, key.ndim, value.ndim) < 2:
        raise RuntimeError("Expected query, key, and value to all be at least 2 dimensional")
    if enable_gqa:
        key, value = _share_heads(key, query.size(-3)), _share_heads(value, query.size(-3))
    if query.size(-1) == 0:  # Every score is 0, and the default scale would divide by 0.
        scale = 1.0
    mask = causal_mask(query.size(-2), key.size(-2), query) if is_causal else None
    blind = None
    if attn_mask is not None:
        if is_causal:
            raise RuntimeError("Explicit attn_mask should not be set when is_causal=True")
        mask = additive_mask(attn_mask, query, hide=False)
        require_expandable(mask.shape, matmul_shape(query.shape, key.mT.shape))
        blind = (mask == -math.inf).all(-1, keepdim=True)
        mask = mask.masked_fill(blind, 0)  # The softmax of nothing but -inf is NaN.
    output = dropout(attention_weights(query, key, mask, scale), dropout_p) @ value
    return output if blind is None else output * (~blind).to(output.dtype)


def _share_heads(x: Tensor, heads: int) -> Tensor:
    *batch, groups, length, width = x.shape
    if heads % groups:
        raise RuntimeError("Number of heads in key and value must divide the number in query")
    return x.unsqueeze(-3).expand(*batch, groups, heads // groups, length, width).flatten(-4, -3)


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
