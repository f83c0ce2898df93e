"""The two rules of loss scaling."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, variants

NOT_DIVIDED = Mistake(
    "not-divided",
    "The gradients are as they were. `g = g / scale` only gives a name to a new tensor: change "
    "the gradient itself.",
)
MULTIPLIED = Mistake("multiplied", "The gradients are multiplied by the scale again. Divide them.")
STOPS = Mistake("stops-early", "After a gradient that is not finite, the others are not divided.")
LAST_DECIDES = Mistake(
    "last-decides", "Only the last gradient decides the result. One bad gradient spoils the step."
)
ONLY_INF = Mistake("nan-missed", "A NaN is taken as finite. An overflow can give one: inf - inf.")
ONLY_NAN = Mistake("inf-missed", "An infinite entry is taken as finite. `isfinite()` finds both.")
ANY_FINITE = Mistake("any-finite", "One finite entry is not enough. All of them must be finite.")
INVERTED = Mistake("answer-inverted", "Return True if all is well, and False after an overflow.")
NO_GRADIENT = Mistake("no-gradient", "A parameter that was not used has `grad` None. Skip it.")
TWICE = Mistake(
    "iterated-twice", "`parameters` may be an iterator, which is empty in a second loop. Use one."
)
LATE = Mistake("grows-late", "The scale grows one step late. This step belongs to the streak too.")
KEEPS_STREAK = Mistake("streak-survives-overflow", "An overflow must end the streak: it becomes 0.")
GROWS_ON = Mistake("streak-survives-growth", "After the scale has grown, the streak starts at 0.")
DIVIDES = Mistake("backoff-divides", "`backoff` is below 1 already. Multiply the scale by it.")
FIXED = Mistake("fixed-factors", "You use 2 and 0.5. Use `growth` and `backoff`, which may differ.")


def unscale_case(kind: str, scale: float, *gradients: list[float] | None) -> Case:
    """One parameter for each gradient, given as an iterator."""
    arrays = {f"g{at}": np.array(g, np.float32) for at, g in enumerate(gradients) if g is not None}
    listed = ", ".join("None" if g is None else f"g{at}" for at, g in enumerate(gradients))
    code = f"""
        params = [nn.Parameter(torch.zeros(2)) for _ in range({len(gradients)})]
        for param, grad in zip(params, [{listed}]):
            param.grad = grad
        finite = unscale_gradients(iter(params), {scale})
        {{"finite": finite, "gradients": [p.grad for p in params if p.grad is not None]}}
        """

    def model(mistake: Mistake | None = None, **given: Any) -> dict[str, Any]:
        grads = list(given.values())
        good = [bool(np.isfinite(g).all()) for g in grads]
        verdicts: dict[Mistake | None, Any] = {
            LAST_DECIDES: good[-1],
            ONLY_INF: not np.isinf(grads).any(),
            ONLY_NAN: not np.isnan(grads).any(),
            ANY_FINITE: np.isfinite(grads).any(1).all(),
            INVERTED: not all(good),
            TWICE: True,
        }
        factors: dict[Mistake | None, float] = {NOT_DIVIDED: 1, MULTIPLIED: scale}
        divided = [
            g if mistake is STOPS and not all(good[:at]) else g * factors.get(mistake, 1 / scale)
            for at, g in enumerate(grads)
        ]
        return {"finite": bool(verdicts.get(mistake, all(good))), "gradients": divided}

    mistakes = variants(model, NOT_DIVIDED, MULTIPLIED, STOPS, LAST_DECIDES, ONLY_INF, ONLY_NAN)
    mistakes |= variants(model, ANY_FINITE, INVERTED, TWICE) | {NO_GRADIENT: error_says("NoneType")}
    return cases.value(kind, code, model, changes=tuple(arrays), mistakes=mistakes, **arrays)


def rule_case(
    kind: str, streak: int, finite: bool, growth: float, backoff: float, interval: int
) -> Case:
    """One step of the rule, from a scale of 64."""

    def model(mistake: Mistake | None = None) -> tuple[float, int]:
        up, down = (2, 0.5) if mistake is FIXED else (growth, backoff)
        if not finite:
            return 64 / down if mistake is DIVIDES else 64 * down, streak * (
                mistake is KEEPS_STREAK
            )
        grows = streak + (mistake is not LATE) >= interval
        return 64.0 * up**grows, 0 if grows and mistake is not GROWS_ON else streak + 1

    code = f"next_scale(64.0, {streak}, {finite}, {growth=}, {backoff=}, {interval=})"
    mistakes = variants(model, LATE, KEEPS_STREAK, GROWS_ON, DIVIDES, FIXED)
    return cases.value(kind, code, model, mistakes=mistakes)


SCALER = Piece(
    id="systems-scaler",
    title="Loss scaling",
    points=12,
    module="autograd_lib.amp",
    targets=("unscale_gradients", "next_scale"),
    hints=(
        "In `unscale_gradients`, start with `finite = True`. One loop then divides each gradient, "
        "and may turn `finite` to False, but never back.",
        "`next_scale` has three cases: an overflow, a good step that completes the streak, and any "
        "other good step. With `interval=3`, the streak goes 0, 1, 2, 0.",
    ),
    cases=(
        unscale_case("finite gradients, and an unused parameter", 4.0, [8, -2], None, [1, 0]),
        unscale_case("an overflow in the first gradient", 8.0, [-np.inf, 4], [16, 2]),
        unscale_case("a NaN in the last gradient", 2.0, [1, 3], [6, np.nan]),
        unscale_case("an overflow of the whole last gradient", 2.0, [4, 5], [np.inf, np.inf]),
        rule_case("a good step", 1, True, 2.0, 0.5, 3),
        rule_case("a good step that completes the streak", 2, True, 4.0, 0.5, 3),
        rule_case("an overflow just before that", 2, False, 2.0, 0.25, 3),
    ),
)
