"""The fifth stage: cross-entropy."""

from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case, normal
from graders.exercises.scratch.common import Forward, close, error_says, gradient, stage, used_twice
from graders.exercises.scratch.elementwise import ELEMENTWISE
from graders.exercises.scratch.layers import LAYERS
from graders.exercises.scratch.shapes import SHAPES
from graders.exercises.scratch.tensor import TENSOR

SUMMED = Mistake(
    "summed",
    "You get the sum of the rows' losses, and not their mean. If you do divide by `n`, check "
    "that no shape `(n, 1)` meets a shape `(n,)`.",
)
PER_ENTRY = Mistake("mean-over-entries", "You divide by the number of logits, not of rows.")
PER_ROW = Mistake(
    "not-reduced", "You return a loss for each row. Return their mean, of shape `()`."
)
DOWN_COLUMNS = Mistake(
    "wrong-axis", "Your softmax runs down the columns. The classes of one example lie along axis 1."
)
ONE_SUM = Mistake(
    "one-sum-for-all-rows", "The sum under the `log` runs over all rows. Each row needs its own."
)
NO_LOG = Mistake("log-missing", "You take minus the probability itself, and not its logarithm.")
ALL_ROWS = Mistake(
    "labels-for-all-rows",
    "Every row is scored on every label, as by `[:, labels]`. Row `i` has only `labels[i]`.",
)
HALF_SHIFTED = Mistake(
    "shift-in-one-term", "The largest logit is taken from one term of the loss, and not from both."
)
OVERFLOW = Mistake(
    "overflow",
    "`exp` overflows, or gives 0 for a whole row. First take from each row its own largest logit.",
)
LOG_OF_ZERO = Mistake(
    "log-of-zero",
    "A very small probability is rounded to 0 before its logarithm is taken, and adding a small "
    "number only hides that. Never form the probability: use the formula with `log` of a sum.",
)
ROWS_MISFIT = Mistake(
    "row-values-do-not-fit",
    "An array of shape `(n,)` meets one of shape `(n, classes)`. A row's maximum or sum needs "
    "`keepdims=True` to fit its row, and labels are positions, not a one-hot matrix.",
)
LABELS_AS_ROWS = Mistake(
    "labels-pick-rows",
    "The labels are used to pick rows. To pick one entry from each row, the key is a tuple: "
    "first the numbers of the rows, and then the labels.",
)
RULE_NOT_DIVIDED = Mistake(
    "rule-not-divided", "The loss is a mean, so your backward rule must divide by `n` too."
)


def losses(logits: np.ndarray, labels: np.ndarray, axis: int = 1) -> np.ndarray:
    surprise = np.logaddexp.reduce(logits, axis, keepdims=True) - logits
    return surprise[np.arange(len(labels)), labels]


def loss_case(kind: str, logits: Any, labels: list[int], extreme: Mistake | None = None) -> Case:
    """`extreme` is the mistake that these logits are chosen to show."""
    y = np.array(labels)

    def result(*wrong: Forward) -> cases.when:
        return cases.when(
            lambda got, logits, **others: any(close(got["result"], each(logits)) for each in wrong)
        )

    def crossed(x: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(x, 1, keepdims=True) - x[:, y]

    def pooled(x: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(x.ravel()) - x[np.arange(len(y)), y].mean()

    def is_lost(got: Any, logits: np.ndarray, **others: Any) -> bool:
        return not np.isfinite(got["result"]) or 0 < got["result"] < losses(logits, y).mean() / 2

    def undivided(logits: np.ndarray, upstream: np.ndarray, **others: Any) -> Any:
        chances = np.exp(logits - np.logaddexp.reduce(logits, 1, keepdims=True))
        return {"logits": upstream * (chances - np.eye(logits.shape[1])[y])}

    rows, matrix = rf"\({len(y)},\)", rf"\({len(y)},\d\)"
    mistakes = {
        ROWS_MISFIT: error_says(f"together with shapes ({matrix} {rows}|{rows} {matrix})"),
        LABELS_AS_ROWS: error_says(f"out of bounds for axis 0 with size {len(y)}"),
        RULE_NOT_DIVIDED: undivided,
        SUMMED: result(lambda x: losses(x, y).sum()),
        PER_ENTRY: result(lambda x: losses(x, y).sum() / x.size),
        PER_ROW: result(lambda x: losses(x, y), lambda x: losses(x, y) / len(y)),
        DOWN_COLUMNS: result(lambda x: losses(x, y, axis=0).mean()),
        ONE_SUM: result(pooled, lambda x: pooled(x - x.max(1, keepdims=True))),
        NO_LOG: result(lambda x: -np.exp(-losses(x, y)).mean()),
        ALL_ROWS: result(
            lambda x: crossed(x).mean(),
            lambda x: crossed(x).sum() / len(y),
        ),
        HALF_SHIFTED: result(lambda x: (losses(x, y) - x.max(1)).mean()),
    }
    return gradient(
        kind,
        "cross_entropy(logits, labels)",
        lambda logits, labels: losses(logits, labels).mean(),
        {extreme: cases.when(is_lost)} if extreme else mistakes,
        logits=logits,
        labels=cases.array(y),
    )


LOSS = stage(
    "loss",
    "Cross-entropy",
    9,
    after=(TENSOR, ELEMENTWISE, SHAPES, LAYERS),
    targets=("cross_entropy",),
    hints=(
        "Your ops are enough, and then you need no backward rule. `index(x, (np.arange(n), "
        "labels))` picks one entry from each row.",
        "Take each row's largest logit from that row first. The loss does not change, so that "
        "maximum can be a plain constant: compute it from `.data`, with `keepdims=True`.",
        "If you write it as one op, the gradient of the logits is the softmax minus the one-hot "
        "labels, divided by the number of rows, times the upstream gradient.",
    ),
    cases=(
        loss_case("three examples of four classes", normal(3, 4), [2, 0, 3]),
        loss_case("as many examples as classes", normal(3, 3), [1, 1, 0]),
        loss_case("one example", normal(1, 3), [1]),
        used_twice(
            "the loss",
            "cross_entropy({logits}, np.array([0, 2]))",
            lambda logits: losses(logits, np.array([0, 2])).mean(),
            logits=normal(2, 3),
        ),
        loss_case(
            "very large and very small logits",
            np.array([[1000.0, 1001, 999], [-1000, -998, -1001]]),
            [0, 1],
            OVERFLOW,
        ),
        loss_case(
            "an example that is badly wrong", np.array([[400.0, -400], [1, 2]]), [1, 1], LOG_OF_ZERO
        ),
    ),
)
