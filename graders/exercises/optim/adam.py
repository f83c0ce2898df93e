"""Adam's averages and bias correction, and the decoupled weight decay of AdamW."""

from dataclasses import replace

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.optim import adaptive, formulas, trials
from graders.exercises.optim.adaptive import averaged, decayed, over_root, squared
from graders.exercises.optim.trials import Options, Slip, Trials, drawn, floats, weights

NO_CORRECTION = Mistake("no-correction", "The averages are used without their bias correction.")
ONLY_MEAN = Mistake(
    "square-uncorrected", "The average of the squares is used without its bias correction."
)
ONLY_SQUARE = Mistake(
    "mean-uncorrected", "The average of the gradients is used without its bias correction."
)
NO_POWER = Mistake(
    "no-power",
    "The bias correction is right at the first step only. It must change with the step count.",
)
TIMES_STEP = Mistake(
    "times-step", "The bias correction multiplies by the step count where it needs a power."
)
POWER_OUTSIDE = Mistake(
    "power-outside", "In the bias correction, the power is on the whole bracket, not on beta alone."
)
STEP_AHEAD = Mistake(
    "step-ahead", "The bias correction is one step ahead. At the first step, the count is 1."
)
STEP_BEHIND = Mistake(
    "step-behind",
    "The first step already gives nan. Either the bias correction divides by zero, because its "
    "count is 0 and not 1, or v-hat is negative: check its signs and brackets.",
)
STEP_STUCK = Mistake("step-stuck", "The step count in `state` stays at 1.")
STEP_SHARED = Mistake(
    "step-shared",
    "One step count runs for all the parameters, so it grows too fast. Each needs its own, "
    "in its `state`.",
)
BETAS_SWAPPED = Mistake("betas-swapped", "The two betas are swapped.")
ONE_BETA = Mistake("one-beta", "Both bias corrections use the first beta. Each has its own.")
CORRECTION_STORED = Mistake(
    "correction-stored",
    "The corrected averages end up in `state`, so they are corrected again at the next step. "
    "Do not divide them in place.",
)
EPS_UNCORRECTED = Mistake(
    "eps-before-correction", "`eps` is added before the bias correction. It should come after."
)
ROOT_UNCORRECTED = Mistake(
    "correction-outside-root", "The correction of the squares belongs under the square root."
)
NO_MEAN = Mistake("gradient-for-mean", "The first average just holds the latest gradient.")
COUPLED = Mistake(
    "decay-coupled", "AdamW's decay goes into the gradient. It should shrink the weights directly."
)
DECOUPLED = Mistake(
    "always-decoupled", "Plain Adam shrinks the weights directly. Look at the group's option."
)
SWITCHED = Mistake("flag-inverted", "The two meanings of `decoupled_weight_decay` are swapped.")
BOTH = Mistake("decay-twice", "AdamW decays twice: in the weights, and in the gradient too.")
SHRINK_LOST = Mistake(
    "not-shrunk",
    "AdamW does not shrink the weights. `param = ...` only gives the name to a new tensor: "
    "change it in place.",
)
SHRINK_NO_RATE = Mistake("decay-no-rate", "AdamW's decay is not scaled by the learning rate.")
GROWS = Mistake("decay-sign", "AdamW's decay makes the weights grow.")
SUBTRACTS = Mistake(
    "decay-constant",
    "AdamW takes the same amount from each weight. It should take the same fraction.",
)
KEEPS_LOSS = Mistake(
    "share-inverted", "The weights keep the fraction that they should lose, and lose the rest."
)
ONE_FLAG = Mistake(
    "default-options", "Groups can differ in `decoupled_weight_decay`. Read it from `group`."
)
ADAM_NO_DECAY = Mistake(
    "decay-missing",
    "With plain Adam, the gradient is returned without the decay. `add_weight_decay` does not "
    "change `grad`: it gives a new tensor, and that is the one to return.",
)
GROUP_FOR_NUMBER = Mistake(
    "group-for-number",
    'The whole group is used as a number. `add_weight_decay` takes `group["weight_decay"]`.',
)
ALWAYS_SHRINKS = Mistake(
    "always-shrinks", "Plain Adam shrinks `param` too. That line belongs in AdamW's branch alone."
)


def _decay(
    w: np.ndarray, g: np.ndarray, options: Options, slip: Slip
) -> tuple[np.ndarray, np.ndarray]:
    decay = options["weight_decay"]
    decoupled = options["decoupled_weight_decay"] != (slip is SWITCHED)
    if slip is COUPLED or not (decoupled or slip is DECOUPLED):
        w = w * (1 - options["lr"] * decay) if slip is ALWAYS_SHRINKS else w
        return w, g if slip is ADAM_NO_DECAY else decayed(g, w, decay)
    loss = options["lr"] * decay
    if slip is SUBTRACTS:
        return w - loss, g
    losses: dict[Slip, float] = {SHRINK_LOST: 0, SHRINK_NO_RATE: decay, GROWS: -loss}
    w = w * (loss if slip is KEEPS_LOSS else 1 - losses.get(slip, loss))
    return w, g + decay * w if slip is BOTH else g


def _reached(beta: float, t: int, slip: Slip) -> float:
    """The fraction of its true size that an average has reached."""
    wrong: dict[Slip, float] = {
        NO_CORRECTION: 1,
        NO_POWER: 1 - beta,
        TIMES_STEP: 1 - beta * t,
        POWER_OUTSIDE: (1 - beta) ** t,
        STEP_AHEAD: 1 - beta ** (t + 1),
        STEP_BEHIND: 1 - beta ** (t - 1),
    }
    return wrong.get(slip, 1 - beta**t)


def _adam(w: np.ndarray, g: np.ndarray, state: Options, options: Options, slip: Slip) -> np.ndarray:
    w, g = _decay(w, g, options, slip)
    return w - options["lr"] * direction(g, state, options, slip)


def direction(g: np.ndarray, state: Options, options: Options, slip: Slip) -> np.ndarray:
    """Update Adam's averages, and give what it steps against."""
    beta1, beta2 = options["betas"][:: -1 if slip is BETAS_SWAPPED else 1]
    counter = options["common"] if slip is STEP_SHARED else state
    t = state["step"] = counter["step"] = 1 if slip is STEP_STUCK else counter.get("step", 0) + 1
    m = g if slip is NO_MEAN else averaged(state.get("exp_avg"), g, beta1, slip)
    v = averaged(state.get("exp_avg_sq"), squared(g, slip), beta2, slip)
    first = 1 if slip is ONLY_SQUARE else _reached(beta1, t, slip)
    second = 1 if slip is ONLY_MEAN else _reached(beta1 if slip is ONE_BETA else beta2, t, slip)
    m_hat, v_hat = m / first, v / (second**2 if slip is ROOT_UNCORRECTED else second)
    stored = (m_hat, v_hat) if slip is CORRECTION_STORED else (m, v)
    state["exp_avg"], state["exp_avg_sq"] = stored
    eps = options["eps"] / second**0.5 if slip is EPS_UNCORRECTED else options["eps"]
    return over_root(m_hat, v_hat, eps, slip)


DIRECTION_SLIPS = (
    *(NO_CORRECTION, ONLY_MEAN, ONLY_SQUARE, NO_POWER, TIMES_STEP, POWER_OUTSIDE),
    *(STEP_AHEAD, STEP_BEHIND, STEP_STUCK, STEP_SHARED, BETAS_SWAPPED, ONE_BETA),
    *(CORRECTION_STORED, EPS_UNCORRECTED, ROOT_UNCORRECTED, NO_MEAN),
    *adaptive.DIVISOR_SLIPS,
    *adaptive.AVERAGE_SLIPS,
)
_DEFAULTS = {"betas": (0.9, 0.999), "eps": 1e-8, "weight_decay": 0, "decoupled_weight_decay": False}
CORRECTING = Trials(
    "optim.Adam",
    _DEFAULTS,
    _adam,
    (
        *(trials.NOT_MOVED, trials.UPHILL, trials.NO_RATE),
        *(trials.FORGETS, trials.SHARED, trials.DEFAULTS),
        *DIRECTION_SLIPS,
    ),
)
DECAYING = Trials(
    "optim.Adam",
    _DEFAULTS,
    _adam,
    (
        *(COUPLED, DECOUPLED, SWITCHED, BOTH, SHRINK_LOST, SHRINK_NO_RATE, GROWS, SUBTRACTS),
        *(KEEPS_LOSS, ADAM_NO_DECAY, ALWAYS_SHRINKS, trials.DEFAULTS),
    ),
)
SHRINKING = replace(
    DECAYING, constructor="optim.AdamW", defaults=_DEFAULTS | {"decoupled_weight_decay": True}
)
STATE = ("step", "exp_avg", "exp_avg_sq")

ADAM = Piece(
    id="optim-adam",
    title="Adam",
    points=9,
    module="autograd_lib.optim.adam",
    targets=("Adam.remember", "Adam.move"),
    needs=("optim-step",),
    forbids=(
        "autograd_lib.optim.adam:Adam.decay",
        "autograd_lib.optim.adagrad:Adagrad.move",
        "autograd_lib.optim.rmsprop:RMSprop.remember",
        "autograd_lib.optim.rmsprop:RMSprop.direction",
    ),
    hints=(
        "In `remember`, fill an empty state with a count of 0 and two separate tensors of zeros. "
        "After that, the first step is like any other.",
        "In `move`, make the corrected averages as new tensors: `/=` would change the stored ones. "
        "A power is `**` in Python.",
        r"$\hat m = m / (1 - \beta_1^t)$ and $\hat v = v / (1 - \beta_2^t)$. Subtract "
        r"$\eta\, \hat m / (\sqrt{\hat v} + \varepsilon)$ from the parameter, in place.",
    ),
    cases=(
        CORRECTING.case("one step", {"lr": 0.1}, w=weights(1), g1=floats(2)),
        CORRECTING.case("two steps", {"lr": 0.1}, w=weights(1), g1=floats(1), g2=floats(1)),
        CORRECTING.case(
            "two parameters", {"lr": 0.1}, w=weights(1), v=weights(1), g1=floats(1), h1=floats(1)
        ),
        CORRECTING.case("a gradient of zero", {"lr": 0.1}, w=weights(1, 2), g1=floats(0, 2)),
        CORRECTING.case(
            "the state after three steps, with a large eps",
            {"lr": 0.2, "betas": (0.6, 0.8), "eps": 0.5},
            state=STATE,
            **drawn(2, steps=3),
        ),
        CORRECTING.case(
            "a parameter that misses a step",
            {"lr": 0.1},
            w=weights(1),
            v=weights(1),
            g1=floats(1),
            g2=floats(3),
            h2=floats(-2),
        ),
        CORRECTING.case(
            "two float32 groups",
            {"lr": 0.1},
            second_group={"lr": 0.3, "betas": (0.4, 0.7), "eps": 0.25},
            state=STATE,
            **drawn(2, steps=2, dtype=np.float32, both=True),
        ),
        formulas.ADAM_MOVE,
        formulas.ADAM,
    ),
)

_MIXED = DECAYING.case(
    "a group that asks for decoupled decay",
    {"lr": 0.1, "weight_decay": 0.4},
    second_group={"decoupled_weight_decay": True},
    **drawn(2, steps=2, both=True),
)

ADAMW = Piece(
    id="optim-adamw",
    title="AdamW",
    points=5,
    module="autograd_lib.optim.adam",
    targets=("Adam.decay",),
    needs=("optim-step", "optim-sgd", "optim-adam"),
    hints=(
        "There are two branches, and both return a gradient. One changes `param`; the other "
        "computes a new gradient.",
        r"For AdamW, multiply the parameter by $1 - \eta\lambda$ in place. For Adam, you have "
        "already written the function that you need.",
    ),
    cases=(
        SHRINKING.case(
            "only the decay moves the weight",
            {"lr": 0.1, "weight_decay": 0.5},
            w=weights(2),
            g1=floats(0),
        ),
        SHRINKING.case(
            "AdamW's averages do not see the decay",
            {"lr": 0.1, "weight_decay": 0.3},
            state=["exp_avg"],
            **drawn(2, steps=2),
        ),
        DECAYING.case(
            "plain Adam's averages see the decay",
            {"lr": 0.1, "weight_decay": 0.3},
            state=["exp_avg"],
            **drawn(2, steps=2),
        ),
        SHRINKING.case(
            "two float32 groups",
            {"lr": 0.1, "weight_decay": 0.2},
            second_group={"lr": 0.3, "weight_decay": 0.6},
            **drawn(2, steps=2, dtype=np.float32, both=True),
        ),
        cases.since(2, trials.also(_MIXED, {ONE_FLAG: _MIXED.mistakes[trials.DEFAULTS]})),
        trials.also(formulas.ADAMW, {GROUP_FOR_NUMBER: trials.error_saying("but got dict")}),
    ),
)
