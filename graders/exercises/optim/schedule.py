"""The cosine schedule for the learning rate."""

import math

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.optim.trials import Slip

NO_PI = Mistake("no-pi", "The angle is missing its factor of pi: `math.cos` works in radians.")
FULL_WAVE = Mistake("full-wave", "The wave is twice too fast: `T_max` is half a wave.")
FLOORED = Mistake("floor-division", "The rate moves in jumps. Is there a `//` where you need `/`?")
NO_HALF = Mistake("no-half", "The wave is twice too high. One plus a cosine goes from 2 to 0.")
HALF_COSINE = Mistake("half-cosine", "Only the cosine is halved. Check the brackets.")
RISES = Mistake("rises", "The rate starts low and rises. It should start at `base_lr`.")
NO_FLOOR = Mistake("floor-missing", "The rate falls to 0, and not to `eta_min`.")
TOO_HIGH = Mistake(
    "range-too-wide", "The rate starts above `base_lr`. How far is it from the top to the bottom?"
)
NOT_LIFTED = Mistake("not-lifted", "The wave has the right height, but lies `eta_min` too low.")
AHEAD = Mistake("epoch-ahead", "The schedule is one epoch ahead. Epoch 0 has the rate `base_lr`.")
HELD = Mistake("held-at-end", "The rate stays down after `T_max`. The wave should go on.")
RESTARTS = Mistake("restarts", "The rate jumps back up at `T_max`. The wave should go on smoothly.")
ANGLE_FLOORED = Mistake("floor-division", "The angle is a whole number. `//` rounds down; use `/`.")
DIVIDED_LATE = Mistake(
    "divided-late", "The cosine is divided by `T_max`. The angle should be: check the brackets."
)
ROUNDED = Mistake("rounded", "The rates are close, but not exact. Use `math.pi`, and do not round.")

_SLIPS = (
    *(ANGLE_FLOORED, DIVIDED_LATE),
    *(NO_PI, FULL_WAVE, FLOORED, NO_HALF, HALF_COSINE, RISES),
    *(NO_FLOOR, TOO_HIGH, NOT_LIFTED, AHEAD, HELD, RESTARTS),
)


def _rate(epoch: int, period: int, top: float, bottom: float, slip: Slip) -> float:
    epochs: dict[Slip, float] = {
        NO_PI: epoch / math.pi,
        FULL_WAVE: 2 * epoch,
        FLOORED: epoch // period * period,
        ANGLE_FLOORED: math.pi * epoch // period * period / math.pi,
        RISES: epoch + period,
        AHEAD: epoch + 1,
        HELD: min(epoch, period),
        RESTARTS: epoch % period,
    }
    wave = math.cos(math.pi / 2 * epochs.get(slip, epoch) / period) ** 2
    if slip is DIVIDED_LATE:
        wave = (1 + (-1) ** epoch / period) / 2
    wave = 2 * wave if slip is NO_HALF else wave + 0.5 * (slip is HALF_COSINE)
    height = top if slip in (NO_FLOOR, TOO_HIGH) else top - bottom
    return height * wave + (0 if slip in (NO_FLOOR, NOT_LIFTED) else bottom)


def rates(kind: str, epochs: list[int], period: int, top: float, bottom: float) -> Case:
    """The rates of one schedule at some epochs."""

    def model(slip: Slip) -> list[float]:
        return [_rate(epoch, period, top, bottom, slip) for epoch in epochs]

    def nearly(got: list[float]) -> bool:
        return all(abs(a - b) < 0.006 * top for a, b in zip(got, model(None), strict=True))

    code = f"[cosine_rate(epoch, {period}, {top}, {bottom}) for epoch in {epochs}]"
    mistakes = {slip: model(slip) for slip in _SLIPS} | {ROUNDED: cases.when(nearly)}
    return cases.value(kind, code, model(None), mistakes=mistakes)


COSINE = Piece(
    id="optim-cosine",
    title="Cosine annealing",
    points=7,
    practice=True,
    module="autograd_lib.optim.lr_scheduler",
    targets=("cosine_rate",),
    hints=(
        "Start with the angle. It is 0 at epoch 0, and `math.pi` at epoch `T_max`.",
        "The cosine goes from 1 to -1. Turn it into a number that goes from 1 to 0, and use that "
        "number to choose a point between `eta_min` and `base_lr`.",
    ),
    cases=(
        rates("the start, the middle and the end", [0, 5, 10], 10, 1.0, 0.0),
        rates("between them", [1, 2, 3], 4, 0.5, 0.0),
        rates("a lowest rate above zero", [0, 3, 10], 10, 0.5, 0.1),
        rates("after T_max", [5, 7, 8], 4, 0.3, 0.1),
    ),
)
