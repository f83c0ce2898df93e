"""An autograd engine for single numbers, written whole."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import finite_differences
from graders.exercises.autograd import scalar_mistakes as slips


def scalar(
    kind: str,
    code: str,
    forward: Callable[..., float],
    exactly: Mapping[Mistake, Any] | None = None,
    **leaves: float,
) -> cases.Case:
    """`code` sets `out`, which is `forward` of the leaves.

    `exactly` has the mistakes that this case singles out. For each, it has a test, or the numbers
    that would differ from the right ones.
    """
    point = {name: np.array(value, float) for name, value in leaves.items()}
    slopes = finite_differences.gradients(lambda at: float(forward(**at)), point)
    data = {"out.data": float(forward(**leaves))} | {f"{name}.data": leaves[name] for name in point}
    right = {f"{name}.grad": float(slope) for name, slope in slopes.items()} | data
    singled_out = {
        mistake: right | sign if isinstance(sign, dict) else sign
        for mistake, sign in (exactly or {}).items()
    }
    # A rule for the case's own mistakes replaces the general one, and stands before it.
    mistakes = singled_out | slips.predictions(code, right) | singled_out
    read = ", ".join(f'"{name}": {name}' for name in right)
    given: dict[str, Any] = {name: cases.code(f"Value({x})", x) for name, x in leaves.items()}
    return cases.value(
        kind, f"{code}\nout.backward()\n{{{read}}}", right, mistakes=mistakes, **given
    )


def in_a_chain(name: str, op: str, step: str, forward: Callable[..., float]) -> list[cases.Case]:
    """The op as the last of two, and as the first. `step` applies it to `{}`."""
    (slope,) = finite_differences.gradients(
        lambda at: float(forward(at["x"])), {"x": np.array(0.75)}
    ).values()
    return [
        scalar(
            f"a sum, then {name}",
            f"out = {step.format('(a + b)')}",
            lambda a, b: forward(a + b),
            {slips.STOPS[op]: {"a.grad": 0, "b.grad": 0}},
            a=0.5,
            b=0.25,
        ),
        scalar(
            f"{name}, then a product",
            f"out = ({step.format('a')}) * b",
            lambda a, b: forward(a) * b,
            {slips.NO_UPSTREAM[op]: {"a.grad": float(slope)}},
            a=0.75,
            b=-3.0,
        ),
    ]


_FIRST_SUM = {slips.FIRST_SUM: cases.when(lambda got, a, b: got["out.data"] == a + b)}
_CALLS_ITSELF = {slips.CALLS_ITSELF: cases.when(lambda got, a: isinstance(got, RecursionError))}

VALUE = Piece(
    id="autograd-value",
    title="A scalar autograd engine",
    points=12,
    module="graders.programs.autograd",
    targets=("Value",),
    on_gpu=None,
    hints=(
        "Let each `Value` keep a list of pairs: an input of the op that made it, and the local "
        "derivative for that input. A leaf has an empty list. Then an op only computes its "
        "number, and makes a `Value` with the right pairs. Start with `+`, `*` and `backward`.",
        "In `backward`, write an inner function `visit(value)`. If the value is not in a set of "
        "seen values, it adds it to the set, visits its inputs, and *then* appends it to a list. "
        "That list has the leaves first, so walk it from its end.",
        "Set the result's `grad` to 1. For each value on the walk, and each of its pairs, add "
        "the value's `grad` times the local derivative to the input's `grad`. Subtraction needs "
        "no rule of its own: `a - b` is `a + b * -1`.",
    ),
    cases=(
        cases.value(
            "a new Value",
            'a = Value(1.5)\n{"a.data": a.data, "a.grad": a.grad}',
            {"a.data": 1.5, "a.grad": 0.0},
            mistakes=slips.ERRORS | {slips.NOT_ZERO: cases.when(lambda got: got["a.grad"] != 0)},
        ),
        scalar("a sum", "out = a + b", lambda a, b: a + b, _FIRST_SUM, a=1.5, b=-4.0),
        scalar("a product", "out = a * b", lambda a, b: a * b, a=1.5, b=-4.0),
        scalar(
            "a sum, then a product",
            "out = (x + y) * z",
            lambda x, y, z: (x + y) * z,
            {
                slips.STOPS["*"]: {"x.grad": 0, "y.grad": 0},
                slips.NO_UPSTREAM["+"]: {"x.grad": 1, "y.grad": 1},
            },
            x=1.0,
            y=3.0,
            z=-3.0,
        ),
        scalar(
            "two sums",
            "out = (a + b) + c",
            lambda a, b, c: a + b + c,
            {slips.STOPS["+"]: {"a.grad": 0, "b.grad": 0}},
            a=1.5,
            b=-4.0,
            c=2.0,
        ),
        scalar(
            "two products",
            "out = (a * b) * c",
            lambda a, b, c: a * b * c,
            {slips.NO_UPSTREAM["*"]: {"a.grad": -4, "b.grad": 1.5}},
            a=1.5,
            b=-4.0,
            c=2.0,
        ),
        scalar("a leaf added to itself", "out = a + a", lambda a: 2 * a, a=3.0),
        scalar("a leaf times itself", "out = a * a", lambda a: a**2, a=3.0),
        scalar(
            "a result that is used twice",
            "c = a * b\nout = c + c * b",
            lambda a, b: a * b * (1 + b),
            a=1.5,
            b=-4.0,
        ),
        scalar(
            "a long path beside a short one",
            "c = a * b\nout = (c * a) * b + c",
            lambda a, b: a * b * (a * b + 1),
            a=1.5,
            b=-4.0,
        ),
        scalar(
            "two leaves that hold the same number",
            "out = (a + b) * c + (a * c) * (b * c)",
            lambda a, b, c: (a + b) * c + a * b * c * c,
            a=2.0,
            b=2.0,
            c=-3.0,
        ),
        scalar("a difference", "out = a - b", lambda a, b: a - b, a=1.5, b=-4.0),
        scalar("a power", "out = a ** 3", lambda a: a**3, a=-1.5),
        scalar("a root", "out = a ** 0.5", lambda a: a**0.5, a=6.25),
        scalar("a square of zero", "out = a ** 2", lambda a: a**2, a=0.0),
        scalar("tanh", "out = a.tanh()", lambda a: math.tanh(a), a=0.7),
        *in_a_chain("a difference", "-", "{} - Value(2.0)", lambda x: x - 2),
        *in_a_chain("a power", "**", "{} ** 3", lambda x: x**3),
        *in_a_chain("tanh", "tanh", "{}.tanh()", math.tanh),
        scalar(
            "plain numbers on the right",
            "out = (a + 2) * 1.5 - 4",
            lambda a: (a + 2) * 1.5 - 4,
            a=3.0,
        ),
        scalar(
            "plain numbers on the left",
            "out = 2 + 1.5 * a",
            lambda a: 2 + 1.5 * a,
            _CALLS_ITSELF,
            a=3.0,
        ),
        scalar(
            "a number minus a Value",
            "out = 5 - a",
            lambda a: 5 - a,
            _CALLS_ITSELF | {slips.SWAPPED: {"out.data": -2, "a.grad": 1}},
            a=3.0,
        ),
        scalar(
            "differences that use a leaf again",
            "out = (a - b) * (a - c) * (c - b)",
            lambda a, b, c: (a - b) * (a - c) * (c - b),
            a=0.5,
            b=-1.0,
            c=3.0,
        ),
        scalar(
            "powers that use a leaf again",
            "out = a ** 2 * a ** -3",
            lambda a: 1 / a,
            a=-2.0,
        ),
        scalar(
            "tanh, twice on one leaf",
            "out = a.tanh() * a.tanh()",
            lambda a: math.tanh(a) ** 2,
            a=-1.2,
        ),
        cases.value(
            "a second graph adds to the gradient of a leaf",
            "a = Value(1.0)\n(a + Value(2.0)).backward()\n(a + Value(3.0)).backward()\na.grad",
            2.0,
            mistakes={slips.CLEARED: 1.0, slips.OVERWRITTEN: cases.when(lambda got: got == 1)},
        ),
        scalar(
            "a million million paths",
            "out = a\nfor _ in range(40):\n    out = out + out",
            lambda a: a * 2**40,
            a=1.5,
        ),
    ),
)
