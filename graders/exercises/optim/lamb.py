"""LAMB: a whole optimizer, written from pseudocode."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.optim import adam, trials
from graders.exercises.optim.adaptive import decayed
from graders.exercises.optim.loops import GROUP_ERRORS, STOPS
from graders.exercises.optim.parts import Part, in_parts
from graders.exercises.optim.trials import (
    Options,
    Slip,
    Trials,
    also,
    drawn,
    error_saying,
    floats,
    weights,
)

NO_TRUST = Mistake(
    "no-trust",
    "The trust ratio has no effect. Either the step leaves it out, or your test for a zero norm is "
    "always true.",
)
AGAINST_GRADIENT = Mistake("steps-by-gradient", "The step goes against the gradient, and not `u`.")
DECAY_OF_GRADIENT = Mistake(
    "decay-of-gradient", "In `u`, the weight decay multiplies the gradient, and not the weights."
)
INVERTED = Mistake(
    "trust-inverted", "The trust ratio is upside down. Larger weights should take longer steps."
)
NO_ROOTS = Mistake("norms-squared", "The trust ratio is made of sums of squares, with no roots.")
BY_ENTRY = Mistake(
    "trust-by-entry", "Each entry has a trust ratio of its own. A tensor has one, from two norms."
)
ONE_NORM = Mistake("wrong-norm", "The norms add up sizes. They should be the root of the squares.")
WITH_EPS = Mistake(
    "trust-with-eps", "`eps` is added to the norm of `u`. The box has none: it tests for zero."
)
NOT_STORED = Mistake(
    "averages-not-stored",
    "The count goes up, but the averages start from zero at every step. `m = ...` only names a new "
    "tensor: store it in the state again.",
)
OF_GRADIENT = Mistake(
    "trust-of-gradient", "The trust ratio divides by the norm of the gradient, and not that of `u`."
)
TESTS_GRADIENT = Mistake(
    "tests-gradient", "The test for zero looks at the gradient. It must look at the norm of `u`."
)
DECAY_LATE = Mistake(
    "decay-after-norm", "The norm of `u` is taken before the weight decay is added to it."
)
DECAY_EARLY = Mistake(
    "decay-coupled", "The weight decay goes into the averages. It belongs in `u` alone."
)
DECAY_APART = Mistake(
    "decay-apart", "The weights are shrunk apart from the step, as in AdamW. Here that is in `u`."
)
NO_DECAY = Mistake("decay-missing", "The weight decay has no effect.")
DECAY_SIGN = Mistake("decay-sign", "The decay has the wrong sign. The step subtracts `u`.")
ZERO_WEIGHTS = Mistake(
    "zero-weights",
    "A parameter of zeros can never move. Its trust ratio is 1, and it takes a step too.",
)
ZERO_DIRECTION = Mistake(
    "zero-direction", "When `u` is all zeros, the trust ratio divides by zero. It should be 1 then."
)
OTHER_DEFAULTS = Mistake(
    "wrong-default", "An option has another default than the one that the exercise gives."
)
OLD_RATE = Mistake(
    "default-options",
    "A new rate in the group has no effect, so no schedule could work. Read the options from "
    "`group` at each step.",
)
OUTSIDE_STATE = Mistake(
    "memory-outside-state",
    "A checkpoint loses some of the optimizer's memory. Keep the count and both averages in "
    "`self.state[param]`.",
)
CLEARS = Mistake("clears-gradients", "`step` changes the gradients. Leave that to `zero_grad`.")
NOT_SKIPPED = Mistake(
    "unused-updated", "A parameter whose `.grad` is None is used. Skip it before any other work."
)
OPTIONS_LOST = Mistake(
    "options-lost",
    "The arguments of `__init__` do not all reach the group. Put each into the dictionary, under "
    "its own name.",
)
_ERRORS = GROUP_ERRORS | {
    Mistake(
        "super-arguments",
        "`super().__init__` takes two arguments: `params`, and one dictionary of the options.",
    ): error_saying(r"Optimizer\.__init__\(\)"),
    Mistake(
        "graph-recorded", "The parameter is changed while the graph is recorded. Use `no_grad`."
    ): error_saying("leaf Variable that requires grad"),
    Mistake(
        "no-super",
        "There are no groups and no state. `super().__init__(params, defaults)` makes them.",
    ): error_saying("no attribute '(param_groups|state)'"),
    Mistake(
        "no-step", "The class has no method `step`. Check its name and its indent."
    ): error_saying("must define update"),
}
_DEFAULTS = {"lr": 0.001, "betas": (0.9, 0.999), "eps": 1e-6, "weight_decay": 0}


def _norm(x: np.ndarray, slip: Slip) -> Any:
    wrong: dict[Slip, Any] = {NO_ROOTS: (x * x).sum(), BY_ENTRY: abs(x), ONE_NORM: abs(x).sum()}
    return wrong.get(slip, np.linalg.norm(x))


def _lamb(w: np.ndarray, g: np.ndarray, state: Options, options: Options, slip: Slip) -> np.ndarray:
    decay = options["weight_decay"]
    plain = adam.direction(decayed(g, w, decay * (slip is DECAY_EARLY)), state, options, slip)
    if slip is NOT_STORED:
        del state["exp_avg"], state["exp_avg_sq"]
    in_u: dict[Slip, float] = {DECAY_EARLY: 0, DECAY_APART: 0, NO_DECAY: 0, DECAY_SIGN: -decay}
    u = decayed(plain, g if slip is DECAY_OF_GRADIENT else w, in_u.get(slip, float(decay)))
    measured: dict[Slip, np.ndarray] = {OF_GRADIENT: g, DECAY_LATE: plain}
    size, length = _norm(w, slip), _norm(measured.get(slip, u), slip)
    usable = ((size > 0) | (slip is ZERO_WEIGHTS)) & (
        g.any() if slip is TESTS_GRADIENT else length > 0
    )
    ratio = (
        length / size if slip is INVERTED else size / (length + options["eps"] * (slip is WITH_EPS))
    )
    step = np.where(usable & (slip is not NO_TRUST), ratio, 1) * (
        g if slip is AGAINST_GRADIENT else u
    )
    return w - options["lr"] * decayed(step, w, decay * (slip is DECAY_APART))


TRUSTING = Trials(
    "Lamb",
    _DEFAULTS,
    _lamb,
    (
        *(trials.NOT_MOVED, trials.UPHILL, trials.NO_RATE),
        *(trials.FORGETS, trials.SHARED, trials.DEFAULTS),
        *(NO_TRUST, INVERTED, NO_ROOTS, BY_ENTRY, ONE_NORM, OF_GRADIENT, ZERO_WEIGHTS),
        *(DECAY_LATE, DECAY_EARLY, DECAY_APART, NO_DECAY, DECAY_SIGN, WITH_EPS, NOT_STORED),
        *(TESTS_GRADIENT, AGAINST_GRADIENT, DECAY_OF_GRADIENT),
        *adam.DIRECTION_SLIPS,
    ),
)
# These cases give every option, so that a wrong default does not spoil them.
_GIVEN = _DEFAULTS | {"lr": 0.1}


def _is_nan(got: Any, **_: Any) -> bool:
    return isinstance(got, ZeroDivisionError) or bool(np.isnan(got).all())


_W, _G, _H = floats(3, -5), floats(2, 7), floats(-4, 1.5)


def _part(name: str, text: str, w: np.ndarray, *grads: np.ndarray, **options: Any) -> Part:
    settings = _GIVEN | {"betas": (0, 0), "eps": 0.5} | options
    state: Options = {}
    for g in grads:
        w = _lamb(w, g, state, settings, None)
    return Part(w, Mistake(name, text))


# With betas of 0, the averages do nothing. Each run switches on one more thing.
_LINE_BY_LINE = in_parts(
    "each line alone",
    """
    def after(start, *grads, betas=(0.0, 0.0), weight_decay=0.0, copies=1):
        params = [start.detach().clone().requires_grad_() for _ in range(copies)]
        optimizer = Lamb(params, lr=0.1, betas=betas, eps=0.5, weight_decay=weight_decay)
        for grad in grads:
            for param in params:
                param.grad = grad.clone()
            optimizer.step()
        return params[0]

    {
        "plain": after(w, g),
        "from zero": after(0 * w, g),
        "with decay": after(w, g, weight_decay=0.4),
        "with betas": after(0 * w, g, betas=(0.6, 0.8)),
        "two steps": after(w, g, h, betas=(0.6, 0.8)),
        "first of two": after(w, g, copies=2),
    }
    """,
    {
        "plain": _part(
            "step-formula",
            "Even with betas of 0 and no decay, the step is wrong. Compare your `u`, `r` and new "
            "`w` with the box, and check that the options come from `group`.",
            _W,
            _G,
        ),
        "from zero": _part(
            "zero-formula",
            "From weights of zero, the step is wrong. There `r` is 1, so look at that branch, "
            "and at the size of `u`.",
            0 * _W,
            _G,
        ),
        "with decay": _part(
            "decay-formula",
            "The step goes wrong when there is weight decay. Look at the last term of `u`.",
            _W,
            _G,
            weight_decay=0.4,
        ),
        "with betas": _part(
            "moments-formula",
            "m-hat or v-hat is wrong at the first step. Compare your t, m, v and their corrections "
            "with the box: their order, letters and brackets.",
            0 * _W,
            _G,
            betas=(0.6, 0.8),
        ),
        "two steps": _part(
            "memory-formula",
            "The first step is right, but the second is not. Are t, m and v each made from their "
            "own old value, and stored without the correction? Does `u` use both averages?",
            _W,
            _G,
            _H,
            betas=(0.6, 0.8),
        ),
        "first of two": _part(
            "several-parameters",
            "The step is right for one parameter, but not for the first of two. All six lines "
            "must run once for each parameter: check their indent, and your loops.",
            _W,
            _G,
        ),
    },
    w=weights(*_W),
    g=_G,
    h=_H,
)

_CASES = (
    cases.value(
        "the options reach the group",
        """
        group = Lamb([w], lr=0.1, betas=(0.6, 0.8), eps=0.5, weight_decay=0.4).param_groups[0]
        [group["lr"], *group["betas"], group["eps"], group["weight_decay"]]
        """,
        [0.1, 0.6, 0.8, 0.5, 0.4],
        mistakes={OPTIONS_LOST: cases.when(lambda got, **_: isinstance(got, list | KeyError))},
        w=weights(1),
    ),
    TRUSTING.case("one step", _GIVEN, w=weights(6, 8), g1=floats(2, 0)),
    TRUSTING.case("two steps", _GIVEN, w=weights(3, -4), g1=floats(1, 2), g2=floats(3, -1)),
    TRUSTING.case("weight decay", _GIVEN | {"weight_decay": 0.5}, **drawn(3, steps=2)),
    TRUSTING.case(
        "a matrix, other betas and a large eps",
        _GIVEN | {"betas": (0.6, 0.8), "eps": 0.5},
        **drawn(2, 2, steps=3),
    ),
    TRUSTING.case("weights of zero", _GIVEN, w=weights(0, 0), g1=floats(2, -3)),
    also(
        TRUSTING.case("a gradient of zero", _GIVEN, w=weights(1, 2), g1=floats(0, 0)),
        {ZERO_DIRECTION: cases.when(_is_nan)},
    ),
    TRUSTING.case(
        "small weights and small gradients",
        _GIVEN | {"eps": 0.5},
        w=weights(0.03, -0.04),
        g1=floats(0.02, 0.01),
        g2=floats(0, 0),
    ),
    TRUSTING.case("two parameters", _GIVEN | {"eps": 0.5}, **drawn(2, steps=2, both=True)),
    also(
        TRUSTING.case(
            "a parameter that misses a step",
            _GIVEN | {"eps": 0.5},
            w=weights(1, 2),
            v=weights(3, 1),
            g1=floats(1, -2),
            g2=floats(3, 1),
            h2=floats(-2, 1),
        ),
        {NOT_SKIPPED: error_saying("NoneType")},
    ),
    cases.value(
        "an unused parameter comes first",
        """
        w.grad = g
        Lamb([unused, w], lr=0.1, weight_decay=0.5).step()
        {"unused moved": unused.item() != 1, "w moved": w.item() != 2}
        """,
        {"unused moved": False, "w moved": True},
        changes=("unused", "w"),
        mistakes={
            STOPS: cases.when(lambda got, **_: not got["w moved"]),
            NOT_SKIPPED: error_saying("NoneType"),
        },
        unused=weights(1),
        w=weights(2),
        g=floats(3),
    ),
    TRUSTING.case(
        "two float32 groups",
        _GIVEN,
        second_group={"lr": 0.3, "betas": (0.4, 0.7), "eps": 0.25, "weight_decay": 0.2},
        **drawn(2, steps=2, dtype=np.float32, both=True),
    ),
    cases.value(
        "the default options",
        """
        group = Lamb([w]).param_groups[0]
        [group["lr"], *group["betas"], 1e6 * group["eps"], group["weight_decay"]]
        """,
        [0.001, 0.9, 0.999, 1.0, 0.0],
        mistakes={OTHER_DEFAULTS: cases.when(lambda got, **_: isinstance(got, list))},
        w=weights(1),
    ),
    cases.value(
        "the rate is changed, and the gradient stays",
        """
        optimizer = Lamb([w], lr=0.1)
        optimizer.param_groups[0]["lr"] = 0.5
        w.grad = g
        optimizer.step()
        w, w.grad is g
        """,
        (floats(2), True),
        changes=("w",),
        mistakes={
            OLD_RATE: cases.when(lambda got, **_: np.allclose(got[0], 3.6)),
            CLEARS: cases.when(lambda got, **_: not got[1]),
        },
        w=weights(4),
        g=floats(3),
    ),
    cases.value(
        "it goes on from a checkpoint",
        """
        first, second = Lamb([w], lr=0.1, eps=0.5), Lamb([v], lr=0.1, eps=0.5)
        w.grad = g1
        first.step()
        second.load_state_dict(first.state_dict())
        with torch.no_grad():
            v.copy_(w)
        w.grad, v.grad = g2, g2.clone()
        first.step()
        second.step()
        torch.allclose(w, v)
        """,
        True,
        changes=("w", "v"),
        mistakes={OUTSIDE_STATE: cases.when(lambda got, **_: got is False)},
        w=weights(3, -4),
        v=weights(0, 0),
        g1=floats(1, 5),
        g2=floats(3, -1),
    ),
    _LINE_BY_LINE,
)

LAMB = Piece(
    id="optim-lamb",
    title="LAMB, from pseudocode",
    points=15,
    module="graders.programs.optim",
    targets=("Lamb",),
    hints=(
        "`__init__` only hands the parameters and a dictionary of the four options to "
        "`super().__init__`, as `SignDescent` does. Then write `step` in three goes: the loops, "
        "Adam's direction, and the trust ratio.",
        "`step` has the loops of your `Optimizer.step`, inside `with torch.no_grad():`. "
        "`self.state[param]` is empty at a parameter's first step: put a count and two tensors of "
        "zeros there, and store the new values at each step.",
        "`param.norm()` and `u.norm()` are one number each. Divide them only if both are above 0. "
        "End with `param -= ...`, since `param = ...` leaves the model as it was.",
    ),
    cases=[also(case, _ERRORS) for case in _CASES],
)
