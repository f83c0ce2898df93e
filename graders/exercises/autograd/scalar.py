"""An autograd engine for single numbers, written whole."""

import math
from collections.abc import Callable, Collection
from textwrap import dedent
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import finite_differences
from graders.errors import Endless
from graders.exercises.autograd.common import error_says

_EVERY_RULE = " As in every rule, multiply by the gradient of the result, and add with `+=`."
NUMBER_ON_THE_RIGHT = Mistake(
    "plain-number",
    "A plain number is used as if it were a `Value`. At the start of each op, turn an operand "
    "that is a plain number into a `Value`.",
)
NUMBER_ON_THE_LEFT = Mistake(
    "no-reflected-op",
    "An op with a plain number on its left is missing. For `2 * a`, Python calls "
    "`a.__rmul__(2)`. There are `__radd__` and `__rsub__` too.",
)
NO_SUCH_OP = Mistake(
    "missing-op",
    "An operator is used on a `Value` that has no method for it. `+`, `-`, `*` and `**` need "
    "`__add__`, `__sub__`, `__mul__` and `__pow__`. If your own code writes `-a`, that needs "
    "`__neg__`.",
)
NO_START = Mistake(
    "no-start",
    "Every gradient stays 0. `backward` must first set the gradient of the result itself to 1, "
    "and then pass it on.",
)
EVERY_PATH = Mistake(
    "every-path",
    "`backward` follows every path, and this graph has a million million of them. Visit each "
    "`Value` once: keep a set of those that you have seen.",
)
SWAPPED = Mistake(
    "subtraction-swapped",
    "Only `number - a` is wrong. Python calls `a.__rsub__(number)` for it, so there `self` is the "
    "operand on the right.",
)
SUBTRACTION = Mistake(
    "subtraction",
    "Only calculations with `-` are wrong. The local derivatives of `a - b` are 1 for `a`, and -1 "
    "for `b`." + _EVERY_RULE,
)
POWER = Mistake(
    "power",
    "Only calculations with `**` are wrong. The local derivative of `a ** n` is n times the "
    "number in `a` to the power n - 1." + _EVERY_RULE,
)
TANH = Mistake(
    "tanh",
    "Only calculations with `tanh` are wrong. Its local derivative is 1 minus the square of its "
    "result, not of its input." + _EVERY_RULE,
)
PRODUCT = Mistake(
    "product",
    "Sums are right, but products are not. In `a * b`, the local derivative for each operand is "
    "the number in the other one.",
)
CLEARED = Mistake(
    "leaves-cleared",
    "A second `backward` replaces what a leaf's `grad` held. It must add to it. Clearing is the "
    "job of whoever calls `backward`.",
)
TOO_EARLY = Mistake(
    "too-early",
    "Gradients are wrong only where the result of an op is used twice. Such a `Value` must pass "
    "its gradient on exactly once, after all of it has arrived. Put the graph in order first.",
)
OVERWRITTEN = Mistake(
    "overwritten",
    "Gradients are wrong only where a `Value` is used twice. The gradients of its uses add up. "
    "Look for `=` in place of `+=`, or for a set or a dictionary that keeps only one of two uses.",
)
NOT_CHAINED = Mistake(
    "not-chained",
    "One op is right, and two in a row are wrong. Each input gets its local derivative times the "
    "gradient of the op's result. So walk from the result to the leaves, and multiply.",
)
# Each is named only if no case fails without it. The narrowest come first.
CONFINED = (SWAPPED, SUBTRACTION, POWER, TANH, TOO_EARLY, OVERWRITTEN, NOT_CHAINED, PRODUCT)
_ERRORS = {
    NUMBER_ON_THE_RIGHT: error_says(r"'(int|float)' object has no attribute"),
    NUMBER_ON_THE_LEFT: error_says(r"unsupported operand.*: '(int|float)' and 'Value'"),
    NO_SUCH_OP: error_says(r"(unsupported|bad) operand.*: 'Value'"),
    EVERY_PATH: cases.when(lambda got, **inputs: isinstance(got, Endless)),
}


def scalar(
    kind: str,
    code: str,
    forward: Callable[..., float],
    shows: Collection[Mistake] = (),
    **leaves: float,
) -> cases.Case:
    """`code` sets `out`, which is `forward` of the leaves. `shows` has what could spoil it."""
    point = {name: np.array(value, float) for name, value in leaves.items()}
    slopes = finite_differences.gradients(lambda at: float(forward(**at)), point)
    data = {"out.data": float(forward(**leaves))} | {f"{name}.data": leaves[name] for name in point}
    right = {f"{name}.grad": float(slope) for name, slope in slopes.items()} | data
    # A difference may be built from a sum and a product.
    shows = {*shows, *((PRODUCT, NOT_CHAINED) if SUBTRACTION in shows else ())}
    ran = cases.when(lambda got, **inputs: isinstance(got, dict))
    read = ", ".join(f'"{name}": {name}' for name in right)
    given: dict[str, Any] = {name: cases.code(f"Value({x})", x) for name, x in leaves.items()}
    return cases.value(
        kind,
        f"{dedent(code).strip()}\nout.backward()\n{{{read}}}",
        right,
        mistakes={
            **_ERRORS,
            NO_START: dict.fromkeys(right, 0) | data,
            **{each: ran if each in shows else right for each in CONFINED},
        },
        **given,
    )


_CHAIN = (PRODUCT, NOT_CHAINED)
_FORK = (TOO_EARLY, OVERWRITTEN, *_CHAIN)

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
        ),
        scalar("a sum", "out = a + b", lambda a, b: a + b, a=1.5, b=-4.0),
        scalar("a product", "out = a * b", lambda a, b: a * b, [PRODUCT], a=1.5, b=-4.0),
        scalar(
            "a sum, then a product",
            "out = (x + y) * z",
            lambda x, y, z: (x + y) * z,
            _CHAIN,
            x=1.0,
            y=3.0,
            z=-3.0,
        ),
        scalar("a leaf added to itself", "out = a + a", lambda a: 2 * a, [OVERWRITTEN], a=3.0),
        scalar("a leaf times itself", "out = a * a", lambda a: a**2, [OVERWRITTEN, PRODUCT], a=3.0),
        scalar(
            "a result that is used twice",
            "c = a * b\nout = c + c * b",
            lambda a, b: a * b * (1 + b),
            _FORK,
            a=1.5,
            b=-4.0,
        ),
        scalar(
            "a long path beside a short one",
            "c = a * b\nout = (c * a) * b + c",
            lambda a, b: a * b * (a * b + 1),
            _FORK,
            a=1.5,
            b=-4.0,
        ),
        scalar(
            "two leaves that hold the same number",
            "out = (a + b) * c + (a * c) * (b * c)",
            lambda a, b, c: (a + b) * c + a * b * c * c,
            [OVERWRITTEN, *_CHAIN],
            a=2.0,
            b=2.0,
            c=-3.0,
        ),
        scalar("a difference", "out = a - b", lambda a, b: a - b, [SUBTRACTION], a=1.5, b=-4.0),
        scalar("a power", "out = a ** 3", lambda a: a**3, [POWER], a=-1.5),
        scalar("a root", "out = a ** 0.5", lambda a: a**0.5, [POWER], a=6.25),
        scalar("a square of zero", "out = a ** 2", lambda a: a**2, [POWER], a=0.0),
        scalar("tanh", "out = a.tanh()", lambda a: math.tanh(a), [TANH], a=0.7),
        scalar(
            "plain numbers on the right",
            "out = (a + 2) * 1.5 - 4",
            lambda a: (a + 2) * 1.5 - 4,
            [SUBTRACTION],
            a=3.0,
        ),
        scalar(
            "plain numbers on the left", "out = 2 + 1.5 * a", lambda a: 2 + 1.5 * a, _CHAIN, a=3.0
        ),
        scalar(
            "a number minus a Value", "out = 5 - a", lambda a: 5 - a, [SWAPPED, SUBTRACTION], a=3.0
        ),
        scalar(
            "differences that use a leaf again",
            "out = (a - b) * (a - c) * (c - b)",
            lambda a, b, c: (a - b) * (a - c) * (c - b),
            [SUBTRACTION, OVERWRITTEN],
            a=0.5,
            b=-1.0,
            c=3.0,
        ),
        scalar(
            "powers that use a leaf again",
            "out = a ** 2 * a ** -3",
            lambda a: 1 / a,
            [POWER, OVERWRITTEN, *_CHAIN],
            a=-2.0,
        ),
        scalar(
            "tanh, twice on one leaf",
            "out = a.tanh() * a.tanh()",
            lambda a: math.tanh(a) ** 2,
            [TANH, OVERWRITTEN, *_CHAIN],
            a=-1.2,
        ),
        cases.value(
            "a second graph adds to the gradient of a leaf",
            "a = Value(1.0)\n(a + Value(2.0)).backward()\n(a + Value(3.0)).backward()\na.grad",
            2.0,
            mistakes={CLEARED: 1.0, OVERWRITTEN: cases.when(lambda got: got == 1)},
        ),
        scalar(
            "a million million paths",
            "out = a\nfor _ in range(40):\n    out = out + out",
            lambda a: a * 2**40,
            _FORK,
            a=1.5,
        ),
    ),
)
