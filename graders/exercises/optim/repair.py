"""The repair of a run that never clears its gradients, and whose rate diverges.

One step cannot show old gradients, and narrow inputs bear the broken rate. So each bug has cases
that the other one leaves alone.
"""

from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.optim.trials import error_saying, verdicts, weights

DIVERGES = Mistake(
    "diverges",
    "The very first step does not lower the loss: it jumps over the minimum, and lands at least as "
    "high on the other side. What sets the length of a step?",
)
SWINGS = Mistake(
    "swings",
    "The loss falls, and then rises again. Something from earlier steps is still pushing the "
    "weights. Print `line.bias.grad` before each `backward`: does it start afresh at every step? "
    "If it does, is the optimizer still plain SGD, with no momentum?",
)
TOO_SLOW = Mistake(
    "too-slow",
    "The loss falls at every step, but too slowly. The rate is very small, or so near its limit "
    "that each step only jumps from wall to wall.",
)
STUCK = Mistake(
    "not-moved",
    "The weights never move. `step()` must be called, and must find the gradients that `backward` "
    "has just computed. Check the order of the calls.",
)
NOT_FLOATS = Mistake(
    "not-floats", "The result must be a list of Python floats. `loss.item()` gives such a float."
)
WRONG_LENGTH = Mistake(
    "wrong-length",
    "The list must have `steps` losses. Check the loop's range, and which lines are inside it.",
)
WRONG_FIRST = Mistake(
    "wrong-record",
    "The first number is not the mean squared error of `line` as it was given. Record the loss "
    "from before each step, and leave `x`, `y` and the kind of loss as they were.",
)
OTHER_LINE = Mistake(
    "other-line", "Another model is trained. Train the `line` that you are given, and make none."
)
_FLOAT32 = Mistake(
    "other-line",
    "The check's `line`, `x` and `y` are float64, and something else is not. Train the `line` that "
    "you are given, on the data that you are given.",
)
_FAULTS = (DIVERGES, SWINGS, TOO_SLOW, STUCK, NOT_FLOATS, WRONG_LENGTH, WRONG_FIRST, OTHER_LINE)
# Below this fraction of the first loss, rounding decides whether a loss falls.
_SETTLED = 1e-12


def _fault(got: Any, first: float, steps: int, shrinks: float) -> Mistake | None:
    losses, last, moved = got["losses"], got["loss afterwards"], got["weights moved"]
    if not isinstance(losses, list) or not all(isinstance(each, float) for each in losses):
        return NOT_FLOATS
    if len(losses) != steps:
        return WRONG_LENGTH
    if not moved:
        return STUCK if np.allclose(losses, first) else OTHER_LINE
    if not np.isclose(losses[0], first):
        return WRONG_FIRST
    curve = np.array([*losses, last])
    falls = (curve[1:] < curve[:-1] * (1 - _SETTLED)) | (curve[1:] < first * _SETTLED)
    if not falls.all():
        return SWINGS if falls[0] else DIVERGES
    return TOO_SLOW if last > first / shrinks else None


def fitting(
    kind: str, reach: float, truth: tuple[float, float], steps: int, shrinks: float = 1
) -> Case:
    """A line that starts at zero learns the slope and intercept `truth`, from -reach to reach."""
    x = np.linspace(-5, 5, 11).reshape(-1, 1) * reach / 5
    y = (truth[0] * x + truth[1]).round(2)
    code = f"""
        line = nn.Linear(1, 1)
        line.weight, line.bias = weight, bias
        losses = fit_line(line, x, y, {steps})
        after, moved = F.mse_loss(line(x), y).item(), bool(weight.any() or bias.any())
        {{"losses": losses, "loss afterwards": after, "weights moved": moved}}
        """

    fault = partial(_fault, first=float(np.mean(y**2)), steps=steps, shrinks=shrinks)
    claim = "the loss falls at every step" + f", to 1/{shrinks} of its first value" * (shrinks > 1)
    return cases.holds(
        kind,
        code,
        lambda got, **_: fault(got) is None,
        claim,
        changes=("weight", "bias"),
        mistakes=verdicts(fault, _FAULTS) | {_FLOAT32: error_saying("dtype")},
        weight=cases.parameter(np.zeros((1, 1))),
        bias=weights(0),
        x=x,
        y=y,
    )


REPAIR = Piece(
    id="optim-repair",
    title="Repair a run that does not learn",
    points=8,
    module="graders.programs.optim",
    targets=("fit_line",),
    needs=("optim-zero-grad", "optim-step", "optim-sgd"),
    repair=True,
    hints=(
        "Change one thing at a time, and draw the curve again. A loss that grows by the same "
        "factor at each step appeared in section 1. What caused it there?",
        "A loss that swings for ever looks like momentum that never fades, but this optimizer has "
        "no momentum. What else adds up old gradients? Look at section 2.",
        "Divide the rate by 3 until the first step goes down. Then compare the loop with `walk`, "
        "call by call.",
    ),
    cases=(
        fitting("one step", 5, (2, 0), steps=1),
        fitting("one step towards another line", 5, (-3, 1), steps=1),
        fitting("narrow inputs", 1, (2, 1), steps=40),
        fitting("narrow inputs, and a flat line", 1, (0, -2), steps=40),
        fitting("the slope is learned", 5, (2, 0), steps=200, shrinks=1000),
        fitting("the intercept is learned", 5, (0, 3), steps=200, shrinks=1000),
    ),
)
