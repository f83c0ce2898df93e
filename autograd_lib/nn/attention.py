"""Attention with several heads, each of which learns what to look for."""

from __future__ import annotations

from typing import Any

from autograd_lib.creation import empty, zeros
from autograd_lib.nn import init
from autograd_lib.nn.functional.attention import (
    additive_mask,
    attention_weights,
    join_heads,
    scaled_dot_product_attention,
    split_heads,
)
from autograd_lib.nn.functional.dense import linear
from autograd_lib.nn.functional.dropouts import dropout
from autograd_lib.nn.linear import Linear
from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter
from autograd_lib.ops.joining import cat
from autograd_lib.tensors import Tensor


class NonDynamicallyQuantizableLinear(Linear):
    """A Linear, under the name that PyTorch prints for attention's last layer."""


class MultiheadAttention(Module):
    """`output, weights = attention(query, key, value)`.

    Each is (time, batch, features), or (batch, time, features) with `batch_first`, or
    (time, features). A mask of bools is True where a query may NOT look; one of floats is added to
    the scores. `is_causal` is a promise that `attn_mask` is the causal mask.
    """

    in_proj_weight: Parameter | None
    q_proj_weight: Parameter
    k_proj_weight: Parameter
    v_proj_weight: Parameter
    in_proj_bias: Parameter | None
    bias_k: Parameter | None
    bias_v: Parameter | None

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if embed_dim <= 0 or num_heads <= 0:
            raise ValueError("embed_dim and num_heads must be greater than 0")
        if embed_dim % num_heads:
            raise AssertionError("embed_dim must be divisible by num_heads")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.dropout, self.batch_first, self.add_zero_attn = dropout, batch_first, add_zero_attn

        def drawn(*shape: int, draw: Any = init.xavier_uniform_) -> Parameter:
            return Parameter(draw(empty(shape, device=device, dtype=dtype)))

        joined = self.kdim == self.vdim == embed_dim
        self.register_parameter(
            "in_proj_weight", drawn(3 * embed_dim, embed_dim) if joined else None
        )
        for name, width in {"q": embed_dim, "k": self.kdim, "v": self.vdim}.items():
            self.register_parameter(
                f"{name}_proj_weight", None if joined else drawn(embed_dim, width)
            )
        shift = Parameter(zeros(3 * embed_dim, device=device, dtype=dtype))
        self.register_parameter("in_proj_bias", shift if bias else None)
        for name in ("bias_k", "bias_v"):
            extra = drawn(1, 1, embed_dim, draw=init.xavier_normal_) if add_bias_kv else None
            self.register_parameter(name, extra)
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        if self.out_proj.bias is not None:
            init.zeros_(self.out_proj.bias)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        self._check(query, key, value)
        if is_causal and attn_mask is None:
            raise RuntimeError(
                "Need attn_mask if specifying the is_causal hint. "
                "Transformer.generate_square_subsequent_mask makes one."
            )
        q, k, v = map(self._split_heads, self._project(query, key, value))
        mask = self._joint_mask(attn_mask, key_padding_mask, q, k, batched=query.ndim == 3)
        if self.bias_k is not None and self.bias_v is not None:
            k, v, mask = _one_more_key(k, v, mask, self.bias_k, self.bias_v)
        if self.add_zero_attn:
            k, v, mask = _one_more_key(k, v, mask, *k.new_zeros(2, self.embed_dim))

        p, weights = self.dropout if self.training else 0.0, None
        if need_weights:
            weights = dropout(attention_weights(q, k, mask), p)
            heads = weights @ v
            weights = weights.mean(1) if average_attn_weights else weights
            weights = weights if query.ndim == 3 else weights[0]
        elif is_causal and key_padding_mask is None:
            heads = scaled_dot_product_attention(q, k, v, None, p, is_causal=True)
        else:
            heads = scaled_dot_product_attention(q, k, v, mask, p)
        # With the batch counted as more heads, time comes first without a second copy.
        joined = join_heads(heads if self.batch_first else heads.flatten(0, 1))
        return self.out_proj(joined.reshape(-1, self.embed_dim)).view(query.shape), weights

    def _check(self, query: Tensor, key: Tensor, value: Tensor) -> None:
        batch = 0 if self.batch_first else 1
        if not (
            query.ndim in (2, 3)
            and query.ndim == key.ndim
            and key.shape[:-1] == value.shape[:-1]
            and (query.ndim == 2 or query.size(batch) == key.size(batch))
            and query.size(-1) == self.embed_dim
        ):
            raise AssertionError(
                f"query, key and value must be 2-D or 3-D, of one batch size, with a value for "
                f"each key and {self.embed_dim} features in a query. "
                f"Got {query.shape}, {key.shape} and {value.shape}."
            )

    def _project(self, query: Tensor, key: Tensor, value: Tensor) -> tuple[Tensor, ...]:
        joined, bias = self.in_proj_weight, self.in_proj_bias
        if joined is not None and query is key is value:
            return _linear_by_rows(query, joined, bias).chunk(3, -1)
        apart = self.q_proj_weight, self.k_proj_weight, self.v_proj_weight
        weights = apart if joined is None else joined.chunk(3)
        biases = [None] * 3 if bias is None else bias.chunk(3)
        return tuple(map(_linear_by_rows, (query, key, value), weights, biases))

    def _split_heads(self, x: Tensor) -> Tensor:
        """Return `x` in the shape (batch, heads, time, head_dim)."""
        if x.ndim == 2:
            x = x.unsqueeze(0)
        elif not self.batch_first:
            x = x.transpose(0, 1)
        return split_heads(x, self.num_heads)

    def _joint_mask(
        self, attn_mask: Tensor | None, padding: Tensor | None, q: Tensor, k: Tensor, batched: bool
    ) -> Tensor | None:
        """Return one mask to add to scores of shape (batch, heads, queries, keys)."""
        (batch, heads, queries, _), keys, mask = q.shape, k.size(2), None
        if attn_mask is not None:
            allowed = (queries, keys), (batch * heads, queries, keys)
            if attn_mask.shape not in allowed:
                raise RuntimeError(
                    f"attn_mask is {attn_mask.shape}, but should be one of {allowed}"
                )
            mask = additive_mask(attn_mask, q, hide=True)
            mask = mask if mask.ndim == 2 else mask.reshape(batch, heads, queries, keys)
        if padding is None:
            return mask
        if padding.shape != (expected := (batch, keys) if batched else (keys,)):
            raise AssertionError(f"key_padding_mask is {padding.shape}, but should be {expected}")
        padding = additive_mask(padding, q, hide=True).reshape(batch, 1, 1, keys)
        return padding if mask is None else mask + padding


def _linear_by_rows(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return linear(x.flatten(0, -2), weight, bias).view(*x.shape[:-1], len(weight))


def _one_more_key(
    k: Tensor, v: Tensor, mask: Tensor | None, key: Tensor, value: Tensor
) -> tuple[Tensor, Tensor, Tensor | None]:
    """Add to every sequence a key and a value that no mask hides."""
    batch, heads, _, width = k.shape
    key, value = (x.view(heads, 1, width).expand(batch, -1, -1, -1) for x in (key, value))
    if mask is not None:
        mask = cat([mask, mask.new_zeros(*mask.shape[:-1], 1)], -1)
    return cat([k, key], 2), cat([v, value], 2), mask
