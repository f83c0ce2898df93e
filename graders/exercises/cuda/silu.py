"""SiLU's kernel, and that of its backward rule."""

from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case
from graders.exercises.cuda.common import (
    UNWRITTEN,
    kernel_piece,
    precision,
    shares_the_work,
    simulated,
    wave,
)
from graders.exercises.nn.models import variants

SIGMOID_ONLY = Mistake("sigmoid-only", "This is the sigmoid. SiLU multiplies it by `x`.")
MIRRORED = Mistake("exp-sign", "The sigmoid faces the wrong way. Check the sign inside `exp`.")
BRACKETS = Mistake(
    "brackets", "Only the 1 is below the division sign. Put the whole sum in brackets."
)
FIRST_TERM = Mistake(
    "product-rule",
    "One of the product rule's two terms is missing. Both `x` and its sigmoid change with `x`.",
)
SIGMOID_SLOPE = Mistake(
    "sigmoid-slope", "The sigmoid's derivative is wrong. It is `s * (1 - s)`, for a sigmoid `s`."
)
EXTREMES = np.array([-1000.0, -100, 0, 100, 1000])
_EXTREMES_32 = np.array([-1000, -95, 1, 95, 1000], np.float32)
_FORWARD = simulated("y = F.silu(x)", "y")
_BACKWARD = "F.silu(x.requires_grad_()).backward(upstream)"


def _sigmoid(x: Any) -> Any:
    return np.exp(-np.logaddexp(0, -x))


def silu(x: Any, mistake: Mistake | None = None) -> Any:
    if mistake is BRACKETS:
        return x + np.exp(-x)
    return _sigmoid(-x if mistake is MIRRORED else x) * (1 if mistake is SIGMOID_ONLY else x)


def _gradient(x: Any, upstream: Any, mistake: Mistake | None = None) -> Any:
    s = _sigmoid(-x if mistake is MIRRORED else x)
    return upstream * (s + x * s * (1 - s))


def _has_nan(got: Any, **_: Any) -> bool:
    return bool(np.isnan(got["x"] if isinstance(got, dict) else got).any())


def forward_case(kind: str, x: Any) -> Case:
    mistakes = variants(silu, SIGMOID_ONLY, MIRRORED, BRACKETS) | precision(silu)
    if not isinstance(x, np.ndarray):  # On extreme inputs, NaN has another cause.
        mistakes[UNWRITTEN] = cases.when(_has_nan)
    return cases.value(kind, _FORWARD, silu, mistakes=mistakes, x=x)


def gradient_case(kind: str, x: Any) -> Case:
    def gives(*slopes: Any) -> Any:
        return cases.when(
            lambda got, x, upstream: any(
                np.allclose(got["x"], upstream * slope(x, _sigmoid(x)), 1e-4) for slope in slopes
            )
        )

    mistakes = {
        UNWRITTEN: cases.when(_has_nan),
        MIRRORED: lambda x, upstream: {"x": _gradient(x, upstream, MIRRORED)},
        FIRST_TERM: gives(lambda x, s: s, lambda x, s: x * s * (1 - s)),
        SIGMOID_SLOPE: gives(
            lambda x, s: s + x * s * (1 + s),
            lambda x, s: s + x * s * (s - 1),
            lambda x, s: s + x * (1 - s),
        ),
    }
    return cases.gradient(kind, _FORWARD, silu, mistakes=mistakes, x=x)


def backward_case(kind: str, x: Any, upstream: Any) -> Case:
    """Against the formula, for inputs too many or too extreme for finite differences."""
    mistakes = precision(_gradient)
    if not isinstance(x, np.ndarray):
        mistakes[UNWRITTEN] = cases.when(_has_nan)
    code = simulated(_BACKWARD, "x.grad")
    return cases.value(kind, code, _gradient, mistakes=mistakes, x=x, upstream=upstream)


SILU = kernel_piece(
    id="cuda-silu",
    title="An elementwise kernel",
    points=18,
    targets=("silu_source",),
    needs=("cuda-launch",),
    hints=(
        "Start from `add`, the kernel in the text. Its index and its bounds check stay the same.",
        r"For $x = 1000$, $e^{x}$ is infinite, and infinity divided by infinity is NaN. A finite "
        "number divided by infinity is 0. Which way of writing the formula never has infinity on "
        "top?",
    ),
    cases=(
        forward_case("five numbers", cases.normal(5, dtype=np.float32)),
        forward_case("exactly one warp", wave(32, dtype=np.float32)),
        forward_case("float64", cases.normal(5)),
        forward_case("three blocks, the last partly used", wave(600)),
        forward_case("very large and very small inputs", EXTREMES),
        shares_the_work("F.silu(x)", x=wave(600)),
        cases.since(2, forward_case("large and small inputs in float32", _EXTREMES_32)),
    ),
)

SILU_BACKWARD = kernel_piece(
    id="cuda-silu-backward",
    title="Its backward rule",
    points=18,
    targets=("silu_backward_source",),
    needs=("cuda-launch", "cuda-silu", "autograd-backward"),
    hints=(
        r"SiLU is a product of $x$ and $\sigma(x)$, so use the product rule. Then remember the "
        "chain rule: what must `grad[i]` do?",
        r"Compute $s = \sigma(x_i)$ once, into a variable of type `real`, and write the rest with "
        "only $s$ and $x_i$. Then nothing can overflow.",
        r"The derivative is $s + x\,s\,(1 - s)$.",
    ),
    cases=(
        gradient_case("five numbers", cases.normal(5)),
        gradient_case("float32", cases.normal(2, 3, dtype=np.float32)),
        backward_case("exactly one warp", wave(32), wave(32, speed=2)),
        backward_case("three blocks, the last partly used", wave(600), wave(600, speed=2)),
        backward_case("very large and very small inputs", EXTREMES, cases.normal(5)),
        shares_the_work(_BACKWARD, x=wave(600), upstream=wave(600, speed=2)),
        cases.since(2, gradient_case("inputs far from 0", np.array([-8.5, -6, 4, 8.5]))),
        cases.since(
            2,
            backward_case(
                "large and small inputs in float32", _EXTREMES_32, np.ones(5, np.float32)
            ),
        ),
    ),
)
