"""Hidden cases of the project on attention."""

from collections.abc import Sequence

import numpy as np

from graders import cases
from graders.cases import Case, normal
from graders.exercises.attention import (
    embedding,
    heads,
    layer_norm,
    layer_norm_backward,
    masks,
    weights,
)

CASES: dict[str, Sequence[Case]] = {
    "attention-embedding": (
        embedding.value_case(
            "ids with three dimensions", [[[4, 0]], [[2, 4]]], -embedding.table(5, 3, np.float32), 4
        ),
        embedding.gradient_case(
            "as many ids as a vector has entries", [3, 1, 3], embedding.table(4, 3, np.float32), 1
        ),
        embedding.gradient_case("padding that does not occur", [[0, 0]], embedding.table(2, 1), 1),
    ),
    "attention-weights": (
        weights.value_case("a scale of 0", q=normal(2, 2), k=normal(3, 2), scale=0.0),
        weights.value_case(
            "one mask for all samples and heads",
            batch=True,
            q=normal(2, 2, 2, 3),
            k=normal(2, 2, 2, 3),
            mask=np.array([[0, -np.inf], [0.5, 0]]),
        ),
        weights.gradient_case(
            "the gradient of a mask", q=normal(2, 1, 2), k=normal(2, 3, 2), mask=normal(3), scale=2
        ),
        weights.gradient_case("second derivative", order=2, q=normal(1, 2), k=normal(2, 2)),
    ),
    "attention-masks": (
        masks.hiding_case("bools in three dimensions", [[[0, 1]], [[1, 1]]], normal(3, 1)),
        masks.causal_case("more queries than keys", 5, 3, normal(2, 2, dtype=np.float32)),
        masks.causal_case("a single position", 1, 1, normal(3)),
    ),
    "attention-heads": (
        heads.split_case("splitting with two batch dimensions", (2, 3, 2, 8), 4, np.float64),
        heads.join_case("joining with two batch dimensions", (3, 2, 4, 2, 2)),
        heads.split_case("a single head", (2, 3, 2), 1),
        cases.value(
            "inputs that are not contiguous",
            "split_heads(x.transpose(0, 1), 2), join_heads(y.transpose(0, 3))",
            lambda x, y: (heads.split(x.swapaxes(0, 1), 2), heads.join(y.swapaxes(0, 3))),
            x=normal(3, 2, 4),
            y=normal(2, 3, 2, 2),
        ),
    ),
    "attention-layer-norm": (
        layer_norm.forward_case("a single vector", normal(5), 2.0),
        layer_norm.forward_case("four dimensions", normal(2, 1, 3, 2), 1e-5),
        layer_norm.forward_case("tiny values", np.array([[1e-4, -3e-4, 5e-4, 0]]), 1e-8),
    ),
    "attention-layer-norm-backward": (
        layer_norm_backward.gradient_case("a single vector", normal(5), 2.0),
        layer_norm_backward.gradient_case("three equal sizes", normal(3, 3, 3), 0.05),
        layer_norm_backward.gradient_case("a vector of equal values", np.full((1, 4), 1.5), 0.3),
        layer_norm_backward.gradient_case("second derivative of sequences", normal(1, 2, 4), 1, 2),
    ),
}
