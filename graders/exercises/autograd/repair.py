"""The repair of a loss that changes a saved tensor, and cuts its own graph."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import finite_differences
from graders.exercises.autograd.common import RULES, error_says

SAVED_CHANGED = Mistake(
    "saved-tensor-changed",
    "`backward` stops, because a tensor that an op saved was changed afterwards. The error names "
    "that op. Find what it saves, and then the line that changes this tensor in place.",
)
HIDDEN_CHANGE = Mistake(
    "change-hidden",
    "The error is gone, but the saved tensor is still changed, so the gradient is silently wrong. "
    "`.data` and `.array` only hide the change from autograd. Make a new tensor.",
)
PENALTY_CUT = Mistake(
    "penalty-cut",
    "The loss is right, but its gradient is the same as with no penalty. So the graph does not "
    "lead from the penalty back to the weights. Where does a tensor lose its history?",
)
ERRORS_CUT = Mistake(
    "errors-cut",
    "The loss is right, but no gradient comes from the squared errors. A `detach()`, `.data`, "
    "`.item()` or `no_grad` on their way from the weights cuts the graph.",
)
OTHER_LOSS = Mistake(
    "other-loss",
    "The loss itself is no longer what the formula gives. The broken program had the right value: "
    "keep every step of it, and change only how the step is done.",
)
NOT_A_TENSOR = Mistake(
    "not-a-tensor", "The loss is a plain number, which has no graph. Return a tensor."
)
_ERRORS = {
    SAVED_CHANGED: error_says("modified by an inplace operation"),
    NOT_A_TENSOR: error_says("object has no attribute 'backward'"),
}


def mended(kind: str, rows: int, size: int, penalty: float, dtype: type = np.float64) -> cases.Case:
    """The loss and its gradient, for `rows` examples and `size` weights."""

    def loss(weights: Any, inputs: Any, targets: Any, errors: float = 1, sizes: float = 1) -> float:
        outputs = 1 / (1 + np.exp(-inputs.astype(float) @ weights))
        squares = np.sum((outputs - targets) ** 2)
        return float(errors * squares + sizes * penalty * np.sum(weights**2))

    def slope(weights: Any, **others: Any) -> np.ndarray:
        point = {"weights": weights}
        return finite_differences.gradients(lambda at: loss(at["weights"], **others), point)[
            "weights"
        ]

    def gives(**counted: float) -> Any:
        return lambda **given: {
            "loss": np.array(loss(**given), dtype),
            "weights.grad": slope(**given, **counted).astype(dtype),
        }

    def with_changed_result(got: Any, weights: Any, inputs: Any, targets: Any) -> bool:
        outputs = 1 / (1 + np.exp(-inputs @ weights))
        wrong = 2 * ((outputs - targets) * outputs) @ inputs
        forms = (wrong, wrong + 2 * penalty * weights)
        return any(np.allclose(got["weights.grad"], form, 1e-4) for form in forms)

    def without_errors(got: Any, **given: Any) -> bool:
        if isinstance(got, Exception):
            return "does not require grad" in str(got)
        return np.allclose(got["weights.grad"], slope(**given, errors=0), 1e-4)

    code = f"""
        loss = penalized_loss(weights.requires_grad_(), inputs, targets, penalty={penalty})
        loss.backward()
        {{"loss": loss, "weights.grad": weights.grad}}
    """
    mistakes = {
        **_ERRORS,
        OTHER_LOSS: cases.when(lambda got, **given: not np.isclose(got["loss"], loss(**given))),
        HIDDEN_CHANGE: cases.when(with_changed_result),
        ERRORS_CUT: cases.when(without_errors),
        PENALTY_CUT: gives(sizes=0),
    }
    return cases.value(
        kind,
        code,
        gives(),
        mistakes=mistakes,
        weights=cases.normal(size, dtype=dtype),
        inputs=cases.normal(rows, size, dtype=dtype),
        targets=cases.uniform(rows, low=0, high=1, dtype=dtype),
    )


REPAIR = Piece(
    id="autograd-repair",
    title="Repair a loss",
    points=4,
    module="graders.programs.autograd",
    targets=("penalized_loss",),
    needs=RULES,
    repair=True,
    hints=(
        "The error names the op whose saved tensor has changed. Does that op save its input or "
        "its result? Which line then writes into that tensor? Not every in-place op does harm.",
        "When the error is gone, compare the two gradients with `penalty=0`, and with a larger "
        "one. Which part of the loss adds nothing to the gradient?",
        "`a += 1` changes `a`, and `a = a + 1` makes a new tensor. `.item()` gives a plain number, "
        "and autograd treats every plain number as a constant.",
    ),
    cases=(
        mended("one example, with no penalty", 1, 2, 0.0),
        mended("four examples, with no penalty", 4, 3, 0.0),
        mended("float32, with no penalty", 3, 2, 0.0, np.float32),
        mended("one example, with a penalty", 1, 2, 0.5),
        mended("four examples, with a penalty", 4, 3, 0.1),
        mended("float32, with a penalty", 3, 2, 2.0, np.float32),
    ),
)
