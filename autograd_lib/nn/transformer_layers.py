"""The layers of a transformer: attention and a small network, each added to its own input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from autograd_lib.nn import functional as F
from autograd_lib.nn.attention import MultiheadAttention
from autograd_lib.nn.dropout import Dropout
from autograd_lib.nn.layer_norm import LayerNorm
from autograd_lib.nn.linear import Linear
from autograd_lib.nn.module import Module
from autograd_lib.tensors import Tensor


class TransformerLayer(Module):
    """What both kinds of layer share. Block n has its own `norm{n}` and `dropout{n}`."""

    attentions: ClassVar[tuple[str, ...]]
    self_attn: MultiheadAttention

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Callable[[Tensor], Tensor] = F.relu,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if isinstance(activation, str) and activation not in ("relu", "gelu"):
            raise RuntimeError(f"activation should be relu/gelu, not {activation}")
        options: dict[str, Any] = {"bias": bias, "device": device, "dtype": dtype}
        for name in self.attentions:
            layer = MultiheadAttention(d_model, nhead, dropout, batch_first=batch_first, **options)
            self.add_module(name, layer)
        self.linear1 = Linear(d_model, dim_feedforward, **options)
        self.dropout = Dropout(dropout)
        self.linear2 = Linear(dim_feedforward, d_model, **options)
        self.norm_first = norm_first
        blocks = range(1, len(self.attentions) + 2)
        for number in blocks:
            self.add_module(f"norm{number}", LayerNorm(d_model, layer_norm_eps, **options))
        for number in blocks:
            self.add_module(f"dropout{number}", Dropout(dropout))
        self.activation = getattr(F, activation) if isinstance(activation, str) else activation

    def _add_block(self, number: int, x: Tensor, block: Callable[[Tensor], Tensor]) -> Tensor:
        norm, dropout = getattr(self, f"norm{number}"), getattr(self, f"dropout{number}")
        if self.norm_first:
            return x + dropout(block(norm(x)))
        return norm(x + dropout(block(x)))

    def _feed_forward(self, x: Tensor) -> Tensor:
        return self.linear2(self.dropout(self.activation(self.linear1(x))))


def _attending(
    attention: MultiheadAttention,
    memory: Tensor | None,
    mask: Tensor | None,
    padding: Tensor | None,
    is_causal: bool,
) -> Callable[[Tensor], Tensor]:
    """Return the block in which a sequence looks at `memory` or, if that is None, at itself."""

    def block(x: Tensor) -> Tensor:
        seen = x if memory is None else memory
        options = {"attn_mask": mask, "key_padding_mask": padding, "is_causal": is_causal}
        return attention(x, seen, seen, need_weights=False, **options)[0]

    return block


class TransformerEncoderLayer(TransformerLayer):
    """Self-attention, then a two-layer network at each position."""

    attentions = ("self_attn",)

    def forward(
        self,
        src: Tensor,
        src_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: bool = False,
    ) -> Tensor:
        own = _attending(self.self_attn, None, src_mask, src_key_padding_mask, is_causal)
        return self._add_block(2, self._add_block(1, src, own), self._feed_forward)


class TransformerDecoderLayer(TransformerLayer):
    """Self-attention, attention to the encoder's `memory`, then a two-layer network."""

    attentions = ("self_attn", "multihead_attn")
    multihead_attn: MultiheadAttention

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: bool = False,
        memory_is_causal: bool = False,
    ) -> Tensor:
        own = _attending(self.self_attn, None, tgt_mask, tgt_key_padding_mask, tgt_is_causal)
        other = _attending(
            self.multihead_attn, memory, memory_mask, memory_key_padding_mask, memory_is_causal
        )
        x = self._add_block(2, self._add_block(1, tgt, own), other)
        return self._add_block(3, x, self._feed_forward)
