"""The sixth stage: Adam."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case, normal
from graders.exercises.scratch.common import error_says, stage
from graders.exercises.scratch.elementwise import ELEMENTWISE
from graders.exercises.scratch.layers import LAYERS
from graders.exercises.scratch.loss import LOSS
from graders.exercises.scratch.shapes import SHAPES
from graders.exercises.scratch.tensor import TENSOR

NOT_MOVED = Mistake(
    "not-moved",
    "The parameters do not move. `p = p - ...` only gives the name `p` a new tensor. Change "
    "`p.data`.",
)
UPHILL = Mistake("uphill", "The step goes with the gradient. It should go against it.")
UNCORRECTED = Mistake("no-bias-correction", "The step uses `m` and `v`, not `m_hat` and `v_hat`.")
FIXED_CORRECTION = Mistake(
    "correction-of-first-step",
    "Every step is corrected like the first. Count the steps, and raise each beta to that power.",
)
COUNTS_PARAMETERS = Mistake(
    "counted-for-each-parameter", "`t` grows with each parameter. It should grow once a step."
)
FORGETS = Mistake(
    "averages-not-kept", "`m` and `v` start from 0 at every step. Store their new values."
)
KEEPS_CORRECTED = Mistake(
    "corrected-averages-kept", "You store `m_hat` and `v_hat`. The next step needs `m` and `v`."
)
NO_ROOT = Mistake("root-missing", "The step divides by `v_hat`, and not by its square root.")
EPS_INSIDE = Mistake("eps-inside-root", "`eps` is added after the square root, not under it.")
EPS_EARLY = Mistake(
    "eps-before-correction", "`eps` is added to the root of `v`. It belongs with that of `v_hat`."
)
BETAS_SWAPPED = Mistake("betas-swapped", "The first beta is for `m`, and the second is for `v`.")
NOT_CLEARED = Mistake(
    "not-cleared", "`zero_grad` leaves the old gradients, so the next pass adds to them."
)
NO_GRADIENT = Mistake(
    "gradient-is-none", "A parameter that the loss did not use has no gradient. Skip it."
)
STEP_ZERO = Mistake(
    "first-step-is-zero",
    "The first step gives inf or NaN. It has `t = 1`: with `t = 0`, you divide by `1 - beta**0`, "
    "which is 0. Also check that `v` averages the square of the gradient.",
)
CLEARS_NONE = Mistake(
    "clears-none",
    "Something is None in the first round. `zero_grad` also runs before any pass, when `.grad` "
    "may be None. So give `.grad` a new value, and do not change the old one.",
)
SHARED = Mistake(
    "averages-shared", "All parameters use the same `m` and `v`. Each needs a pair of its own."
)
NO_EPS = Mistake("eps-unused", "The step does not use the `eps` that it was given.")
FIXED_BETAS = Mistake("betas-unused", "The step uses the default betas, not those it was given.")
STEP_CLEARS = Mistake("step-clears", "`step` clears the gradients. Leave that to `zero_grad`.")
_MODELLED = (
    *(NOT_MOVED, UPHILL, UNCORRECTED, FIXED_CORRECTION, COUNTS_PARAMETERS, FORGETS),
    *(KEEPS_CORRECTED, NO_ROOT, EPS_INSIDE, EPS_EARLY, BETAS_SWAPPED, NOT_CLEARED),
    *(SHARED, NO_EPS, FIXED_BETAS),
)


@dataclass
class PlainAdam:
    """Adam on arrays, right or with one mistake."""

    lr: float = 0.001
    betas: tuple[float, float] = (0.9, 0.999)
    eps: float = 1e-8
    mistake: Mistake | None = None
    t: int = 0
    averages: dict[int, Any] = field(default_factory=dict)

    def moved(self, values: list[np.ndarray], grads: list[np.ndarray]) -> list[np.ndarray]:
        mistake, results = self.mistake, []
        first, second = self.betas[::-1] if mistake is BETAS_SWAPPED else self.betas
        first, second = PlainAdam.betas if mistake is FIXED_BETAS else (first, second)
        for at, (value, grad) in enumerate(zip(values, grads, strict=True)):
            self.t += at == 0 or mistake is COUNTS_PARAMETERS
            t = {FIXED_CORRECTION: 1, UNCORRECTED: np.inf, None: self.t}.get(mistake, self.t)
            slot = 0 if mistake is SHARED else at
            m, v = (0, 0) if mistake is FORGETS else self.averages.get(slot, (0, 0))
            m, v = m + (1 - first) * (grad - m), v + (1 - second) * (grad * grad - v)
            top, square = m / (1 - first**t), v / (1 - second**t)
            self.averages[slot] = (top, square) if mistake is KEEPS_CORRECTED else (m, v)
            eps = self.eps / np.sqrt(1 - second**t) if mistake is EPS_EARLY else self.eps
            eps = PlainAdam.eps if mistake is NO_EPS else eps
            bottom = (square if mistake is NO_ROOT else np.sqrt(square)) + eps
            bottom = np.sqrt(square + self.eps) if mistake is EPS_INSIDE else bottom
            sign = {NOT_MOVED: 0, UPHILL: 1, None: -1}.get(mistake, -1)
            results.append(value + sign * self.lr * top / bottom)
        return results


def steps_case(kind: str, steps: int, starts: dict[str, Any], **settings: Any) -> Case:
    """Each parameter's loss is its square, so its gradient changes from step to step."""
    tensors = ", ".join(f"Tensor({name}.copy())" for name in starts)
    options = "".join(f", {name}={value}" for name, value in settings.items())
    code = f"""
        parameters = [{tensors}]
        optimizer = Adam(parameters{options})
        for _ in range({steps}):
            optimizer.zero_grad()
            for p in parameters:
                (p * p).backward()
            optimizer.step()
        [p.data for p in parameters]
        """

    def ends(mistake: Mistake | None) -> Callable[..., list[Any]]:
        def run(**starts: np.ndarray) -> list[Any]:
            adam, values = PlainAdam(**settings, mistake=mistake), list(starts.values())
            grads = [0 * value for value in values]
            for _ in range(steps):
                kept = mistake is NOT_CLEARED
                grads = [2 * x + kept * old for x, old in zip(values, grads, strict=True)]
                values = adam.moved(values, grads)
            return [cases.array(np.asarray(value)) for value in values]

        return run

    inputs: dict[str, Any] = {name: cases.array(start) for name, start in starts.items()}
    mistakes: dict[Mistake, Any] = {mistake: ends(mistake) for mistake in _MODELLED}
    if steps == 1:
        mistakes[CLEARS_NONE] = error_says("NoneType")
        mistakes[STEP_ZERO] = cases.when(lambda got, **starts: not np.isfinite(got).all())
    return cases.value(kind, code, ends(None), mistakes=mistakes, **inputs)


ADAM = stage(
    "adam",
    "Adam",
    9,
    after=(TENSOR, ELEMENTWISE, SHAPES, LAYERS, LOSS),
    targets=("Adam",),
    hints=(
        "Keep one `m` and one `v` for each parameter, as arrays of zeros with its shape, and one "
        "count of the steps. Work on `.data` and `.grad`, so that nothing is recorded.",
        "Add 1 to the count at the top of `step`, so that it is 1 in the first step. Store `m` and "
        "`v` before you correct them.",
    ),
    cases=(
        steps_case("one step", 1, {"w": normal(3)}, lr=0.1),
        steps_case("one step with a large eps", 1, {"w": normal(3)}, lr=0.1, eps=0.5),
        steps_case("three steps", 3, {"w": normal(3)}, lr=0.3),
        steps_case("two parameters of one shape", 2, {"w": normal(2), "b": normal(2)}, lr=0.3),
        steps_case("two parameters", 3, {"w": normal(2, 2), "b": normal(2)}, lr=0.3),
        steps_case(
            "other betas and a large eps", 3, {"w": normal(3)}, lr=0.2, betas=(0.5, 0.8), eps=0.1
        ),
        steps_case("the defaults, and a tiny gradient", 3, {"w": np.array([1e-8, 0.002, -1])}),
        cases.value(
            "a parameter that the loss does not use",
            """
            unused, used = Tensor([5.0]), Tensor([1.0])
            optimizer = Adam([unused, used], lr=0.5)
            (used * 3).backward()
            optimizer.step()
            unused.data.item(), used.data.item()
            """,
            (5.0, 0.5),
            mistakes={NO_GRADIENT: error_says("NoneType")},
        ),
        cases.value(
            "only zero_grad clears the gradients",
            """
            w = Tensor([1.0])
            optimizer = Adam([w])
            (w * 3).backward()
            optimizer.step()
            after_step = 0.0 if w.grad is None else np.asarray(w.grad).item()
            optimizer.zero_grad()
            (w * 4).backward()
            after_step, w.grad.item()
            """,
            (3.0, 4.0),
            mistakes={NOT_CLEARED: (3, 7), STEP_CLEARS: cases.when(lambda got: got[0] == 0)},
        ),
    ),
)
