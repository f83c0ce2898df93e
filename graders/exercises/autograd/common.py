"""What the checks of all backward rules share."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from autograd_lib.autograd.errors import InvalidGradient
from graders import Mistake, cases
from graders.cases import finite_differences

RECORDING = ("autograd-should-record", "autograd-link")
ENGINE = (*RECORDING, "autograd-accumulate", "autograd-order", "autograd-backward")
RULES = (
    *ENGINE,
    *("autograd-unbroadcast", "autograd-mul", "autograd-pow"),
    *("autograd-elementwise", "autograd-sum", "autograd-matmul"),
)
# A rule that starts a backward pass of its own lets another op's rule do the exercise.
NESTED_PASS = ("autograd_lib.autograd.running:grad", "autograd_lib.autograd.running:backward")

UPHILL = Mistake(
    "uphill", "The step goes with the gradient, so the loss rises. Go against it: subtract."
)
WRONG_FLAG = Mistake(
    "wrong-flag",
    "When only one operand needs a gradient, it gets none. `ctx.needs_input_grad` has one entry "
    "for each operand, in their order.",
)
ONLY_ONE = Mistake(
    "one-gradient-only",
    "Both operands need a gradient, and one of them gets None. Decide for each operand by itself: "
    "look for an `elif`, or an early `return`.",
)
ONE_IS_NONE = cases.when(lambda got, **inputs: (got["a"] is None) != (got["b"] is None))
AS_CONDITION = Mistake(
    "tensor-as-condition",
    "Python is asked whether a whole tensor is true. `if`, `and`, `or`, `not` and a chain like "
    "`p < q < r` all do that. Work entry by entry: make masks, and join them with `&` or `|`.",
)
AMBIGUOUS = cases.when(lambda got, **inputs: "Boolean value of Tensor" in str(got))
EPSILON = Mistake(
    "epsilon",
    "The gradient is right for ordinary numbers, but not for very small ones. Do not add a small "
    "number for safety, and do not limit the input: that changes the derivative.",
)


def confined(affected: Mapping[Mistake, bool], right: Any) -> dict[Mistake, Any]:
    """Predictions for mistakes that spoil one kind of case, in any way, and no other kind.

    List narrow mistakes first: of two that explain the same failures, the first is named.
    """
    spoiled = cases.when(lambda got, **inputs: True)
    return {mistake: spoiled if applies else right for mistake, applies in affected.items()}


def error_says(pattern: str) -> cases.when:
    """The prediction of an error whose message matches `pattern`."""
    return cases.when(
        lambda got, **inputs: isinstance(got, Exception) and re.search(pattern, str(got))
    )


def true_gradients(forward: Callable[..., Any]) -> Callable[..., Any]:
    """The prediction that a gradient case comes out right."""

    def predicted(upstream: np.ndarray, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        return finite_differences.gradients(
            lambda at: float(np.sum(forward(**at) * upstream)), inputs
        )

    return predicted


def rule(
    kind: str,
    code: str,
    forward: Callable[..., Any],
    mistakes: Mapping[Mistake, Any],
    order: int = 1,
    **inputs: Any,
) -> cases.Case:
    """A gradient case. Its mistakes predict first derivatives, so a second order drops them."""
    listed = mistakes if order == 1 else {}
    return cases.gradient(kind, code, forward, order=order, mistakes=listed, **inputs)


def times_upstream(slope: Callable[[np.ndarray], Any]) -> Any:
    """The prediction that a rule takes `slope(x)` for the local derivative."""
    return lambda x, upstream: {"x": upstream * slope(x)}


def refused_shape(test: Callable[..., bool]) -> cases.when:
    """The engine refused a gradient for its shape, and `test(that shape, **inputs)` holds."""
    return cases.when(
        lambda got, **inputs: (
            isinstance(got, InvalidGradient)
            and got.problem == "shape"
            and test(tuple(got.got), **inputs)
        )
    )


def tiny(kind: str, code: str, slope: Callable[[np.ndarray], np.ndarray]) -> cases.Case:
    """The gradient of `code` at an `x` that is too close to 0 for finite differences."""

    def only_when_small(got: np.ndarray, x: np.ndarray, upstream: np.ndarray) -> bool:
        close = np.isclose(got, upstream * slope(x), rtol=1e-3)
        return bool(close[0] and not close[-1])

    return cases.value(
        kind,
        f"x.requires_grad_()\n({code}).backward(upstream)\nx.grad",
        lambda x, upstream: upstream * slope(x),
        mistakes={EPSILON: cases.when(only_when_small)},
        x=np.array([1.7, 1e-6, 1e-20]),
        upstream=cases.normal(3),
    )


def positive(*shape: int, dtype: type = np.float64) -> Any:
    """Numbers that are safe to divide by, and to take a root or a logarithm of."""
    return cases.uniform(*shape, low=0.5, high=2.5, dtype=dtype)


def away_from_zero(*shape: int, dtype: type = np.float64) -> Any:
    """Numbers that are safe to divide by, with alternating signs."""
    signs: np.ndarray = np.resize(np.array([-1, 1], dtype), shape)
    return lambda rng: positive(*shape, dtype=dtype)(rng) * signs
