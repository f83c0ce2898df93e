"""Stochastic gradient descent: the plain step with weight decay, then momentum."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.optim import formulas, trials
from graders.exercises.optim.trials import Options, Slip, Trials, drawn, floats, weights

NO_DECAY = Mistake(
    "decay-missing",
    "The weight decay has no effect. Check what `add_weight_decay` returns.",
)
RAW_GRADIENT = Mistake(
    "raw-gradient",
    "Without momentum, the weight decay is lost. `param.grad` does not have it: `descend` must use "
    "the `grad` that it is given.",
)
DECAY_SIGN = Mistake(
    "decay-sign", "The decay makes the weights grow. Remember that the step subtracts the gradient."
)
DECAY_CONSTANT = Mistake(
    "decay-constant", "The decay is the same for every weight. It should grow with the weight."
)
DECAY_OF_GRADIENT = Mistake(
    "decay-of-gradient", "The decay is proportional to the gradient. It should follow the weight."
)
DECAY_DOUBLED = Mistake(
    "decay-doubled", "The decay is twice too strong. The penalty has a factor of one half."
)
NO_MOMENTUM = Mistake(
    "momentum-unused",
    "Momentum has no effect. Keep the given lines of `descend`, and take your step after them.",
)
ONLY_ROLLING = Mistake(
    "step-inside-if",
    "The parameter moves only when there is momentum. Your step is indented under the given `if`.",
)
ONLY_PLAIN = Mistake(
    "step-inside-else",
    "With momentum, the parameter does not move. The step belongs after the given `if`, with no "
    "`else`.",
)
NEEDLESS_COPY = Mistake(
    "needless-copy", "With a weight decay of 0, return `grad` itself and compute nothing."
)
NOT_STORED = Mistake(
    "velocity-not-stored",
    "The stored velocity stays at the first gradient. A new tensor must be put back in `state`.",
)
FROM_ZERO = Mistake(
    "first-step-damped", "The first velocity is dampened. It should be the whole first gradient."
)
FIRST_TWICE = Mistake(
    "first-step-twice",
    "The first gradient counts twice: the velocity starts from it, and is then updated with it "
    "in the same call.",
)
NO_DAMPENING = Mistake("no-dampening", "The dampening has no effect on the new gradient.")
AVERAGED = Mistake(
    "momentum-averaged", "The new gradient is weakened by the momentum, in place of the dampening."
)
NO_FRICTION = Mistake(
    "velocity-not-decayed", "The old velocity is kept whole. Only a fraction of it should remain."
)
DECAYED_LATE = Mistake(
    "decayed-late", "The momentum scales the new gradient too. It should scale the old velocity."
)
NO_NESTEROV = Mistake(
    "no-nesterov",
    "With `nesterov`, the direction is just the velocity. Either the option is not read, or "
    "the look ahead uses the old velocity where it needs the new one.",
)
ALWAYS_NESTEROV = Mistake(
    "always-nesterov",
    'Nesterov\'s direction is returned without being asked for. Test `group["nesterov"]`.',
)
RETURNS_GRADIENT = Mistake(
    "returns-gradient", "Without `nesterov`, the gradient is returned. It should be the velocity."
)
NEGATED = Mistake(
    "uphill", "The direction has a minus sign. `descend` subtracts it, so the loss goes up."
)
FIRST_LOST = Mistake(
    "first-step-zero", "The first velocity is zero. It should be a copy of the first gradient."
)
TAU_KEPT = Mistake(
    "dampening-inverted", "The new gradient is multiplied by the dampening, and not by 1 minus it."
)
OTHER_KEYS = Mistake(
    "state-not-empty",
    "`state` may hold other keys at the first step. Ask whether the velocity's own key is missing.",
)
NESTEROV_LATE = Mistake(
    "nesterov-late", "The first step misses the look ahead. Do you return early from that branch?"
)
NESTEROV_SWAPPED = Mistake(
    "nesterov-swapped", "In Nesterov's direction, the momentum scales the wrong one of two terms."
)
NESTEROV_STORED = Mistake(
    "nesterov-stored", "Nesterov's direction has replaced the velocity. It must not be stored."
)
RATE_TWICE = Mistake(
    "rate-twice", "The learning rate is applied twice. `descend` applies it; leave it out here."
)
ALIASED = Mistake(
    "buffer-aliased",
    "The velocity shares its memory with the gradient, so changing one changes the other. "
    "Store a copy. (`detach()` and `.data` do not copy.)",
)


def _velocity(g: np.ndarray, state: Options, options: Options, slip: Slip) -> np.ndarray:
    mu = options["momentum"]
    strength: dict[Slip, float] = {
        NO_DAMPENING: 1,
        TAU_KEPT: options["dampening"],
        AVERAGED: 1 - mu,
        DECAYED_LATE: mu * (1 - options["dampening"]),
    }
    fresh = strength.get(slip, 1 - options["dampening"]) * g
    first = "momentum_buffer" not in state
    if first:
        starts: dict[Slip, np.ndarray] = {FROM_ZERO: fresh, FIRST_TWICE: mu * g + fresh}
        velocity = 0 * g if slip is FIRST_LOST else starts.get(slip, g)
    else:
        velocity = (1 if slip is NO_FRICTION else mu) * state["momentum_buffer"] + fresh
    direction = g if slip is RETURNS_GRADIENT else velocity
    looks_ahead = options["nesterov"] or slip is ALWAYS_NESTEROV
    if looks_ahead and slip is not NO_NESTEROV and not (first and slip is NESTEROV_LATE):
        direction = velocity + mu * g if slip is NESTEROV_SWAPPED else g + mu * velocity
    if first or slip is not NOT_STORED:
        state["momentum_buffer"] = direction if slip is NESTEROV_STORED else velocity
    scales: dict[Slip, float] = {RATE_TWICE: options["lr"], NEGATED: -1}
    return direction * scales.get(slip, 1)


def _sgd(w: np.ndarray, g: np.ndarray, state: Options, options: Options, slip: Slip) -> np.ndarray:
    if slip is (ONLY_PLAIN if options["momentum"] else ONLY_ROLLING):
        return w
    pull: dict[Slip, Any] = {NO_DECAY: 0, DECAY_SIGN: -w, DECAY_CONSTANT: 1, DECAY_OF_GRADIENT: g}
    pull |= {DECAY_DOUBLED: 2 * w, RAW_GRADIENT: w if options["momentum"] else 0}
    g = g + options["weight_decay"] * pull.get(slip, w)
    if options["momentum"] and slip is not NO_MOMENTUM:
        g = _velocity(g, state, options, slip)
    return w - options["lr"] * g


_DEFAULTS = {"momentum": 0, "dampening": 0, "weight_decay": 0, "nesterov": False}
PLAIN = Trials(
    "optim.SGD",
    _DEFAULTS,
    _sgd,
    (
        *(trials.NOT_MOVED, trials.UPHILL, trials.NO_RATE, NO_MOMENTUM, RAW_GRADIENT),
        *(NO_DECAY, DECAY_SIGN, DECAY_CONSTANT, DECAY_OF_GRADIENT, DECAY_DOUBLED),
        *(ONLY_ROLLING, ONLY_PLAIN),
    ),
)
ROLLING = Trials(
    "optim.SGD",
    _DEFAULTS,
    _sgd,
    (
        *(trials.FORGETS, trials.SHARED, NOT_STORED, FROM_ZERO, FIRST_TWICE, NO_DAMPENING),
        *(AVERAGED, NO_FRICTION, DECAYED_LATE, RATE_TWICE),
        *(NO_NESTEROV, NESTEROV_LATE, NESTEROV_SWAPPED, NESTEROV_STORED),
        *(ALWAYS_NESTEROV, RETURNS_GRADIENT, NEGATED, FIRST_LOST, TAU_KEPT),
    ),
)


def recovered_gradient(kind: str, lr: float, **inputs: Any) -> Case:
    """The distance that one step moves, over the rate, against the loss's finite differences."""

    def slopes(w: np.ndarray, x: np.ndarray) -> np.ndarray:
        def loss(point: np.ndarray) -> float:
            return float(np.sin(x @ point).sum())

        nudges = 1e-5 * np.eye(w.size).reshape(-1, *w.shape)
        return np.reshape([(loss(w + h) - loss(w - h)) / 2e-5 for h in nudges], w.shape)

    code = f"""
        before = w.detach().clone()
        (x @ w).sin().sum().backward()
        optim.SGD([w], lr={lr}).step()
        (before - w.detach()) / {lr}
        """
    return cases.value(kind, code, slopes, changes=("w",), **inputs)


def refilled(kind: str, momentum: float, **inputs: Any) -> Case:
    """Two steps between which the same gradient tensor is cleared and filled again."""
    code = f"""
        optimizer = optim.SGD([w], lr=1.0, momentum={momentum})
        w.grad = g1.clone()
        optimizer.step()
        w.grad.zero_()  # the same tensor is used again, as after zero_grad(set_to_none=False)
        w.grad += g2
        optimizer.step()
        w
        """
    # A velocity that is the gradient itself becomes g2, and is then updated in or out of place.
    aliased = cases.when(
        lambda got, w, g1, g2: (
            isinstance(got, np.ndarray)
            and any(np.allclose(got, w - g1 - k * g2) for k in (1 + momentum, 2 * momentum))
        )
    )
    return cases.value(
        kind,
        code,
        lambda w, g1, g2: w - g1 - (momentum * g1 + g2),
        changes=("w",),
        mistakes={ALIASED: aliased},
        **inputs,
    )


_WITH_MOMENTUM = cases.value(
    "the direction that momentum gives",
    """
    from graders.patching import redirected

    group = optim.SGD([w], lr=0.1, momentum=0.5).param_groups[0]
    # Momentum is the next exercise, so a stand-in gives the result that it will give.
    with redirected(apply_momentum, lambda grad, state, group: direction), torch.no_grad():
        descend(w, g, {"momentum_buffer": 2 * (direction - g)}, group)
    w
    """,
    floats(2.5),
    changes=("w",),
    mistakes={NO_MOMENTUM: floats(2.8), ONLY_PLAIN: floats(3), ONLY_ROLLING: floats(2.5)},
    w=weights(3),
    g=floats(2),
    direction=floats(5),
)

SGD = Piece(
    id="optim-sgd",
    title="SGD with weight decay",
    points=6,
    module="autograd_lib.optim.sgd",
    targets=("add_weight_decay", "descend"),
    needs=("optim-step",),
    hints=(
        "`a = a - b` makes a new tensor, and `a -= b` changes the old one. One of your two "
        "functions needs the first kind, and the other needs the second.",
        r"`add_weight_decay` gives $g + \lambda w$, after a test for $\lambda = 0$. `descend` does "
        r"$w \leftarrow w - \eta g$.",
    ),
    cases=(
        PLAIN.case("one step", {"lr": 0.1}, w=weights(2), g1=floats(3)),
        PLAIN.case("weight decay", {"lr": 0.1, "weight_decay": 0.5}, w=weights(3), g1=floats(2)),
        cases.value(
            "no needless work for a decay of 0",
            "add_weight_decay(g, w, 0) is g",
            True,
            mistakes={NEEDLESS_COPY: False},
            w=weights(3),
            g=floats(2),
        ),
        PLAIN.case(
            "two groups", {"lr": 0.1}, second_group={"lr": 0.5}, **drawn(2, steps=2, both=True)
        ),
        PLAIN.case(
            "float32 with decay",
            {"lr": 0.3, "weight_decay": 0.2},
            **drawn(2, 3, steps=2, dtype=np.float32),
        ),
        recovered_gradient(
            "the step against finite differences",
            0.05,
            w=cases.parameter(cases.normal(3, 2)),
            x=cases.normal(4, 3),
        ),
        cases.since(2, _WITH_MOMENTUM),
        formulas.SGD,
    ),
)

MOMENTUM = Piece(
    id="optim-momentum",
    title="Momentum",
    points=7,
    module="autograd_lib.optim.sgd",
    targets=("apply_momentum",),
    needs=("optim-step", "optim-sgd"),
    hints=(
        "There are two separate decisions: is this the first step, and is Nesterov's direction "
        "wanted? Make them one after the other.",
        '`"momentum_buffer" in state` tells you whether there is a velocity already. If you '
        "compute a new tensor, store it under that key. The first one needs `clone()`.",
        r"Later steps do $v \leftarrow \mu v + (1 - \tau) g$. Return $g + \mu v$ for Nesterov, "
        "and otherwise $v$.",
    ),
    cases=(
        ROLLING.case(
            "it rolls on when the gradient is zero",
            {"lr": 0.1, "momentum": 0.9},
            w=weights(1),
            g1=floats(1),
            g2=floats(0),
        ),
        ROLLING.case(
            "three steps with dampening",
            {"lr": 0.1, "momentum": 0.8, "dampening": 0.25},
            state=["momentum_buffer"],
            **drawn(2, steps=3),
        ),
        ROLLING.case(
            "Nesterov momentum",
            {"lr": 0.1, "momentum": 0.7, "nesterov": True},
            **drawn(2, steps=3),
        ),
        refilled(
            "the gradient is cleared in place", 0.75, w=weights(1), g1=floats(4), g2=floats(1)
        ),
        cases.value(
            "a state that holds other keys",
            'apply_momentum(g, {"step": 1}, {"momentum": 0.5, "dampening": 0, "nesterov": True})',
            floats(6, -3),
            mistakes={OTHER_KEYS: trials.error_saying("^'momentum_buffer'$")},
            g=floats(4, -2),
        ),
        ROLLING.case(
            "two float32 parameters",
            {"lr": 0.2, "momentum": 0.6},
            **drawn(2, steps=2, dtype=np.float32, both=True),
        ),
        formulas.MOMENTUM,
    ),
)
