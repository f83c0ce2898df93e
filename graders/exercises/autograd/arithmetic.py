"""The backward rules of ops that work entry by entry."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.autograd.common import (
    ENGINE,
    NESTED_PASS,
    away_from_zero,
    positive,
    rule,
)

WRONG_FLAG = Mistake(
    "wrong-flag",
    "When only one operand needs a gradient, it gets none. `ctx.needs_input_grad` has one entry "
    "for each operand, in their order.",
)


def product(kind: str, a: Any, b: Any, order: int = 1) -> cases.Case:
    return rule(kind, "a * b", lambda a, b: a * b, {}, order, a=a, b=b)


def quotient(kind: str, a: Any, b: Any, order: int = 1) -> cases.Case:
    return rule(kind, "a / b", lambda a, b: a / b, {}, order, a=a, b=b)


def with_number(kind: str, code: str, forward: Any) -> cases.Case:
    return rule(kind, code, forward, {WRONG_FLAG: {"x": None}}, x=away_from_zero(3))


MUL = Piece(
    id="autograd-mul",
    title="The backward rules of multiplication and division",
    points=10,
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


def power(kind: str, n: float, x: Any, order: int = 1) -> cases.Case:
    slopes = {
        NOT_LOWERED: lambda x: n * x**n,
        RAISED: lambda x: n * x ** (n + 1),
        NO_FACTOR: lambda x: x ** (n - 1),
        ONLY_SQUARES: lambda x: n * x,
        ZERO_POWER: lambda x: n * x ** (n - 1),
    }
    mistakes = {mistake: _times_upstream(slope) for mistake, slope in slopes.items()}
    return rule(kind, f"x ** {n}", lambda x: x**n, mistakes, order, x=x)


def zeroth_power(kind: str, values: np.ndarray) -> cases.Case:
    """A value case, because a gradient case would take None for zeros."""
    return cases.value(
        kind,
        "(x.requires_grad_() ** 0).backward(torch.ones_like(x))\nx.grad",
        np.zeros_like(values),
        mistakes={ZERO_POWER: cases.when(lambda got, x: got is None or np.isnan(got).any())},
        x=values,
    )


def _times_upstream(slope: Any) -> Any:
    return lambda x, upstream: {"x": upstream * slope(x)}


POW = Piece(
    id="autograd-pow",
    title="The backward rule of a power",
    points=7,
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
        power("float32", 3, cases.normal(3, dtype=np.float32)),
        power("second derivative", 3, cases.normal(3), order=2),
    ),
)

EXP_TWICE = Mistake(
    "exp-twice", "`exp` is applied twice. What `Exp` saved is its result, not its input."
)
OTHER_BASE = Mistake(
    "log-base", "This is the derivative of a logarithm to base 10. `log` has the base e."
)
_FUNCTIONS: dict[str, tuple[Any, dict[Mistake, Any]]] = {
    "exp": (np.exp, {EXP_TWICE: _times_upstream(lambda x: np.exp(np.exp(x)))}),
    "log": (np.log, {OTHER_BASE: _times_upstream(lambda x: 1 / (x * np.log(10)))}),
    "sin": (np.sin, {}),
}


def function(name: str, kind: str, x: Any, order: int = 1) -> cases.Case:
    forward, mistakes = _FUNCTIONS[name]
    return rule(f"{name}: {kind}", f"x.{name}()", lambda x: forward(x), mistakes, order, x=x)


ELEMENTWISE = Piece(
    id="autograd-elementwise",
    title="The backward rules of exp, log and sin",
    points=7,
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
        function("exp", "second derivative", away_from_zero(3), order=2),
        function("log", "second derivative", positive(3), order=2),
        function("sin", "second derivative", cases.normal(3), order=2),
    ),
)
