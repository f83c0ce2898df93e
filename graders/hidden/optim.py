"""Hidden cases of lesson 4: other shapes, options and orders of the same exercises."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graders import cases
from graders.cases import Case
from graders.exercises.optim.adam import CORRECTING, DECAYING, SHRINKING, STATE
from graders.exercises.optim.adaptive import AVERAGING, SUMMING
from graders.exercises.optim.clipping import clipping
from graders.exercises.optim.descent import PLAIN, ROLLING, recovered_gradient, refilled
from graders.exercises.optim.lamb import TRUSTING
from graders.exercises.optim.loops import stepping, zeroing
from graders.exercises.optim.repair import fitting
from graders.exercises.optim.schedule import rates
from graders.exercises.optim.search import searching
from graders.exercises.optim.trials import drawn, floats, weights
from graders.exercises.optim.warmup import scheduling


def _parameters(used: str, unused: str = "", dtype: Any = np.float64) -> dict[str, Any]:
    inputs = {name: cases.parameter(cases.normal(2, 3, dtype=dtype)) for name in used + unused}
    return inputs | {f"g{name}": cases.normal(2, 3, dtype=dtype) for name in used}


def _with_gaps(*shape: int) -> dict[str, Any]:
    """Five steps of two parameters, of which the second misses the first and the third."""
    inputs = drawn(*shape, steps=5, both=True)
    return {name: value for name, value in inputs.items() if name not in ("h1", "h3")}


_TINY = {"w": weights(0.5, -1), "g1": floats(2e-9, -3e-8), "g2": floats(-1e-8, 4e-9)}

CASES: dict[str, Sequence[Case]] = {
    "optim-zero-grad": (
        zeroing(
            "None, after unused parameters", ["ab", "c", "de"], True, **_parameters("bde", "ac")
        ),
        zeroing(
            "zeros in several float32 groups",
            ["ab", "cd", "e"],
            False,
            **_parameters("bce", "ad", np.float32),
        ),
    ),
    "optim-step": (
        stepping("matrices in several groups", ["ba", "c", "ed"], **_parameters("abcde")),
        stepping("unused parameters come first", ["ab", "c", "de"], **_parameters("be", "acd")),
    ),
    "optim-sgd": (
        PLAIN.case(
            "groups with their own options",
            {"lr": 0.07, "weight_decay": 0.01},
            second_group={"lr": 0.4, "weight_decay": 1, "momentum": 1},
            **_with_gaps(3, 2),
        ),
        PLAIN.case(
            "decay together with momentum",
            {"lr": 0.2, "weight_decay": 0.4, "momentum": 0.9},
            **drawn(4, steps=4),
        ),
        recovered_gradient(
            "another loss against finite differences",
            0.3,
            w=cases.parameter(cases.normal(2, 4)),
            x=cases.normal(3, 2),
        ),
    ),
    "optim-momentum": (
        ROLLING.case(
            "groups with their own options, and missed steps",
            {"lr": 0.1, "momentum": 0.9, "dampening": 0.6},
            second_group={"momentum": 0.3, "dampening": 0, "nesterov": True},
            **_with_gaps(2, 3),
        ),
        ROLLING.case(
            "the stored velocity under Nesterov momentum",
            {"lr": 0.3, "momentum": 0.85, "nesterov": True},
            state=["momentum_buffer"],
            **drawn(3, 2, steps=4, dtype=np.float32),
        ),
        refilled("a gradient tensor that is used again", 0.4, **drawn(2, 2, steps=2)),
    ),
    "optim-adagrad": (
        SUMMING.case(
            "matrices over many steps, some of them missed",
            {"lr": 0.3, "eps": 0.1, "weight_decay": 0.2},
            state=["sum"],
            **_with_gaps(2, 3),
        ),
        SUMMING.case("gradients about as small as eps", {"lr": 0.5, "eps": 1e-8}, **_TINY),
        cases.value(
            "a sum that is already there",
            """
            w.grad = g
            optim.Adagrad([w], lr=0.5, initial_accumulator_value=2.0).step()
            w
            """,
            lambda w, g: w - 0.5 * g / np.sqrt(2 + g * g),
            changes=("w",),
            w=cases.parameter(cases.normal(3)),
            g=cases.normal(3),
        ),
    ),
    "optim-rmsprop": (
        AVERAGING.case(
            "matrices over many steps, some of them missed",
            {"lr": 0.05, "alpha": 0.7, "eps": 0.1},
            state=["square_avg"],
            **_with_gaps(3, 2),
        ),
        AVERAGING.case("gradients about as small as eps", {"lr": 0.5}, **_TINY),
        cases.value(
            "the direction for a given average",
            """
            optimizer = optim.RMSprop([w], lr=1.0, eps=0.2)
            optimizer.direction(g, s, optimizer.param_groups[0])
            """,
            lambda w, g, s: g / (s**0.5 + 0.2),
            w=cases.parameter(cases.normal(2, 2)),
            g=cases.normal(2, 2),
            s=cases.uniform(2, 2, low=0.5, high=3),
        ),
    ),
    "optim-adam": (
        CORRECTING.case(
            "matrices over many steps, some of them missed",
            {"lr": 0.05, "betas": (0.8, 0.95), "eps": 0.1},
            state=STATE,
            **_with_gaps(2, 3),
        ),
        CORRECTING.case("gradients about as small as eps", {"lr": 0.5}, **_TINY),
        CORRECTING.case(
            "a first beta of zero", {"lr": 0.2, "betas": (0.0, 0.9)}, **drawn(3, steps=4)
        ),
    ),
    "optim-adamw": (
        SHRINKING.case(
            "AdamW on matrices, with missed steps",
            {"lr": 0.05, "weight_decay": 1.5},
            state=STATE,
            **_with_gaps(2, 3),
        ),
        DECAYING.case(
            "one group of each kind",
            {"lr": 0.2, "weight_decay": 0.7},
            second_group={"decoupled_weight_decay": True},
            state=STATE,
            **drawn(3, steps=3, both=True),
        ),
    ),
    "optim-clip": (
        clipping(
            "three shapes", 0.25, a=cases.normal(2, 3), b=cases.normal(4), c=cases.normal(1, 2, 2)
        ),
        clipping("a p that is not whole", 0.2, p=1.5, a=floats(-2, 1, -0.5), b=cases.normal(2, 2)),
        clipping("just above the limit", 12.5, a=floats(-5), b=floats(12)),
        clipping("gradients of zero", 1, a=floats(0, 0), b=floats(0)),
    ),
    "optim-repair": (
        fitting("other narrow inputs", 0.5, (-2, 3), steps=25),
        fitting("another line", 4, (-1.5, 0.5), steps=200, shrinks=1000),
    ),
    "optim-lamb": (
        TRUSTING.case(
            "matrices over many steps, some of them missed",
            {"lr": 0.05, "betas": (0.8, 0.95), "eps": 0.1, "weight_decay": 0.3},
            **_with_gaps(2, 3),
        ),
        TRUSTING.case(
            "groups with their own options",
            {"lr": 0.2, "weight_decay": 0.1},
            second_group={"lr": 0.03, "betas": (0.5, 0.9), "weight_decay": 0},
            **drawn(2, 2, 2, steps=3, both=True),
        ),
        TRUSTING.case("a long vector", {"lr": 0.3, "eps": 0.01}, **drawn(7, steps=4)),
    ),
    "optim-warmup": (
        scheduling("a long run", [0.03], 7, 20, 0.2, steps=25),
        scheduling("three groups", [1.0, 0.2, 0.007], 3, 10, 0.05, steps=12),
    ),
    "optim-search": (
        searching("another valley", "abs(math.log(rate / 0.37))", 0.002, 20, 6, 3),
        searching("a cliff", "1 / rate if rate < 0.06 else math.nan", 0.0001, 3, 5, 4),
    ),
    "optim-cosine": (
        rates("an odd number of epochs", [0, 1, 4, 6, 7], 7, 0.8, 0.05),
        rates("several waves", [3, 4, 6, 11, 20], 3, 2.0, 0.5),
    ),
}
