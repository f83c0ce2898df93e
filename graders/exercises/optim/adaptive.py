"""Adagrad and RMSprop, which give each weight a learning rate of its own."""

import numpy as np

from graders import Mistake, Piece
from graders.exercises.optim import formulas, trials
from graders.exercises.optim.trials import Options, Slip, Trials, drawn, floats, weights

EPS_INSIDE = Mistake("eps-inside", "`eps` is under the square root. It belongs outside.")
NO_EPS = Mistake(
    "eps-missing",
    'The divisor does not use `group["eps"]`. That is what saves a weight with no gradient yet '
    "from 0 / 0.",
)
EPS_AFTER = Mistake(
    "eps-after", "`eps` is added after the division. Check the brackets around the divisor."
)
NO_ROOT = Mistake("no-root", "The divisor is missing its square root.")
NOT_SQUARED = Mistake("not-squared", "The gradient is remembered without being squared.")
POOLED = Mistake(
    "pooled", "The squares of all the entries are added together. Each weight needs its own."
)
STALE = Mistake(
    "stale-memory", "The step uses the memory from before this gradient. Update it first."
)
FROM_ONES = Mistake("starts-at-one", "The memory starts at one. It should start at zero.")
SHARES_SWAPPED = Mistake(
    "shares-swapped", "The two factors of a moving average are swapped: which is the old value's?"
)
NO_NEW_SHARE = Mistake(
    "new-share-missing", "The new value enters a moving average whole. Its factor is missing."
)
NO_OLD_SHARE = Mistake(
    "old-share-missing", "A moving average keeps all of its old value, so it never forgets."
)
STARTS_FULL = Mistake(
    "starts-full", "A moving average starts at its first value. It should start at zero."
)
DIRECTION_SIGN = Mistake(
    "uphill", "The direction has a minus sign. `descend` subtracts it, so the loss goes up."
)
DIRECTION_RATE = Mistake(
    "rate-twice", "The learning rate is applied twice. `descend` applies it; leave it out here."
)

DIVISOR_SLIPS = (EPS_INSIDE, NO_EPS, EPS_AFTER, NO_ROOT, NOT_SQUARED, POOLED)
AVERAGE_SLIPS = (SHARES_SWAPPED, NO_NEW_SHARE, NO_OLD_SHARE, STARTS_FULL)


def decayed(g: np.ndarray, w: np.ndarray, decay: float) -> np.ndarray:
    """The gradient with weight decay. With none, a weight that is nan must not spoil it."""
    return g + decay * w if decay else g


def squared(g: np.ndarray, slip: Slip) -> np.ndarray:
    """What an adaptive optimizer remembers of a gradient."""
    if slip is POOLED:
        return np.full_like(g, (g * g).sum())
    return g if slip is NOT_SQUARED else g * g


def over_root(top: np.ndarray, squares: np.ndarray, eps: float, slip: Slip) -> np.ndarray:
    """The division that all adaptive optimizers end with."""
    root = squares if slip is NO_ROOT else np.sqrt(squares + eps * (slip is EPS_INSIDE))
    if slip in (EPS_INSIDE, NO_EPS, EPS_AFTER):
        return top / root + eps * (slip is EPS_AFTER)
    return top / (root + eps)


def averaged(old: np.ndarray | None, new: np.ndarray, keep: float, slip: Slip) -> np.ndarray:
    """One update of a moving average; `old` is None at the first."""
    if old is None:
        old = new if slip is STARTS_FULL else np.full_like(new, slip is FROM_ONES)
    if slip is SHARES_SWAPPED:
        keep = 1 - keep
    old_share = 1 if slip is NO_OLD_SHARE else keep
    return old_share * old + (1 if slip is NO_NEW_SHARE else 1 - keep) * new


def _adagrad(
    w: np.ndarray, g: np.ndarray, state: Options, options: Options, slip: Slip
) -> np.ndarray:
    g = decayed(g, w, options["weight_decay"])
    old = state.get("sum", np.full_like(w, slip is FROM_ONES))
    state["sum"] = old + squared(g, slip)
    squares = old if slip is STALE else state["sum"]
    return w - options["lr"] * over_root(g, squares, options["eps"], slip)


def _rmsprop(
    w: np.ndarray, g: np.ndarray, state: Options, options: Options, slip: Slip
) -> np.ndarray:
    g = decayed(g, w, options["weight_decay"])
    squares = averaged(state.get("square_avg"), squared(g, slip), options["alpha"], slip)
    state["square_avg"] = squares
    scale = -1 if slip is DIRECTION_SIGN else options["lr"] if slip is DIRECTION_RATE else 1
    return w - options["lr"] * scale * over_root(g, squares, options["eps"], slip)


_MEMORY_SLIPS = (trials.FORGETS, trials.SHARED, trials.DEFAULTS, FROM_ONES, *DIVISOR_SLIPS)
SUMMING = Trials(
    "optim.Adagrad",
    {"eps": 1e-10, "weight_decay": 0},
    _adagrad,
    (trials.NOT_MOVED, trials.UPHILL, trials.NO_RATE, trials.RAW_GRADIENT, STALE, *_MEMORY_SLIPS),
)
AVERAGING = Trials(
    "optim.RMSprop",
    {"alpha": 0.99, "eps": 1e-8, "weight_decay": 0},
    _rmsprop,
    (DIRECTION_SIGN, DIRECTION_RATE, *AVERAGE_SLIPS, *_MEMORY_SLIPS),
)

ADAGRAD = Piece(
    id="optim-adagrad",
    title="Adagrad",
    points=9,
    practice=True,
    module="autograd_lib.optim.adagrad",
    targets=("Adagrad.move",),
    needs=("optim-step", "optim-sgd"),
    forbids=("autograd_lib.optim.rmsprop:RMSprop.direction", "autograd_lib.optim.adam:Adam.move"),
    hints=(
        "There are three parts: make the sum if it is missing, add to it, and move the parameter.",
        "The step uses the sum that already includes this gradient. `sqrt()` gives a new tensor; "
        "the stored sum must stay a sum of squares, without `eps` in it.",
        r"First $s \leftarrow s + g^2$, then subtract $\eta\, g / (\sqrt{s} + \varepsilon)$ from "
        "the parameter, in place.",
    ),
    cases=(
        SUMMING.case("one step", {"lr": 0.1}, w=weights(1), g1=floats(3)),
        SUMMING.case(
            "two steps",
            {"lr": 0.1},
            state=["sum"],
            w=weights(1, 1),
            g1=floats(3, -30),
            g2=floats(4, 40),
        ),
        SUMMING.case("a gradient of zero", {"lr": 0.1}, w=weights(1, 2), g1=floats(0, 2)),
        SUMMING.case(
            "a large eps, and weight decay",
            {"lr": 0.2, "eps": 0.5, "weight_decay": 0.3},
            **drawn(2, steps=3),
        ),
        SUMMING.case(
            "two float32 groups",
            {"lr": 0.1},
            second_group={"lr": 0.5, "eps": 0.25},
            state=["sum"],
            **drawn(2, steps=2, dtype=np.float32, both=True),
        ),
        formulas.ADAGRAD,
    ),
)

RMSPROP = Piece(
    id="optim-rmsprop",
    title="RMSprop",
    points=5,
    module="autograd_lib.optim.rmsprop",
    targets=("RMSprop.remember", "RMSprop.direction"),
    needs=("optim-step", "optim-sgd"),
    forbids=(
        "autograd_lib.optim.adam:Adam.remember",
        "autograd_lib.optim.adam:Adam.move",
        "autograd_lib.optim.adagrad:Adagrad.move",
    ),
    hints=(
        "`remember` finds the old average, or zeros if there is none, and stores the new one. "
        "`direction` only divides: it stores nothing and moves nothing.",
        "The two factors of a moving average add up to 1, and `alpha` is the factor of the old "
        "value. The first step is no exception: its old value is zero.",
        r"Store $\alpha s + (1 - \alpha) g^2$. The direction is $g / (\sqrt{s} + \varepsilon)$.",
    ),
    cases=(
        AVERAGING.case("one step", {"lr": 0.1, "alpha": 0.75}, w=weights(1), g1=floats(4)),
        AVERAGING.case(
            "two steps",
            {"lr": 0.1, "alpha": 0.75},
            state=["square_avg"],
            w=weights(1, 1),
            g1=floats(2, -6),
            g2=floats(4, 1),
        ),
        AVERAGING.case("a gradient of zero", {"lr": 0.01}, w=weights(1, 2), g1=floats(0, 2)),
        AVERAGING.case("a large eps", {"lr": 0.2, "alpha": 0.8, "eps": 0.5}, **drawn(2, steps=3)),
        AVERAGING.case(
            "two float32 groups",
            {"lr": 0.1, "alpha": 0.9},
            second_group={"alpha": 0.6, "eps": 0.25},
            state=["square_avg"],
            **drawn(2, steps=2, dtype=np.float32, both=True),
        ),
        formulas.RMSPROP,
    ),
)
