"""Attention by online softmax, backward."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case, normal
from graders.exercises.autograd.common import NESTED_PASS
from graders.exercises.nn.models import variants
from graders.exercises.systems.blocks import READY_MADE, SCALED, attention, column, memory_case

NO_MEAN = Mistake(
    "denominator-ignored",
    "D is not subtracted. A score also changes the total, and so every other weight of its query.",
)
BLOCK_MEAN = Mistake(
    "mean-of-one-block",
    "Your D adds up over one block. It belongs to all the keys: get it from `grad` and `output`.",
)
BLOCK_SOFTMAX = Mistake(
    "softmax-of-one-block",
    "Your weights add up to 1 in each block. They must do so over all the keys: use `log_total`.",
)
LAST_BLOCK = Mistake(
    "query-gradient-overwritten", "The gradient of `query` is the last block's. Add up all of them."
)
NO_WEIGHTS = Mistake("weights-left-out", "The gradient of the scores lacks the factor W.")
OVERFLOW = Mistake(
    "overflow",
    "Large scores give inf or nan. Subtract `log_total` before you call `exp`.",
)


def _mistaken(query: Any, key: Any, value: Any, size: int, upstream: Any, mistake: Mistake) -> Any:
    output, log_total = attention(query, key, value)
    block = np.arange(key.shape[-2]) // size
    together = block[:, None] == block
    scores = query @ key.swapaxes(-1, -2)
    weights = np.exp(scores / (query.shape[-1] ** 0.5 if mistake is SCALED else 1) - log_total)
    if mistake is BLOCK_SOFTMAX:
        weights = weights / (weights @ together + 1e-300)
    slopes = upstream @ value.swapaxes(-1, -2)
    means = {NO_MEAN: 0, BLOCK_MEAN: (weights * slopes) @ together}
    slopes = slopes - means.get(mistake, (upstream * output).sum(-1, keepdims=True))
    slopes = slopes if mistake is NO_WEIGHTS else slopes * weights
    return {
        "query": (slopes * (block == block[-1]) if mistake is LAST_BLOCK else slopes) @ key,
        "key": slopes.swapaxes(-1, -2) @ query,
        "value": weights.swapaxes(-1, -2) @ upstream,
    }


def gradient_case(kind: str, query: Any, key: Any, value: Any, size: int) -> Case:
    """Hold the three gradients against finite differences of the plain formula."""
    return cases.gradient(
        kind,
        "blockwise_attention(query, key, value, scale=1, block_size=size)",
        lambda size, **arrays: attention(**arrays)[0],
        mistakes=variants(
            _mistaken, NO_MEAN, BLOCK_MEAN, BLOCK_SOFTMAX, LAST_BLOCK, NO_WEIGHTS, SCALED
        ),
        query=query,
        key=key,
        value=value,
        size=size,
    )


_HUGE = """
    output, log_total = attend_in_blocks(query, key, value, 2)
    gradients_in_blocks(query, key, value, output, log_total, torch.ones_like(output), 2)[2]
    """

BLOCKS_BACKWARD = Piece(
    id="systems-blocks-backward",
    title="Attention in blocks, backward",
    points=12,
    module="autograd_lib.utils.blockwise",
    targets=("gradients_in_blocks",),
    needs=("systems-blocks",),
    forbids=(*NESTED_PASS, *READY_MADE),
    hints=(
        "Compute D once, before the loop. It has the shape of `log_total`. Inside the loop, W and "
        "the gradient of the scores have the shape `(..., queries, keys of the block)`.",
        "Each block gives its own rows of the gradients of `key` and `value`: collect them in two "
        "lists, and join them with `cat(parts, -2)`. The gradient of `query` is a running sum.",
    ),
    cases=(
        gradient_case("two blocks", normal(2, 2), normal(4, 2), normal(4, 1), 2),
        gradient_case("a short last block", normal(2, 3), normal(3, 3), normal(3, 2), 2),
        gradient_case("a batch", normal(2, 1, 2, 1), normal(2, 1, 3, 1), normal(2, 1, 3, 2), 1),
        gradient_case(
            "a single block, in float32",
            normal(3, 2, dtype=np.float32),
            normal(2, 2, dtype=np.float32),
            normal(2, 2, dtype=np.float32),
            8,
        ),
        cases.value(
            "huge scores",
            _HUGE,
            column(0.5, 0, 0.5),
            mistakes={OVERFLOW: cases.when(lambda got, **_: not np.isfinite(got).all())},
            query=column(1),
            key=column(900, 0, 900),
            value=column(1, 2, 3),
        ),
        memory_case("memory", "gradients_in_blocks(x, x, x, x, ones, x, 16)", 512),
    ),
)
