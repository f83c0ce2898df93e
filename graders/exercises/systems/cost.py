"""The FLOPs and the bytes of one op."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case, normal
from graders.exercises.nn.models import variants

HALF = Mistake(
    "no-additions", "A product's FLOPs are half of what they should be. Count the additions too."
)
WRONG_SIZE = Mistake(
    "wrong-inner-size",
    "Each entry of a product is a sum along the last dimension of the first input. Your count "
    "takes the length of that sum from another dimension.",
)
NO_BATCH = Mistake(
    "batch-not-counted", "You count one product of the batch. Every entry of the result counts."
)
ELEMENTS = Mistake("elements-for-bytes", "You count elements. Each takes `element_size()` bytes.")
ONE_SIZE = Mistake(
    "one-element-size", "Not every element takes the same bytes. Ask each tensor for its own size."
)
NOT_WRITTEN = Mistake("result-not-counted", "The bytes of the result are missing: it is written.")
FIRST_ONLY = Mistake("first-input-only", "Only the first input's bytes count. All are read.")
BY_RESULT = Mistake(
    "flops-of-result",
    "A sum has a small result, but works on every entry of its input. Use the largest tensor.",
)
BY_INPUTS = Mistake(
    "flops-of-inputs", "Broadcasting can make the result the largest tensor. Include it."
)
VIEW_COSTS = Mistake("view-costs", "A view reads and writes no element, so both numbers are 0.")
_PREDICTED = (HALF, NO_BATCH, ELEMENTS, NOT_WRITTEN, FIRST_ONLY, BY_RESULT, BY_INPUTS)


def _cost(kind: str, inputs: list[Any], result: Any, mistake: Mistake | None) -> tuple[int, int]:
    if kind == "view" and mistake is not VIEW_COSTS:
        return 0, 0
    counted = inputs[: 1 if mistake is FIRST_ONLY else None] + [result][mistake is NOT_WRITTEN :]
    moved = sum(x.size if mistake is ELEMENTS else x.nbytes for x in counted)
    if kind != "product":
        among: dict[Mistake | None, list[Any]] = {BY_RESULT: [result], BY_INPUTS: inputs}
        return max(x.size for x in among.get(mistake, [*inputs, result])), moved
    entries = int(np.prod(result.shape[-2:])) if mistake is NO_BATCH else result.size
    return (1 if mistake is HALF else 2) * inputs[0].shape[-1] * entries, moved


def cost_case(name: str, kind: str, expression: str, **tensors: Any) -> Case:
    """`expression` means the same for tensors and for arrays."""

    def model(mistake: Mistake | None = None, **arrays: Any) -> tuple[int, int]:
        return _cost(kind, list(arrays.values()), np.asarray(eval(expression, {}, arrays)), mistake)

    def one_size(got: Any, **arrays: Any) -> bool:
        flops, elements = model(ELEMENTS, **arrays)
        return got[0] == flops and got[1] in [size * elements for size in (1, 2, 4, 8)]

    def other_size(got: Any, **arrays: Any) -> bool:
        (flops, moved), length = model(**arrays), arrays["a"].shape[-1]
        sizes = {size for each in arrays.values() for size in each.shape} - {length}
        return kind == "product" and got[1] == moved and got[0] * length / flops in sizes

    mistakes = variants(model, *_PREDICTED, VIEW_COSTS)
    mistakes |= {ONE_SIZE: cases.when(one_size), WRONG_SIZE: cases.when(other_size)}
    code = f'op_cost("{kind}", ({", ".join(tensors)},), {expression})'
    return cases.value(name, code, model, mistakes=mistakes, **tensors)


def floats(*shape: int) -> Any:
    return normal(*shape, dtype=np.float32)


COST = Piece(
    id="systems-cost",
    title="The cost of an op",
    points=8,
    module="autograd_lib.profiler",
    targets=("op_cost",),
    hints=(
        "Deal with a view first. For the two other kinds, the bytes are counted in the same way.",
        "`[*inputs, result]` is a list of all the tensors. For a product, look at one entry of "
        "the result: how many pairs of numbers were multiplied for it?",
    ),
    cases=(
        cost_case("a product of matrices", "product", "a @ b", a=floats(2, 3), b=floats(3, 5)),
        cost_case("a batch of products", "product", "a @ b", a=normal(3, 1, 4), b=normal(4, 2)),
        cost_case("a matrix and a vector", "product", "a @ b", a=floats(2, 3), b=floats(3)),
        cost_case("a vector and a batch", "product", "a @ b", a=floats(3), b=floats(2, 3, 1)),
        cost_case("a sum", "other", "a.sum(0)", a=normal(3, 2, dtype=np.float16)),
        cost_case("broadcasting, to bools", "other", "a > b", a=floats(3, 1), b=floats(4)),
        cost_case("a view", "view", "a.T", a=floats(2, 3)),
    ),
)
