"""The second stage: ops that work entry by entry."""

from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case, normal, uniform
from graders.exercises.scratch.common import (
    MISFIT,
    NEW_AXES,
    STRETCHED_AXES,
    Forward,
    gradient,
    stage,
    used_twice,
)
from graders.exercises.scratch.tensor import TENSOR

EXP_OF_INPUT = Mistake("exp-slope", "The slope of `exp` is its output. Yours is its input.")
TANH_OF_INPUT = Mistake(
    "tanh-slope", "In the slope `1 - y**2` of `tanh`, `y` is the output. You use the input."
)
OUTPUT_FOR_INPUT = Mistake(
    "output-for-input", "The rule of `log` divides by the op's output. It should use the input."
)
NOT_SQUARED = Mistake("not-squared", "The slope of `tanh` is `1 - y**2`. Yours lacks the square.")
WRONG_MASK = Mistake(
    "mask-from-gradient",
    "`relu` lets the positive gradients through. It should let the gradient through where the "
    "input was positive, whatever its sign.",
)
ALL_PASSES = Mistake(
    "nothing-masked",
    "The gradient of `relu` also passes where the input was negative. The output is 0 there, so "
    "a test of `output >= 0` is always true.",
)
DIVISOR = Mistake(
    "divisor-not-squared", "The slope of `a / b` in `b` is `-a / b**2`. Yours lacks the square."
)
TANH_OVERFLOWS = Mistake(
    "tanh-overflows",
    "`tanh` or its rule goes through `exp`, which overflows for large inputs. Take the value from "
    "`np.tanh`, and the slope from that value.",
)

FUNCTIONS: dict[str, Forward] = {
    "exp": np.exp,
    "log": np.log,
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
}
_MISTAKES: dict[str, dict[Mistake, Any]] = {
    "exp": {EXP_OF_INPUT: lambda x, upstream: {"x": upstream * x}},
    "log": {OUTPUT_FOR_INPUT: lambda x, upstream: {"x": upstream / np.log(x)}},
    "tanh": {
        TANH_OF_INPUT: lambda x, upstream: {"x": upstream * (1 - x**2)},
        NOT_SQUARED: lambda x, upstream: {"x": upstream * (1 - np.tanh(x))},
    },
    "relu": {
        WRONG_MASK: lambda x, upstream: {"x": np.maximum(upstream, 0)},
        ALL_PASSES: lambda x, upstream: {"x": upstream},
    },
}
_MIXED = np.array([[-2.0, 0.5, 1.5, -0.3], [3.0, -0.7, 0.2, -1.2]])
_POSITIVE = uniform(2, 3, low=1.2, high=4)


def function_case(kind: str, name: str, x: Any) -> Case:
    return gradient(kind, f"{name}(x)", lambda x: FUNCTIONS[name](x), _MISTAKES[name], x=x)


def division_case(kind: str, a: Any, b: Any, mistakes: dict[Mistake, Any]) -> Case:
    return gradient(kind, "divide(a, b)", lambda a, b: a / b, mistakes, a=a, b=b)


def _twice(name: str, x: Any) -> Case:
    return used_twice(name, f"{name}({{x}})", lambda x: FUNCTIONS[name](x), x=x)


_DIVISORS = np.array([0.5, -2, 3])

ELEMENTWISE = stage(
    "elementwise",
    "Ops, entry by entry",
    10,
    after=(TENSOR,),
    targets=("exp", "log", "tanh", "relu", "divide"),
    hints=(
        "Each op does what your `*` does: it computes with `.data`, makes a new tensor, and "
        "records the inputs and the rule. If that takes many lines, write one helper for all.",
        "With $y$ for the output, the slopes are $y$ for `exp`, $1 / x$ for `log` and $1 - y^2$ "
        "for `tanh`. For $a / b$ they are $1 / b$ and $-a / b^2$. Multiply each by the upstream "
        "gradient.",
    ),
    cases=(
        function_case("exp", "exp", normal(2, 3)),
        function_case("log", "log", _POSITIVE),
        function_case("tanh", "tanh", normal(2, 3)),
        function_case("relu", "relu", _MIXED),
        division_case(
            "divide",
            normal(3),
            _DIVISORS,
            {DIVISOR: lambda a, b, upstream: {"b": -upstream * a / b}},
        ),
        division_case("a matrix divided by a row", normal(2, 3), _DIVISORS, {NEW_AXES: MISFIT}),
        division_case(
            "a column divided by a matrix", normal(2, 1), _POSITIVE, {STRETCHED_AXES: MISFIT}
        ),
        gradient(
            "tanh of large numbers",
            "tanh(x)",
            lambda x: np.tanh(x),
            {TANH_OVERFLOWS: cases.when(lambda got, **inputs: np.isnan([*got.values()]).any())},
            x=np.array([-1e3, 1, 1e3]),
        ),
        gradient(
            "shape ()",
            "divide(relu(x) + tanh(x), log(exp(x) + 1))",
            lambda x: (x + np.tanh(x)) / np.logaddexp(x, 0),
            x=uniform(low=0.5, high=2),
        ),
        _twice("exp", normal(3)),
        _twice("log", _POSITIVE),
        _twice("tanh", normal(3)),
        _twice("relu", _MIXED),
        used_twice("divide", "divide({a}, {b})", lambda a, b: a / b, a=normal(3), b=_DIVISORS),
    ),
)
