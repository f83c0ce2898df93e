"""What this lesson's checks share."""

from collections.abc import Callable
from typing import Any

from graders import Mistake, cases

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


def variants(model: Callable[..., Any], *mistakes: Mistake) -> dict[Mistake, Any]:
    """What each mistake would give, from a NumPy model that has a `mistake` switch."""

    def making(mistake: Mistake) -> Callable[..., Any]:
        return lambda **inputs: model(**inputs, mistake=mistake)

    return {mistake: making(mistake) for mistake in mistakes}
