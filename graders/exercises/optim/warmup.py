"""A whole scheduler: linear warmup, then cosine decay."""

import math
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.optim.schedule import NO_HALF, NO_PI
from graders.exercises.optim.trials import Slip, error_saying, predictions, verdicts, weights

UNSET = Mistake(
    "first-rate-unset",
    "The first step runs at the peak rate. `__init__` must already set the rate for t = 0.",
)
NO_RAMP = Mistake(
    "warmup-missing",
    "The whole warmup runs at the peak rate. Is its factor below 1, and is the rate set in that "
    "branch too?",
)
FROM_ZERO = Mistake(
    "warmup-from-zero", "The warmup starts at a rate of 0, which wastes a step. It uses t + 1."
)
OVERSHOOTS = Mistake(
    "warmup-too-long", "The warmup takes one step too many, and passes the peak. Is a `<=` wrong?"
)
AHEAD = Mistake(
    "step-ahead", "The schedule is one step ahead. Until the first call of `step`, t is 0."
)
BEHIND = Mistake(
    "step-behind", "The schedule is one step behind. Count the call first, and then set the rates."
)
STUCK = Mistake(
    "step-stuck",
    'The rate never changes. Does `step` count its calls, and write into `group["lr"]`?',
)
NEVER_SET = Mistake(
    "rates-not-set",
    'The optimizer keeps its rate. Write into `group["lr"]`, for each of its `param_groups`.',
)
COMPOUNDS = Mistake(
    "compounds",
    "Each factor multiplies the rate of the step before. It should multiply the peak rate, so "
    "remember the peaks in `__init__`.",
)
NO_PEAK = Mistake("peak-ignored", "The rate is the factor alone. Multiply it by the peak rate.")
ONE_PEAK = Mistake("one-peak", "All groups get the first group's rate. Each has its own peak.")
LAST_PEAK = Mistake("one-peak", "All groups get the last group's rate. Each has its own peak.")
DEFAULT_PEAK = Mistake(
    "default-options", "The peak is read from `optimizer.defaults`. Each group has its own rate."
)
FIRST_GROUP = Mistake("first-group", "Only the first group follows the schedule.")
FROM_START = Mistake(
    "progress-from-start", "The decay counts from step 0. It should count from the warmup's end."
)
NOT_SHIFTED = Mistake(
    "progress-from-start", "The progress is not 0 at the warmup's end. Subtract the warmup from t."
)
TOO_LONG = Mistake(
    "decay-too-long", "The decay takes `total_steps` steps. The warmup is a part of those steps."
)
PAST_THE_END = Mistake("rises-again", "After `total_steps`, the rate rises again. It should stay.")
ENDS_AT_ZERO = Mistake("ends-at-zero", "After `total_steps`, the rate is 0, and not the floor.")
NO_FLOOR = Mistake("floor-missing", "`floor` has no effect.")
TOO_HIGH = Mistake("range-too-wide", "The decay starts above the peak. The wave is too high.")
CUT_OFF = Mistake("floor-cuts", "The floor cuts the wave off. It should lift and squeeze the wave.")
ABSOLUTE = Mistake("floor-absolute", "`floor` is used as a rate. It is a fraction of the peak.")
STRAIGHT = Mistake("straight-decay", "The rate falls along a straight line, and not a cosine.")
FULL_WAVE = Mistake("full-wave", "The wave is twice too fast: the decay is half a wave.")
NO_WARMUP = Mistake(
    "divides-by-zero", "With no warmup steps, no t is in the warmup. Divide only when t is in it."
)
STEPS_OPTIMIZER = Mistake(
    "steps-optimizer", "The scheduler moves the weights. It should only set the rates."
)
# For a schedule that no model predicts, the first wrong rate tells which line to look at.
IN_WARMUP = Mistake(
    "warmup-formula",
    "The first wrong rate is in the warmup. It must be the peak times (t + 1) / W, from `__init__` "
    "on. Check that formula, the count t, and the peak that you keep.",
)
IN_DECAY = Mistake(
    "decay-formula",
    "The first wrong rate is in the decay. Print your progress: it must go from 0 at t = W to 1 at "
    "t = T. If it does, compare the cosine's line with the formula: its signs and brackets.",
)
IN_FLOOR = Mistake(
    "floor-formula",
    "With a floor, the decay is wrong. Compare the two places of f with the lesson's formula.",
)
AFTER_END = Mistake(
    "end-formula",
    "The rates are right up to `total_steps`. After that, they must stay as they are.",
)
IN_GROUPS = Mistake(
    "group-rates",
    "Two groups do not follow the same schedule. Keep one peak for each group, and pair each "
    "group with its own.",
)
_PLACES = (STUCK, IN_WARMUP, IN_DECAY, IN_FLOOR, AFTER_END, IN_GROUPS)
_ERRORS = {
    Mistake(
        "rate-as-attribute",
        'An optimizer has no single rate. Each of its `param_groups` has one, in `group["lr"]`.',
    ): error_saying("'(SGD|dict)' object has no attribute 'lr'|list indices must be.*not str"),
    Mistake(
        "wrong-signature",
        "`__init__` must take `self, optimizer, warmup_steps, total_steps, floor=0.0`, with these "
        "names and that default.",
    ): error_saying(r"WarmupCosine(\.__init__)?\(\) (missing|got|takes)"),
    Mistake(
        "step-hidden", "A number stored as `self.step` hides the method `step`. Rename the count."
    ): error_saying("'int' object is not callable"),
}

_SLIPS = (
    *(NEVER_SET, UNSET, FROM_ZERO, AHEAD, BEHIND, COMPOUNDS, NO_PEAK, ONE_PEAK, FIRST_GROUP),
    *(FROM_START, TOO_LONG, PAST_THE_END, ENDS_AT_ZERO, NO_FLOOR, TOO_HIGH, CUT_OFF, ABSOLUTE),
    *(STRAIGHT, NO_HALF, NO_PI, FULL_WAVE, OVERSHOOTS, DEFAULT_PEAK),
    *(LAST_PEAK, NOT_SHIFTED, NO_RAMP),
)


def _factor(t: int, warmup: int, total: int, floor: float, slip: Slip) -> float:
    if slip is NEVER_SET or (slip is UNSET and t == 0) or (slip is NO_RAMP and t < warmup):
        return 1
    counts: dict[Slip, int] = {AHEAD: t + 1, BEHIND: max(t - 1, 0)}
    t = counts.get(slip, t)
    if t < warmup + (slip is OVERSHOOTS):
        return (t + (slip is not FROM_ZERO)) / warmup
    spans: dict[Slip, float] = {FROM_START: t / total, TOO_LONG: (t - warmup) / total}
    spans[NOT_SHIFTED] = t / (total - warmup)
    progress = spans.get(slip, (t - warmup) / (total - warmup))
    if slip is not PAST_THE_END:
        progress = min(progress, 1)
    angles: dict[Slip, float] = {NO_PI: 1, FULL_WAVE: 2 * math.pi}
    wave = math.cos(angles.get(slip, math.pi) * progress / 2) ** 2
    waves: dict[Slip, float] = {STRAIGHT: 1 - progress, NO_HALF: 2 * wave}
    wave = waves.get(slip, wave)
    wrong: dict[Slip, float] = {NO_FLOOR: wave, TOO_HIGH: floor + wave, CUT_OFF: max(floor, wave)}
    if slip is ENDS_AT_ZERO and t >= total:
        return 0
    return wrong.get(slip, wave + floor * (1 - wave))


def scheduling(
    kind: str, peaks: list[float], warmup: int, total: int, floor: float = 0, *, steps: int
) -> Case:
    """The rates that each group has for its first `steps` steps."""
    groups = ", ".join(f'{{"params": [w{at}], "lr": {peak}}}' for at, peak in enumerate(peaks))
    options = f"warmup_steps={warmup}, total_steps={total}" + f", floor={floor}" * bool(floor)
    code = f"""
        optimizer = optim.SGD([{groups}])
        scheduler = WarmupCosine(optimizer, {options})
        rates = []
        for t in range({steps}):
            rates += [group["lr"] for group in optimizer.param_groups]
            scheduler.step()
        rates
        """

    def model(slip: Slip, **_: object) -> list[float]:
        rates, found = list(peaks), []
        for t in range(steps):
            for at, peak in enumerate(peaks[:1] if slip is FIRST_GROUP else peaks):
                tops: dict[Slip, float] = {COMPOUNDS: rates[at], NO_PEAK: 1, ONE_PEAK: peaks[0]}
                tops |= {DEFAULT_PEAK: 0.001, LAST_PEAK: peaks[-1]}
                low = floor / peak if slip is ABSOLUTE else floor
                rates[at] = float(tops.get(slip, peak) * _factor(t, warmup, total, low, slip))
            found += rates
        return found

    def place(got: Any) -> Slip:
        # A model that cannot divide by a warmup of 0 predicts an error, and not these rates.
        modelled = (model(slip) for slip in (None, *_SLIPS) if warmup or slip is not OVERSHOOTS)
        if any(np.allclose(got, rates) for rates in modelled):
            return None
        if len(set(got)) == len(peaks):
            return STUCK
        factors = np.reshape(got, (steps, -1)) / peaks
        if not np.allclose(factors, factors[:, :1]):
            return IN_GROUPS
        t = np.isclose(got, model(None)).argmin() // len(peaks)
        return IN_WARMUP if t < warmup else AFTER_END if t > total else decay_fault

    decay_fault = IN_FLOOR if floor else IN_DECAY
    mistakes = predictions(model, _SLIPS) | verdicts(place, _PLACES) | _ERRORS
    if not warmup:
        mistakes[NO_WARMUP] = error_saying("division by zero")
    inputs = {f"w{at}": weights(1) for at in range(len(peaks))}
    return cases.value(kind, code, model(None), mistakes=mistakes, **inputs)


WARMUP = Piece(
    id="optim-warmup",
    title="Warmup, then decay",
    points=10,
    module="graders.programs.optim",
    targets=("WarmupCosine",),
    on_gpu=None,
    hints=(
        "The object must remember the optimizer, its three numbers, the count t, and each group's "
        'peak. You overwrite `group["lr"]`, so copy the peaks before you do.',
        "`__init__` and `step` end with the same work: find the factor for t, and set every "
        "group's rate. Give that work a method of its own.",
        "The progress is `(t - warmup_steps) / (total_steps - warmup_steps)`, but at most 1. Use "
        "`math.cos` and `math.pi`.",
    ),
    cases=(
        scheduling("the warmup", [0.8], 4, 10, steps=4),
        scheduling("the warmup, then the decay", [0.4], 2, 6, steps=7),
        scheduling("no warmup", [0.5], 0, 3, steps=4),
        scheduling("a floor", [2.0], 1, 5, 0.1, steps=6),
        scheduling("after the last step", [0.4], 2, 4, 0.25, steps=8),
        scheduling("two groups", [0.4, 0.1], 2, 5, steps=5),
        cases.value(
            "the weights are left alone",
            """
            w.grad = torch.ones_like(w)
            WarmupCosine(optim.SGD([w], lr=0.1), 2, 6).step()
            w.item()
            """,
            1.0,
            changes=("w",),
            mistakes={STEPS_OPTIMIZER: cases.when(lambda got, **_: got < 1)},
            w=weights(1),
        ),
    ),
)
