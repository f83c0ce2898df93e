"""Gradient clipping by the norm of all the gradients together."""

from functools import partial, reduce
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.optim import formulas
from graders.exercises.optim.trials import Slip, error_saying, floats, predictions

NO_ROOT = Mistake("no-root", "The norm is missing its last step, the p-th root.")
NO_ABS = Mistake(
    "no-abs", "Negative entries spoil the norm. Take `abs()` first, and then the power."
)
ALWAYS_TWO = Mistake("p-ignored", "The norm is always the 2-norm, whatever `p` is.")
SQUARE_ROOT = Mistake("square-root", "The last step is always a square root. It depends on `p`.")
NORMS_ADDED = Mistake(
    "norms-added",
    "The norms of the tensors are added up. Take one root, after adding up all the entries.",
)
LAST_ONLY = Mistake("last-only", "Only the last tensor counts in the norm. Add them all up.")
MEAN = Mistake("mean-for-sum", "The norm takes a mean of the entries where it needs their sum.")
GROWS = Mistake("scales-up", "Small gradients are made larger. The factor must not go above 1.")
WRONG_BOUND = Mistake(
    "wrong-bound", "The factor is kept at 1 or more. It should be kept at 1 or less."
)
UPSIDE_DOWN = Mistake("factor-inverted", "The fraction in the factor is upside down.")
UNCHANGED = Mistake(
    "not-in-place",
    "The gradients did not change. `grad = ...` and `grads[i] = ...` only put a new tensor where "
    "the old one was, and the parameter still holds the old one. Change each one in place.",
)
SEPARATELY = Mistake(
    "clipped-apart",
    "Each tensor is clipped by its own norm, which turns the step in another direction. "
    "Use one factor for all.",
)
NO_EPS = Mistake("eps-missing", "The divisor lacks the small number that keeps it away from zero.")
DIVIDED = Mistake(
    "power-precedence",
    "The total is divided by `p` where it needs a root. Python reads `x ** 1/p` as `(x ** 1) / p`.",
)
SUM_FIRST = Mistake(
    "sum-before-power", "A tensor's entries are added before the power. Each entry needs its power."
)
NO_LIMIT = Mistake(
    "infinite-limit", "An infinite `max_norm` gives nan, as `inf / inf` does. The factor must be 1."
)
FIRST_ONLY = Mistake(
    "first-only", "Only the first tensor counts in the norm. Is the `return` inside the loop?"
)
NO_POWER = Mistake("no-power", "The entries are added up without being raised to the power `p`.")
ROOT_EACH_TIME = Mistake(
    "root-in-loop", "The root is taken in every round of the loop. Take it once, after the loop."
)
EPS_TOO_LARGE = Mistake("eps-too-large", "The small number is ten times too large. Write `1e-6`.")
BY_ENTRY = Mistake(
    "entries-clamped",
    "Each entry is cut off at `max_norm`, which changes the direction. Clamp the factor, and "
    "multiply the gradients by it.",
)
MEASURED_AGAIN = Mistake(
    "norm-recomputed",
    "The norm is measured again while the gradients shrink. Compute one factor, before the loop.",
)
_FORMS = {
    Mistake(
        "norm-not-tensor",
        "`total_norm` returns a Python number. It must be a tensor: leave out `item()`, `float` "
        "and `math`.",
    ): cases.when(lambda got, **_: type(got["norm"]) is float),
    Mistake(
        "shapes-differ",
        "The shapes differ, so `stack` and `+` fail. Reduce each to one number first.",
    ): error_saying("needs tensors of one shape|do not broadcast"),
    Mistake(
        "list-as-tensor",
        "A list is used as a tensor. Loop over it, and treat each tensor in turn.",
    ): error_saying("can't multiply sequence|but got list"),
}

_SLIPS = (
    *(FIRST_ONLY, NO_POWER, ROOT_EACH_TIME, EPS_TOO_LARGE, BY_ENTRY, MEASURED_AGAIN),
    *(DIVIDED, SUM_FIRST),
    *(NO_ROOT, ALWAYS_TWO, SQUARE_ROOT, NORMS_ADDED, LAST_ONLY, MEAN),
    *(GROWS, WRONG_BOUND, UPSIDE_DOWN, UNCHANGED, SEPARATELY, NO_EPS),
)


def _norm(grads: list[np.ndarray], p: float, slip: Slip) -> Any:
    p = 2 if slip is ALWAYS_TWO else p
    exponent = 1 if slip is NO_POWER else p
    powers = [(g if slip is NO_ABS else np.abs(g)) ** exponent for g in grads]
    sums = np.array([power.mean() if slip is MEAN else power.sum() for power in powers])
    if slip is SUM_FIRST:
        sums = np.array([np.abs(g).sum() ** p for g in grads])
    if slip is DIVIDED:
        return sums.sum() / p
    if slip is NORMS_ADDED:
        return (sums ** (1 / p)).sum()
    if slip is ROOT_EACH_TIME:
        return reduce(lambda total, more: (total + more) ** (1 / p), sums, 0)
    ends: dict[Slip, Any] = {FIRST_ONLY: sums[0], LAST_ONLY: sums[-1]}
    total = ends.get(slip, sums.sum())
    return total if slip is NO_ROOT else total ** (0.5 if slip is SQUARE_ROOT else 1 / p)


def _factor(norm: Any, limit: float, slip: Slip) -> Any:
    small: dict[Slip, float] = {NO_EPS: 0, EPS_TOO_LARGE: 1e-5}
    ratio = limit / (norm + small.get(slip, 1e-6))
    if slip is WRONG_BOUND:
        return np.maximum(ratio, 1)
    ratio = 1 / ratio if slip is UPSIDE_DOWN else ratio
    wrong: dict[Slip, Any] = {GROWS: ratio, UNCHANGED: 1}
    return wrong.get(slip, np.minimum(ratio, 1))


def clipping(kind: str, limit: float, p: float = 2.0, unit: float = 1, **inputs: Any) -> Case:
    """Both functions on the gradients `inputs`. Tiny results are shown in multiples of `unit`."""
    # The tensors are named again, as an answer may have put new ones in the list.
    shown = ", ".join(name if unit == 1 else f"{name} / {unit}" for name in inputs)
    code = f"""
        grads = [{", ".join(inputs)}]
        norm = total_norm(grads, {float(p)})
        shrink_to_norm(grads, norm, {"math.inf" if limit == np.inf else float(limit)})
        {{"norm": norm, "grads": [{shown}]}}
        """

    def model(slip: Slip, **arrays: np.ndarray) -> dict[str, Any]:
        grads = [arrays[name] for name in inputs]
        with np.errstate(all="ignore"):
            norm = _norm(grads, p, slip)
            norms = [_norm([g], p, slip) if slip is SEPARATELY else norm for g in grads]
            scaled = [g * _factor(n, limit, slip) / unit for g, n in zip(grads, norms, strict=True)]
        if slip is BY_ENTRY:
            scaled = [g.clip(-limit, limit) / unit for g in grads]
        if slip is MEASURED_AGAIN:
            for at, g in enumerate(grads):
                grads[at] = g * _factor(_norm(grads, 2, slip), limit, slip)
            scaled = [g / unit for g in grads]
        return {"norm": norm, "grads": scaled}

    def signs_kept(got: Any, **arrays: np.ndarray) -> bool:
        # This norm may be nan, and what that does to the gradients depends on the answer's style.
        wrong, right = (model(slip, **arrays)["norm"] for slip in (NO_ABS, None))
        return wrong != right and bool(np.isclose(got["norm"], wrong, equal_nan=True))

    mistakes = _FORMS | predictions(model, _SLIPS) | {NO_ABS: cases.when(signs_kept)}
    if limit == np.inf:
        mistakes[NO_LIMIT] = cases.when(
            lambda got, **_: np.isfinite(got["norm"]) and np.isnan(got["grads"][0]).all()
        )
    return cases.value(
        kind, code, partial(model, None), changes=tuple(inputs), mistakes=mistakes, **inputs
    )


CLIP = Piece(
    id="optim-clip",
    title="Clip the gradients",
    points=6,
    module="autograd_lib.nn.utils.clip_grad",
    targets=("total_norm", "shrink_to_norm"),
    hints=(
        "The tensors differ in shape, so reduce each to one number first. Add these numbers up, "
        "and take the root only once, at the end.",
        "A p-th root is the power `1 / p`. In `shrink_to_norm`, compute the factor once, before "
        "the loop. `clamp(max=...)` sets an upper limit.",
        r"The norm is $(\sum |g_i|^p)^{1/p}$. Multiply each gradient in place by "
        r"$\min(1,\ c / (\text{norm} + 10^{-6}))$.",
    ),
    cases=(
        clipping("one gradient above the limit", 2, a=floats(3, 4)),
        clipping("two gradients", 1, a=floats(3), b=floats(0, -4)),
        clipping("under the limit", 10, a=floats(3), b=floats(0, -4)),
        clipping("the 1-norm", 2, p=1, a=floats(1, -2), b=floats(-5)),
        clipping("tiny gradients", 1e-6, unit=1e-6, a=floats(3e-6, 4e-6)),
        clipping(
            "the 3-norm in float32",
            0.1,
            p=3,
            a=cases.normal(2, 3, dtype=np.float32),
            b=cases.normal(2, dtype=np.float32),
        ),
        clipping("an infinite limit", np.inf, a=floats(3, -4)),
        cases.since(2, clipping("a p that is not whole", 1, p=1.5, a=floats(1, -4))),
        formulas.CLIP,
    ),
)
