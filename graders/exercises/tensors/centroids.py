"""A whole classifier: the mean of each class, and the nearest of those means."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import (
    ARITHMETIC,
    CLASS_SLIPS,
    NO_ERROR,
    OWN_REFUSAL,
    PRODUCT_SLIPS,
    SHAPES_CLASH,
    error_says,
)
from graders.exercises.tensors.distances import between
from graders.exercises.tensors.loops import SIZE, loop_free

SUMMED = Mistake(
    "summed", "Each centroid is the sum of its class's samples. Divide by how many there are."
)
DIVIDED_BY_ALL = Mistake(
    "divided-by-all",
    "Each sum is divided by the number of all samples. A class's mean divides by its own count.",
)
EQUAL_COUNTS = Mistake(
    "equal-counts", "Every sum is divided by the same count, but classes can differ in size."
)
MISALIGNED = Mistake(
    "misaligned",
    "Two shapes do not line up. Write down the shape of each tensor in the line that failed. To "
    "meet each row of a matrix, a vector must first become a column.",
)
GOOD_INPUT_REFUSED = Mistake(
    "good-input-refused",
    "One of your own tests refuses good input. Print what it compares. The labels' shape must "
    "equal the tuple `(len(x),)`, and there must be one count for each of the given `classes`.",
)
FARTHEST = Mistake("farthest", "This picks the centroid that is farthest away, not the nearest.")
WRONG_DIM = Mistake(
    "wrong-dim",
    "This finds the nearest sample for each class. You need the nearest class for each sample, so "
    "search along the other dimension.",
)
NO_DIM = Mistake("no-dim", "There is one result for the whole batch. Give the search a `dim`.")
NEIGHBOUR = Mistake(
    "nearest-sample",
    "This is the index of the nearest training sample. Measure the distances to the centroids.",
)
DISTANCES = Mistake("distances", "These are the smallest distances. A class is the index of one.")
OTHER_MEASURE = Mistake(
    "other-measure",
    "Nearness is measured in another way, such as by `abs` or by a dot product. Use the distance "
    "of `pairwise_distances`.",
)
LAST_TIE = Mistake("last-tie", "In a tie, the highest class wins here. The lowest should.")
COUNTED = Mistake("counted", "This is how many samples are right. Divide by the number of samples.")
PERCENT = Mistake("percent", "This is a percentage. Return the fraction, from 0 to 1.")
ERROR_RATE = Mistake("error-rate", "This is the fraction that is wrong, not the one that is right.")
ALL_PAIRS = Mistake(
    "all-pairs",
    "Each prediction is compared with every label. A shape `(m, 1)` has met a shape `(m,)`.",
)
NOT_CAST = Mistake("not-cast", "A bool tensor has no `mean`. Cast it to a float first.")
NOT_A_FLOAT = Mistake("not-a-float", "The accuracy is still a tensor. `item()` gives its number.")
SWAPPED = Mistake(
    "transposed",
    "The confusion matrix is transposed. A row is a true class, and a column is a predicted one.",
)
COUNTED_ONCE = Mistake(
    "counted-once",
    "No count is above 1. `table[rows, columns] += 1` adds only once to a place that is named "
    "twice. A product of one-hot tables counts every sample.",
)
SAME_TWICE = Mistake(
    "same-twice",
    "Every count is on the diagonal, so one table meets itself. The rows come from the labels, and "
    "the columns from your predictions.",
)
SAMPLE_PAIRS = Mistake(
    "sample-pairs",
    "The result has a row and a column for each sample. The product must sum the samples away, so "
    "transpose the other table.",
)
CLASSES_GUESSED = Mistake(
    "classes-guessed",
    "The number of classes is read from the labels, but the highest class may be missing there. "
    "Use the argument `classes`, and keep it for the methods.",
)
EMPTY_CLASS = Mistake(
    "empty-class",
    "A class with no samples is accepted, and its centroid is 0 / 0. Look for a count of 0, and "
    "raise RuntimeError.",
)
LABELS_UNCHECKED = Mistake(
    "labels-unchecked",
    "Labels of the wrong shape are accepted, because they happen to broadcast. Wherever you are "
    "given labels, compare their shape with `(len(x),)`.",
)

_MAKE = "NearestCentroid(samples, labels, classes)"
_ANY_CASE = {
    **CLASS_SLIPS,
    **PRODUCT_SLIPS,
    GOOD_INPUT_REFUSED: OWN_REFUSAL,
    MISALIGNED: SHAPES_CLASH,
    NOT_CAST: error_says("mean()"),
}


def _means(samples: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    return np.array([samples[labels == each].mean(0) for each in range(classes)])


def _sums(samples: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    return _means(samples, labels, classes) * np.bincount(labels)[:, None]


def _distances(x: np.ndarray, **training: Any) -> np.ndarray:
    return between(x, _means(**training))


def _guesses(**inputs: Any) -> np.ndarray:
    return _distances(**inputs).argmin(1)


def _table(truth: np.ndarray, **inputs: Any) -> np.ndarray:
    table = np.zeros((inputs["classes"],) * 2, np.int64)
    np.add.at(table, (truth, _guesses(**inputs)), 1)
    return table


def _accuracy(**inputs: Any) -> float:
    return float(_table(**inputs).trace() / len(inputs["x"]))


def _case(
    use: str, expected: Callable[..., Any], models: Mapping[Mistake, Any], kind: str, **inputs: Any
) -> cases.Case:
    return cases.value(kind, f"{_MAKE}.{use}", expected, mistakes={**_ANY_CASE, **models}, **inputs)


learns = partial(
    _case,
    "centroids",
    _means,
    {
        SUMMED: _sums,
        DIVIDED_BY_ALL: lambda **given: _sums(**given) / len(given["labels"]),
        EQUAL_COUNTS: lambda **given: _sums(**given) * given["classes"] / len(given["labels"]),
    },
)
predicts = partial(
    _case,
    "predict(x)",
    _guesses,
    {
        FARTHEST: lambda **given: _distances(**given).argmax(1),
        WRONG_DIM: lambda **given: _distances(**given).argmin(0),
        NO_DIM: lambda **given: _distances(**given).argmin(),
        NEIGHBOUR: lambda x, samples, **_: between(x, samples).argmin(1),
        DISTANCES: lambda **given: _distances(**given).min(1),
        LAST_TIE: lambda **given: given["classes"] - 1 - _distances(**given)[:, ::-1].argmin(1),
        OTHER_MEASURE: lambda x, **given: np.abs(x[:, None] - _means(**given)).sum(2).argmin(1),
        Mistake(OTHER_MEASURE.id, f"{OTHER_MEASURE.text} A dot product favours long centroids."): (
            lambda x, **given: (x @ _means(**given).T).argmax(1)
        ),
    },
)
scores = partial(
    _case,
    "accuracy(x, truth)",
    _accuracy,
    {
        COUNTED: lambda **given: _table(**given).trace(),
        PERCENT: lambda **given: np.float32(100 * _accuracy(**given)),
        ERROR_RATE: lambda **given: np.float32(1 - _accuracy(**given)),
        ALL_PAIRS: lambda truth, **given: (_guesses(**given)[:, None] == truth).mean(
            dtype=np.float32
        ),
        NOT_A_FLOAT: cases.when(
            lambda got, **given: isinstance(got, np.ndarray) and np.isclose(got, _accuracy(**given))
        ),
    },
)
tabulates = partial(
    _case,
    "confusion(x, truth)",
    _table,
    {
        SWAPPED: lambda **given: _table(**given).T,
        COUNTED_ONCE: lambda **given: _table(**given) > 0,
        SAME_TWICE: lambda **given: np.diag(_table(**given).sum(1)),
        Mistake(SAME_TWICE.id, f"{SAME_TWICE.text} Yours never uses the labels."): (
            lambda **given: np.diag(_table(**given).sum(0))
        ),
        SAMPLE_PAIRS: lambda truth, **given: truth[:, None] == _guesses(**given),
        CLASSES_GUESSED: cases.when(
            lambda got, truth, classes, **_: got.ndim == 2 and len(got) == truth.max() + 1 < classes
        ),
    },
)


def refuses(kind: str, use: str, if_allowed: Mistake, **inputs: Any) -> cases.Case:
    return cases.raises(kind, _MAKE + use, RuntimeError, mistakes={if_allowed: NO_ERROR}, **inputs)


def lacks_class(kind: str, labels: list[int], if_guessed: Any) -> cases.Case:
    inputs = _SMALL | {"labels": np.array(labels), "classes": 4}
    mistakes = {CLASSES_GUESSED: if_guessed, EMPTY_CLASS: NO_ERROR}
    return cases.raises(kind, _MAKE, RuntimeError, mistakes=mistakes, **inputs)


def drawn(count: int, features: int, classes: int) -> dict[str, Any]:
    """Random training samples, of which every class has some."""
    return {
        "samples": cases.normal(count, features),
        "labels": lambda rng: rng.permutation(count) % classes,
        "classes": classes,
    }


def _floats(*rows: list[float]) -> np.ndarray:
    return np.array(rows, np.float32)


# The centroids are (1, 0), (7, 2) and (0, 8).
_SMALL: dict[str, Any] = {
    "samples": _floats([0, 0], [6, 1], [2, 0], [0, 8], [7, 4], [8, 1]),
    "labels": np.array([0, 1, 0, 2, 1, 1]),
    "classes": 3,
}
_NEW = _floats([6, 2], [1, 1], [1, 7], [9, 0], [2, 1])
_TRUTH = np.array([1, 0, 0, 1, 1])
_LARGE = f"x, labels = torch.randn({2 * SIZE}, {SIZE}), torch.arange({2 * SIZE}) % {SIZE}"
_TRAINED = f"{_LARGE}\nmodel = NearestCentroid(x, labels, {SIZE})"

NEAREST_CENTROID = Piece(
    id="tensors-nearest-centroid",
    title="A nearest-centroid classifier",
    points=18,
    module="graders.programs.tensors",
    targets=("NearestCentroid",),
    needs=(*ARITHMETIC, "tensors-distances"),
    hints=(
        "Write one member at a time, in the order of the text, and check after each. For the "
        "centroids, first make the one-hot table: compare the labels, as a column, with "
        "`torch.arange(classes, device=labels.device)`.",
        "The table is `(n, classes)` and the samples are `(n, d)`. Which product gives "
        "`(classes, d)`? Cast the table to the samples' dtype first. Its column sums are the "
        "counts, and each count must divide one row.",
        "For `confusion`, make two one-hot tables: of the labels, and of your predictions. The dot "
        "product of column `i` of the first with column `j` of the second counts the samples that "
        "are in both. One matrix product gives all those dot products.",
    ),
    cases=(
        learns("the centroids", **_SMALL),
        learns("as many classes as features, in float64", **drawn(7, 3, 3)),
        learns(
            "one feature", samples=_floats([1], [5], [2]), labels=np.array([1, 0, 1]), classes=2
        ),
        predicts("predict a batch", x=_NEW, **_SMALL),
        predicts("predict one sample", x=_NEW[2:3], **_SMALL),
        predicts("samples near a border", x=_floats([4.5, -1], [3.25, 2], [3, 4]), **_SMALL),
        predicts("a tie", x=_floats([4, 1], [0.5, 4]), **_SMALL),
        scores("the accuracy", x=_NEW, truth=_TRUTH, **_SMALL),
        scores("the accuracy of one sample", x=_NEW[:1], truth=_TRUTH[:1], **_SMALL),
        tabulates("the confusion matrix", x=_NEW, truth=_TRUTH, **_SMALL),
        tabulates("a batch with one class", x=_NEW[:1], truth=np.array([0]), **_SMALL),
        loop_free(
            "no loop in __init__",
            _LARGE,
            f"NearestCentroid(x, labels, {SIZE}).centroids",
            (SIZE, SIZE),
            "A product with the one-hot table adds up the samples of all classes at once.",
        ),
        loop_free(
            "no loop in predict",
            _TRAINED,
            "model.predict(x)",
            (2 * SIZE,),
            "One call of `pairwise_distances` compares all samples with all centroids.",
        ),
        loop_free(
            "no loop in accuracy",
            _TRAINED,
            "torch.tensor(model.accuracy(x, labels))",
            (),
            "`==` compares whole tensors. Python's own `sum` is a loop: use the tensor's method.",
        ),
        loop_free(
            "no loop in confusion",
            _TRAINED,
            "model.confusion(x, labels)",
            (SIZE, SIZE),
            "A product of two one-hot tables counts all pairs of classes at once.",
        ),
        lacks_class("the last class has no samples", [0, 1, 0, 2, 1, 1], NO_ERROR),
        lacks_class("another class has no samples", [0, 1, 0, 3, 1, 1], RuntimeError),
        refuses(
            "a column of training labels",
            "",
            LABELS_UNCHECKED,
            **_SMALL | {"labels": _SMALL["labels"][:, None]},
        ),
        refuses(
            "too few training labels",
            "",
            LABELS_UNCHECKED,
            **_SMALL | {"labels": np.array([0]), "classes": 1},
        ),
        refuses(
            "accuracy with a scalar label",
            ".accuracy(x, truth)",
            LABELS_UNCHECKED,
            x=_NEW,
            truth=np.array(1),
            **_SMALL,
        ),
        *(
            refuses(
                f"{method} with {kind}",
                f".{method}(x, truth)",
                LABELS_UNCHECKED,
                x=_NEW,
                truth=truth,
                **_SMALL,
            )
            for method in ("accuracy", "confusion")
            for kind, truth in (("a column of labels", _TRUTH[:, None]), ("one label", _TRUTH[:1]))
        ),
    ),
)
