"""The linear layer and ReLU."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import TENSOR_RETURNED, error_says, returned_a_tensor, variants

NOT_TRANSPOSED = Mistake(
    "weight-not-transposed",
    "You use the columns of `weight`, but a neuron's weights are a row: its shape is (out, in).",
)
RESHAPED = Mistake(
    "weight-reshaped",
    "`weight` is reshaped, which keeps the order of its entries. Its rows must become columns.",
)
WEIGHT_FIRST = Mistake(
    "weight-first",
    "`weight` is on the left of the product. That suits one column, but here each sample is a "
    "row: the input's last dimension must meet the weight's `in`.",
)
FLATTENED = Mistake(
    "batch-dims-lost",
    "The numbers are right, but the dimensions in front are changed. If you reshape the input, "
    "give the result those dimensions back.",
)
NO_BIAS = Mistake("bias-ignored", "The bias is never added.")
MINUS_BIAS = Mistake("bias-subtracted", "The bias is subtracted. It should be added.")
NEEDS_BIAS = Mistake("bias-assumed", "`bias` can be None, and then there is nothing to add.")
BIAS_AS_TRUTH = Mistake(
    "bias-truth", "`if bias:` asks for the truth of a tensor's values. Ask whether it is None."
)
MATRICES_ONLY = Mistake(
    "matrices-only", "Your code works only for an input with two dimensions. `@` takes any number."
)
ENTRYWISE = Mistake(
    "entrywise-product",
    "`*` multiplies entry by entry. Each output is a sum of such products, which is what `@` "
    "computes.",
)
VECTORS_ONLY = Mistake(
    "dot-for-matmul", "A tensor's `dot` takes only two vectors, unlike NumPy's. Use `@`."
)
INPUT_TRANSPOSED = Mistake(
    "input-transposed",
    "You transpose the input, which works only for a matrix: `.T` reverses all of its dimensions. "
    "Leave the input as it is, on the left of the product, and transpose the weight.",
)
ELSE_TAKES_ALL = Mistake(
    "conditional-takes-all",
    "With no bias, your result is the number 0. `a + b if c else 0` means `(a + b) if c else 0`: "
    "look at your brackets.",
)


def linear(x: Any, w: Any, b: Any = 0, mistake: Mistake | None = None) -> Any:
    """The linear layer in NumPy."""
    columns = (
        w if mistake is NOT_TRANSPOSED else w.reshape(w.T.shape) if mistake is RESHAPED else w.T
    )
    product = np.einsum("...i,io->...o", x, columns)
    return product + (0 if mistake is NO_BIAS else -b if mistake is MINUS_BIAS else b)


def linear_gradient(kind: str, batch: tuple[int, ...], ins: int, outs: int, **options: Any) -> Case:
    """Hold all three gradients of a linear layer against finite differences."""
    x, w, b = cases.normal(*batch, ins), cases.normal(outs, ins), cases.normal(outs)
    return cases.gradient(
        kind, "linear(x, w, b)", lambda x, w, b: linear(x, w, b), x=x, w=w, b=b, **options
    )


LINEAR = Piece(
    id="nn-linear",
    title="The linear layer",
    points=5,
    module="autograd_lib.nn.functional.dense",
    targets=("linear",),
    hints=(
        "Write down the shapes. You need (N, in) times (in, out), and `weight` is (out, in).",
        "In matrix form the layer is $x W^\\top + b$. Broadcasting adds the bias to every row.",
    ),
    cases=(
        cases.value(
            "a square weight",
            "linear(x, w, b)",
            lambda x, w, b: linear(x, w, b),
            mistakes={
                **variants(linear, NOT_TRANSPOSED, RESHAPED, NO_BIAS, MINUS_BIAS),
                WEIGHT_FIRST: error_says("shapes (2, 2) and (3, 2)"),
                ENTRYWISE: error_says("(3, 2) and (2, 2) do not broadcast"),
                VECTORS_ONLY: error_says("dot() needs"),
                BIAS_AS_TRUTH: cases.when(lambda got, **_: "ambiguous" in str(got)),
            },
            x=np.array([[1, 2], [0, 1], [3, 0]], np.float32),
            w=np.array([[1, 2], [3, 4]], np.float32),
            b=np.array([10, 20], np.float32),
        ),
        cases.value(
            "no bias",
            "linear(x, w, None)",
            lambda x, w: linear(x, w),
            mistakes={
                **variants(linear, RESHAPED),
                ELSE_TAKES_ALL: 0,
                NEEDS_BIAS: error_says("NoneType"),
                WEIGHT_FIRST: cases.when(lambda got, **_: got.shape == (4, 2)),
            },
            x=cases.normal(2, 3),
            w=cases.normal(4, 3),
        ),
        linear_gradient("gradients for a batch", (2,), 3, 4),
        linear_gradient("one sample with no batch dimension", (), 3, 2),
        cases.value(
            "two batch dimensions",
            "linear(x, w, b)",
            lambda x, w, b: linear(x, w, b),
            mistakes={
                MATRICES_ONLY: cases.when(lambda got, **_: _about_dimensions(got)),
                INPUT_TRANSPOSED: error_says("and (3, 2, 2) cannot be multiplied"),
                FLATTENED: cases.when(
                    lambda got, x, w, b: (
                        np.allclose(got.ravel(), linear(x, w, b).ravel()) and got.shape != (2, 2, 4)
                    )
                ),
            },
            x=cases.normal(2, 2, 3),
            w=cases.normal(4, 3),
            b=cases.normal(4),
        ),
        cases.since(2, linear_gradient("dimensions of size 1 are kept", (1, 2), 3, 1)),
    ),
)


def _about_dimensions(got: object) -> bool:
    return isinstance(got, RuntimeError) and "dimensions" in str(got)


ALL_PASS = Mistake(
    "mask-forgotten",
    "The gradient also passes where the input was negative, so your mask is missing or always "
    "true. If it looks at the result, remember that the result is 0 there, and never below 0.",
)
TIMES_VALUE = Mistake(
    "value-for-slope", "You multiply by ReLU's value. The chain rule multiplies by its slope."
)
GRAD_CLAMPED = Mistake(
    "gradient-masked-by-itself",
    "You look at the sign of the gradient. It is the sign of the input that decides.",
)
WRONG_SIDE = Mistake(
    "mask-inverted", "The gradient passes on the negative side, and not the positive."
)
SLOPE_AT_ZERO = Mistake(
    "slope-at-zero", "At exactly 0 your slope is not 0. Look at your comparison."
)
NOT_SAVED = Mistake("nothing-saved", "`backward` reads a tensor that `forward` did not save.")
NOT_UNPACKED = Mistake(
    "saved-not-unpacked", "`ctx.saved_tensors` is a tuple, even with one tensor. Take that one out."
)
NOT_ENTRYWISE = Mistake(
    "not-entrywise",
    "You ask one question about the whole array, as `max` and `if` do. Each entry must be compared "
    "with 0 on its own.",
)
SHARED_STATE = Mistake(
    "state-outside-ctx",
    "`backward` uses what the latest `forward` saved, and not its own. Save on `ctx`: each call "
    "has its own, but the class and the global variables are shared.",
)
MASK_RETURNED = Mistake(
    "mask-returned",
    "`backward` returns only the result of a comparison. Multiply `grad` by it, and put the "
    "comparison in brackets: `a * b > 0` means `(a * b) > 0`.",
)
ARRAY_SAVED = Mistake(
    "array-saved", "`save_for_backward` takes the tensor `x`, and not its raw array."
)
NAN_AT_ZERO = Mistake(
    "nan-at-zero", "At 0 your result is nan, as 0 / 0 is. ReLU needs no division."
)
NEGATIVE_KEPT = Mistake(
    "negative-kept", "You keep the negative entries. ReLU keeps the larger of x and 0."
)


def relu_gradient(kind: str, x: Any, order: int = 1) -> Case:
    """Hold ReLU's gradient against finite differences."""
    mistakes = {
        ALL_PASS: lambda x, upstream: {"x": upstream},
        TIMES_VALUE: lambda x, upstream: {"x": upstream * np.maximum(x, 0)},
        GRAD_CLAMPED: lambda x, upstream: {"x": np.maximum(upstream, 0)},
        WRONG_SIDE: lambda x, upstream: {"x": upstream * (x < 0)},
        NOT_SAVED: error_says("not enough values", "tuple index", "did not save"),
        NOT_UNPACKED: error_says("'tuple'"),
        NOT_ENTRYWISE: error_says("ambiguous"),
        MASK_RETURNED: error_says("dtype is torch.bool"),
        ARRAY_SAVED: error_says("has no attribute '_writes'"),
    }
    return cases.gradient(
        kind,
        "x.relu()",
        lambda x: np.maximum(x, 0),
        order=order,
        x=x,
        mistakes=mistakes if order == 1 else {},
    )


RELU = Piece(
    id="nn-relu",
    title="ReLU, forward and backward",
    points=6,
    module="autograd_lib.ops.activations",
    targets=("Relu.forward", "Relu.backward"),
    hints=(
        "`x.xp.maximum` compares two things entry by entry. The backward rule must know where the "
        "input was positive: the input tells you that, and so does the result.",
        "A comparison gives a tensor of True and False, which count as 1 and 0 in a product.",
        "The gradient is $g \\cdot 1$ where $x > 0$, and $g \\cdot 0$ elsewhere.",
    ),
    cases=(
        cases.value(
            "the forward pass",
            "x.relu()",
            lambda x: np.maximum(x, 0),
            mistakes={
                SLOPE_AT_ZERO: lambda x: np.maximum(x, 0),  # it leaves the forward pass right
                NAN_AT_ZERO: lambda x: np.where(x == 0, np.nan, np.maximum(x, 0)),
                NEGATIVE_KEPT: lambda x: np.minimum(x, 0),
                ARRAY_SAVED: error_says("has no attribute '_writes'"),
                TENSOR_RETURNED: cases.when(returned_a_tensor),
                NOT_ENTRYWISE: cases.when(lambda got, x: got.shape == () and got == x.max()),
            },
            x=np.array([-2, 0, 0.5, 3], np.float32),
        ),
        relu_gradient(
            "the gradient on both sides of 0", np.array([-1.5, 2.0, 0.5, -0.3, 1.2, -2.0])
        ),
        cases.value(
            "the slope at exactly 0",
            """
            x = torch.tensor([-1.0, 0.0, 1.0], requires_grad=True)
            (3 * x.relu()).sum().backward()
            x.grad
            """,
            np.array([0, 0, 3], np.float32),
            mistakes={SLOPE_AT_ZERO: np.array([0, 3, 3], np.float32)},
        ),
        cases.gradient(
            "two calls before one backward pass",
            "x.relu() + y.relu()",
            lambda x, y: np.maximum(x, 0) + np.maximum(y, 0),
            mistakes={SHARED_STATE: lambda x, y, upstream: dict.fromkeys("xy", upstream * (y > 0))},
            x=np.array([1.0, -2.0, 0.5, -1.0]),
            y=np.array([-1.0, 3.0, 2.0, -0.5]),
        ),
        relu_gradient("a float32 matrix", cases.normal(2, 3, dtype=np.float32)),
        cases.since(2, relu_gradient("inputs near 0 and far from it", np.array([0.003, 500.0]))),
        cases.since(2, relu_gradient("a single number", np.array(1.5))),
        relu_gradient("second derivative", np.array([-1.5, 2.0, 0.5]), order=2),
    ),
)
