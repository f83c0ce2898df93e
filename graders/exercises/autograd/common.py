"""What the checks of all backward rules share."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import finite_differences

ENGINE = ("autograd-order", "autograd-backward")
# A rule that starts a backward pass of its own lets another op's rule do the exercise.
NESTED_PASS = ("autograd_lib.autograd.running:grad", "autograd_lib.autograd.running:backward")


def confined(affected: Mapping[Mistake, bool], right: Any) -> dict[Mistake, Any]:
    """Predictions for mistakes that spoil one kind of case, in any way, and no other kind.

    List narrow mistakes first: of two that explain the same failures, the first is named.
    """
    spoiled = cases.when(lambda got, **inputs: True)
    return {mistake: spoiled if applies else right for mistake, applies in affected.items()}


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


def positive(*shape: int, dtype: type = np.float64) -> Any:
    """Numbers that are safe to divide by, and to take a root or a logarithm of."""
    return cases.uniform(*shape, low=0.5, high=2.5, dtype=dtype)


def away_from_zero(*shape: int, dtype: type = np.float64) -> Any:
    """Numbers that are safe to divide by, with alternating signs."""
    signs: np.ndarray = np.resize(np.array([-1, 1], dtype), shape)
    return lambda rng: positive(*shape, dtype=dtype)(rng) * signs
