"""Fan-in, fan-out and a layer's starting values."""

import math
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says

SWAPPED = Mistake(
    "fans-swapped", "Fan-in and fan-out are swapped. A weight's shape is (out, in, ...)."
)
NO_KERNEL = Mistake(
    "kernel-ignored", "The kernel is left out. Each of its entries is one more term."
)
KERNEL_SIDE = Mistake("kernel-side", "You use one side of the kernel. Count all of its entries.")
KERNEL_SUM = Mistake(
    "kernel-summed", "The kernel's sizes are added. Its number of entries is their product."
)
KERNEL_COUNT = Mistake(
    "kernel-miscounted",
    "The kernel's entries are counted wrongly. Their number is the product of all its sizes, "
    "whatever they are and however many there are.",
)
BY_FAN_OUT = Mistake(
    "bound-from-fan-out", "The bound comes from the number of outputs. Use the fan-in."
)
BOUND_NO_KERNEL = Mistake(
    "bound-ignores-kernel", "The bound leaves out the kernel. It comes from the whole fan-in."
)
WEIGHT_SKIPPED = Mistake(
    "weight-skipped", "When `bias` is None, the weight is not filled. It must always be."
)
NO_ROOT = Mistake("no-square-root", "The bound is 1 / fan-in. The square root is missing.")
NOT_INVERTED = Mistake("bound-inverted", "The bound grows with the fan-in. It should shrink.")
POSITIVE = Mistake("positive-only", "All the values are positive. The range is centred on 0.")
UNTOUCHED = Mistake(
    "not-in-place",
    "The weight still has its old values. Fill it in place: `name = ...` only changes a local "
    "name.",
)
BIAS_LEFT = Mistake(
    "bias-not-drawn", "The weight is right, but the bias is not random. It follows the same rule."
)
BIAS_BOUND = Mistake(
    "bias-bound",
    "The weight is right, but the bias has another range. Both use the weight's fan-in.",
)
NEEDS_BIAS = Mistake("bias-assumed", "`bias` can be None, and then there is nothing to fill.")
ONE_COUNT = Mistake(
    "kernel-in-one-count",
    "Only one of the two counts is multiplied by the kernel's entries. Both must be.",
)
TWO_SIZES = Mistake(
    "two-sizes-assumed",
    "You unpack `shape` into a fixed number of names. It can have any number of sizes after the "
    "first two.",
)
TENSOR_FOR_SHAPE = Mistake(
    "tensor-for-shape",
    "A tensor's entries are used where its sizes are meant. `fans` takes `weight.shape`, and not "
    "`weight`.",
)
BOTH_FANS = Mistake(
    "fans-not-unpacked", "`fans` returns two numbers. The bound needs only the first."
)
RECORDED = Mistake(
    "fill-recorded",
    "Autograd refuses this change to a parameter. Use the function `uniform_(tensor, low, high)`, "
    "which records nothing.",
)
WRONG_ENDS = Mistake(
    "ends-wrong",
    "`uniform_` needs the lower end of the range, which is minus the bound, and then the upper "
    "end.",
)
OTHER_BOUND = Mistake(
    "other-bound",
    "The values are uniform around 0, but their bound is not 1 / sqrt(fan-in). Compare your line "
    "for the bound with that formula.",
)

OLD = 99.0


def fans_case(kind: str, *shape: int) -> Case:
    """Compare the fans of one shape."""
    outs, ins, *kernel = shape
    area = math.prod(kernel)
    mistakes: dict[Mistake, Any] = {SWAPPED: (outs * area, ins * area), NO_KERNEL: (ins, outs)}
    if kernel:
        mistakes[KERNEL_SIDE] = (ins * kernel[0], outs * kernel[0])
        mistakes[KERNEL_SUM] = (ins * sum(kernel), outs * sum(kernel))
        mistakes[KERNEL_COUNT] = cases.when(lambda got: got[0] / ins == got[1] / outs != area)
        mistakes[ONE_COUNT] = cases.when(
            lambda got: got in [(ins * area, outs), (ins, outs * area)]
        )
        mistakes[TWO_SIZES] = error_says("values to unpack")
    return cases.value(kind, f"fans({shape})", (ins * area, outs * area), mistakes=mistakes)


def is_uniform(values: Any, low: float, high: float) -> bool:
    """Whether `values` fill the range evenly. Right answers fail less than once in a billion."""
    if not isinstance(values, np.ndarray):
        return False
    shares = np.sort((values.ravel() - low) / (high - low))
    edge = 25 / shares.size
    reaches_both_ends = -1e-6 <= shares[0] < edge and 1 - edge < shares[-1] <= 1 + 1e-6
    distance = np.abs(shares - np.linspace(0, 1, shares.size)).max()
    return bool(reaches_both_ends and distance < 3.5 / math.sqrt(shares.size))


def _reach(values: Any) -> float:
    return float(np.abs(values).max())


def fill_case(kind: str, shape: tuple[int, ...], with_bias: bool) -> Case:
    """Fill a large layer, and test the distribution of its values."""
    fan_in = math.prod(shape[1:])
    bound = fan_in**-0.5
    bias = f"nn.Parameter(torch.ones({shape[0]}) * {OLD})" if with_bias else "None"
    code = f"""
        weight = nn.Parameter(torch.ones{shape} * {OLD})
        bias = {bias}
        reset_layer_(weight, bias)
        weight, bias
    """

    def right(values: Any) -> bool:
        return is_uniform(values, -bound, bound)

    def seen(test: Any) -> Any:
        return cases.when(lambda got: isinstance(got, tuple | list) and bool(test(*got)))

    def weight_between(low: float, high: float) -> Any:
        return seen(lambda weight, _: is_uniform(weight, low, high))

    by_fan_out = (shape[0] * math.prod(shape[2:])) ** -0.5
    mistakes = {
        BY_FAN_OUT: weight_between(-by_fan_out, by_fan_out),
        NO_ROOT: weight_between(-1 / fan_in, 1 / fan_in),
        NOT_INVERTED: weight_between(-1 / bound, 1 / bound),
        POSITIVE: weight_between(0, bound),
        UNTOUCHED if with_bias else WEIGHT_SKIPPED: seen(lambda weight, _: (weight == OLD).all()),
        TENSOR_FOR_SHAPE: error_says("only one element tensors"),
        BOTH_FANS: error_says("not tuple", "'tuple' and 'float'", "'int' and 'tuple'"),
        RECORDED: error_says("leaf Variable"),
        WRONG_ENDS: cases.when(
            lambda got: "needs a <= b" in str(got) or np.allclose(got[0], bound)
        ),
    }
    if fan_in != shape[1]:
        mistakes[BOUND_NO_KERNEL] = weight_between(-(shape[1] ** -0.5), shape[1] ** -0.5)
    if with_bias:
        mistakes[BIAS_LEFT] = seen(lambda weight, bias: right(weight) and not np.ptp(bias))
        mistakes[BIAS_BOUND] = seen(
            lambda weight, bias: right(weight) and np.ptp(bias) and not right(bias)
        )
    else:
        mistakes[NEEDS_BIAS] = cases.when(lambda got: "NoneType" in str(got))
        mistakes[OTHER_BOUND] = seen(
            lambda weight, _: (
                not right(weight) and is_uniform(weight, -_reach(weight), _reach(weight))
            )
        )
    return cases.holds(
        kind,
        code,
        lambda got: right(got[0]) and (not with_bias or right(got[1])),
        f"the values are spread evenly from {-bound:.3g} to {bound:.3g}",
        mistakes=mistakes,
    )


INIT = Piece(
    id="nn-init",
    title="Initialisation",
    points=4,
    module="autograd_lib.nn.init",
    targets=("fans", "reset_layer_"),
    hints=(
        "`shape[2:]` has the extra sizes. `math.prod` multiplies them, and gives 1 for none.",
        "`reset_layer_` can ask `fans` about `weight.shape`. One bound serves both tensors.",
    ),
    cases=(
        fans_case("a linear layer", 3, 5),
        fans_case("a square kernel", 8, 2, 3, 3),
        fans_case("a kernel with one dimension", 4, 3, 5),
        cases.raises(
            "a shape with one dimension",
            "fans((4,))",
            ValueError,
        ),
        cases.since(2, fans_case("a kernel with three different sizes", 3, 2, 2, 5, 3)),
        cases.since(2, cases.raises("an empty shape", "fans(())", ValueError)),
        fill_case("a weight and a bias", (1000, 4), with_bias=True),
        fill_case("no bias", (40, 100), with_bias=False),
        fill_case("a weight with a kernel", (600, 2, 2, 4), with_bias=True),
    ),
)
