"""The fourth stage: modules that find their parameters, and a linear layer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case, normal
from graders.exercises.scratch.common import error_says, gives, gradient, is_nothing, stage
from graders.exercises.scratch.elementwise import ELEMENTWISE
from graders.exercises.scratch.shapes import SHAPES
from graders.exercises.scratch.tensor import TENSOR

NOT_CALLABLE = Mistake(
    "call-missing", "`module(x)` needs a method `__call__`, which returns what `forward` returns."
)
ONE_INPUT = Mistake("one-input-only", "`__call__` must hand on all its arguments, however many.")
NOT_NESTED = Mistake(
    "modules-skipped", "`parameters` misses the tensors inside an attribute that is a module."
)
NONE_FOUND = Mistake(
    "no-parameters-found",
    "`parameters` finds no tensor at all. It must look at the attributes' values, "
    "`vars(self).values()`: a loop over the dict itself gives only their names.",
)
LISTS_SKIPPED = Mistake(
    "lists-skipped",
    "`parameters` misses something inside a list. Treat each item as you treat an attribute: it "
    "may be a tensor, a module, another list, or none of these.",
)
NOT_A_MODULE = Mistake(
    "parameters-of-anything",
    "You ask something that is not a module for its `parameters`. Test the type of each "
    "attribute first, and that of each item of a list.",
)
REPEATED = Mistake(
    "listed-twice", "A tensor that is held twice is listed twice, so it would get two updates."
)
NOT_TENSORS = Mistake(
    "not-only-tensors",
    "`parameters` lists or enters something that is not a tensor. Leave out other attributes, "
    "and list the tensors themselves, not their `.data`.",
)
OUT_IN = Mistake("weight-transposed", "Here `weight` has the shape `(n_in, n_out)`.")
NOT_MATMUL = Mistake(
    "not-x-times-weight",
    "The layer needs the matrix product of `x` and `weight`, in that order, with no transpose. "
    "`*` multiplies entry by entry.",
)
NO_BIAS = Mistake("bias-unused", "The layer does not add its bias.")
WEIGHTS_CUT = Mistake(
    "parameter-outside-graph",
    "No gradient reaches a parameter. It must be a leaf, not the result of an op. And `forward` "
    "must compute with the tensor itself, and not with its `.data`.",
)
UNSCALED = Mistake("weights-unscaled", "The weights have a standard deviation of 1. Scale them.")
NO_ROOT = Mistake(
    "variance-for-deviation", "`2 / n_in` is the variance. The standard deviation is its root."
)
FAN_OUT = Mistake("scaled-by-outputs", "The weights are scaled by `n_out`. Use `n_in`.")
NO_GAIN = Mistake("gain-missing", "The variance of your weights is `1 / n_in`, not `2 / n_in`.")
NOT_CENTRED = Mistake(
    "weights-not-centred", "No weight is negative. `rng.random` gives numbers from 0 to 1."
)
OTHER_RANDOMNESS = Mistake(
    "rng-unused", "The random numbers do not come from `rng`. Draw all of them from it."
)
BIAS_START = Mistake("bias-not-zero", "The bias should start as zeros, with the shape `(n_out,)`.")

_BOX = """
class Box(Module):
    def __init__(self, first, second):
        super().__init__()
        self.first, self.second = first, second

a, b, c = Tensor(1), Tensor(2), Tensor(3)
"""


def parameters_case(kind: str, box: str, found: str, mistakes: dict[Mistake, Any]) -> Case:
    """`found` has the names of the tensors, so the result shows which are missing."""
    names = 'names = {id(a): "a", id(b): "b", id(c): "c"}'
    listing = f'sorted(names.get(id(each), "something else") for each in {box}.parameters())'
    stranger = cases.when(lambda got: "something else" in got)
    known = {NOT_TENSORS: stranger, NOT_A_MODULE: error_says("has no attribute 'parameters'")}
    code = f"{_BOX}{names}\n{listing}"
    return cases.value(kind, code, list(found), mistakes=known | mistakes)


def forward_case(kind: str, rows: int, n_in: int, n_out: int) -> Case:
    def parameter_missed(got: Any, **inputs: Any) -> bool:
        return is_nothing(got["weight"]) or is_nothing(got["bias"])

    return gradient(
        kind,
        f"layer = Linear({n_in}, {n_out}, np.random.default_rng(0))\n"
        "layer.weight, layer.bias = weight, bias\nlayer(x)",
        lambda x, weight, bias: x @ weight + bias,
        {
            NO_BIAS: lambda x, weight, bias, upstream: {"result": x @ weight},
            WEIGHTS_CUT: cases.when(parameter_missed),
            NOT_MATMUL: error_says(
                rf"matmul:|not aligned|together with shapes \({rows},{n_in}\) \({n_in},{n_out}\)"
            ),
        },
        x=normal(rows, n_in),
        weight=normal(n_in, n_out),
        bias=normal(n_out),
    )


def spread_case(kind: str, n_in: int, n_out: int) -> Case:
    def has(variance: float) -> Callable[[tuple[float, float]], bool]:
        return lambda got: abs(got[0]) < 0.1 * got[1] and abs(got[1] ** 2 / variance - 1) < 0.1

    variances = {UNSCALED: 1, NO_ROOT: (2 / n_in) ** 2, FAN_OUT: 2 / n_out, NO_GAIN: 1 / n_in}
    return cases.holds(
        kind,
        f"weight = Linear({n_in}, {n_out}, np.random.default_rng(seed)).weight.data\n"
        "float(weight.mean()), float(weight.std())",
        lambda got, seed: has(2 / n_in)(got),
        f"the weights have a mean near 0, and a standard deviation near {np.sqrt(2 / n_in):.3f}",
        mistakes={
            NOT_CENTRED: cases.when(lambda got, seed: got[0] > got[1] > 0),
            **{
                mistake: cases.when(lambda got, seed, variance=variance: has(variance)(got))
                for mistake, variance in variances.items()
            },
        },
        seed=lambda rng: int(rng.integers(1000)),
    )


LAYERS = stage(
    "layers",
    "Module and Linear",
    11,
    after=(TENSOR, ELEMENTWISE, SHAPES),
    targets=("Module", "Linear"),
    hints=(
        "`vars(self)` is a dict of an object's attributes. Look at each value: is it a tensor, a "
        "module, a list, or none of these?",
        "A module can ask its inner modules for their parameters. To list each tensor once, keep "
        "a set of the `id`s that you have listed.",
        "`rng.standard_normal(shape)` has a standard deviation of 1. Scale the array first, and "
        "then make the tensor, so that the weight is a leaf.",
    ),
    cases=(
        cases.value(
            "calling a module with two inputs",
            """
            class Product(Module):
                def forward(self, a, b):
                    return a * b

            float(Product()(Tensor(2), Tensor(3)).data)
            """,
            6.0,
            mistakes={
                NOT_CALLABLE: error_says("not callable|NoneType"),
                ONE_INPUT: error_says("positional argument"),
            },
        ),
        parameters_case(
            "two tensors", "Box(a, b)", "ab", {NONE_FOUND: cases.when(lambda got: got == [])}
        ),
        parameters_case("attributes that are not tensors", "Box(a, np.ones(2))", "a", {}),
        parameters_case(
            "modules inside modules",
            'Box(a, Box(Box(b, "name"), c))',
            "abc",
            {NOT_NESTED: gives(["a"], ["a", "c"])},
        ),
        parameters_case(
            "a list of tensors and modules",
            "Box(a, [b, Box(c, None), 7])",
            "abc",
            {LISTS_SKIPPED: gives(["a"], ["a", "b"], ["a", "c"])},
        ),
        parameters_case(
            "lists inside a list",
            "Box(a, [[b], [[Box(c, None)]]])",
            "abc",
            {LISTS_SKIPPED: gives(["a"], ["a", "b"])},
        ),
        parameters_case(
            "a tensor that is held twice", "Box(a, Box(b, a))", "ab", {REPEATED: list("aab")}
        ),
        cases.value(
            "the parameters of a Linear, asked for twice",
            """
            layer = Linear(3, 2, np.random.default_rng(0))
            layer.parameters()
            layer.weight.data.shape, layer.bias.data.tolist(), len(list(layer.parameters()))
            """,
            ((3, 2), [0.0, 0.0], 2),
            mistakes={
                OUT_IN: cases.when(lambda got: got[0] == (2, 3)),
                BIAS_START: cases.when(lambda got: got[1] != [0, 0]),
            },
        ),
        forward_case("a Linear, forward and backward", 4, 3, 2),
        cases.value(
            "the layer's own parameters get gradients",
            """
            layer = Linear(2, 1, np.random.default_rng(0))
            layer(Tensor([[3, 4]])).backward()
            layer.weight.grad, layer.bias.grad
            """,
            (cases.array(np.array([[3.0], [4]])), cases.array(np.ones(1))),
            mistakes={WEIGHTS_CUT: cases.when(lambda got: any(map(is_nothing, got)))},
        ),
        spread_case("the first weights", 8, 2000),
        cases.value(
            "the same weights from the same seed, and others from another",
            """
            a, b, c = (Linear(3, 2, np.random.default_rng(seed)).weight for seed in (1, 1, 2))
            np.array_equal(a.data, b.data), np.array_equal(a.data, c.data)
            """,
            (True, False),
            mistakes={OTHER_RANDOMNESS: gives((False, False), (True, True))},
        ),
    ),
)
