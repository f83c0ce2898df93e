"""The KV cache. Only its behaviour is judged, so it may store its past in any way."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.attention.weights import weights
from graders.exercises.nn.models import error_says, variants

FORGETS = Mistake("past-forgotten", "The new positions read only each other. The past is not used.")
LAST_CALL = Mistake(
    "only-last-call",
    "The cache remembers only the call before this one. Store the joined keys and values, and not "
    "only the new ones.",
)
NEW_FIRST = Mistake(
    "new-before-old", "The new keys and values stand before the old. Put them last."
)
TOP_LEFT = Mistake(
    "mask-not-shifted",
    "The mask treats the first new query as position 0, as `causal_mask` and `is_causal=True` do. "
    "But all the stored positions come before it, and it may read them.",
)
NO_MASK = Mistake(
    "no-mask",
    "When several positions come in one call, the earlier ones read the later ones. If you have a "
    "mask, it hides nothing: does it use the length from *before* this call?",
)
FIRST_CALL_MASK = Mistake(
    "mask-only-at-first", "Only the first call has a mask. A later one can bring several positions."
)
ONE_AHEAD = Mistake("mask-too-wide", "Each query reads one position of its future.")
NOT_ITSELF = Mistake("mask-too-narrow", "A query cannot read its own position. It must.")
MASK_OF_ONES = Mistake(
    "mask-of-ones", "The mask is added to the scores, so 1 hides nothing. It needs `-math.inf`."
)
NOT_SCALED = Mistake("not-scaled", "The scores are not divided by the square root of the width.")
WRONG_AXIS = Mistake(
    "wrong-dimension", "Old and new are joined along the wrong dimension. Time is dimension -2."
)
WRONG_LENGTH = Mistake(
    "wrong-length",
    "`length` must be 0 at first, and then count the positions so far. One call can bring several.",
)
SHARED = Mistake(
    "memory-shared", "Two caches share one memory. Make it in `__init__`, and keep it on `self`."
)
_PREDICTED = (
    *(FORGETS, LAST_CALL, NEW_FIRST, TOP_LEFT, NO_MASK, FIRST_CALL_MASK, ONE_AHEAD, NOT_ITSELF),
    *(MASK_OF_ONES, NOT_SCALED),
)
Spans = Sequence[tuple[int, int]]


def attended(spans: Spans, q: Any, k: Any, v: Any, mistake: Mistake | None = None) -> list[Any]:
    """What each call returns, in NumPy."""
    results, before = [], 0
    for start, end in spans:
        old = range(start if mistake is FORGETS else before if mistake is LAST_CALL else 0, start)
        new, before = range(start, end), start
        held = [*new, *old] if mistake is NEW_FIRST else [*old, *new]
        shift = 0 if mistake is TOP_LEFT else len(old)
        shift += (mistake is ONE_AHEAD) - (mistake is NOT_ITSELF)
        hidden = 1.0 if mistake is MASK_OF_ONES else -np.inf
        mask = np.triu(np.full((len(new), len(held)), hidden), shift + 1)
        unmasked = mistake is NO_MASK or (mistake is FIRST_CALL_MASK and start > 0)
        scale = 1 if mistake is NOT_SCALED else None
        found = weights(q[..., start:end, :], k[..., held, :], None if unmasked else mask, scale)
        results.append((found @ v[..., held, :]).astype(q.dtype))
    return results


def _spans(sizes: Sequence[int]) -> Spans:
    return list(pairwise([0, *accumulate(sizes)]))


def _calls(spans: Spans) -> str:
    return (
        f"cache = KVCache()\nparts = [[x[:, :, a:b] for x in (q, k, v)] for a, b in {spans}]\n"
        "results = [cache.attend(*part) for part in parts]\n"
    )


def _inputs(
    sizes: Sequence[int], batch: tuple[int, int], dtype: Any = np.float64
) -> dict[str, Any]:
    return dict.fromkeys("qkv", cases.normal(*batch, sum(sizes), 2, dtype=dtype))


def value_case(
    kind: str, sizes: Sequence[int], batch: tuple[int, int] = (1, 1), dtype: Any = np.float64
) -> Case:
    """A text comes in calls of these sizes. `batch` has the numbers of samples and of heads."""
    model = partial(attended, _spans(sizes))
    mistakes = variants(model, *_PREDICTED)
    if len(sizes) > 1:
        mistakes[WRONG_AXIS] = error_says("Sizes of tensors must match")
    code = f"{_calls(_spans(sizes))}results"
    return cases.value(kind, code, model, mistakes=mistakes, **_inputs(sizes, batch, dtype))


def length_case(kind: str, sizes: Sequence[int]) -> Case:
    """A new cache holds nothing, whatever another one holds."""
    code = f"""
        cache = KVCache()
        lengths = [cache.length]
        for size in {list(sizes)}:
            part = x[:, :, :size]
            cache.attend(part, part, part)
            lengths.append(cache.length)
        other = KVCache()
        {{"lengths": lengths, "another cache": (other.length, other.attend(y, y, y))}}
        """
    lengths, y = [0, *accumulate(sizes)], np.array([[[[0.5, -1.5]]]])
    mistakes = {
        WRONG_LENGTH: cases.when(
            lambda got, **_: got["lengths"] != lengths and not got["lengths"][0]
        ),
        SHARED: cases.when(lambda got, **_: got["another cache"][0] == got["lengths"][-1] > 0),
    }
    expected = {"lengths": lengths, "another cache": (0, y)}
    x = cases.normal(1, 1, max(sizes), 2)
    return cases.value(kind, code, expected, mistakes=mistakes, x=x, y=y)


CACHE = Piece(
    id="gpt2-cache",
    title="The KV cache",
    points=16,
    module="autograd_lib.models.cache",
    targets=("KVCache.__init__", "KVCache.attend"),
    needs=("attention-weights",),
    hints=(
        "`attend` has three jobs: put the new keys and values behind the old ones, remember the "
        "result, and attend to it. In the first call there are no old ones.",
        "The mask has a row for each new query, and a column for each key, old or new. If `past` "
        "positions were stored before this call, then row $i$ belongs to position `past` $+ i$.",
        "Row $i$ hides the columns $j > $ `past` $+ i$. Compare two `arange`s, or use `triu` on a "
        "table of `-math.inf`. Take care to use the length from *before* this call.",
    ),
    cases=(
        value_case("a prompt alone", [3]),
        value_case("a prompt, then one position", [2, 1]),
        value_case("one position at a time", [1, 1, 1, 1]),
        value_case("several positions after a prompt", [2, 3]),
        value_case("a batch with heads, in float32", [1, 2, 1], (2, 3), np.float32),
        length_case("the length, and a second cache", [3, 1, 2]),
    ),
)
