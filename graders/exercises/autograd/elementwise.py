"""The backward rules of exp, log and sin."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.autograd.common import (
    ENGINE,
    NESTED_PASS,
    away_from_zero,
    positive,
    rule,
    times_upstream,
    tiny,
)

EXP_TWICE = Mistake(
    "exp-twice", "`exp` is applied twice. What `Exp` saved is its result, not its input."
)
OTHER_BASE = Mistake(
    "log-base", "This is the derivative of a logarithm to base 10. `log` has the base e."
)
UPSIDE_DOWN = Mistake(
    "upside-down", "A fraction is upside down: the gradient is 1 divided by the true one."
)
AT_UPSTREAM = Mistake(
    "derivative-of-upstream",
    "The derivative's formula is applied to `grad`. The local derivative depends only on what "
    "`forward` saved. Work it out first, and multiply by `grad` afterwards.",
)
SIGN_LOST = Mistake(
    "sign-lost",
    "The local derivative has the right size, but it is never negative. A square root or an "
    "absolute value loses the sign.",
)
DEGREES = Mistake("degrees", "The angle is converted from or to degrees. It is in radians already.")
POWER_RULE = Mistake(
    "power-rule",
    "The rule for powers is used on `exp`. That rule is for a fixed exponent, and here the "
    "exponent is the input.",
)
ONE_NUMBER = Mistake(
    "one-number",
    "A tensor is turned into one Python number, as `.item()` and the functions of `math` do. Use "
    "the tensor's own methods, which work on every entry.",
)
# The function, its derivative, and the derivatives that mistakes would put in its place.
_FUNCTIONS: dict[str, tuple[Any, Any, dict[Mistake, Any]]] = {
    "exp": (
        np.exp,
        np.exp,
        {EXP_TWICE: lambda x: np.exp(np.exp(x)), POWER_RULE: lambda x: x * np.exp(x - 1)},
    ),
    "log": (np.log, np.reciprocal, {OTHER_BASE: lambda x: 1 / (x * np.log(10))}),
    "sin": (
        np.sin,
        np.cos,
        {SIGN_LOST: lambda x: np.abs(np.cos(x)), DEGREES: lambda x: np.cos(np.radians(x))},
    ),
}


def function(name: str, kind: str, x: Any, order: int = 1) -> cases.Case:
    forward, slope, slips = _FUNCTIONS[name]

    def at_upstream(got: Any, x: np.ndarray, upstream: np.ndarray) -> bool:
        forms = [slope(upstream) * factor for factor in (1, x, forward(x), upstream)]
        return any(np.allclose(got["x"], form) for form in [*forms, slope(upstream * x)])

    mistakes = {mistake: times_upstream(slip) for mistake, slip in slips.items()}
    mistakes[UPSIDE_DOWN] = cases.when(
        lambda got, x, upstream: np.allclose(got["x"], 1 / (upstream * slope(x)))
    )
    mistakes[ONE_NUMBER] = cases.when(lambda got, **inputs: "only one element" in str(got))
    mistakes[AT_UPSTREAM] = cases.when(at_upstream)
    return rule(f"{name}: {kind}", f"x.{name}()", lambda x: forward(x), mistakes, order, x=x)


ELEMENTWISE = Piece(
    id="autograd-elementwise",
    title="The backward rules of exp, log and sin",
    points=3,
    module="autograd_lib.ops.elementwise",
    targets=("Exp.backward", "Log.backward", "Sin.backward"),
    needs=(*ENGINE, "autograd-unbroadcast", "autograd-mul", "autograd-pow"),
    forbids=NESTED_PASS,
    hints=(
        "Each rule is one line: the upstream gradient times the local derivative. Look at what "
        "the given line hands you. Is it the op's input, or its result?",
        r"With upstream gradient $g$, the three gradients are $g\,y$, $g / x$ and $g \cos x$. "
        "Use the tensor's own `cos`, not NumPy's or `math`'s.",
    ),
    cases=(
        function("exp", "a vector", cases.uniform(3, low=-1.5, high=1.5)),
        function("log", "a vector", positive(3)),
        function("sin", "angles all round the circle", np.array([0.5, 2.0, -2.5, 5.0])),
        function("exp", "a square matrix in float32", away_from_zero(2, 2, dtype=np.float32)),
        function("log", "a matrix in float32", positive(2, 3, dtype=np.float32)),
        function("sin", "a matrix in float32", cases.normal(3, 2, dtype=np.float32)),
        tiny("log: very small numbers", "x.log()", np.reciprocal),
        function("exp", "second derivative", away_from_zero(3), order=2),
        function("log", "second derivative", positive(3), order=2),
        function("sin", "second derivative", cases.normal(3), order=2),
    ),
)
