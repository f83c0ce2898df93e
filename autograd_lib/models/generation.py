"""Writing with a language model: choose a token, add it to the text, and ask again."""

from __future__ import annotations

import math
from collections.abc import Sequence

from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.creation import tensor
from autograd_lib.models.cache import KVCache
from autograd_lib.models.gpt2 import GPT2
from autograd_lib.random import Generator
from autograd_lib.sampling import multinomial
from autograd_lib.tensors import Tensor


def sampling_probabilities(
    logits: Tensor, temperature: float = 1.0, top_k: int | None = None, top_p: float | None = None
) -> Tensor:
    """Turn a vector of logits into the probabilities with which the next token is drawn."""
    ### BEGIN SOLUTION
    logits = logits / temperature
    if top_k is not None and top_k < len(logits):
        lowest = logits.topk(top_k).values[-1]
        logits = logits.masked_fill(logits < lowest, -math.inf)
    if top_p is not None:
        ordered = logits.sort(descending=True).values
        too_few = ordered.softmax(0).cumsum(0)[:-1] < top_p
        lowest = ordered[too_few.sum()]
        logits = logits.masked_fill(logits < lowest, -math.inf)
    return logits.softmax(0)
    ### END SOLUTION


def generate(
    model: GPT2,
    prompt: Sequence[int],
    max_new_tokens: int,
    *,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    use_cache: bool = True,
    eos_token_id: int | None = None,
    generator: Generator | None = None,
) -> list[int]:
    """Return the ids of `prompt`, followed by new ones. It stops early after `eos_token_id`.

    A `temperature` of 0 always takes the most likely token, which `top_k` and `top_p` also keep.
    """
    ids = [int(each) for each in prompt]
    if not ids:
        raise ValueError("the prompt needs at least one token")
    if not 0 <= max_new_tokens <= model.config.n_positions - len(ids):
        raise ValueError(
            f"cannot add {max_new_tokens} tokens to a prompt of {len(ids)}: "
            f"this model's texts have {model.config.n_positions} at most"
        )
    if not temperature >= 0:
        raise ValueError(f"temperature must be 0 or more, not {temperature}")
    if top_k is not None and top_k < 1:
        raise ValueError(f"top_k must be 1 or more, not {top_k}")
    if top_p is not None and not 0 < top_p <= 1:
        raise ValueError(f"top_p must be above 0 and at most 1, not {top_p}")

    caches = [KVCache() for _ in model.blocks] if use_cache else None
    with no_grad():
        for _ in range(max_new_tokens):
            unread = ids[caches[0].length :] if caches else ids
            batch = tensor([unread], device=model.tokens.weight.device)
            logits = model(batch, caches, last_only=True)[0, 0]
            if temperature == 0:
                ids.append(int(logits.argmax()))
            else:
                probabilities = sampling_probabilities(logits, temperature, top_k, top_p)
                ids.append(int(multinomial(probabilities, 1, True, generator=generator)))
            if ids[-1] == eos_token_id:
                break
    return ids
