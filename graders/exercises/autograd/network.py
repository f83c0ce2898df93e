"""The milestone: a network of any depth, and one step of gradient descent on it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import finite_differences
from graders.cases.finite_differences import Arrays
from graders.exercises.autograd.common import RULES, UPHILL, error_says

LAST_RELU = Mistake(
    "relu-at-the-end",
    "There is a ReLU after the last layer too, so no output can be negative. It belongs only "
    "between two layers.",
)
FIRST_RELU = Mistake(
    "relu-on-inputs", "A ReLU is applied to the inputs. It belongs only between two layers."
)
NO_RELU = Mistake(
    "no-relu",
    "The ReLU between two layers is missing. If you wrote one, check for which layers it runs, "
    "and that you use its result.",
)
MASK_ONLY = Mistake(
    "mask-for-relu",
    "The next layer gets only the mask, which holds 0s and 1s. A ReLU keeps the positive numbers: "
    "multiply them by the mask.",
)
OTHER_DTYPE = Mistake(
    "mask-as-input",
    "After the ReLU the numbers have another dtype, so the next layer may be given a mask. A ReLU "
    "is the numbers *times* their mask, with no cast. Python reads `x * x > 0` as `(x * x) > 0`.",
)
LAYERS_MISFIT = Mistake(
    "layers-misfit",
    "One layer works, but with more, a product gets shapes that do not fit. Each layer reads the "
    "output of the one before it. And a ReLU keeps the shape, which `x[mask]` does not.",
)
NO_BIAS = Mistake("no-bias", "The biases are not added.")
SUMMED = Mistake(
    "not-divided", "The sum of the squared errors is not divided by the number of rows."
)
MEAN_OF_ALL = Mistake(
    "mean-of-all",
    "The sum of the squared errors is divided by the number of entries, as `mean()` does. Divide "
    "by the number of rows.",
)
BY_COLUMNS = Mistake(
    "divided-by-columns", "The sum is divided by the number of columns, not by the number of rows."
)
NO_SQUARE = Mistake("no-square", "The errors are added up without being squared.")
SQUARE_OF_SUM = Mistake(
    "square-of-sum", "The errors are added up and then squared. Square each one first."
)
NO_RATE = Mistake("no-learning-rate", "The gradient is not multiplied by the learning rate.")
LOSS_AFTER = Mistake(
    "loss-after", "The loss is computed again after the step. Return the one from before it."
)
LAST_LAYER_ONLY = Mistake(
    "last-layer-only",
    "Only the last layer moves. The update belongs inside a loop over all layers. If it is there, "
    "the graph is cut between two layers, by `.data` or `detach()`.",
)
NO_STEP = Mistake(
    "no-step",
    "The tensors in `layers` do not change. `w = w - ...` makes a new tensor, and leaves the "
    "caller's alone. Use `-=`, after `backward` and before you clear the gradient.",
)
BIAS_STILL = Mistake("bias-not-trained", "The weights move, but the biases do not. They learn too.")
NOT_CLEARED = Mistake(
    "not-cleared",
    "The first step is right, and the next is not: it also uses the gradients of the first. "
    "`backward` adds to `.grad`, so clear it in each step.",
)
BIAS_NOT_CLEARED = Mistake(
    "bias-not-cleared", "The gradients of the weights are cleared, but those of the biases are not."
)
RECORDED_UPDATE = Mistake(
    "update-recorded",
    "A leaf is changed in place while recording is on. The update is not part of the graph: put "
    "it inside `with torch.no_grad():`.",
)
NO_GRAPH = Mistake(
    "graph-cut",
    "The loss has no graph. Compute it outside `no_grad`, with tensor ops, and call `backward` "
    "before `.item()`.",
)
NOT_ONE_NUMBER = Mistake(
    "loss-not-summed", "The loss has many entries. Add them all up with `sum()`, with no dim."
)
CLEARED_WITH_ZERO = Mistake(
    "grad-is-a-number", "A tensor's `.grad` cannot be the number 0. To clear it, set it to None."
)
CLEARED_TOO_SOON = Mistake(
    "nothing-to-clear",
    "Before the first `backward`, `.grad` is None, and has no `zero_`. Clear it after the update, "
    "or set it to None.",
)
NO_GRADIENT = Mistake(
    "no-gradient",
    "A `.grad` is None when the update reads it. Call `backward()` first, and clear only "
    "afterwards. If you do, the loss was not computed from that very tensor.",
)
MODE_NOT_CALLED = Mistake("not-called", "`torch.no_grad` needs its `()` after `with`.")
TENSOR_RETURNED = Mistake(
    "type", "The loss is returned as a tensor. `item()` gives a plain number, and `.data` does not."
)
_FORWARD_SLIPS = (LAST_RELU, FIRST_RELU, NO_RELU, MASK_ONLY, NO_BIAS)
_STEP_SLIPS = (
    *(SUMMED, MEAN_OF_ALL, BY_COLUMNS, NO_SQUARE, SQUARE_OF_SUM, LOSS_AFTER),
    *(NO_STEP, UPHILL, NO_RATE, BIAS_STILL, LAST_LAYER_ONLY, NOT_CLEARED, BIAS_NOT_CLEARED),
)
_SIGNS = {
    RECORDED_UPDATE: error_says("leaf Variable that requires grad"),
    NO_GRAPH: error_says("does not require grad|object has no attribute 'backward'"),
    NOT_ONE_NUMBER: error_says("only for scalar outputs"),
    CLEARED_WITH_ZERO: error_says("grad must be a Tensor or None"),
    CLEARED_TOO_SOON: error_says("'NoneType' object has no attribute 'zero_'"),
    NO_GRADIENT: error_says(r"for \*: .*'NoneType'"),
    MODE_NOT_CALLED: error_says("'type' object does not support the context manager"),
    TENSOR_RETURNED: cases.when(lambda got, **inputs: isinstance(got["losses"][0], np.ndarray)),
}


def _numbers(sizes: Sequence[int], rows: int) -> tuple[Arrays, Arrays]:
    """Parameters and a batch. They are fixed, so no ReLU is ever at its corner by chance."""
    rng = np.random.default_rng([*sizes, rows])
    parameters = {}
    for number, (before, after) in enumerate(pairwise(sizes), 1):
        parameters[f"w{number}"] = cases.normal(before, after)(rng)
        parameters[f"b{number}"] = cases.normal(after)(rng)
    shapes = {"inputs": (rows, sizes[0]), "targets": (rows, sizes[-1])}
    return parameters, {name: cases.normal(*shape)(rng) for name, shape in shapes.items()}


def _layers(sizes: Sequence[int]) -> str:
    return f"[{', '.join(f'(w{number}, b{number})' for number in range(1, len(sizes)))}]"


def _outputs(parameters: Arrays, x: np.ndarray, slip: Mistake | None = None) -> np.ndarray:
    for number in range(1, len(parameters) // 2 + 1):
        if number > 1 and slip is MASK_ONLY:
            x = x > 0
        elif slip is FIRST_RELU or (number > 1 and slip is not NO_RELU):
            x = np.maximum(x, 0)
        x = x @ parameters[f"w{number}"] + parameters[f"b{number}"] * (slip is not NO_BIAS)
    return np.maximum(x, 0) if slip is LAST_RELU else x


def _descent(now: Arrays, batch: Arrays, rate: float, steps: int, slip: Mistake | None) -> Any:
    def loss(at: Arrays) -> float:
        errors = _outputs(at, batch["inputs"]) - batch["targets"]
        totals = {
            NO_SQUARE: errors.sum(),
            SQUARE_OF_SUM: errors.sum() ** 2,
            None: np.sum(errors**2),
        }
        counts = {
            SUMMED: 1,
            MEAN_OF_ALL: errors.size,
            BY_COLUMNS: errors.shape[1],
            None: len(errors),
        }
        return float(totals.get(slip, totals[None]) / counts.get(slip, counts[None]))

    rates = {NO_STEP: 0, UPHILL: -rate, NO_RATE: 1, None: rate}
    still = {BIAS_STILL: list(now)[1::2], LAST_LAYER_ONLY: list(now)[:-2], None: []}
    now, losses, left_over = dict(now), [], dict.fromkeys(now, np.zeros(()))
    for _ in range(steps):
        losses.append(loss(now))
        for name, slope in finite_differences.gradients(loss, now).items():
            grad, is_bias = slope + left_over[name], name.startswith("b")
            if name not in still.get(slip, []):
                now[name] = now[name] - rates.get(slip, rate) * grad
            if slip is NOT_CLEARED or (slip is BIAS_NOT_CLEARED and is_bias):
                left_over[name] = grad
        if slip is LOSS_AFTER:
            losses[-1] = loss(now)
    return {"losses": losses, **now}


def forward(kind: str, *sizes: int, rows: int) -> cases.Case:
    parameters, batch = _numbers(sizes, rows)
    given: dict[str, Any] = parameters | {"inputs": batch["inputs"]}
    right = _outputs(parameters, batch["inputs"])
    mistakes: dict[Mistake, Any] = {
        slip: _outputs(parameters, batch["inputs"], slip) for slip in _FORWARD_SLIPS
    }
    for slip, message in ((LAYERS_MISFIT, "cannot be multiplied"), (OTHER_DTYPE, "one dtype")):
        mistakes[slip] = error_says(message) if len(sizes) > 2 else right
    return cases.value(
        kind,
        f"network({_layers(sizes)}, inputs)",
        right,
        mistakes=mistakes,
        **given,
    )


def stepped(kind: str, *sizes: int, rows: int, rate: float, steps: int) -> cases.Case:
    parameters, batch = _numbers(sizes, rows)
    code = f"""
        for parameter in ({", ".join(parameters)}):
            parameter.requires_grad_()
        layers = {_layers(sizes)}
        losses = [train_step(layers, inputs, targets, {rate}) for _ in range({steps})]
        {{"losses": losses, {", ".join(f'"{name}": {name}' for name in parameters)}}}
    """

    def gives(slip: Mistake | None) -> Any:
        return lambda **inputs: _descent(parameters, batch, rate, steps, slip)

    mistakes = _SIGNS | {slip: gives(slip) for slip in _STEP_SLIPS}
    given: dict[str, Any] = parameters | batch
    return cases.value(kind, code, gives(None), changes=[*parameters], mistakes=mistakes, **given)


NETWORK = Piece(
    id="autograd-network",
    title="A network, and one step of training",
    points=7,
    module="graders.programs.autograd",
    targets=("network", "train_step"),
    needs=RULES,
    hints=(
        "In `network`, go through the layers with `enumerate`. Every layer but the first starts "
        "with a ReLU. Then multiply by its weight, and add its bias.",
        "`train_step` has the four parts of your neuron's step: the loss, `backward`, the update, "
        "and clearing. Tensors take the place of the loops over examples and weights.",
        "Inside `with torch.no_grad():`, change each weight and each bias with `-=`, and then set "
        "its `.grad` to None. `loss.item()` gives the number to return.",
    ),
    cases=(
        forward("network: one layer", 3, 2, rows=4),
        forward("network: two layers", 2, 3, 2, rows=3),
        forward("network: three layers", 2, 3, 3, 2, rows=4),
        stepped("train_step: one layer, one example", 2, 1, rows=1, rate=0.1, steps=1),
        stepped("train_step: one layer, three examples", 2, 2, rows=3, rate=0.1, steps=1),
        stepped("train_step: two layers", 2, 3, 2, rows=4, rate=0.05, steps=1),
        stepped("train_step: two steps", 2, 2, rows=4, rate=0.1, steps=2),
        stepped("train_step: three steps on three layers", 2, 3, 2, 2, rows=3, rate=0.02, steps=3),
    ),
)
