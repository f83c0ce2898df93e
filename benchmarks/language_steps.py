"""Generating and a LoRA step, in either library, for `gpt2.py` and `gpu.py`."""

import math
from types import ModuleType
from typing import Any

import torch as pytorch
from torch import nn
from torch.nn import functional as F

from benchmarks.training import Step

RANK, ALPHA = 8, 16


class LoRA(nn.Module):
    """`models.LoRALinear` in PyTorch, around the layer that gives queries, keys and values."""

    def __init__(self, base: nn.Module, width: int) -> None:
        super().__init__()
        self.base, device = base, base.weight.device
        self.down = nn.Parameter(pytorch.randn(RANK, width, device=device) / math.sqrt(width))
        self.up = nn.Parameter(pytorch.zeros(3 * width, RANK, device=device))

    def forward(self, x: pytorch.Tensor) -> pytorch.Tensor:
        return self.base(x) + F.linear(F.linear(x, self.down) * (ALPHA / RANK), self.up)


def fine_tuning(torch: ModuleType, model: nn.Module, logits_of: Any, ids: Any) -> Step:
    """A step of AdamW on whatever is not frozen. `ids` has one more column than the model reads."""
    optimizer = torch.optim.AdamW([x for x in model.parameters() if x.requires_grad], lr=1e-4)
    inputs, targets = ids[:, :-1].contiguous(), ids[:, 1:].flatten()

    def step() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits_of(inputs).flatten(0, 1), targets).backward()
        optimizer.step()

    return step


class PlainBlock(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.norm1, self.norm2 = heads, nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: pytorch.Tensor, past: list[pytorch.Tensor]) -> pytorch.Tensor:
        """With a `past`, `x` is one position."""
        parts = self.qkv(self.norm1(x)).unflatten(-1, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)
        if past:
            key, value = pytorch.cat([past[0], key], -2), pytorch.cat([past[1], value], -2)
        read = F.scaled_dot_product_attention(query, key, value, is_causal=not past)
        past[:] = key, value
        x = x + self.mix(read.transpose(1, 2).flatten(2))
        return x + self.narrow(F.gelu(self.widen(self.norm2(x)), approximate="tanh"))


class PlainGPT2(nn.Module):
    """`models.GPT2` in PyTorch alone, under the same names, for a machine without transformers."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        width, heads = config.n_embd, config.n_head
        self.tokens = nn.Embedding(config.vocab_size, width)
        self.positions = nn.Embedding(config.n_positions, width)
        self.blocks = nn.ModuleList(PlainBlock(width, heads) for _ in range(config.n_layer))
        self.norm = nn.LayerNorm(width)

    def forward(self, ids: pytorch.Tensor, pasts: Any = None) -> pytorch.Tensor:
        start = pasts[0][0].size(-2) if pasts and pasts[0] else 0
        x = self.tokens(ids) + self.positions.weight[start : start + ids.size(-1)]
        for block, past in zip(self.blocks, pasts or [[] for _ in self.blocks], strict=True):
            x = block(x, past)
        return F.linear(self.norm(x[:, -1:] if pasts else x), self.tokens.weight)

    @pytorch.no_grad()
    def generate(self, prompt: list[int], count: int) -> list[int]:
        ids, unread, pasts = list(prompt), prompt, [[] for _ in self.blocks]
        for _ in range(count):
            batch = pytorch.tensor([unread], device=self.norm.weight.device)
            unread = [int(self(batch, pasts).argmax())]
            ids += unread
        return ids
