"""The first stage: a tensor with arithmetic, broadcasting and a backward pass."""

from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case, normal
from graders.errors import Endless
from graders.exercises.scratch.common import (
    MISFIT,
    NEW_AXES,
    OVERWRITTEN,
    STRETCHED_AXES,
    close,
    error_says,
    gradient,
    gradients_of,
    is_nothing,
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
NUMBER_NOT_WRAPPED = Mistake(
    "number-as-tensor",
    "An operand is a plain number, and your code treats it as a tensor. Make a tensor of it first.",
)
BACKWARDS = Mistake(
    "subtraction-backwards", "`5 - a` gives `a - 5`. In `__rsub__`, `self` is the right operand."
)
MINUS_LOST = Mistake("minus-lost", "In `a - b`, the gradient of `b` needs a minus sign.")
OWN_FACTOR = Mistake(
    "own-factor", "In a product, the gradient of each factor uses the value of the other one."
)
NO_DEFAULT = Mistake(
    "no-default-upstream", "`backward()` with no argument must start from a gradient of ones."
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

_OPERATORS = {
    NUMBER_NOT_WRAPPED: error_says("'(int|float)' object has no attribute"),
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


def _only_the_last_op(got: Any, **inputs: Any) -> bool:
    return is_nothing(got["a"]) and not is_nothing(got["c"])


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
            mistakes=_OPERATORS,
        ),
        formula("a sum", "a + b", {}, **_PAIR),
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
            mistakes={NO_DEFAULT: error_says("required positional|NoneType")},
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
        diamond("a diamond, with the short path first", "h + h * c * c", 3),
        diamond("a diamond, with the long path first", "c * (c * h) + h", 3),
        cases.value(
            "two passes into the same leaves",
            """
            a, b = Tensor([1.0, 2.0]), Tensor([3.0, 4.0])
            (a + b).backward(np.array([1.0, 2.0]))
            (a * Tensor([10.0, 10.0])).backward()
            a.grad, b.grad
            """,
            (cases.array(np.array([11.0, 12])), cases.array(np.array([1.0, 2]))),
            mistakes={
                REPLACED: (np.full(2, 10), np.array([1, 2])),
                ALIASED: (np.array([11, 12]),) * 2,
            },
        ),
        formula(
            "a row added to a matrix", "a + b", {NEW_AXES: MISFIT}, a=normal(2, 3), b=normal(3)
        ),
        formula("shape () times a matrix", "a * b", {NEW_AXES: MISFIT}, a=normal(), b=normal(2, 3)),
        formula(
            "a column times a row",
            "a * b",
            {STRETCHED_AXES: MISFIT},
            a=normal(2, 1),
            b=normal(1, 3),
        ),
        formula(
            "a difference", "a - b", {MINUS_LOST: lambda a, b, upstream: {"b": upstream}}, **_PAIR
        ),
        formula("a minus sign", "-a", {}, a=normal(3)),
        formula("numbers on the right", "(a * 3 + 2.5) - 1", {}, a=normal(3)),
        formula("numbers on the left", "2 + 0.5 * a", {}, a=normal(3)),
        formula(
            "a number minus a tensor",
            "5 - a",
            {BACKWARDS: lambda a, upstream: {"result": a - 5}},
            a=normal(3),
        ),
        used_twice("a sum", "({a} + {b})", lambda a, b: a + b, **_PAIR),
        used_twice("a product", "{a} * {b}", lambda a, b: a * b, **_PAIR),
        used_twice("a difference", "({a} - {b})", lambda a, b: a - b, **_PAIR),
        used_twice("a minus sign", "(-{a})", lambda a: -a, a=normal(3)),
        formula(
            "results that are broadcast in several axes",
            "(a * 2 + b * 3) - (c * a)",
            {STRETCHED_AXES: MISFIT},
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
            mistakes={EVERY_PATH: cases.when(lambda got: isinstance(got, Endless))},
        ),
    ),
)
