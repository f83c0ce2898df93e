"""Attention by online softmax, forward."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case, normal
from graders.exercises.nn.models import variants
from graders.exercises.systems import measuring

TOTAL_STALE = Mistake(
    "total-not-rescaled",
    "When the largest score rises, the old total is measured against the old one. Rescale it.",
)
SUM_STALE = Mistake(
    "sum-not-rescaled", "The weighted sum of the values needs the same rescaling as the total."
)
BOTH_STALE = Mistake(
    "nothing-rescaled",
    "Each block's terms are measured against another largest score, so they cannot be added as "
    "they are. Rescale the total and the weighted sum first.",
)
NOT_DIVIDED = Mistake("not-normalised", "The weighted sum is not divided by the total at the end.")
NO_TOP = Mistake(
    "log-without-maximum",
    "`log_total` lacks the largest score, which was taken out of every term. Add it back.",
)
TAIL = Mistake("last-block-lost", "The last block is left out when it is shorter than the others.")
SCALED = Mistake("scaled-again", "The scores are divided by sqrt(d). The caller has done that.")
OVERFLOW = Mistake(
    "overflow",
    "Scores far from 0 give inf or nan. Subtract from each query's scores its largest so far, in "
    "all the blocks, and start that at `-math.inf`.",
)
WHOLE_TABLE = Mistake(
    "whole-table",
    "The memory is that of the whole table of scores. Compute one block's scores at a time, from "
    "`block_size` keys, and keep none of them for later.",
)
READY_MADE = ("autograd_lib.nn.functional.attention:scaled_dot_product_attention",)


def attention(query: Any, key: Any, value: Any) -> tuple[Any, Any]:
    """The plain formula in NumPy, with the log of each denominator."""
    scores = query @ key.swapaxes(-1, -2)
    log_total = np.logaddexp.reduce(scores, -1, keepdims=True)
    return np.exp(scores - log_total) @ value, log_total


def _mistaken(query: Any, key: Any, value: Any, block_size: int, mistake: Mistake) -> Any:
    count = key.shape[-2]
    if mistake is TAIL:
        kept = count - count % block_size
        if not kept:
            return np.full((*query.shape[:-1], value.shape[-1]), np.nan), query[..., :1] - np.inf
        return attention(query, key[..., :kept, :], value[..., :kept, :])
    if mistake is SCALED:
        return attention(query / query.shape[-1] ** 0.5, key, value)
    scores = query @ key.swapaxes(-1, -2)
    top = scores.max(-1, keepdims=True)
    block_ends = np.minimum((np.arange(count) // block_size + 1) * block_size, count) - 1
    terms = np.exp(scores - top)
    stale = np.exp(scores - np.maximum.accumulate(scores, -1)[..., block_ends])
    total = (stale if mistake in (TOTAL_STALE, BOTH_STALE) else terms).sum(-1, keepdims=True)
    weighted = (stale if mistake in (SUM_STALE, BOTH_STALE) else terms) @ value
    output = weighted if mistake is NOT_DIVIDED else weighted / total
    return output, np.log(total) + top * (mistake is not NO_TOP)


def value_case(kind: str, query: Any, key: Any, value: Any, block_size: int) -> Case:
    """Compare with the plain formula."""
    mistakes = variants(
        _mistaken, TOTAL_STALE, SUM_STALE, BOTH_STALE, NOT_DIVIDED, NO_TOP, TAIL, SCALED
    )
    mistakes[OVERFLOW] = cases.when(lambda got, **_: not np.isfinite(got[0]).all())
    return cases.value(
        kind,
        "attend_in_blocks(query, key, value, block_size)",
        lambda block_size, **arrays: attention(**arrays),
        mistakes=mistakes,
        query=query,
        key=key,
        value=value,
        block_size=block_size,
    )


def memory_case(kind: str, call: str, length: int) -> Case:
    """`call` gets `x`, of `length` rows, and `ones`, a column. It must stay below half a table."""
    code = f"""
        {measuring.IMPORT}

        def measure():
            x, ones = torch.zeros({length}, 4).double(), torch.ones({length}, 1).double()
            return memory_of(lambda: {call}[0].shape).peak

        {{"peak bytes": measure(), "bytes of all the scores": {length} * {length} * 8}}
        """

    def is_small(got: Any) -> bool:
        return bool(2 * got["peak bytes"] < got["bytes of all the scores"])

    mistakes = {WHOLE_TABLE: cases.when(lambda got: not is_small(got))}
    claim = "the peak is below half of what all the scores would take"
    return cases.holds(kind, code, is_small, claim, mistakes=mistakes)


def column(*numbers: float) -> Any:
    return np.array(numbers, float)[:, None]


BLOCKS = Piece(
    id="systems-blocks",
    title="Attention in blocks",
    points=14,
    module="autograd_lib.utils.blockwise",
    targets=("attend_in_blocks",),
    forbids=READY_MADE,
    hints=(
        "Keep three tensors from block to block. The largest score and the total have the shape "
        "`(..., queries, 1)`. The weighted sum has the shape of the output.",
        "Start the largest score at `-math.inf`, and the others at 0. Then the first block needs "
        "no special case, since `exp(-inf)` is 0.",
        "For each block: its scores, the new maximum, the factor `(old - new).exp()`, the terms "
        "`(scores - new).exp()`, and then the two sums. Divide only after the loop.",
    ),
    cases=(
        value_case("two blocks", column(1), column(0, 1, 3, 2), column(10, 20, 30, 40), 2),
        value_case("a short last block", normal(2, 3), normal(5, 3), normal(5, 2), 2),
        value_case(
            "two batch dimensions, in float32",
            normal(2, 1, 2, 2, dtype=np.float32),
            normal(2, 1, 3, 2, dtype=np.float32),
            normal(2, 1, 3, 2, dtype=np.float32),
            block_size=1,
        ),
        value_case("a single block", normal(2, 2), normal(3, 2), normal(3, 1), 8),
        value_case(
            "huge scores",
            column(1, -1),
            column(2000, 900, 901, 902, 2001),
            column(1, 2, 3, 4, 5),
            2,
        ),
        memory_case("memory", "attend_in_blocks(x, x, x, 16)", 512),
    ),
)
