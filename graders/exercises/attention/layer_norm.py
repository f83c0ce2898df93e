"""The forward pass of layer normalisation."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.batchnorm import EPS_OUTSIDE, NO_ROOT
from graders.exercises.nn.models import TENSOR_RETURNED, error_says, returned_a_tensor, variants

UNBIASED = Mistake("unbiased", "Your variance divides by n - 1. Here it divides by n.")
NO_EPS = Mistake("eps-missing", "`eps` is not used. A vector of equal values is divided by 0.")
NOT_CENTERED = Mistake("mean-kept", "The mean is not subtracted from the result.")
RAW_SQUARES = Mistake(
    "squares-not-centered",
    "Your variance is the mean of the squares of `x`. Square the distances from the mean.",
)
ACROSS_BATCH = Mistake(
    "across-the-batch",
    "The statistics are those of each column, as in batch normalisation. Here each vector along "
    "the last dimension has its own.",
)
WHOLE = Mistake(
    "whole-tensor", "There is one mean and one variance for all. Each vector needs its own."
)
SECOND_DIM = Mistake(
    "second-dimension", "You work along dimension 1. That is the last one only in a matrix."
)
DROPPED_DIM = Mistake(
    "dim-dropped",
    "A mean loses its dimension, and then broadcasts the wrong way. Keep that dimension.",
)
READY_MADE = (
    "autograd_lib.nn.functional.normalization:layer_norm",
    "autograd_lib.nn.functional.normalization:batch_norm",
    "autograd_lib.nn.functional.normalization:group_norm",
)


@np.errstate(all="ignore")
def standardized(x: Any, eps: float, mistake: Mistake | None = None) -> Any:
    """Each vector along the last dimension, standardised in NumPy."""
    axes: dict[Mistake | None, int | None] = {ACROSS_BATCH: 0, SECOND_DIM: 1, WHOLE: None}
    axis = axes.get(mistake, -1)
    mean, var = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    spreads: dict[Mistake | None, Any] = {
        UNBIASED: np.sqrt(var * x.shape[-1] / (x.shape[-1] - 1) + eps),
        EPS_OUTSIDE: np.sqrt(var) + eps,
        NO_EPS: np.sqrt(var),
        NO_ROOT: var + eps,
        RAW_SQUARES: np.sqrt(var + mean**2 + eps),
    }
    return (x if mistake is NOT_CENTERED else x - mean) / spreads.get(mistake, np.sqrt(var + eps))


def forward_case(kind: str, x: Any, eps: float) -> Case:
    """Compare the standardised vectors."""
    listed = UNBIASED, EPS_OUTSIDE, NO_EPS, NO_ROOT, NOT_CENTERED, RAW_SQUARES
    mistakes = variants(standardized, *listed, ACROSS_BATCH, WHOLE, SECOND_DIM)
    mistakes[DROPPED_DIM] = error_says("broadcast")
    mistakes[TENSOR_RETURNED] = cases.when(returned_a_tensor)
    code = "Standardize.apply(x, eps=eps)"
    return cases.value(kind, code, standardized, mistakes=mistakes, x=x, eps=eps)


LAYER_NORM = Piece(
    id="attention-layer-norm",
    title="Layer normalisation, forward",
    points=12,
    module="autograd_lib.ops.normalization",
    targets=("Standardize.forward",),
    forbids=READY_MADE,
    hints=(
        "It is your batch normalisation with another dimension, and with no running statistics. "
        "You need two means, both along the last dimension.",
        "A raw array says `axis` and `keepdims`, where a tensor says `dim` and `keepdim`. Keep the "
        "dimension, so that each mean lines up with its own vector.",
    ),
    cases=(
        forward_case("two vectors", cases.normal(2, 3), 0.5),
        forward_case("a square matrix", cases.normal(3, 3), 0.1),
        forward_case("a vector of equal values", np.array([[2.0, 2, 2], [1, 2, 6]]), 0.01),
        forward_case("sequences in float32", cases.normal(2, 2, 4, dtype=np.float32), 0.1),
        cases.since(2, forward_case("one vector, with no batch", cases.normal(4), 0.2)),
        cases.since(
            2,
            forward_case("very small values and a smaller eps", np.array([[2e-4, 0, -1e-4]]), 1e-9),
        ),
    ),
)
