"""The backward rule of layer normalisation."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.attention.layer_norm import (
    DROPPED_DIM,
    READY_MADE,
    SECOND_DIM,
    standardized,
)
from graders.exercises.autograd.common import NESTED_PASS
from graders.exercises.nn.models import error_says, variants

DIRECT_ONLY = Mistake(
    "statistics-constant",
    "Your gradient treats the mean and sigma as constants. Each entry of `x` moves both of them.",
)
NO_MEAN_PATH = Mistake("mean-path-missing", "The path through the mean is missing.")
NO_SIGMA_PATH = Mistake("sigma-path-missing", "The path through sigma is missing.")
DIAGONAL = Mistake(
    "diagonal-only",
    "Your gradient has only the term i = k. Each entry of `x` changes every output of its vector.",
)
SIGMA_UNSUMMED = Mistake(
    "sigma-path-not-summed",
    "The path through sigma has no sum over i. Sigma changes every output of its vector, so add "
    "up g_i * y_i along the last dimension.",
)
SUMS = Mistake("not-divided-by-n", "The sums over i are not divided by n.")
X_FOR_Y = Mistake("input-for-output", "The path through sigma has `x` where it needs `y`.")
Y_INSIDE = Mistake(
    "factor-inside-sum",
    "The factor y_k is the same in every term of the sum over i. Only y_i stands inside it.",
)
PLUS = Mistake("path-sign", "The paths through the mean and through sigma must be subtracted.")
NO_SIGMA = Mistake("not-divided-by-sigma", "The result is not divided by sigma.")
UNBIASED = Mistake(
    "unbiased",
    "Your sigma divides by n - 1, as a tensor's `var` and `std` do by default. The forward pass "
    "divides by n.",
)
NO_EPS = Mistake("eps-missing", "Your sigma lacks `eps`. It must be that of the forward pass.")
NO_ROOT = Mistake("no-square-root", "You divide by the variance. Sigma is its square root.")
SIGMA_OF_Y = Mistake("sigma-of-output", "Your sigma is that of `y`. It must be that of `x`.")
OUTSIDE_GRAPH = Mistake(
    "outside-the-graph",
    "The gradient is right, but its own derivative is not. Something in it that depends on `x`, "
    "such as sigma, was computed on raw arrays or detached.",
)
_PREDICTED = (
    *(DIRECT_ONLY, NO_MEAN_PATH, NO_SIGMA_PATH, DIAGONAL, SUMS, X_FOR_Y, Y_INSIDE, PLUS),
    *(NO_SIGMA, UNBIASED, NO_EPS, NO_ROOT, SIGMA_OF_Y, SECOND_DIM, OUTSIDE_GRAPH, SIGMA_UNSUMMED),
)


@np.errstate(all="ignore")
def _gradient(x: Any, eps: float, upstream: Any, mistake: Mistake) -> dict[str, Any]:
    """What a mistake gives, from the table of each output's slope in each input."""
    y = standardized(x, eps)
    axis = 1 if mistake is SECOND_DIM else -1
    x, y, upstream = (np.moveaxis(each, axis, -1) for each in (x, y, upstream))
    n, var = x.shape[-1], x.var(-1, keepdims=True)
    factor = x if mistake is X_FOR_Y else y
    pairs = factor[..., :, None] * factor[..., None, :]
    paths = {
        DIRECT_ONLY: 0,
        NO_MEAN_PATH: pairs,
        NO_SIGMA_PATH: 1,
        DIAGONAL: (1 + pairs) * np.eye(n),
        SIGMA_UNSUMMED: 1 + pairs * np.eye(n),
        SUMS: (1 + pairs) * n,
        Y_INSIDE: 1 + y[..., :, None] ** 2,
        PLUS: -1 - pairs,
    }
    sigmas = {
        NO_SIGMA: 1,
        UNBIASED: np.sqrt(var * n / (n - 1) + eps),
        NO_EPS: np.sqrt(var),
        NO_ROOT: var + eps,
        SIGMA_OF_Y: np.sqrt(y.var(-1, keepdims=True) + eps),
    }
    slopes = np.eye(n) - paths.get(mistake, 1 + pairs) / n
    found = (upstream[..., None] * slopes).sum(-2) / sigmas.get(mistake, np.sqrt(var + eps))
    return {"x": np.moveaxis(found, -1, axis)}


def gradient_case(kind: str, x: Any, eps: float, order: int = 1) -> Case:
    """Hold the rule against finite differences."""
    mistakes = variants(_gradient, *_PREDICTED)
    mistakes[DROPPED_DIM] = error_says("broadcast", "must match")
    if order == 2:
        mistakes = {OUTSIDE_GRAPH: cases.when(lambda got, **_: True)}
    code = "Standardize.apply(x, eps=eps)"
    return cases.gradient(kind, code, standardized, order=order, mistakes=mistakes, x=x, eps=eps)


LAYER_NORM_BACKWARD = Piece(
    id="attention-layer-norm-backward",
    title="Layer normalisation, backward",
    points=20,
    module="autograd_lib.ops.normalization",
    targets=("Standardize.backward",),
    needs=("attention-layer-norm",),
    forbids=(*NESTED_PASS, *READY_MADE),
    hints=(
        "Put the three terms of the slope into the sum over $i$, and treat them one at a time. "
        r"What is left of $\sum_i g_i\, \delta_{ik}$?",
        r"A sum over $i$ that is divided by $n$ is a mean along the last dimension. $y_k$ and "
        r"$\sigma$ do not depend on $i$, so they can stand outside it.",
        r"The gradient is $\big(g - \operatorname{mean}(g) - y \cdot \operatorname{mean}(g \cdot y)"
        r"\big) / \sigma$. Each mean keeps its dimension.",
    ),
    cases=(
        gradient_case("two vectors", cases.normal(2, 3), 0.5),
        gradient_case("a square matrix", cases.normal(3, 3), 0.1),
        gradient_case("sequences in float32", cases.normal(2, 2, 4, dtype=np.float32), 0.1),
        gradient_case("second derivative", cases.normal(2, 3), 0.2, order=2),
        cases.since(2, gradient_case("one vector, with no batch", cases.normal(4), 0.2)),
        cases.since(
            2,
            gradient_case("entries that equal their mean", np.array([[2.0, 2, 2], [1, 2, 3]]), 0.5),
        ),
    ),
)
