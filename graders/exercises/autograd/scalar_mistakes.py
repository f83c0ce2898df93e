"""What can go wrong in a scalar engine of any design, and which calculations each would spoil."""

import ast
import math
from collections import Counter
from typing import Any

from graders import Mistake, cases
from graders.errors import Endless
from graders.exercises.autograd.common import error_says

_EVERY_RULE = " As in every rule, multiply by the gradient of the result, and add with `+=`."
NUMBER_ON_THE_RIGHT = Mistake(
    "plain-number",
    "A plain number is used as if it were a `Value`. At the start of each op, turn an operand "
    "that is an int or a float into a `Value`. Only an exponent stays a plain number.",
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
    "Every gradient stays 0. `backward` must set the gradient of the result itself to 1. If it "
    "does, then no rule runs: print your list of nodes, and check that each op stores its rule "
    "and that your loop calls it.",
)
EVERY_PATH = Mistake(
    "every-path",
    "`backward` follows every path, and this graph has a million million of them. Visit each "
    "`Value` once: keep a set of those that you have seen.",
)
SWAPPED = Mistake(
    "subtraction-swapped",
    "`number - a` gives `a - number`. Python calls `a.__rsub__(number)` for it, so there `self` "
    "is the operand on the right.",
)
SUBTRACTION = Mistake(
    "subtraction",
    "Only calculations with `-` are wrong. The local derivatives of `a - b` are 1 for `a`, and -1 "
    "for `b`, and both must be parents of the result." + _EVERY_RULE,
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
NOT_ZERO = Mistake("not-zero", "The `grad` of a new `Value` must be the number 0.")
FIRST_SUM = Mistake(
    "sum",
    "Even `a + b` gets wrong gradients. Every `grad` starts at 0, and only the result's is set to "
    "1. Each rule runs once, and adds to the `grad` of both operands.",
)
WRONG_NUMBER = Mistake(
    "wrong-number",
    "The `data` of the result is wrong, so the mistake is in the op's own calculation. Mend that "
    "before you look at the gradients.",
)
OPERAND_CHANGED = Mistake(
    "operand-changed",
    "The `data` of an operand is changed. An op must put its number into a new `Value`.",
)
HOLDS_VALUE = Mistake(
    "value-for-number",
    "A `grad` or a `data` holds a `Value`. Both must be plain numbers, so a `.data` is missing in "
    "the op or in its rule.",
)
NO_RESULT = Mistake(
    "no-result",
    "An op does not return a `Value`. It must put its number into a new `Value`, and end with a "
    "`return` of that.",
)
RULE_IS_NONE = Mistake(
    "rule-is-none",
    "A function that you stored is None when it is called. Store a rule without `()`, which would "
    "run it at once and store its result. And a leaf has no rule: skip it, or give it one that "
    "does nothing.",
)
LOOPS_OVER_NONE = Mistake(
    "loops-over-none",
    "A loop is given None. `reverse()` and `append()` change their list and return None, and so "
    "does a helper with no `return`. A leaf's parents should be an empty list, not None.",
)
MISSING_MEMBER = Mistake(
    "missing-member",
    "A `Value` lacks the attribute or method that the error names. `__init__` must set every "
    "attribute, since leaves need them too. Check the spelling, and the indent of each `def`.",
)
NO_INIT = Mistake(
    "no-init", "The class has no `__init__`. That name has two underscores on each side."
)
HAS_EQ = Mistake(
    "unhashable",
    "A class with `__eq__` cannot be put in a set, and `@dataclass` adds one too. Leave it out: "
    "two `Value`s with the same number are still different nodes.",
)
MATH_OF_VALUE = Mistake(
    "math-of-value", "A function of `math` is given a `Value`. It needs the number in its `data`."
)
CALLS_ITSELF = Mistake(
    "reflected-op-loops",
    "An op with a plain number on its left calls itself for ever. Inside `__rmul__`, `other * "
    "self` is that same op again. Put a `Value` on the left, in `__radd__` and `__rsub__` too.",
)
# By the names of Python's syntax. The only attribute in a case's calculation is `tanh`.
_OPS = {"Add": "+", "Mult": "*", "Sub": "-", "Pow": "**", "Attribute": "tanh"}
STOPS = {
    op: Mistake(
        "stops",
        f"The gradient goes through `{op}`, but not on through the op before it. So `backward` "
        f"does not find the nodes behind `{op}`. Does its result list its operands as parents?",
    )
    for op in _OPS.values()
}
NO_UPSTREAM = {
    op: Mistake(
        "upstream-ignored",
        f"The rule of `{op}` passes on its local derivative alone, which is right only in the last "
        "op. Multiply it by the gradient of the op's result.",
    )
    for op in _OPS.values()
}
ERRORS = {
    NO_RESULT: error_says(r"'(NoneType|int|float)' object has no attribute 'backward'"),
    NUMBER_ON_THE_RIGHT: error_says(r"'(int|float)' object has no attribute (?!'backward')"),
    NUMBER_ON_THE_LEFT: error_says(r"unsupported operand.*: '(int|float)' and 'Value'"),
    NO_SUCH_OP: error_says(r"(unsupported|bad) operand.*: 'Value'"),
    RULE_IS_NONE: error_says("'NoneType' object is not callable"),
    LOOPS_OVER_NONE: error_says("'NoneType' object is not (iterable|reversible)"),
    MISSING_MEMBER: error_says("'Value' object has no attribute"),
    NO_INIT: error_says(r"Value\(\) takes no arguments"),
    HAS_EQ: error_says("unhashable type: 'Value'"),
    MATH_OF_VALUE: error_says("must be real number, not Value"),
    EVERY_PATH: cases.when(lambda got, **inputs: isinstance(got, Endless)),
}


def _within_reach(code: str) -> dict[Mistake, bool]:
    """Whether each mistake could spoil the gradients of `code`. The narrowest come first."""
    nodes = list(ast.walk(ast.parse(code)))
    ops = [_OPS[kind] for node in nodes if (kind := type(node).__name__) in _OPS]
    if "-" in ops:  # A difference may be built from a sum and a product.
        ops += ["+", "*"]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    reads = Counter(name.id for name in names if isinstance(name.ctx, ast.Load))
    results = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    reused = {name for name, count in reads.items() if count > 1}
    chained = len(ops) > 1 or bool(reused & results)
    return {
        **{slips[op]: chained and op in ops for slips in (STOPS, NO_UPSTREAM) for op in slips},
        SUBTRACTION: "-" in ops,
        POWER: "**" in ops,
        TANH: "tanh" in ops,
        TOO_EARLY: bool(reused & results),
        OVERWRITTEN: bool(reused),
        NOT_CHAINED: chained,
        PRODUCT: "*" in ops,
    }


def predictions(code: str, right: dict[str, float]) -> dict[Mistake, Any]:
    """What each mistake gives where `code` should give the `data` and `grad` in `right`."""
    data = {name: number for name, number in right.items() if name.endswith(".data")}

    def changed(got: dict[str, Any]) -> set[str]:
        return {name for name in data if not math.isclose(got[name], data[name], abs_tol=1e-9)}

    def holds_value(got: dict[str, Any]) -> bool:
        return any(type(each).__name__ == "Value" for each in got.values())

    spoiled = cases.when(lambda got, **inputs: not holds_value(got) and not changed(got))
    return {
        **ERRORS,
        HOLDS_VALUE: cases.when(lambda got, **inputs: holds_value(got)),
        OPERAND_CHANGED: cases.when(lambda got, **inputs: changed(got) - {"out.data"}),
        WRONG_NUMBER: cases.when(lambda got, **inputs: changed(got) == {"out.data"}),
        NO_START: dict.fromkeys(right, 0) | data,
        **{each: spoiled if could else right for each, could in _within_reach(code).items()},
    }
