"""Temperature, top-k and top-p."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.attention.weights import softmax
from graders.exercises.nn.models import variants

NO_TEMPERATURE = Mistake("temperature-ignored", "`temperature` has no effect.")
TIMES = Mistake("times-temperature", "The logits are multiplied by the temperature. Divide them.")
TEMPERATURE_LAST = Mistake(
    "temperature-last",
    "Top-p looks at the probabilities from before the temperature. Divide first.",
)
NO_K = Mistake("top-k-ignored", "`top_k` has no effect.")
K_SHORT = Mistake("one-too-few", "Top-k keeps one token too few. The k-th largest stays too.")
K_SMALLEST = Mistake("smallest-kept", "Top-k keeps the least likely tokens, not the most likely.")
K_TOO_LARGE = Mistake(
    "top-k-too-large", "`top_k` can be larger than the number of tokens. Then all of them stay."
)
SUM_SHORT = Mistake(
    "sum-never-reached", "Rounding can leave even the last sum below `top_p`. Then all tokens stay."
)
ZERO_LOGIT = Mistake(
    "zero-for-minus-infinity",
    "A dropped token gets the logit 0, which is still a probability above 0. It needs `-math.inf`.",
)
NO_P = Mistake("top-p-ignored", "`top_p` has no effect here. It also applies after top-k.")
P_SHORT = Mistake(
    "crossing-token-dropped",
    "Top-p drops the token that takes the sum up to `top_p`. Keep it: without it the sum is too "
    "small. Ask whether the tokens before it are already enough.",
)
P_LONG = Mistake("one-too-many", "Top-p keeps one token more than it needs to reach `top_p`.")
P_UNSORTED = Mistake("not-sorted", "Top-p adds up in the order of the ids. Start at the likeliest.")
P_BEFORE_K = Mistake(
    "top-p-first",
    "Top-p looks at the probabilities from before top-k. Those that top-k keeps must add up to 1 "
    "again first.",
)
LEFT_SORTED = Mistake(
    "left-sorted", "The result is sorted. Each probability must be at the place of its own token."
)
NOT_RESCALED = Mistake("not-rescaled", "What is kept does not add up to 1. Divide it by its sum.")
OVERFLOW = Mistake("overflow", "`exp` overflows at a low temperature. `softmax` does not.")
_PREDICTED = (
    *(NO_TEMPERATURE, TIMES, TEMPERATURE_LAST, NO_K, K_SHORT, K_SMALLEST, NO_P),
    *(P_SHORT, P_LONG, P_UNSORTED, P_BEFORE_K, LEFT_SORTED),
)


@np.errstate(all="ignore")
def probabilities(
    logits: Any,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    mistake: Mistake | None = None,
) -> Any:
    """The probabilities in NumPy."""
    power = {NO_TEMPERATURE: 0, TIMES: 1}.get(mistake, -1) if mistake else -1
    scaled = logits * temperature**power
    rank = np.argsort(np.argsort(logits if mistake is K_SMALLEST and top_k else -logits))
    kept = np.full(len(logits), True)
    if top_k is not None and mistake is not NO_K:
        kept = rank < top_k - (mistake is K_SHORT)
    if top_p is not None and mistake is not NO_P:
        seen = logits if mistake is TEMPERATURE_LAST else scaled
        chances = softmax(seen if mistake is P_BEFORE_K else np.where(kept, seen, -np.inf))
        rank = np.arange(len(logits)) if mistake is P_UNSORTED else np.argsort(np.argsort(-chances))
        short = int((np.cumsum(chances[np.argsort(rank)]) < top_p).sum())
        kept &= rank < max(1, short + (mistake is not P_SHORT) + (mistake is P_LONG))
    result = softmax(np.where(kept, scaled, -np.inf))
    return np.sort(result)[::-1] if mistake is LEFT_SORTED and top_p else result


# Either filter can make one of these two mistakes alone, so no single model predicts them.
def _has_zero_logits(got: Any, logits: Any, temperature: float = 1.0, **options: Any) -> bool:
    kept = probabilities(logits, temperature, **options) > 0
    return np.allclose(got, softmax(logits / temperature * kept)) and not kept.all()


def _is_not_rescaled(got: Any, **inputs: Any) -> bool:
    return got.sum() < 0.999 and np.allclose(got / got.sum(), probabilities(**inputs))


def case(kind: str, logits: Any, dtype: Any = np.float64, **options: Any) -> Case:
    """Compare the probabilities. No sum of them may be within rounding of `top_p`, but for 1."""
    mistakes = variants(probabilities, *_PREDICTED)
    mistakes[ZERO_LOGIT] = cases.when(_has_zero_logits)
    mistakes[NOT_RESCALED] = cases.when(_is_not_rescaled)
    if options.get("top_k", 0) > len(logits):
        mistakes[K_TOO_LARGE] = cases.when(
            lambda got, **_: isinstance(got, RuntimeError | IndexError)
        )
    if options.get("top_p") == 1:
        mistakes[SUM_SHORT] = cases.when(lambda got, **_: isinstance(got, IndexError))
    if max(logits) / options.get("temperature", 1) > 1000:
        mistakes[OVERFLOW] = cases.when(lambda got, **_: np.isnan(got).any())
    code = f"sampling_probabilities(logits{''.join(f', {name}={name}' for name in options)})"
    logits = np.array(logits, dtype)
    return cases.value(kind, code, probabilities, mistakes=mistakes, logits=logits, **options)


_FIVE = [0.5, 2.0, -1.0, 1.5, 0.1]

SAMPLING = Piece(
    id="gpt2-sampling",
    title="Sampling",
    points=14,
    module="autograd_lib.models.generation",
    targets=("sampling_probabilities",),
    hints=(
        "Work on the logits, and take one softmax at the very end. A logit of `-math.inf` gets the "
        "probability 0, and the rest add up to 1 by themselves.",
        "Both filters can end in the same way: find the lowest logit that may stay, and hide all "
        "that are below it. Then nothing has to be put back in its old order.",
        "For top-p, sort the logits from large to small, and take `softmax` and `cumsum`. If $n$ "
        "of those sums are below `top_p`, then $n + 1$ tokens stay. Rounding can leave even the "
        "last sum below 1, so do not count that one.",
    ),
    cases=(
        case("no options", _FIVE),
        case("a temperature", _FIVE, np.float32, temperature=0.5),
        case("a very low temperature", [30.0, 30.02, -5.0], temperature=0.01),
        case("top-k", _FIVE, top_k=3),
        case("top-k of negative logits", [-3.0, -1.0, -2.0], top_k=1),
        case("top-k beyond the vocabulary", _FIVE, top_k=50),
        case("top-p", _FIVE, top_p=0.7),
        case("a top-p that one token reaches", _FIVE, np.float32, top_p=0.1),
        case("a top-p of 1", [0.3, 0.0, 0.8, 0.6, 0.2, 0.7, 0.1], top_p=1.0),
        case("temperature, then top-p", _FIVE, temperature=3.0, top_p=0.7),
        case("top-k, then top-p", _FIVE, top_k=3, top_p=0.85),
    ),
)
