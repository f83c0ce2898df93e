"""Hidden cases of the project that starts from an empty file."""

from collections.abc import Sequence

import numpy as np

from graders.cases import Case, normal, uniform
from graders.exercises.scratch import adam, elementwise, layers, loader, shapes, tensor, training
from graders.exercises.scratch.loss import OVERFLOW, loss_case

CASES: dict[str, Sequence[Case]] = {
    "scratch-tensor": (
        tensor.formula("a polynomial", "(a - 2) * (a + b) * (3 - b)", {}, a=normal(4), b=normal(4)),
        tensor.diamond("a diamond of matrices", "h * c * c + h", 2, 2),
        tensor.formula("other shapes", "a * b + b", {}, a=normal(2, 1, 3), b=normal(2, 1)),
    ),
    "scratch-elementwise": (
        elementwise.function_case("exp of a vector", "exp", normal(4)),
        elementwise.function_case("log of small numbers", "log", uniform(4, low=0.2, high=0.9)),
        elementwise.function_case("tanh of a vector", "tanh", normal(4)),
        elementwise.function_case("relu of a vector", "relu", np.array([0.4, -3, -0.2, 7, 1])),
        elementwise.division_case("two matrices", normal(2, 2), uniform(2, 2, low=1, high=3), {}),
    ),
    "scratch-shapes": (
        shapes.product_case("other sizes", 3, 4, 2),
        shapes.sum_case("a middle axis", (2, 3, 2), axis=1),
        shapes.reshape_case("more axes", (3, 4), (2, 3, 2)),
        shapes.index_case("entries that are picked twice", (2, 3), ([1, 0, 1], [2, 2, 2])),
    ),
    "scratch-layers": (
        layers.parameters_case("a list of modules", "Box([Box(c, 1), Box(a, c)], 2)", "ac", {}),
        layers.forward_case("other sizes", 2, 2, 4),
        layers.spread_case("a layer with many inputs", 500, 40),
    ),
    "scratch-loss": (
        loss_case("more examples than classes", normal(5, 2), [0, 1, 1, 0, 1]),
        loss_case("many classes", normal(2, 6), [5, 3]),
        loss_case("large logits", uniform(2, 3, low=800, high=803), [2, 1], OVERFLOW),
    ),
    "scratch-adam": (
        adam.steps_case("many steps", 8, {"w": normal(4)}, lr=0.05),
        adam.steps_case(
            "other settings", 4, {"w": normal(3, 2), "b": normal(3)}, betas=(0.7, 0.9), eps=0.01
        ),
    ),
    "scratch-loader": (
        loader.order_case("other sizes", 11, 4),
        loader.shuffle_case("more examples", 30, 7),
    ),
    "scratch-training": (
        training.fit_case("three batches", [1, 1, 0, 2, 0, 2, 1], 3, 2),
        # The bar is lower, so that luck with the seed cannot cost a network that passed in view.
        training.accuracy_case("digits under other names", 0.9, seed=1, labels="(9 - {})"),
    ),
}
