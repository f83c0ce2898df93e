"""Low-rank adaptation (LoRA): fine-tuning that leaves the weights alone, and trains a small sum."""

from __future__ import annotations

import math
from collections.abc import Collection

from autograd_lib import nn
from autograd_lib.models.replacing import replace_layers
from autograd_lib.nn import functional as F
from autograd_lib.random import randn_like
from autograd_lib.tensors import Tensor


class LoRALinear(nn.Module):
    """Acts as the frozen layer `base`, with `alpha / rank * up @ down` added to its weight."""

    def __init__(self, base: nn.Linear, rank: int, alpha: float) -> None:
        ### BEGIN SOLUTION
        super().__init__()
        self.base = base.requires_grad_(False)
        self.scale = alpha / rank
        noise = randn_like(base.weight.new_empty(rank, base.in_features))
        self.down = nn.Parameter(noise / math.sqrt(base.in_features))
        self.up = nn.Parameter(base.weight.new_zeros(base.out_features, rank))
        ### END SOLUTION

    def forward(self, x: Tensor) -> Tensor:
        ### BEGIN SOLUTION
        return self.base(x) + F.linear(F.linear(x, self.down) * self.scale, self.up)
        ### END SOLUTION

    def merged_weight(self) -> Tensor:
        """Return the weight with which a plain linear layer would give the same results."""
        ### BEGIN SOLUTION
        return self.base.weight + self.scale * self.up @ self.down
        ### END SOLUTION


def add_lora(
    model: nn.Module, names: Collection[str] = ("qkv",), rank: int = 8, alpha: float = 16.0
) -> None:
    """Put a `LoRALinear` around each `nn.Linear` with one of these names, and freeze the rest."""
    if rank < 1:
        raise ValueError(f"rank must be 1 or more, not {rank}")
    earlier = list(model.parameters())
    names = [names] if isinstance(names, str) else names
    replace_layers(model, nn.Linear, lambda layer: LoRALinear(layer, rank, alpha), names)
    for parameter in earlier:
        parameter.requires_grad_(False)


def merge_lora(model: nn.Module) -> None:
    """Turn every `LoRALinear` inside `model` back into a plain layer, with what it has learned."""

    def merged(layer: LoRALinear) -> nn.Linear:
        layer.base.weight = nn.Parameter(layer.merged_weight().detach(), requires_grad=False)
        return layer.base

    replace_layers(model, LoRALinear, merged)
