"""The backward rules of products, quotients and powers."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.autograd.common import (
    AMBIGUOUS,
    AS_CONDITION,
    ENGINE,
    NESTED_PASS,
    ONE_IS_NONE,
    ONLY_ONE,
    WRONG_FLAG,
    away_from_zero,
    positive,
    refused_shape,
    rule,
    times_upstream,
    tiny,
)

NOT_SUMMED = Mistake(
    "not-summed",
    "A gradient still has the broadcast shape. Each needs `unbroadcast`, and as its last step: a "
    "product or quotient after it stretches the gradient again.",
)
OTHER_SHAPE = Mistake(
    "other-operands-shape",
    "A gradient has the shape of the other operand. Check which shape each `unbroadcast` is "
    "given, and that the gradient of `a` is returned first.",
)
SQUARE_CANCELS = Mistake(
    "parentheses",
    "In the divisor's gradient, the two factors of `b` cancel. Python reads `p / q * r` as "
    "`(p / q) * r`, so look for missing parentheses.",
)
ROLES_SWAPPED = Mistake(
    "roles-swapped", "In the formula for the divisor's gradient, `a` and `b` have changed places."
)


_PAIR_SLIPS: dict[Mistake, Any] = {
    NOT_SUMMED: refused_shape(lambda shape, upstream, **operands: shape == upstream.shape),
    OTHER_SHAPE: refused_shape(lambda shape, a, b, upstream: shape in (a.shape, b.shape)),
    ONLY_ONE: ONE_IS_NONE,
}
_QUOTIENT_SLIPS: dict[Mistake, Any] = {
    SQUARE_CANCELS: cases.when(lambda got, a, b, upstream: np.allclose(got["b"], -upstream * a)),
    ROLES_SWAPPED: cases.when(
        lambda got, a, b, upstream: np.allclose(got["b"], -upstream * b / a**2)
    ),
}


def product(kind: str, a: Any, b: Any, order: int = 1) -> cases.Case:
    return rule(kind, "a * b", lambda a, b: a * b, _PAIR_SLIPS, order, a=a, b=b)


def quotient(kind: str, a: Any, b: Any, order: int = 1) -> cases.Case:
    return rule(kind, "a / b", lambda a, b: a / b, _PAIR_SLIPS | _QUOTIENT_SLIPS, order, a=a, b=b)


def with_number(kind: str, code: str, forward: Any) -> cases.Case:
    return rule(kind, code, forward, {WRONG_FLAG: {"x": None}}, x=away_from_zero(3))


MUL = Piece(
    id="autograd-mul",
    title="The backward rules of multiplication and division",
    points=5,
    module="autograd_lib.ops.arithmetic",
    targets=("Mul.backward", "Div.backward"),
    needs=(*ENGINE, "autograd-unbroadcast"),
    forbids=NESTED_PASS,
    hints=(
        "Forget broadcasting at first. Each gradient is the upstream gradient times one local "
        "derivative. If `a` grows by 1, by how much does `a * b` grow?",
        "Such a product has the shape of the result, not of the operand. Multiply first, and "
        "call `unbroadcast` last, once for each operand.",
        r"With upstream gradient $g$, and before unbroadcasting: a product gives $g\,b$ and "
        r"$g\,a$, and a quotient gives $g / b$ and $-g\,a / b^2$.",
    ),
    cases=(
        product("a product of vectors", cases.normal(3), cases.normal(3)),
        quotient("a quotient of vectors", cases.normal(3), away_from_zero(3)),
        product("a product of square matrices", cases.normal(2, 2), cases.normal(2, 2)),
        product("a product that stretches both operands", cases.normal(2, 1), cases.normal(3)),
        quotient("a quotient that stretches both operands", cases.normal(3), away_from_zero(2, 1)),
        product("a product with zeros", np.array([0.0, 2.0, 0.0]), np.array([3.0, 0.0, 0.0])),
        quotient("a quotient of zero", np.array([0.0, 2.0]), away_from_zero(2)),
        with_number("a plain number on the right", "x * 3 / 2", lambda x: x * 3 / 2),
        with_number("a plain number on the left", "2 / (3 * x)", lambda x: 2 / (3 * x)),
        tiny("a very small divisor", "3 / x", lambda x: -3 / x**2),
        cases.gradient(
            "float32",
            "a * b / c",
            lambda a, b, c: a * b / c,
            a=cases.normal(2, 3, dtype=np.float32),
            b=cases.normal(3, dtype=np.float32),
            c=away_from_zero(2, 3, dtype=np.float32),
        ),
        product("second derivatives of a product", cases.normal(3), cases.normal(3), order=2),
        quotient("second derivatives of a quotient", cases.normal(3), away_from_zero(3), order=2),
    ),
)

NOT_LOWERED = Mistake(
    "exponent-not-lowered", "The exponent comes down as a factor, but it is not lowered by 1."
)
RAISED = Mistake("exponent-raised", "The exponent goes up by 1. A derivative lowers it.")
NO_FACTOR = Mistake(
    "exponent-not-a-factor", "The exponent is lowered by 1, but it is missing as a factor."
)
ONLY_SQUARES = Mistake(
    "only-squares", "This is the derivative of a square, or close to it. `n` can be any number."
)
ZERO_POWER = Mistake(
    "zero-exponent",
    "`x ** 0` needs its own case, which returns a tensor of zeros. At `x = 0` the general formula "
    "is 0 times infinity, which is NaN.",
)
MINUS_OUTSIDE = Mistake(
    "parentheses",
    "The 1 is subtracted after the power, not from the exponent. Python does `**` before `-`, so "
    "look for missing parentheses.",
)
FACTOR_INSIDE = Mistake(
    "parentheses", "The factor `n` is raised to the power too. Only `x` should be."
)
NEGATIVE_EXPONENT = Mistake(
    "negative-exponent", "A negative exponent gives a gradient of 0. Only `n = 0` is special."
)
ABSOLUTE = Mistake(
    "sign-lost", "The sign of `x` is lost. An odd power of a negative number is negative."
)
ZERO_ENTRY = Mistake(
    "zero-entry",
    "The gradient is set to 0 wherever `x` is 0, but `x ** 1` has the slope 1 there. The special "
    "case depends on `n`, not on `x`.",
)
DIVIDED_BY_X = Mistake(
    "divided-by-x",
    "The gradient is NaN just where `x` is 0. Dividing by `x` gives 0 / 0 there, so lower the "
    "exponent instead.",
)


def power(kind: str, n: float, x: Any, order: int = 1) -> cases.Case:
    slopes = {
        NOT_LOWERED: lambda x: n * x**n,
        RAISED: lambda x: n * x ** (n + 1),
        NO_FACTOR: lambda x: x ** (n - 1),
        ONLY_SQUARES: lambda x: n * x,
        ABSOLUTE: lambda x: n * np.abs(x) ** (n - 1),
        FACTOR_INSIDE: lambda x: (n * x) ** (n - 1),
        NEGATIVE_EXPONENT: lambda x: max(n, 0) * x ** (n - 1),
        ZERO_ENTRY: lambda x: n * x ** (n - 1) * (x != 0),
    }

    def minus_outside(got: Any, x: np.ndarray, upstream: np.ndarray) -> bool:
        forms = (upstream * n * x**n - 1, upstream * (n * x**n - 1), upstream * n * (x**n - 1))
        return any(np.allclose(got["x"], form) for form in forms)

    def nan_at_zero(got: Any, x: np.ndarray, upstream: np.ndarray) -> bool:
        return not x.all() and np.array_equal(np.isnan(got["x"]), x == 0)

    mistakes = {mistake: times_upstream(slope) for mistake, slope in slopes.items()}
    mistakes |= {MINUS_OUTSIDE: cases.when(minus_outside), AS_CONDITION: AMBIGUOUS}
    mistakes[DIVIDED_BY_X] = cases.when(nan_at_zero)
    return rule(kind, f"x ** {n}", lambda x: x**n, mistakes, order, x=x)


def zeroth_power(kind: str, values: np.ndarray) -> cases.Case:
    """A value case, because a gradient case would take None for zeros."""
    return cases.value(
        kind,
        "(x.requires_grad_() ** 0).backward(torch.ones_like(x))\nx.grad",
        np.zeros_like(values),
        mistakes={ZERO_POWER: cases.when(lambda got, x: got is None or got.any())},
        x=values,
    )


POW = Piece(
    id="autograd-pow",
    title="The backward rule of a power",
    points=3,
    module="autograd_lib.ops.arithmetic",
    targets=("Pow.backward",),
    needs=(*ENGINE, "autograd-unbroadcast", "autograd-mul"),
    forbids=NESTED_PASS,
    hints=(
        "There is one input, so return one tensor: the upstream gradient times the local "
        "derivative. You may use `**` inside the rule.",
        r"The local derivative is $n\,x^{n-1}$. Do not write it as $n\,x^n / x$, which fails at "
        "$x = 0$. For $n = 0$, return early with zeros like `grad`.",
    ),
    cases=(
        power("a cube", 3, away_from_zero(3)),
        power("a square, of a square matrix", 2, cases.normal(2, 2)),
        power("a negative exponent", -2, away_from_zero(3)),
        power("a root", 0.5, positive(2, 3)),
        power("a square at zero", 2, np.array([0.0, 1.5, -2.0])),
        power("the exponent 1", 1, np.array([0.0, 1.5, -2.0])),
        zeroth_power("the exponent 0", np.array([0.0, 1.5, -2.0])),
        tiny("a root of very small numbers", "x ** 0.5", lambda x: 0.5 / np.sqrt(x)),
        power("float32", 3, cases.normal(3, dtype=np.float32)),
        power("second derivative", 3, cases.normal(3), order=2),
    ),
)
