"""The weights of scaled dot-product attention."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import variants

NO_SCALE = Mistake("not-scaled", "The scores are not scaled.")
NO_ROOT = Mistake("no-square-root", "The default scale is 1 / d. It needs the square root of d.")
TIMES_ROOT = Mistake(
    "times-root", "The scores are multiplied by the square root of d. They must become smaller."
)
BY_LENGTH = Mistake(
    "length-for-width",
    "The default scale comes from the number of queries or keys. d is the size of the last "
    "dimension.",
)
DIVIDED = Mistake("divided-by-scale", "You divide the scores by `scale`. Multiply them by it.")
SCALE_IGNORED = Mistake("scale-ignored", "The default scale is used even when `scale` is given.")
ZERO_AS_NONE = Mistake(
    "zero-as-none", "A `scale` of 0 is treated like None. Both count as false: test with `is`."
)
OVER_QUERIES = Mistake(
    "softmax-over-queries",
    "The weights of each key add up to 1. It is each query that divides up its attention.",
)
SWAPPED = Mistake(
    "query-key-swapped", "Your scores have a row for each key. They need a row for each query."
)
NO_SOFTMAX = Mistake("scores-returned", "These are the scores. The softmax is missing.")
LOGARITHM = Mistake("log-softmax", "These are the logarithms of the weights.")
MASK_IGNORED = Mistake("mask-ignored", "`mask` has no effect on your weights.")
MASK_SCALED = Mistake("mask-scaled", "The mask is scaled too. Scale first, and add it after that.")
MASK_LATE = Mistake(
    "mask-after-softmax", "The mask is added to the weights. Add it before the softmax."
)
MASK_MULTIPLIED = Mistake("mask-multiplied", "The scores are multiplied by the mask. Add it.")
OVERFLOW = Mistake(
    "overflow", "`exp` overflows on large scores. The library's `softmax` guards against that."
)
MATRICES_ONLY = Mistake(
    "matrices-only",
    "Single matrices work, but batches do not. `mm`, `t()`, `.T` and dimensions counted from the "
    "front all go wrong there. Count from the end, and transpose with `.mT`.",
)
_PREDICTED = (
    *(NO_SCALE, NO_ROOT, TIMES_ROOT, DIVIDED, SCALE_IGNORED, ZERO_AS_NONE, OVER_QUERIES, SWAPPED),
    *(NO_SOFTMAX, LOGARITHM, MASK_IGNORED, MASK_SCALED, MASK_LATE, MASK_MULTIPLIED),
)


def softmax(scores: Any, axis: int = -1) -> Any:
    powers = np.exp(scores - scores.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def _factor(width: int, scale: float | None, mistake: Mistake | None) -> Any:
    if mistake is NO_SCALE:
        return 1
    if scale is None or mistake is SCALE_IGNORED or (mistake is ZERO_AS_NONE and scale == 0):
        powers: dict[Mistake | None, float] = {NO_ROOT: -1, TIMES_ROOT: 0.5}
        return width ** powers.get(mistake, -0.5)
    return np.divide(1, scale) if mistake is DIVIDED else scale


@np.errstate(all="ignore")
def weights(
    q: Any, k: Any, mask: Any = None, scale: float | None = None, mistake: Mistake | None = None
) -> Any:
    """The attention weights in NumPy."""
    factor = _factor(q.shape[-1], scale, mistake)
    rows, columns = (k, q) if mistake is SWAPPED else (q, k)
    scores = factor * np.einsum("...id,...jd->...ij", rows, columns)
    if mask is not None and mistake is not MASK_IGNORED:
        if mistake is MASK_LATE:
            return softmax(scores) + mask
        added = factor * mask if mistake is MASK_SCALED else mask
        scores = scores * mask if mistake is MASK_MULTIPLIED else scores + added
    if mistake is NO_SOFTMAX:
        return scores
    if mistake is LOGARITHM:
        return scores - np.logaddexp.reduce(scores, -1, keepdims=True)
    return softmax(scores, -2 if mistake is OVER_QUERIES else -1)


def _call(inputs: dict[str, Any]) -> str:
    options = "".join(f", {name}={name}" for name in ("mask", "scale") if name in inputs)
    return f"attention_weights(q, k{options})"


def value_case(kind: str, batch: bool = False, **inputs: Any) -> Case:
    """Compare the weights. The inputs are `q` and `k`, and perhaps `mask` and `scale`."""

    def by_length(got: Any, q: Any, k: Any, mask: Any = None) -> bool:
        return any(np.allclose(got, weights(q, k, mask, x.shape[-2] ** -0.5)) for x in (q, k))

    mistakes = variants(weights, *_PREDICTED)
    mistakes[BY_LENGTH] = cases.when(by_length)
    # It spoils a batch in any way, and nothing else.
    mistakes[MATRICES_ONLY] = cases.when(lambda got, **_: True) if batch else weights
    return cases.value(kind, _call(inputs), weights, mistakes=mistakes, **inputs)


def gradient_case(kind: str, order: int = 1, **inputs: Any) -> Case:
    """Hold the gradients against finite differences."""
    return cases.gradient(kind, _call(inputs), weights, order=order, **inputs)


WEIGHTS = Piece(
    id="attention-weights",
    title="Attention weights",
    points=18,
    module="autograd_lib.nn.functional.attention",
    targets=("attention_weights",),
    forbids=("autograd_lib.nn.functional.attention:scaled_dot_product_attention",),
    hints=(
        "One matrix product gives all the dot products. Which operand must be transposed, so that "
        "the result has a row for each query and a column for each key?",
        "The order is: product, scale, mask, softmax. The weights in one row belong to one query, "
        "so the softmax runs along the last dimension.",
        r"$W = \operatorname{softmax}(\text{scale} \cdot Q K^\top + M)$. Test `mask` and `scale` "
        "with `is None`.",
    ),
    cases=(
        value_case("as many queries as keys", q=cases.normal(3, 2), k=cases.normal(3, 2)),
        value_case("a given scale", q=cases.normal(2, 3), k=cases.normal(4, 3), scale=0.25),
        value_case(
            "a mask",
            q=cases.normal(2, 4),
            k=cases.normal(3, 4),
            mask=np.array([[0, -np.inf, 1.5], [-1, 0, 0.5]]),
        ),
        value_case(
            "a batch in float32",
            batch=True,
            q=cases.normal(2, 2, 3, dtype=np.float32),
            k=cases.normal(2, 4, 3, dtype=np.float32),
        ),
        cases.value(
            "huge scores",
            "attention_weights(q, k)",
            weights,
            mistakes={OVERFLOW: cases.when(lambda got, q, k: np.isnan(got).any())},
            q=np.array([[40.0, 0], [-40, 1]]),
            k=np.array([[50.0, 1], [50, 2]]),
        ),
        gradient_case("the gradients", q=cases.normal(2, 3), k=cases.normal(3, 3)),
        cases.since(
            2, value_case("a scale that is 0", q=cases.normal(2, 3), k=cases.normal(2, 3), scale=0)
        ),
        cases.since(
            2,
            value_case(
                "two batch dimensions, and one mask",
                batch=True,
                q=cases.normal(2, 3, 1, 2),
                k=cases.normal(2, 3, 2, 2),
                mask=np.array([[0.5, -1]]),
            ),
        ),
        cases.since(
            2,
            gradient_case(
                "a mask that needs a gradient",
                q=cases.normal(2, 2),
                k=cases.normal(3, 2),
                mask=cases.normal(3),
            ),
        ),
    ),
)
