"""The GPT-2 language model, and how its published weights fit onto it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from autograd_lib import nn
from autograd_lib.creation import arange
from autograd_lib.models.cache import KVCache
from autograd_lib.nn import functional as F
from autograd_lib.nn.functional.attention import join_heads, split_heads
from autograd_lib.tensors import Tensor

# A published configuration may choose otherwise, and then it describes another model.
_FIXED_SETTINGS = {
    "model_type": "gpt2",
    "activation_function": "gelu_new",
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "add_cross_attention": False,
    "tie_word_embeddings": True,
}


@dataclass(frozen=True)
class GPT2Config:
    """The sizes of a model, under their published names. The defaults are the smallest GPT-2's."""

    vocab_size: int = 50257
    n_positions: int = 1024
    n_embd: int = 768
    n_layer: int = 12
    n_head: int = 12
    layer_norm_epsilon: float = 1e-5

    @classmethod
    def from_dict(cls, config: Mapping[str, Any]) -> Self:
        """Read the contents of a published `config.json`."""
        for name, fixed in _FIXED_SETTINGS.items():
            if config.get(name, fixed) != fixed:
                raise ValueError(f"GPT2 needs {name}={fixed!r}, but this has {config[name]!r}")
        return cls(**{each.name: config[each.name] for each in fields(cls) if each.name in config})


def causal_attention(query: Tensor, key: Tensor, value: Tensor, cache: KVCache | None) -> Tensor:
    """Let each position read itself and those before it, which may be in `cache`."""
    if cache is None:
        return F.scaled_dot_product_attention(query, key, value, is_causal=True)
    return cache.attend(query, key, value)


class GPT2Block(nn.Module):
    """Attention, then a small network. Each reads a normalised `x`, and adds its result to `x`."""

    def __init__(
        self, width: int, heads: int, eps: float = 1e-5, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        if width % heads:
            raise ValueError(f"a width of {width} cannot be divided among {heads} heads")
        self.heads = heads
        self.norm1 = nn.LayerNorm(width, eps, device=device, dtype=dtype)
        self.qkv = nn.Linear(width, 3 * width, device=device, dtype=dtype)
        self.mix = nn.Linear(width, width, device=device, dtype=dtype)
        self.norm2 = nn.LayerNorm(width, eps, device=device, dtype=dtype)
        self.widen = nn.Linear(width, 4 * width, device=device, dtype=dtype)
        self.narrow = nn.Linear(4 * width, width, device=device, dtype=dtype)

    def forward(self, x: Tensor, cache: KVCache | None = None) -> Tensor:
        """Map `x` of shape (batch, time, width) to a new tensor of that shape."""
        ### BEGIN SOLUTION
        parts = self.qkv(self.norm1(x)).chunk(3, -1)
        query, key, value = (split_heads(part, self.heads) for part in parts)
        x = x + self.mix(join_heads(causal_attention(query, key, value, cache)))
        hidden = F.gelu(self.widen(self.norm2(x)), approximate="tanh")
        return x + self.narrow(hidden)
        ### END SOLUTION


class GPT2(nn.Module):
    """Gives, at each position of a text, a logit for every token that could come next.

    It has no dropout, so `train()` and `eval()` give the same results.
    """

    def __init__(self, config: GPT2Config, device: Any = None, dtype: Any = None) -> None:
        super().__init__()
        self.config = config
        width, eps = config.n_embd, config.layer_norm_epsilon
        self.tokens = nn.Embedding(config.vocab_size, width, device=device, dtype=dtype)
        self.positions = nn.Embedding(config.n_positions, width, device=device, dtype=dtype)
        self.blocks = nn.ModuleList(
            GPT2Block(width, config.n_head, eps, device, dtype) for _ in range(config.n_layer)
        )
        self.norm = nn.LayerNorm(width, eps, device=device, dtype=dtype)

    @classmethod
    def from_published(cls, config: Mapping[str, Any], weights: Mapping[str, Tensor]) -> Self:
        """Build the model around published weights. It shares the memory of those in float32."""
        model = nn.utils.skip_init(cls, GPT2Config.from_dict(config))
        model.load_state_dict(convert_weights(weights), assign=True)
        return model.float()

    def forward(
        self, ids: Tensor, caches: Sequence[KVCache] | None = None, last_only: bool = False
    ) -> Tensor:
        """Map `ids` (batch, time) to logits (batch, time, vocabulary), or only the last position's.

        With `caches`, one for each block, `ids` continue the text that those have seen.
        """
        start = caches[0].length if caches else 0
        end = start + ids.size(-1)
        if end > self.config.n_positions:
            raise ValueError(
                f"this model reads {self.config.n_positions} tokens at most, not {end}"
            )
        x = self.tokens(ids) + self.positions(arange(start, end, device=ids.device))
        memories: Sequence[KVCache | None] = caches or [None for _ in self.blocks]
        for block, cache in zip(self.blocks, memories, strict=True):
            x = block(x, cache)
        if last_only:
            x = x[..., -1:, :]
        return F.linear(self.norm(x), self.tokens.weight)  # The table of tokens is used twice.


def convert_weights(published: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return GPT-2's published tensors as a state dict of `GPT2`, with no number copied."""
    ### BEGIN SOLUTION
    outer = {"wte": "tokens", "wpe": "positions", "ln_f": "norm"}
    norms = {"ln_1": "norm1", "ln_2": "norm2"}
    linears = {"attn.c_attn": "qkv", "attn.c_proj": "mix"}
    linears |= {"mlp.c_fc": "widen", "mlp.c_proj": "narrow"}
    state = {}
    for name, tensor in published.items():
        if name.endswith((".attn.bias", ".attn.masked_bias")) or name == "lm_head.weight":
            continue
        layer, _, kind = name.removeprefix("transformer.").rpartition(".")
        if layer in outer:
            name = f"{outer[layer]}.{kind}"
        elif layer.startswith("h."):
            number, _, part = layer.removeprefix("h.").partition(".")
            if part in norms | linears:
                name = f"blocks.{number}.{(norms | linears)[part]}.{kind}"
            if part in linears and kind == "weight":
                tensor = tensor.t()
        state[name] = tensor
    return state
    ### END SOLUTION
