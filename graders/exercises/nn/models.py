"""What this lesson's checks share."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import autograd_lib
from graders import Mistake, cases
from graders.cases.snippet import FILENAME

_LIBRARY = Path(autograd_lib.__file__).parent

TENSOR_RETURNED = Mistake(
    "tensor-returned",
    "An op's `forward` computes on raw arrays and returns one. Yours returns a tensor.",
)


def returned_a_tensor(got: object, **inputs: Any) -> bool:
    """Whether an op refused what its `forward` returned."""
    return isinstance(got, TypeError) and "raw array" in str(got)


def error_says(*phrases: str) -> cases.when:
    """Mark a mistake by the error that it raises: the message has one of these phrases."""
    return cases.when(
        lambda got, **_: isinstance(got, Exception) and any(each in str(got) for each in phrases)
    )


def is_raised_by_hand(got: object) -> bool:
    """Whether the answer's own `raise` made this error, and not the library or a slip."""
    if not isinstance(got, Exception):
        return False
    frame = _last_frame(got)
    return "raise" in (frame.line or "") and _LIBRARY not in Path(frame.filename).parents


def is_raised_in_case(got: object) -> bool:
    """Whether the answer had returned, and the case's own code could not use the result."""
    return isinstance(got, Exception) and _last_frame(got).filename == FILENAME


def _last_frame(error: Exception) -> traceback.FrameSummary:
    return traceback.extract_tb(error.__traceback__)[-1]


def variants(model: Callable[..., Any], *mistakes: Mistake) -> dict[Mistake, Any]:
    """What each mistake would give, from a NumPy model that has a `mistake` switch."""

    def making(mistake: Mistake) -> Callable[..., Any]:
        return lambda **inputs: model(**inputs, mistake=mistake)

    return {mistake: making(mistake) for mistake in mistakes}
