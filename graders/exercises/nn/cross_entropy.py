"""The negative log-likelihood and the cross-entropy of each sample."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says
from graders.exercises.nn.softmax import LOG_LAST, log_softmax

ALL_COLUMNS = Mistake(
    "every-label-in-every-row",
    "`[:, labels]` takes every label's column from every row. Pair each row with its own label.",
)
ROWS_PICKED = Mistake("rows-picked", "The labels choose rows here. They are column numbers.")
SWAPPED = Mistake(
    "indices-swapped", "The two indices are swapped. The row comes first, and then the label."
)
ROW_COUNT = Mistake(
    "row-count",
    "The row numbers and the labels have different lengths. You need one row number a sample.",
)
LOG_AGAIN = Mistake(
    "log-again", "You take the logarithm of a log-probability. It is a logarithm already."
)
REDUCED = Mistake(
    "reduced-early", "Return one loss for each sample. The library reduces them afterwards."
)
NO_SOFTMAX = Mistake(
    "logits-as-log-probs", "The logits are used as they are. They are not log-probabilities yet."
)
TWICE = Mistake(
    "normalized-again", "`nll_per_sample` gets log-probabilities. Use them as they are."
)
NO_LOG = Mistake(
    "probability-for-log", "You pick the probability. The loss is minus its logarithm."
)
OVER_BATCH = Mistake(
    "softmax-over-batch", "The softmax runs over the samples. It should run over the classes."
)
UNSTABLE = Mistake(
    "log-of-softmax",
    "With huge logits a probability overflows or becomes 0, and its logarithm is lost. You have a "
    "function that never computes the probabilities.",
)
MASK_PRODUCT = Mistake(
    "infinity-times-zero",
    "Multiplying the other classes by 0 does not remove them: -inf times 0 is nan.",
)
ONE_ROW = Mistake(
    "count-as-row",
    "The number of samples is used as one row number. You need all the row numbers, from 0 to N - "
    "1.",
)
SHAPE_AS_COUNT = Mistake(
    "shape-as-count", "`arange` gets a whole shape. It needs one number, the number of samples."
)
FROM_ONE = Mistake(
    "labels-from-one", "You pick the column before the label's. Labels start at 0, as columns do."
)
DIVIDED = Mistake(
    "divided-early",
    "Each loss is divided by the number of samples. The library's reduction does that later.",
)
REBUILT = Mistake(
    "rebuilt-from-numbers",
    "The numbers are right, but they are in a new float32 tensor. A tensor that is built from "
    "Python numbers has lost its dtype and its graph. Pick the entries by indexing, with no "
    "`.item()`.",
)
NOT_PICKED = Mistake(
    "label-not-picked",
    "You return a number for every class. Pick each row's own label, as `nll_per_sample` does.",
)
LOG_TWICE = Mistake(
    "log-of-log-softmax", "You take the logarithm of `log_softmax`. It is a logarithm already."
)


def pick(x: Any, labels: Any) -> Any:
    """Minus the labelled entry of each row."""
    return -np.take_along_axis(x, labels[:, None], 1)[:, 0]


def _not_finite(got: Any, **_: Any) -> bool:
    return isinstance(got, np.ndarray) and not np.isfinite(got).all()


def _is_one_number(got: Any, **_: Any) -> bool:
    return isinstance(got, np.ndarray) and got.ndim == 0


def _is_rebuilt(got: Any, x: Any, labels: Any) -> bool:
    return got.dtype == np.float32 != x.dtype and np.allclose(got, pick(x, labels))


def nll_case(kind: str, x: Any, labels: list[int]) -> Case:
    """Compare the picked entries."""
    index = np.array(labels, np.int64)
    mistakes: dict[Mistake, Any] = {
        ALL_COLUMNS: -x[:, index],
        REDUCED: cases.when(_is_one_number),
        TWICE: pick(log_softmax(x, 1), index),
        ROWS_PICKED: -x[index] if index.max() < len(x) else IndexError,
        ROW_COUNT: error_says("do not broadcast"),
        LOG_AGAIN: np.full(len(x), np.nan),
        ONE_ROW: error_says(f"index {len(x)} is out of bounds for axis 0"),
        SHAPE_AS_COUNT: error_says("'Size' and 'int'"),
        FROM_ONE: pick(x, index - 1),
        DIVIDED: pick(x, index) / len(x),
        REBUILT: cases.when(_is_rebuilt),
    }
    if x.shape[0] == x.shape[1]:
        mistakes[SWAPPED] = pick(x.T, index)
    if not np.isfinite(x).all():
        mistakes[MASK_PRODUCT] = cases.when(_not_finite)
    code = "nll_per_sample(x, labels)"
    return cases.value(kind, code, pick(x, index), mistakes=mistakes, x=x, labels=index)


def logits_case(kind: str, x: Any, labels: list[int]) -> Case:
    """Compare the cross-entropy of each row."""
    index, log_probs = np.array(labels, np.int64), log_softmax(x, 1)
    mistakes: dict[Mistake, Any] = {
        NO_SOFTMAX: pick(x, index),
        NO_LOG: pick(np.exp(log_probs), index),
        OVER_BATCH: pick(log_softmax(x, 0), index),
        NOT_PICKED: -log_probs,
        REDUCED: cases.when(_is_one_number),
    }
    harmless = np.isfinite(log_softmax(x, 1, LOG_LAST)).all()
    mistakes[UNSTABLE] = pick(log_probs, index) if harmless else cases.when(_not_finite)
    if harmless:
        mistakes[LOG_TWICE] = np.full(len(x), np.nan)
    code = "cross_entropy_per_sample(x, labels)"
    return cases.value(kind, code, pick(log_probs, index), mistakes=mistakes, x=x, labels=index)


def gradient_case(kind: str, labels: list[int], classes: int, order: int = 1) -> Case:
    """Hold the gradient in the logits against finite differences."""
    return cases.gradient(
        kind,
        "cross_entropy_per_sample(x, labels)",
        lambda x, labels: pick(log_softmax(x, 1), labels),
        order=order,
        x=cases.normal(len(labels), classes),
        labels=np.array(labels, np.int64),
    )


CROSS_ENTROPY = Piece(
    id="nn-cross-entropy",
    title="Cross-entropy",
    points=6,
    module="autograd_lib.nn.functional.losses",
    targets=("nll_per_sample", "cross_entropy_per_sample"),
    needs=("nn-log-softmax",),
    forbids=(
        "autograd_lib.nn.functional.losses:nll_loss",
        "autograd_lib.nn.functional.losses:cross_entropy",
    ),
    hints=(
        "Row 0 goes with `labels[0]`, row 1 with `labels[1]`, and so on. You need a tensor "
        "of row numbers.",
        "Cross-entropy is two steps that you already have: log-softmax over the classes, then NLL.",
    ),
    cases=(
        nll_case(
            "one entry from each row",
            np.array([[-1, -2], [-3, -4], [-5, -6]], np.float32),
            [1, 0, 1],
        ),
        nll_case("as many samples as classes", np.array([[-1.0, -2], [-3, -4]]), [1, 1]),
        nll_case("an impossible class", np.array([[-np.inf, -1, -2], [-3, -np.inf, -0.5]]), [2, 0]),
        logits_case("from logits", np.array([[1, 2, 4], [0.5, 0, -1]], np.float32), [2, 1]),
        logits_case("huge logits", np.array([[1000, 0]], np.float32), [1]),
        cases.since(
            2, logits_case("one row far above another", np.array([[0, 1], [2e3, 1999]]), [0, 1])
        ),
        gradient_case("the gradient", [2, 0, 2, 1], 3),
    ),
)
