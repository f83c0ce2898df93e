"""The KV cache: the keys and values of a text so far, kept so that none is computed twice."""

from __future__ import annotations

import math

from autograd_lib.nn.functional.attention import attention_weights
from autograd_lib.ops.joining import cat
from autograd_lib.tensors import Tensor


class KVCache:
    """The memory of one attention layer. `length` is the number of positions that it holds."""

    def __init__(self) -> None:
        ### BEGIN SOLUTION
        self.length = 0
        self.past: tuple[Tensor, Tensor] | None = None
        ### END SOLUTION

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Remember the new positions, and let each one read itself and all before it."""
        ### BEGIN SOLUTION
        if self.past is not None:
            key, value = cat([self.past[0], key], -2), cat([self.past[1], value], -2)
        all_hidden = query.new_full((query.size(-2), key.size(-2)), -math.inf)
        mask = all_hidden.triu(self.length + 1)
        self.past, self.length = (key, value), key.size(-2)
        return attention_weights(query, key, mask) @ value
        ### END SOLUTION
