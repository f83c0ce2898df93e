"""The third stage: ops whose result has another shape than their input."""

from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case, normal
from graders.exercises.scratch.common import MISFIT, close, error_says, gradient, stage, used_twice
from graders.exercises.scratch.elementwise import ELEMENTWISE
from graders.exercises.scratch.tensor import TENSOR

PRODUCT_MISFITS = Mistake(
    "product-does-not-fit",
    "The shapes do not fit in `matmul` or in its rule. Write down those of `a`, `b` and the "
    "upstream gradient. Each gradient is one matrix product, with the other operand transposed.",
)
NOT_SPREAD = Mistake(
    "not-spread",
    "The gradient of `reduce_sum` does not have the shape of `x`. Every entry that went into a sum "
    "gets that sum's gradient, so broadcast it to the whole shape.",
)
AXIS_NOT_BACK = Mistake(
    "axis-not-put-back",
    "The gradient of `reduce_sum` is spread along the wrong axis, or does not fit. Put the summed "
    "axis back where it was, with size 1, before you broadcast.",
)
AXIS_TWICE = Mistake(
    "axis-put-back-twice",
    "With `keepdims=True`, the summed axis is still in the upstream gradient. Do not add it again.",
)
NO_AXIS = Mistake(
    "axis-none", "`axis` may be None, which sums everything. Your rule treats it as a number."
)
KEEPDIMS_IGNORED = Mistake("keepdims-ignored", "The result's shape does not follow `keepdims`.")
AXIS_IGNORED = Mistake("axis-ignored", "`reduce_sum` adds up everything, though an axis is given.")
NOT_RESHAPED = Mistake(
    "not-reshaped-back", "The rule of `reshape` must give the gradient the shape that `x` had."
)
NOT_PLACED = Mistake(
    "not-placed",
    "The gradient of `index` needs the shape of `x`. Start from zeros, and add the upstream "
    "gradient at the places that were picked.",
)
REPEATS_LOST = Mistake(
    "repeats-lost",
    "An entry that was picked twice gets only one of its gradients. `total[key] += grad` writes "
    "each place once. `np.add.at` adds every time.",
)


def product_case(kind: str, rows: int, inner: int, columns: int) -> Case:
    def misfits(got: Any, **inputs: Any) -> bool:
        return error_says("matmul:|not aligned").test(got) or MISFIT.test(got, **inputs)

    mistakes = {PRODUCT_MISFITS: cases.when(misfits)}
    a, b = normal(rows, inner), normal(inner, columns)
    return gradient(kind, "matmul(a, b)", lambda a, b: a @ b, mistakes, a=a, b=b)


def sum_case(kind: str, shape: tuple[int, ...], **options: Any) -> Case:
    axis, keepdims = options.get("axis"), options.get("keepdims", False)

    def along_the_last(got: Any, x: np.ndarray, upstream: np.ndarray) -> bool:
        return MISFIT.test(got, x=x) or close(got["x"], np.broadcast_to(upstream, shape))

    mistakes: dict[Mistake, Any] = {
        KEEPDIMS_IGNORED: cases.when(
            lambda got, x, upstream: close(got["result"], x.sum(axis, keepdims=not keepdims))
        )
    }
    if axis is None:
        mistakes |= {NOT_SPREAD: MISFIT, NO_AXIS: error_says("NoneType")}
    else:
        mistakes[AXIS_IGNORED] = lambda x, upstream: {"result": x.sum(keepdims=keepdims)}
        if keepdims:
            mistakes[AXIS_TWICE] = error_says("more dimensions|broadcast")
        else:
            mistakes[AXIS_NOT_BACK] = cases.when(along_the_last)
    code = f"reduce_sum(x{''.join(f', {name}={value}' for name, value in options.items())})"
    return gradient(kind, code, lambda x: x.sum(**options), mistakes, x=normal(*shape))


def reshape_case(kind: str, before: tuple[int, ...], after: tuple[int, ...]) -> Case:
    code, mistakes = f"reshape(x, {after})", {NOT_RESHAPED: MISFIT}
    return gradient(kind, code, lambda x: x.reshape(after), mistakes, x=normal(*before))


def index_case(kind: str, shape: tuple[int, ...], key: Any) -> Case:
    def written_once(x: np.ndarray, upstream: np.ndarray) -> dict[str, np.ndarray]:
        total = np.zeros(shape)
        total[key] = upstream
        return {"x": total}

    mistakes = {NOT_PLACED: MISFIT, REPEATS_LOST: written_once}
    return gradient(kind, f"index(x, {key})", lambda x: x[key], mistakes, x=normal(*shape))


SHAPES = stage(
    "shapes",
    "Ops that change the shape",
    12,
    after=(TENSOR, ELEMENTWISE),
    targets=("matmul", "reduce_sum", "reshape", "index"),
    hints=(
        "A gradient has the shape of its tensor. For each op, write down the shape that the rule "
        "gets and the shape that it must give. Often only one way leads from one to the other.",
        "For $C = AB$ with the upstream gradient $G$, the gradients are $G B^T$ and $A^T G$.",
        "For `reduce_sum`, reshape the gradient to the shape that `keepdims=True` would give, then "
        "use `np.broadcast_to`. For `index`, call `np.add.at` on an array of zeros.",
    ),
    cases=(
        product_case("a matrix product", 2, 3, 4),
        product_case("a product of square matrices", 2, 2, 2),
        sum_case("the sum of everything", (2, 3)),
        sum_case("a sum over axis 0", (2, 3), axis=0),
        sum_case("a sum over axis 1 of a square", (3, 3), axis=1),
        sum_case("a sum over a negative axis", (2, 3, 1), axis=-2),
        sum_case("a sum that keeps its axis", (2, 3), axis=1, keepdims=True),
        sum_case("the sum of everything, keeping the axes", (2, 3), keepdims=True),
        reshape_case("reshape, with a size of -1", (2, 3), (3, -1)),
        index_case("one row", (3, 2), 1),
        index_case("a slice", (4,), slice(1, 3)),
        index_case("a row that is picked twice", (3, 2), [0, 2, 0]),
        index_case("one entry from each row", (2, 3), ([0, 1], [2, 0])),
        used_twice(
            "matmul", "matmul({a}, {b})", lambda a, b: a @ b, a=normal(1, 2), b=normal(2, 3)
        ),
        used_twice("reduce_sum", "reduce_sum({x}, 0)", lambda x: x.sum(0), x=normal(2, 2)),
        used_twice("reshape", "reshape({x}, (4,))", lambda x: x.ravel(), x=normal(2, 2)),
        used_twice("index", "index({x}, [2, 0])", lambda x: x[[2, 0]], x=normal(3)),
    ),
)
