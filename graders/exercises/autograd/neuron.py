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
    "Nothing moves. Print a weight's `grad` just after `backward`. If it is 0, the graph is cut: "
    "the loss must be built from the `Value`s themselves, never from their `data`. If it is not "
    "0, the update is lost: change `data` before you clear `grad`, since `w = w - ...` only makes "
    "a new `Value`.",
)
BIAS_STILL = Mistake(
    "bias-not-trained",
    "The weights move, but the bias does not. Put `bias` itself into the sum, not its `data`. "
    "Then change `bias.data`: the caller does not see `bias = ...`.",
)
WEIGHTS_STILL = Mistake(
    "weights-not-trained",
    "The bias moves, but the weights do not. Multiply with each weight itself, not with its "
    "`data`. Then change its `data`: `w = w - ...` only makes a new `Value`.",
)
NO_BIAS = Mistake("no-bias", "The bias is missing from the weighted sum.")
BIAS_OUTSIDE = Mistake(
    "bias-outside", "The bias is added after `tanh`. It belongs to the sum inside."
)
NO_SQUARE = Mistake("no-square", "The errors are added up without being squared.")
SQUARE_OF_SUM = Mistake(
    "square-of-sum", "The errors are added up and then squared. Square each one first."
)
NO_RATE = Mistake("no-learning-rate", "The gradient is not multiplied by the learning rate.")
LOSS_AFTER = Mistake(
    "loss-after", "The list has the loss after each step. It should have the loss before it."
)
EACH_EXAMPLE = Mistake(
    "step-per-example",
    "The parameters move after each example. One step first adds up the loss of all examples, and "
    "then moves them once.",
)
LIST_CHANGED = Mistake(
    "list-changed",
    "The caller's list `weights` has grown. `append` and `+=` change a list in place, whatever "
    "name you give it. `weights + [bias]` makes a new one.",
)
LIST_PLUS_VALUE = Mistake(
    "list-with-value",
    "A whole list meets a `Value` or a number in one op. Go through the weights and the inputs "
    "one by one. To put the bias into a list with the weights, write `weights + [bias]`.",
)
GRAD_IS_NONE = Mistake(
    "grad-is-none", "A `grad` is cleared with None. A `Value` adds to its `grad`, so set it to 0."
)
NO_GRAPH = Mistake(
    "graph-cut",
    "A plain number stands where a `Value` is needed. Build the whole loss from the `Value`s "
    "themselves, and take its `data` only for the list.",
)
VALUES_RETURNED = Mistake("type", "The list holds `Value`s. It should hold their `data`.")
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
    *(NO_STEP, UPHILL, BIAS_STILL, WEIGHTS_STILL, NO_RATE, LOSS_AFTER),
    *(NO_TANH, NO_BIAS, BIAS_OUTSIDE, BIAS_REPEATED, NO_SQUARE, SQUARE_OF_SUM, MEAN, LAST_ONLY),
    *(NOT_CLEARED, BIAS_NOT_CLEARED),
)
_SIGNS = {
    LIST_PLUS_VALUE: error_says("operand type.*'list'|multiply sequence|concatenate list"),
    NO_SUCH_OP: error_says(r"operand type.*'Value'|must be real number, not Value"),
    GRAD_IS_NONE: error_says(r"for \+=: 'NoneType' and 'float'"),
    NO_GRAPH: error_says("float(64)?' object has no attribute '(backward|tanh)'"),
    VALUES_RETURNED: cases.when(lambda got: type(got["losses"][0]).__name__ == "Value"),
}
Examples = Sequence[tuple[Sequence[float], float]]


def _descent(
    start: Sequence[float], examples: Examples, rate: float, steps: int, slip: Mistake | None = None
) -> dict[str, Any]:
    """What training gives, perhaps with a slip. The last number of `start` is the bias."""
    inputs, targets = (np.array(column, float) for column in zip(*examples, strict=True))

    def loss(at: finite_differences.Arrays) -> float:
        weights, bias = at["all"][:-1], at["all"][-1]
        uses = {NO_BIAS: 0, BIAS_OUTSIDE: 0, BIAS_REPEATED: len(weights), None: 1}
        totals = inputs @ weights + bias * uses.get(slip, 1)
        outputs = totals if slip is NO_TANH else np.tanh(totals) + bias * (slip is BIAS_OUTSIDE)
        errors = outputs - targets
        if slip is SQUARE_OF_SUM:
            return float(errors.sum() ** 2)
        terms = errors if slip is NO_SQUARE else errors**2
        counted = terms[-1:] if slip is LAST_ONLY else terms
        return float(counted.mean() if slip is MEAN else counted.sum())

    now, losses = np.array(start, float), []
    is_bias, grad = np.arange(len(now)) == len(now) - 1, np.zeros_like(now)
    kept = is_bias if slip is BIAS_NOT_CLEARED else slip is NOT_CLEARED
    rates = {NO_STEP: 0, UPHILL: -rate, NO_RATE: 1, None: rate}
    moved = ~is_bias if slip is BIAS_STILL else is_bias | (slip is not WEIGHTS_STILL)
    for _ in range(steps):
        losses.append(loss({"all": now}))
        grad = grad * kept + finite_differences.gradients(loss, {"all": now})["all"]
        now = now - rates.get(slip, rate) * moved * grad
        if slip is LOSS_AFTER:
            losses[-1] = loss({"all": now})
    return {"losses": losses, "weights": now[:-1].tolist(), "bias": float(now[-1])}


def _one_by_one(start: Sequence[float], examples: Examples, rate: float, steps: int) -> list[float]:
    """Where the parameters end if they move after every example."""
    for example in [*examples] * steps:
        moved = _descent(start, [example], rate, 1)
        start = [*moved["weights"], moved["bias"]]
    return list(start)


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
    mistakes: dict[Mistake, Any] = _SIGNS | {slip: _descent(*facts, slip) for slip in _MODELLED}
    if len(examples) > 1:
        mistakes[EACH_EXAMPLE] = cases.when(
            lambda got: np.allclose([*got["weights"], got["bias"]], _one_by_one(*facts))
        )
    mistakes[LIST_CHANGED] = cases.when(lambda got: len(got["weights"]) >= len(start))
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
