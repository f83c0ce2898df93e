"""A whole step of Adam in one kernel."""

from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case, finite_differences
from graders.exercises.cuda.common import (
    kernel_piece,
    precision,
    shares_the_work,
    simulated,
    wave,
)
from graders.exercises.nn.models import variants

NOT_STORED = Mistake(
    "not-stored",
    "The averages in memory stay 0. A variable of your own is gone when the thread ends, so write "
    "the new values back to `exp_avg` and `exp_avg_sq`.",
)
OLD_AVERAGES = Mistake("old-averages", "The move uses the averages from before this step.")
STORES_CORRECTED = Mistake(
    "stores-corrected", "The corrected averages are stored. Only the move uses the corrections."
)
NO_CORRECTION = Mistake("no-correction", "The averages are not divided by their corrections.")
SWAPPED = Mistake("swapped-corrections", "`correction1` and `correction2` have changed places.")
CORRECTION_OUTSIDE = Mistake("correction-outside", "`correction2` belongs under the square root.")
EPS_INSIDE = Mistake("eps-inside", "`eps` is under the square root. Add it after the root.")
NO_ROOT = Mistake("no-root", "The square root is missing.")
NOT_SQUARED = Mistake("not-squared", "`exp_avg_sq` averages the gradient, and not its square.")
WRONG_DECAY = Mistake(
    "wrong-decay", "The old `exp_avg` is multiplied by `1 - beta1`. It needs `beta1`."
)
CLIMBS = Mistake("climbs", "The parameter moves along the gradient. It must move against it.")
_MISTAKES = (
    *(NOT_STORED, OLD_AVERAGES, STORES_CORRECTED, NO_CORRECTION, SWAPPED),
    *(CORRECTION_OUTSIDE, EPS_INSIDE, NO_ROOT, NOT_SQUARED, WRONG_DECAY, CLIMBS),
)
_RESULT = '{"exp_avg": state["exp_avg"], "exp_avg_sq": state["exp_avg_sq"], "param": x.detach()}'


def _adam(x: Any, options: dict, mistake: Mistake | None = None, **grads: Any) -> dict[str, Any]:
    rates = np.array(options["betas"])
    averages, dtype = np.zeros((2, *x.shape)), x.dtype
    for step, grad in enumerate(grads.values(), 1):
        news = [grad, grad if mistake is NOT_SQUARED else grad**2]
        decays = np.array([1 - rates[0], rates[1]]) if mistake is WRONG_DECAY else rates
        updated = (averages.T * decays + np.array(news).T * (1 - rates)).T
        biases = np.ones(2) if mistake is NO_CORRECTION else 1 - rates**step
        used = averages if mistake is OLD_AVERAGES else updated
        mean, square = corrected = (used.T / biases[:: -1 if mistake is SWAPPED else 1]).T
        sizes: dict[Any, Any] = {
            EPS_INSIDE: np.sqrt(square + options["eps"]) - options["eps"],
            CORRECTION_OUTSIDE: np.sqrt(square / biases[1]),
            NO_ROOT: square,
        }
        move = options["lr"] * mean / (sizes.get(mistake, np.sqrt(square)) + options["eps"])
        x = x + move if mistake is CLIMBS else x - move
        if mistake is not NOT_STORED:
            averages = corrected if mistake is STORES_CORRECTED else updated
    results = {"exp_avg": averages[0], "exp_avg_sq": averages[1], "param": x}
    return {name: each.astype(dtype) for name, each in results.items()}


def _setup(options: dict) -> str:
    written = ", ".join(f"{name}={value}" for name, value in options.items())
    return f"optimizer = optim.Adam([x.requires_grad_()], {written}, fused=True)"


def steps_case(kind: str, x: Any, *grads: Any, **options: Any) -> Case:
    options = {"lr": 0.1, "betas": (0.5, 0.75), "eps": 0.01} | options
    named = {f"grad{step}": grad for step, grad in enumerate(grads, 1)}
    lines = f"for grad in [{', '.join(named)}]:\n    x.grad = grad\n    optimizer.step()"
    code = simulated(lines, f"state = optimizer.state[x]\n{_RESULT}", _setup(options))
    model = partial(_adam, options=options)
    mistakes = variants(model, *_MISTAKES)
    mistakes |= precision(model, lambda result: np.array(list(result.values())))
    return cases.value(kind, code, model, changes=["x"], mistakes=mistakes, x=x, **named)


def _is_the_gradient(got: Any, x: Any) -> bool:
    slopes = finite_differences.gradients(lambda at: np.sin(at["x"]).mean(), {"x": x})
    return np.allclose(got, slopes["x"], rtol=1e-6, atol=1e-9)


ADAM = kernel_piece(
    id="cuda-adam",
    title="Adam in one kernel",
    points=20,
    targets=("adam_source",),
    needs=("cuda-launch", "autograd-backward", "optim-step"),
    hints=(
        "This is an elementwise kernel, like SiLU. No thread needs another's numbers, so there is "
        "no shared memory and no barrier.",
        "Compute the two new averages into variables of type `real`. Store them as they are. Then "
        "use them, each divided by its correction, to move `param[i]`.",
    ),
    cases=(
        steps_case("one step", cases.normal(3), cases.normal(3)),
        steps_case("three steps", *[cases.normal(3)] * 4),
        steps_case("float32", *[cases.normal(2, 2, dtype=np.float32)] * 3),
        steps_case("exactly one warp", wave(32), wave(32, speed=2)),
        steps_case("three blocks, the last partly used", *(wave(600, speed=k) for k in (1, 2, 3))),
        cases.holds(
            "the first average holds a loss's gradient",
            simulated(
                "optimizer.step()",
                'optimizer.state[x]["exp_avg"] / (1 - 0.9)',
                _setup({"betas": (0.9, 0.999)}) + "\nx.sin().mean().backward()",
            ),
            _is_the_gradient,
            "after one step, `exp_avg / (1 - beta1)` matches finite differences of the loss",
            changes=["x"],
            x=cases.normal(4),
        ),
        shares_the_work(
            "optimizer.step()", _setup({"lr": 0.1}) + "\nx.grad = torch.ones_like(x)", x=wave(600)
        ),
        cases.since(
            2,
            steps_case(
                "other betas, and a gradient of zero",
                *[cases.normal(2)] * 2,
                np.zeros(2),
                betas=(0.8, 0.9),
            ),
        ),
    ),
)
