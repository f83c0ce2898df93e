"""The first stage: a tensor with arithmetic, broadcasting and a backward pass."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case, normal
from graders.errors import Endless
from graders.exercises.scratch.common import (
    MISFIT,
    NEW_AXES,
    NOT_RECORDED,
    OVERWRITTEN,
    STRETCHED_AXES,
    close,
    error_says,
    gradient,
    gradients_of,
    is_nothing,
    nothing_arrived,
    stage,
    used_twice,
)

NOT_FLOAT64 = Mistake(
    "not-float64", "`.data` must be a NumPy array of float64, whatever the tensor was made from."
)
NO_OPERATOR = Mistake(
    "operator-missing",
    "Python finds no method for this operator. `a - b` needs `__sub__`, and `-a` needs `__neg__`.",
)
NO_REFLECTION = Mistake(
    "number-on-the-left",
    "With a number on the left, Python calls `__radd__`, `__rsub__` or `__rmul__` on the tensor. "
    "One of them is missing.",
)
REFLECTS_ITSELF = Mistake(
    "reflection-calls-itself",
    "`2 + a` calls `__radd__`, so `other + self` in there calls it again without end. The same "
    "holds for `*` and `-`. Put the tensor on the left, or make a tensor of the number.",
)
BACKWARDS = Mistake(
    "subtraction-backwards", "`5 - a` gives `a - 5`. In `__rsub__`, `self` is the right operand."
)
MINUS_LOST = Mistake(
    "minus-lost",
    "The gradient passes a minus sign unchanged. `-a` and `a - b` must each make a new tensor, "
    "whose rule flips the sign for the operand after the minus.",
)
OWN_FACTOR = Mistake(
    "own-factor", "In a product, the gradient of each factor uses the value of the other one."
)
NO_DEFAULT = Mistake(
    "no-default-upstream",
    "`backward()` with no argument must start from an array of ones, like `.data`.",
)
STOPS_EARLY = Mistake(
    "pass-stops-early",
    "The gradient gets through the last op, and no further. Every op of the graph must run its "
    "rule, starting at the result. Is your order complete, and does it run the right way?",
)
TOO_EARLY = Mistake(
    "rule-too-early",
    "`h` is used twice, and passes on the gradient of only one use. Its rule must wait until both "
    "have arrived and are added up. That needs a topological order.",
)
RUNS_TWICE = Mistake(
    "rule-runs-twice",
    "`h` is used twice, and part of its gradient is passed on twice. Run each rule once, after "
    "all of its gradient has arrived.",
)
EVERY_PATH = Mistake(
    "every-path",
    "The pass follows every path, and here the paths double at each step. Remember which tensors "
    "you have seen, and visit each once.",
)
REPLACED = Mistake(
    "gradient-replaced", "A second pass replaces a leaf's `.grad`. It should add to it."
)
ALIASED = Mistake(
    "one-array-two-gradients",
    "Two tensors hold the very same array as their `.grad`, so `+=` on one changes the other. "
    "Add with `+`, which makes a new array, or copy the first gradient.",
)
OLD_GRAPH = Mistake(
    "old-graph-runs-again",
    "The second pass also runs the rules of the first graph. If you keep a tape or an order "
    "outside `backward`, a pass must use only the entries that lead to its own result.",
)
OTHERS_CLEARED = Mistake(
    "other-leaves-cleared", "A pass clears the `.grad` of a leaf that is not in its graph."
)
PASS_IDLE = Mistake(
    "nothing-flows",
    "No gradient arrives, even through one `+`. Check each link: `+` records its inputs and its "
    "rule; `backward` gives the result `upstream`, lists the graph, and calls each rule; the rule "
    "reads the result's gradient when it runs, and adds it to the inputs.",
)
RULE_IS_NONE = Mistake(
    "rule-is-none",
    "`backward` calls a rule that is None. A leaf has no rule, so skip it. And an op must store "
    "the function itself: `rule`, not `rule()`.",
)
ADDS_TO_NONE = Mistake(
    "adds-to-none",
    "You add to a `.grad` that is still None. Start it as zeros, or store the first gradient "
    "that arrives and add only the later ones.",
)
INTEGER_GRAD = Mistake(
    "integer-gradient",
    "A `.grad` is an array of integers, so `+=` cannot put floats in it. Make it from `self.data`, "
    "which is float64, and not from the argument.",
)
RULE_LOST = Mistake(
    "rule-lost",
    "`a` is an input of two ops, and only one of their rules runs. A rule belongs to the op's "
    "result. If it is stored on an input, the next op replaces it.",
)
AVERAGED = Mistake(
    "broadcast-averaged",
    "The gradient of a broadcast operand is the mean over its copies. It should be their sum.",
)
LAST_AXES = Mistake(
    "wrong-axis-summed",
    "You sum the gradient over its last axis. Broadcasting puts new axes at the front.",
)
ONE_SIDE = Mistake(
    "one-operand-summed",
    "Broadcasting is undone for the right operand, but not for the left one. Each gradient must "
    "be summed to the shape of its own operand.",
)
ONE_NEW_AXIS = Mistake(
    "one-new-axis-only",
    "One new axis works, but an operand of shape `()` that gets two does not. Sum over axis 0 "
    "for as long as the gradient has more axes than the operand.",
)
BOTH_KINDS = Mistake(
    "new-and-stretched-axes",
    "Here an operand has both new and stretched axes, and its gradient does not fit it. In every "
    "op, `-` too, first sum the new axes away. Only then do the other axes line up with its shape.",
)
PRODUCT_NOT_SUMMED = Mistake(
    "product-not-summed",
    "Broadcasting works in `+`, but not in `*`. For each factor, first multiply the upstream "
    "gradient by the other factor. Then sum that product to the factor's own shape.",
)
ALL_SUMMED = Mistake(
    "every-axis-summed",
    "The gradient of a broadcast operand is summed over every axis. Give `sum` an `axis`.",
)
CALLS_ITSELF = Mistake(
    "op-calls-itself",
    "`+` or `*` calls itself without end. Inside the op, compute with `.data` of both operands.",
)
NO_RESULT = Mistake("op-returns-none", "`+` or `*` gives None. Each must return its new tensor.")
LEAF_AS_RESULT = Mistake(
    "leaf-as-result",
    "`backward` looks inside something that is None. A leaf was made by no op, so it has no "
    "inputs and no rule. Does your pass stop there?",
)
NOT_YET = Mistake(
    "gradient-not-there",
    "Your code reads a gradient that is not there. The result must get `upstream` first, and the "
    "rules must run from there to the leaves. A rule reads the gradient of its result, not of its "
    "input. And does each helper return its gradient?",
)
GRAD_IS_NUMBER = Mistake(
    "gradient-is-a-number",
    "A plain number, such as 0 or 1, stands where your code expects an array. A gradient is an "
    "array with the shape of its tensor, from the start.",
)

_OF_AN_ARRAY = "(ndim|shape|sum|reshape|copy)"
_OPERATORS = {
    RULE_IS_NONE: error_says("'NoneType' object is not callable"),
    ADDS_TO_NONE: error_says(r"for \+=?: 'NoneType' and"),
    INTEGER_GRAD: error_says(r"Cannot cast ufunc.*to dtype\('int"),
    NOT_YET: error_says(
        rf"'NoneType' object has no attribute '{_OF_AN_ARRAY}'|for \*: .*'NoneType'"
    ),
    GRAD_IS_NUMBER: error_says(f"'(int|float)' object has no attribute '{_OF_AN_ARRAY}'"),
    NO_REFLECTION: error_says("unsupported operand.*'(int|float)' and 'Tensor'"),
    NO_OPERATOR: error_says("operand type.*: 'Tensor'( and '(Tensor|int|float)'|$)"),
}


def formula(kind: str, code: str, mistakes: dict[Mistake, Any], **inputs: Any) -> Case:
    """The same line is right for NumPy's arrays, so it is its own oracle."""
    compiled = compile(code, "<oracle>", "eval")
    return gradient(kind, code, lambda **at: eval(compiled, at), _OPERATORS | mistakes, **inputs)


def diamond(kind: str, last_line: str, *shape: int) -> Case:
    """`last_line` is `h + h * c * c` in some order: `h` has a short path and a long one."""

    def counted(*counts: tuple[int, int]) -> cases.when:
        return cases.when(
            lambda got, a, b, c, upstream: any(
                close(got["a"], upstream * b * (short + long * c * c)) for short, long in counts
            )
        )

    return gradient(
        kind,
        f"h = a * b\n{last_line}",
        lambda a, b, c: a * b * (1 + c * c),
        {TOO_EARLY: counted((1, 0), (0, 1)), RUNS_TWICE: counted((2, 1), (1, 2), (2, 2))},
        **dict.fromkeys("abc", normal(*shape)),
    )


def _summed(a: np.ndarray, b: np.ndarray, upstream: np.ndarray, how: Callable = np.sum) -> Any:
    """The gradients of `a + b`. As a prediction, it rules a mistake out if they are wrong."""

    def shrunk(shape: tuple[int, ...]) -> np.ndarray:
        padded = (1,) * (upstream.ndim - len(shape)) + shape
        return how(upstream, tuple(at for at, size in enumerate(padded) if size == 1)).reshape(
            shape
        )

    return {"a": shrunk(a.shape), "b": shrunk(b.shape)}


def broadcast_sum(
    kind: str, left: tuple[int, ...], right: tuple[int, ...], mistakes: dict[Mistake, Any]
) -> Case:
    def has_the_total(got: Any, upstream: np.ndarray, **operands: np.ndarray) -> bool:
        return any(got[x].size > 1 and np.allclose(got[x], upstream.sum()) for x in operands)

    known = {
        AVERAGED: lambda **at: _summed(**at, how=np.mean),
        ALL_SUMMED: cases.when(has_the_total),
        PRODUCT_NOT_SUMMED: _summed,
    }
    return formula(kind, "a + b", known | mistakes, a=normal(*left), b=normal(*right))


def _one_rule_ran(got: Any, a: Any, b: Any, c: Any, upstream: Any) -> bool:
    return any(
        is_nothing(got[lost]) and close(got[kept], upstream * a) for lost, kept in ("bc", "cb")
    )


def _one_use_counted(got: Any, a: Any, b: Any, c: Any, upstream: Any) -> bool:
    both_ran = close(got["b"], upstream * a) and close(got["c"], upstream * a)
    return both_ran and any(close(got["a"], upstream * other) for other in (b, c))


def _only_the_last_op(got: Any, **inputs: Any) -> bool:
    return is_nothing(got["a"]) and not is_nothing(got["c"])


_REFLECTED = {REFLECTS_ITSELF: error_says("maximum recursion")}
_PAIR: dict[str, Any] = {"a": normal(3), "b": normal(3)}

TENSOR = stage(
    "tensor",
    "A tensor",
    22,
    after=(),
    targets=("Tensor",),
    hints=(
        "Decide first what a result remembers. It needs its inputs, and a way to turn its own "
        "gradient into theirs. A function that is defined inside the op can do that, since it "
        "still sees the op's variables.",
        "`backward` has two parts. First list the tensors of the graph, each after all of its "
        "inputs, with a set of those that you have seen. Then go through that list from its end.",
        "Let one method add a gradient to a tensor. It sums over axis 0 while there are too many "
        "axes, then over each axis where the tensor has size 1. Then no op needs to know about "
        "broadcasting. And `-` needs no rule of its own, if you have `+` and `*`.",
    ),
    cases=(
        cases.value(
            "a tensor from whole numbers",
            "Tensor([[1, 2], [3, 4]]).data",
            cases.array(np.array([[1.0, 2], [3, 4]])),
            mistakes={
                NOT_FLOAT64: cases.when(lambda got: getattr(got, "dtype", None) != "float64")
            },
        ),
        cases.value(
            "values, with no backward pass",
            "a, b = Tensor(np.array([1.0, 2.0])), Tensor([5.0, 3.0])\n(a * b + a).data",
            cases.array(np.array([6.0, 8])),
            mistakes=_OPERATORS
            | {NO_RESULT: error_says("'NoneType'"), CALLS_ITSELF: error_says("maximum recursion")},
        ),
        formula(
            "a sum",
            "a + b",
            {
                PASS_IDLE: cases.when(nothing_arrived),
                NOT_RECORDED: _summed,
                LEAF_AS_RESULT: error_says(
                    f"'NoneType' object (is not iterable|has no attribute '(?!{_OF_AN_ARRAY}))"
                ),
            },
            **_PAIR,
        ),
        formula(
            "a product",
            "a * b",
            {OWN_FACTOR: lambda a, b, upstream: {"a": upstream * a, "b": upstream * b}},
            **_PAIR,
        ),
        formula(
            "two ops in a row",
            "(a + b) * c",
            {STOPS_EARLY: cases.when(_only_the_last_op)},
            c=normal(3),
            **_PAIR,
        ),
        cases.value(
            "backward with no argument",
            "a, b = Tensor(3.0), Tensor(-2.0)\n(a * b).backward()\nfloat(a.grad), float(b.grad)",
            (-2.0, 3.0),
            mistakes={
                NO_DEFAULT: error_says(f"required positional|NoneType|attribute '{_OF_AN_ARRAY}'")
            },
        ),
        formula(
            "a tensor plus itself", "a + a", {OVERWRITTEN: gradients_of(lambda a: a)}, a=normal(3)
        ),
        formula(
            "a tensor times itself",
            "a * a",
            {OVERWRITTEN: gradients_of(lambda a: a * a / 2)},
            a=normal(3),
        ),
        formula(
            "a leaf in two products",
            "a * b + a * c",
            {RULE_LOST: cases.when(_one_rule_ran), OVERWRITTEN: cases.when(_one_use_counted)},
            c=normal(3),
            **_PAIR,
        ),
        diamond("a diamond, with the short path first", "h + h * c * c", 3),
        diamond("a diamond, with the long path first", "c * (c * h) + h", 3),
        cases.value(
            "two passes into the same leaves",
            """
            a, b = Tensor([1.0, 2.0]), Tensor([3.0, 4.0])
            (a + b).backward(np.array([1.0, 2.0]))
            (a * Tensor([10.0, 10.0])).backward()
            np.copy(a.grad), np.copy(b.grad)
            """,
            (cases.array(np.array([11.0, 12])), cases.array(np.array([1.0, 2]))),
            mistakes={
                REPLACED: (np.full(2, 10), np.array([1, 2])),
                OLD_GRAPH: (np.array([12, 14]), np.array([2, 4])),
                OTHERS_CLEARED: cases.when(lambda got: is_nothing(got[1]) and got[0].all()),
                ALIASED: (np.array([11, 12]),) * 2,
                **_OPERATORS,
            },
        ),
        broadcast_sum(
            "a square matrix plus a row",
            (3, 3),
            (3,),
            {
                NEW_AXES: MISFIT,
                LAST_AXES: lambda a, b, upstream: {"b": upstream.sum(1)},
                ONE_SIDE: _summed,
                ONE_NEW_AXIS: _summed,
            },
        ),
        broadcast_sum(
            "a row plus a matrix", (3,), (2, 3), {ONE_SIDE: MISFIT, ONE_NEW_AXIS: _summed}
        ),
        broadcast_sum("shape () plus a matrix", (), (2, 3), {ONE_NEW_AXIS: MISFIT}),
        broadcast_sum("a column plus a row", (2, 1), (1, 3), {STRETCHED_AXES: MISFIT}),
        formula(
            "shape () times a matrix",
            "a * b",
            {PRODUCT_NOT_SUMMED: MISFIT},
            a=normal(),
            b=normal(2, 3),
        ),
        formula(
            "a column times a row",
            "a * b",
            {PRODUCT_NOT_SUMMED: MISFIT},
            a=normal(2, 1),
            b=normal(1, 3),
        ),
        formula("a minus sign", "-a", {MINUS_LOST: gradients_of(lambda a: a)}, a=normal(3)),
        formula(
            "a difference", "a - b", {MINUS_LOST: lambda a, b, upstream: {"b": upstream}}, **_PAIR
        ),
        formula("numbers on the right", "(a * 3 + 2.5) - 1", {}, a=normal(3)),
        formula("numbers on the left", "2 + 0.5 * a", _REFLECTED, a=normal(3)),
        formula(
            "a number minus a tensor",
            "5 - a",
            {BACKWARDS: lambda a, upstream: {"result": a - 5}, **_REFLECTED},
            a=normal(3),
        ),
        used_twice("a sum", "({a} + {b})", lambda a, b: a + b, **_PAIR),
        used_twice("a product", "{a} * {b}", lambda a, b: a * b, **_PAIR),
        used_twice("a difference", "({a} - {b})", lambda a, b: a - b, **_PAIR),
        used_twice("a minus sign", "(-{a})", lambda a: -a, a=normal(3)),
        formula(
            "results that are broadcast in several axes",
            "(a * 2 + b * 3) - (c * a)",
            {BOTH_KINDS: MISFIT},
            a=normal(3, 1),
            b=normal(2, 1, 2),
            c=normal(1, 1, 1),
        ),
        cases.value(
            "forty doublings",
            """
            x = y = Tensor(1.0)
            for _ in range(40):
                y = y + y
            y.backward()
            float(x.grad)
            """,
            2.0**40,
            mistakes={EVERY_PATH: cases.when(lambda got: isinstance(got, Endless)), **_OPERATORS},
        ),
    ),
)
