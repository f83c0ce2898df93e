"""The measure of a language model, in the project on GPT-2."""

import math
from collections.abc import Callable

import autograd_lib as torch
from autograd_lib import Tensor
from autograd_lib.nn import functional as F


def perplexity(model: Callable[[Tensor], Tensor], ids: Tensor, window: int) -> float:
    """Return the perplexity of `model` on the text `ids`, read `window` tokens at a time."""
    ### BEGIN SOLUTION
    inputs, targets = ids[:-1], ids[1:]
    total = 0.0
    with torch.no_grad():
        for start in range(0, len(targets), window):
            logits = model(inputs[None, start : start + window])[0]
            total += F.cross_entropy(
                logits, targets[start : start + window], reduction="sum"
            ).item()
    return math.exp(total / len(targets))
    ### END SOLUTION
