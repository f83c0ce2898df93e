"""The repair of a gradient accumulation that saves no memory, and weighs its rows unequally.

Micro-batches of one size hide the second bug, and the numbers hide the first. So each has cases
that the other one leaves alone.
"""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case, normal
from graders.exercises.nn.models import variants

MEAN_OF_MEANS = Mistake(
    "mean-of-means",
    "Every micro-batch has the same weight, so a row of the short last one counts more than the "
    "others. Each row must count equally.",
)
NOT_WEIGHTED = Mistake(
    "means-added",
    "The means of the micro-batches are added up, so the step is too long.",
)
FULL_SIZE = Mistake(
    "last-taken-as-full", "The last micro-batch has fewer than `size` rows. Use its real length."
)
LAST_ONLY = Mistake(
    "cleared-in-loop", "Only the last micro-batch moves the weights. When are gradients cleared?"
)
NOT_CLEARED = Mistake(
    "not-cleared", "The gradients of the first step are still there in the second. Clear them."
)
STEPS_EARLY = Mistake(
    "step-in-loop", "The optimizer must step exactly once, after the last micro-batch."
)
GRAPHS_KEPT = Mistake(
    "graphs-kept",
    "The next micro-batch starts while the graph of the last one is still in memory. What frees "
    "the tensors that a graph has saved?",
)
TOO_LARGE = Mistake(
    "batch-not-split", "The model must get `size` rows at a time, and each row once."
)
ONLY_THE_LOSS = Mistake(
    "wrong-loss-returned",
    "The steps are right, but the number that you return is not the mean loss of all the rows.",
)
ONLY_THE_STEP = Mistake(
    "wrong-loss-differentiated",
    "The first loss that you return is right, but the step is not. `backward` must start from the "
    "same weighted losses that you add up.",
)
NOT_FLOAT = Mistake("not-a-float", "Return a Python float. `loss.item()` gives one.")


def _two_steps(x: Any, y: Any, weight: Any, size: int, mistake: Mistake | None = None) -> Any:
    """The losses, and the weights after them, from the formula for cross-entropy's gradient."""
    part = np.arange(len(x)) // size
    rows = np.bincount(part)[part]
    shares: dict[Mistake | None, Any] = {
        MEAN_OF_MEANS: 1 / rows / (part[-1] + 1),
        NOT_WEIGHTED: 1 / rows,
        FULL_SIZE: size / rows / len(x),
    }
    share = shares.get(mistake, np.full(len(x), 1 / len(x)))
    moving = share * (part == part[-1]) if mistake is LAST_ONLY else share
    losses, grad = [], 0
    for _ in range(2):
        p = np.exp(x @ weight.T)
        p /= p.sum(1, keepdims=True)
        losses.append(float(-share @ np.log(p[np.arange(len(x)), y])))
        slope = ((p - np.eye(len(weight))[y]) * moving[:, None]).T @ x
        grad = grad + slope if mistake is NOT_CLEARED else slope
        weight = weight - 0.5 * grad
    return {"losses": losses, "weight": weight}


def _inputs(rows: int, size: int) -> dict[str, Any]:
    weight = cases.parameter(normal(3, 2))
    return {"x": normal(rows, 2), "y": np.arange(rows) % 3, "weight": weight, "size": size}


_MODEL = """
        model = nn.Linear(2, 3, bias=False)
        model.weight = weight
        optimizer = optim.SGD(model.parameters(), lr=0.5)"""


def numbers_case(kind: str, rows: int, size: int) -> Case:
    """Two steps must be those that the whole batch would give."""
    code = f"""{_MODEL}
        losses = [accumulated_step(model, optimizer, x, y, size) for _ in range(2)]
        {{"losses": losses, "weight": weight}}
        """

    def what_is_right(got: Any, **inputs: Any) -> tuple[bool, bool]:
        losses, weight = _two_steps(**inputs).values()
        return np.allclose(got["losses"][0], losses[0]), np.allclose(got["weight"], weight)

    mistakes = variants(_two_steps, MEAN_OF_MEANS, NOT_WEIGHTED, FULL_SIZE, LAST_ONLY, NOT_CLEARED)
    mistakes[NOT_FLOAT] = cases.when(lambda got, **_: isinstance(got["losses"][0], np.ndarray))
    mistakes[ONLY_THE_LOSS] = cases.when(lambda got, **x: what_is_right(got, **x) == (False, True))
    mistakes[ONLY_THE_STEP] = cases.when(lambda got, **x: what_is_right(got, **x) == (True, False))
    return cases.value(
        kind, code, _two_steps, changes=("weight",), mistakes=mistakes, **_inputs(rows, size)
    )


def order_case(kind: str, rows: int, size: int) -> Case:
    """Each micro-batch must be finished before the next begins."""
    code = f"""{_MODEL}
        events, step = [], optimizer.step
        model.register_forward_hook(lambda _, args, out: events.append(f"{{len(out)}} rows"))
        weight.register_hook(lambda grad: events.append("backward"))
        optimizer.step = lambda: (events.append("step"), step())
        accumulated_step(model, optimizer, x, y, size)
        events
        """
    forward = [f"{min(size, rows - start)} rows" for start in range(0, rows, size)]
    expected = [*(event for each in forward for event in (each, "backward")), "step"]
    mistakes = {
        GRAPHS_KEPT: cases.when(lambda got, **_: got[:2] == forward[:2]),
        STEPS_EARLY: cases.when(lambda got, **_: got.count("step") != 1),
        TOO_LARGE: cases.when(lambda got, **_: [each for each in got if "rows" in each] != forward),
    }
    return cases.value(
        kind, code, expected, changes=("weight",), mistakes=mistakes, **_inputs(rows, size)
    )


REPAIR = Piece(
    id="systems-repair",
    title="Repair the accumulation",
    points=8,
    module="graders.programs.systems",
    targets=("accumulated_step",),
    repair=True,
    hints=(
        "For the memory: a graph holds its saved tensors until a backward pass has gone through "
        "it. How many graphs exist when the loop ends?",
        "For the step: take 5 rows and `size=4`. What weight does the fifth row get in the loss, "
        "and what weight does the first get?",
    ),
    cases=(
        order_case("one micro-batch at a time", 4, 2),
        order_case("three micro-batches, one at a time", 5, 2),
        numbers_case("a short last micro-batch", 5, 4),
        numbers_case("three micro-batches", 8, 3),
    ),
)
