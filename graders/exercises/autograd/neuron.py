"""Gradient descent on one neuron, with the scalar engine."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import finite_differences
from graders.exercises.autograd.common import UPHILL, error_says

NOT_CLEARED = Mistake(
    "not-cleared",
    "The first step is right, and later ones are not: each step also uses the gradients of the "
    "steps before it. `backward` adds to `grad`, so set every `grad` back to 0 in each step.",
)
BIAS_NOT_CLEARED = Mistake(
    "bias-not-cleared", "The gradients of the weights are cleared, but that of the bias is not."
)
NO_STEP = Mistake(
    "no-step",
    "The weights do not move. Change the `data` of each one, after `backward` and before you "
    "clear its `grad`. A line such as `w = w - ...` only makes a new `Value`.",
)
BIAS_STILL = Mistake("bias-not-trained", "The weights move, but the bias does not. It learns too.")
BIAS_REPEATED = Mistake(
    "bias-repeated", "The bias is added once for each weight. Add it just once for each example."
)
NO_TANH = Mistake("no-tanh", "The neuron's output is the weighted sum itself. Apply `tanh` to it.")
MEAN = Mistake("mean", "The loss is the mean of the squared errors. It should be their sum.")
LAST_ONLY = Mistake(
    "last-example", "Only the last example counts. The loss adds up the errors of all of them."
)
NO_SUCH_OP = Mistake(
    "missing-op",
    "A `Value` has only `+`, `-`, `*`, `**` with a plain exponent, and its method `tanh`. It "
    "cannot be divided, negated, or given to a function of `math`.",
)
_MODELLED = (
    *(NO_STEP, UPHILL, BIAS_STILL, NO_TANH, BIAS_REPEATED, MEAN, LAST_ONLY),
    *(NOT_CLEARED, BIAS_NOT_CLEARED),
)
Examples = Sequence[tuple[Sequence[float], float]]


def _descent(
    start: Sequence[float], examples: Examples, rate: float, steps: int, slip: Mistake | None = None
) -> dict[str, Any]:
    """What training gives, perhaps with a slip. The last number of `start` is the bias."""
    inputs, targets = (np.array(column, float) for column in zip(*examples, strict=True))

    def loss(at: finite_differences.Arrays) -> float:
        weights, bias = at["all"][:-1], at["all"][-1]
        totals = inputs @ weights + bias * (len(weights) if slip is BIAS_REPEATED else 1)
        errors = ((totals if slip is NO_TANH else np.tanh(totals)) - targets) ** 2
        counted = errors[-1:] if slip is LAST_ONLY else errors
        return float(counted.mean() if slip is MEAN else counted.sum())

    now, losses = np.array(start, float), []
    is_bias, grad = np.arange(len(now)) == len(now) - 1, np.zeros_like(now)
    kept = is_bias if slip is BIAS_NOT_CLEARED else slip is NOT_CLEARED
    moved = ~is_bias if slip is BIAS_STILL else slip is not NO_STEP
    for _ in range(steps):
        losses.append(loss({"all": now}))
        grad = grad * kept + finite_differences.gradients(loss, {"all": now})["all"]
        now = now + rate * moved * (grad if slip is UPHILL else -grad)
    return {"losses": losses, "weights": now[:-1].tolist(), "bias": float(now[-1])}


def trains(
    kind: str, start: Sequence[float], examples: Examples, rate: float, steps: int, calls: int = 1
) -> cases.Case:
    """`start` has the weights, and then the bias."""
    call = f"train_neuron(weights, bias, examples, {rate}, {steps})"
    code = f"""
        weights, bias = [{", ".join(f"Value({each})" for each in start[:-1])}], Value({start[-1]})
        examples = {examples}
        losses = {" + ".join([call] * calls)}
        {{"losses": losses, "weights": [w.data for w in weights], "bias": bias.data}}
    """
    facts = (start, examples, rate, steps * calls)
    mistakes: dict[Mistake, Any] = {slip: _descent(*facts, slip) for slip in _MODELLED}
    mistakes[NO_SUCH_OP] = error_says(r"operand type.*'Value'|must be real number, not Value")
    return cases.value(kind, code, _descent(*facts), mistakes=mistakes)


_THREE = [([1.0, 2.0], 1.0), ([-1.5, 0.5], -1.0), ([0.5, -1.0], 1.0)]

NEURON = Piece(
    id="autograd-neuron",
    title="Train a neuron",
    points=6,
    module="graders.programs.autograd",
    targets=("train_neuron",),
    needs=("autograd-value",),
    on_gpu=None,
    hints=(
        "One step has four parts: build the loss as a `Value`, call its `backward`, move the "
        "weights and the bias, and clear their gradients. Build the loss again in every step.",
        "For each example, start from the bias and add each weight times its input. Take `tanh`, "
        "subtract the target, and square. Add these squares up, as `Value`s.",
        "The update is not part of the graph, so it works on plain numbers: subtract "
        "`learning_rate` times `grad` from `data`. Put `loss.data` in the list, not `loss`.",
    ),
    cases=(
        trains("one example, one step", [0.5, 0.25], [([2.0], -1.0)], 0.1, 1),
        trains("two weights", [0.5, -0.3, 0.25], [([2.0, 1.5], -1.0)], 0.1, 1),
        trains("three examples", [0.5, -0.3, 0.25], _THREE, 0.1, 1),
        trains("two steps", [0.5, 0.25], [([2.0], -1.0)], 0.2, 2),
        trains("five steps on three examples", [0.5, -0.3, 0.25], _THREE, 0.05, 5),
        trains("a second call goes on from the first", [0.1, 0.4, -0.2], _THREE, 0.05, 2, calls=2),
    ),
)
