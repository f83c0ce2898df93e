"""What this project's checks share."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases.compare import same_numbers
from graders.cases.inputs import Draw

MODULE = "autograd_lib.nn.functional.recurrent"
_FUSED = "autograd_lib.shortcuts.rnn"
# Each of these is a whole layer, so it would do the exercise. A handout has none.
FUSED_LAYERS = tuple(
    f"{_FUSED}:{method}"
    for method in ("Lstm.forward", "Rnn.forward", "Rnn.raw_backward")
    if find_spec(_FUSED)
)
BARE_STATE = Mistake(
    "bare-state",
    "A state is a tuple of tensors, and yours is one tensor. A tuple of one needs a comma: `(h,)`.",
)
NO_BIAS = Mistake("no-bias", "A bias is left out. `linear` takes it as its third argument.")
WRONG_PART = Mistake(
    "wrong-part", "The wrong part of the state is used as `h`. `h` is always the first part."
)


def small(*shape: int, dtype: Any = np.float64) -> Draw:
    """Numbers for which tanh and the sigmoid are not flat. Flat parts would hide a mistake."""
    return cases.uniform(*shape, low=-0.9, high=0.9, dtype=dtype)


def affine(x: Any, weight: Any, bias: Any) -> Any:
    return np.inner(x, weight) + (0 if bias is None else bias)


def item_variants(item: int, model: Callable[..., Any], *mistakes: Mistake) -> dict[Mistake, Any]:
    """Like `variants`, for mistakes that are known by one item of the result alone."""

    def marking(mistake: Mistake) -> cases.when:
        return cases.when(
            lambda got, **inputs: (
                same_numbers(got[item], model(**inputs, mistake=mistake)[item])
                and not same_numbers(got[item], model(**inputs)[item])
            )
        )

    return {mistake: marking(mistake) for mistake in mistakes}
