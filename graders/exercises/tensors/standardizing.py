"""A class that standardises each feature of a batch."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import (
    ARITHMETIC,
    CLASS_SLIPS,
    NO_ERROR,
    OWN_REFUSAL,
    SHAPES_CLASH,
    error_says,
)

ONE_FOR_ALL = Mistake(
    "one-for-all",
    "There is one number for the whole batch. Each feature needs its own, so give the reduction a "
    "`dim`.",
)
WRONG_DIM = Mistake(
    "wrong-dim",
    "The reduction runs along the features. It must run along the samples, which are dimension 0.",
)
KEPT = Mistake(
    "dim-kept", "`mean` and `std` must have the shape of one sample. Leave out `keepdim`."
)
SUMMED = Mistake("summed", "This is a sum over the samples, where their mean belongs.")
N_MINUS_ONE = Mistake(
    "n-minus-one",
    "The squares are divided by n - 1, which is what the method `std` does by default. This "
    "exercise divides by n.",
)
VARIANCE = Mistake("no-root", "The variance stands where its square root, `std`, belongs.")
NOT_SQUARED = Mistake(
    "not-squared",
    "`std` is the mean size of the deviations. Square them, take the mean, and take the root last.",
)
AVERAGED_FIRST = Mistake(
    "mean-too-early",
    "`std` is 0. Deviations cancel when they are added up, so square each one before the mean.",
)
NOT_CENTRED = Mistake("not-centred", "The mean is left out. A deviation is a value minus the mean.")
SQUARES_SUMMED = Mistake("summed", "The squared deviations are added up, but not divided by n.")
NOT_SHIFTED = Mistake("not-centred", "`transform` divides by `std`, but subtracts no mean.")
NOT_DIVIDED = Mistake("not-scaled", "`transform` subtracts the mean, but does not divide by `std`.")
NOT_MULTIPLIED = Mistake("not-scaled", "`restore` adds the mean, but does not multiply by `std`.")
BY_VARIANCE = Mistake("no-root", "`transform` divides by the variance, and not by its root, `std`.")
PRECEDENCE = Mistake(
    "precedence", "Only the mean is divided. Python reads `a - b / c` as `a - (b / c)`."
)
OWN_STATISTICS = Mistake(
    "own-statistics",
    "`transform` measures the batch that it is given. It must use the `mean` and `std` that "
    "`__init__` found, so that all batches are changed alike.",
)
WRONG_ORDER = Mistake(
    "wrong-order",
    "`restore` adds the mean before it multiplies. To undo two steps, undo the last one first.",
)
MEAN_NOT_RESTORED = Mistake("mean-not-restored", "`restore` does not add the mean back.")
DIVIDES_AGAIN = Mistake(
    "divides-again", "`restore` divides by `std`, as `transform` did. To undo that, multiply."
)
WHERE_SWAPPED = Mistake(
    "where-swapped",
    "The 1 replaces every `std` except the tiny ones. `torch.where(test, a, b)` takes `a` where "
    "the test is True.",
)
ALL_BY_ONE = Mistake(
    "all-by-one",
    "One constant feature makes every feature be divided by 1. An `if` decides once for the whole "
    "tensor. `torch.where` decides for each entry.",
)
SCORE_REPLACED = Mistake(
    "score-replaced",
    "A constant feature gets a fixed z-score. The 1 replaces only its `std`: the deviation is "
    "still divided by it.",
)
EPSILON = Mistake(
    "epsilon",
    "A tiny number is added to `std`, or takes its place. The rule here is different: use `std` as "
    "it is, or 1 where it is below 1e-6.",
)
DIVIDES_BY_ZERO = Mistake(
    "divides-by-zero", "A feature that never changes has a `std` of 0. Divide it by 1 instead."
)
EXACT_ZERO = Mistake(
    "exact-zero",
    "Rounding leaves this constant feature a tiny `std`, and not exactly 0. Compare with 1e-6.",
)
STD_OVERWRITTEN = Mistake(
    "std-overwritten",
    "`std` holds a 1 for a feature that never changes. It must stay the true value. Keep what you "
    "divide by under another name.",
)
RESTORES_WITH_ZERO = Mistake(
    "restores-with-zero",
    "`restore` multiplies a constant feature by its `std` of 0, but `transform` divided it by 1.",
)
SMALL_IGNORED = Mistake(
    "small-ignored", "A feature with a small `std` is divided by 1. That is only for below 1e-6."
)
NOT_CAST = Mistake("not-cast", "Whole numbers have no `mean`. Cast them to `float32` first.")
CALLED = Mistake(
    "not-callable", "A dtype's `is_floating_point` is already True or False. Leave out its `()`."
)
ALWAYS_CAST = Mistake(
    "always-cast", "`float64` samples are cast to `float32`. Cast only those that are not floats."
)
BATCH_REFUSED = Mistake(
    "batch-refused",
    "Your own test refuses a good batch. Print the two things that it compares. One must be the "
    "batch's shape without dimension 0, and the other the whole shape of `mean`.",
)
MISALIGNED = Mistake(
    "wrong-dim",
    "The mean does not line up with the samples. Reduce along the samples, which are dimension 0.",
)
IMAGES_REFUSED = Mistake(
    "images-refused",
    "A batch of images is refused. A sample's shape is all that follows dimension 0.",
)
ONE_SIZE = Mistake(
    "one-size",
    "Your test reads one size, which this tensor does not have. Compare all the sizes after "
    "dimension 0 at once, with a slice of the shape.",
)
UNCHECKED = Mistake(
    "no-error",
    "A tensor of the wrong shape is accepted, because it happens to broadcast. In both methods, "
    "compare everything after its dimension 0 with the shape of one sample.",
)

# A formula takes the batch, the mean and what to divide by.
Formula: TypeAlias = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
Models: TypeAlias = Mapping[Mistake, Any]


def _floats(samples: np.ndarray) -> np.ndarray:
    return samples if samples.dtype.kind == "f" else samples.astype(np.float32)


def _model(formula: Formula) -> Callable[..., np.ndarray]:
    def model(samples: np.ndarray, x: np.ndarray) -> np.ndarray:
        mean, std = _floats(samples).mean(0), _floats(samples).std(0)
        return formula(x, mean, np.where(std < 1e-6, 1, std))

    return model


_transformed = _model(lambda x, mean, std: (x - mean) / std)
_ANY_CASE = {
    **CLASS_SLIPS,
    MISALIGNED: SHAPES_CLASH,
    CALLED: error_says("'bool' object is not callable"),
    NOT_CAST: error_says("mean()", "std()", "var()"),
    ALWAYS_CAST: cases.when(lambda got, samples, **_: (got.dtype, samples.dtype) == ("f4", "f8")),
}


def measures(kind: str, name: str, samples: Any, mistakes: Models | None = None) -> cases.Case:
    """The attribute `name` must be what NumPy's function of that name gives."""
    statistic = getattr(np, name)
    known = {
        ONE_FOR_ALL: lambda samples: statistic(samples),
        WRONG_DIM: cases.when(
            lambda got, samples: np.allclose(got.ravel(), statistic(samples, -1).ravel())
        ),
        KEPT: lambda samples: statistic(samples, 0, keepdims=True),
    }
    return cases.value(
        kind,
        f"Standardizer(samples).{name}",
        lambda samples: statistic(_floats(samples), 0),
        mistakes={**_ANY_CASE, **known, **(mistakes or {})},
        samples=samples,
    )


def transforms(kind: str, samples: Any, x: Any, mistakes: Models | None = None) -> cases.Case:
    known = {
        PRECEDENCE: _model(lambda x, mean, std: x - mean / std),
        NOT_DIVIDED: _model(lambda x, mean, std: x - mean),
        WHERE_SWAPPED: lambda samples, x: (
            (x - samples.mean(0)) / np.where(samples.std(0) < 1e-6, samples.std(0), 1)
        ),
        NOT_SHIFTED: _model(lambda x, mean, std: x / std),
        BY_VARIANCE: _model(lambda x, mean, std: (x - mean) / std**2),
    }
    return cases.value(
        kind,
        "Standardizer(samples).transform(x)",
        _transformed,
        mistakes={**_ANY_CASE, **known, **(mistakes or {})},
        samples=samples,
        x=x,
    )


def restores(kind: str, samples: Any, x: Any, mistakes: Models | None = None) -> cases.Case:
    known = {
        WRONG_ORDER: _model(lambda x, mean, std: (x + mean) * std),
        DIVIDES_AGAIN: _model(lambda x, mean, std: x / std + mean),
        NOT_MULTIPLIED: _model(lambda x, mean, std: x + mean),
        MEAN_NOT_RESTORED: _model(lambda x, mean, std: x * std),
    }
    return cases.value(
        kind,
        "Standardizer(samples).restore(x)",
        _model(lambda x, mean, std: x * std + mean),
        mistakes={**_ANY_CASE, **known, **(mistakes or {})},
        samples=samples,
        x=x,
    )


def refuses(kind: str, method: str, samples: Any, x: Any) -> cases.Case:
    call = f"Standardizer(samples).{method}(x)"
    mistakes = {UNCHECKED: NO_ERROR, ONE_SIZE: error_says("tuple index out of range")}
    return cases.raises(kind, call, RuntimeError, mistakes=mistakes, samples=samples, x=x)


_SAMPLES = np.array([[1, 10], [1, 20], [7, 40], [7, 90]], np.float32)
_WITH_CONSTANT = np.array([[1, 5], [2, 5], [9, 5]], np.float32)
_NEW = np.array([[4, 7], [-2, 5], [10, 0]], np.float32)
_PIXELS = np.array([[0, 200], [10, 250], [50, 240]], np.uint8)

STANDARDIZER = Piece(
    id="tensors-standardizer",
    title="Standardising a batch",
    points=12,
    module="graders.programs.tensors",
    targets=("Standardizer",),
    needs=ARITHMETIC,
    hints=(
        "Begin with an `__init__` that sets only `self.mean`, and run the check. Then add `std`, "
        "`transform` and `restore`, one at a time. The cases come in that order.",
        "The samples lie along dimension 0, so that is the one to reduce. What is left has the "
        "shape of one sample, and broadcasts against any batch.",
        "Keep a third tensor: `std`, but with 1 wherever it is below 1e-6. `torch.where` makes it. "
        "`transform` divides by it, and `restore` multiplies by it. Both first compare "
        "`x.shape[1:]` with `self.mean.shape`.",
    ),
    cases=(
        measures("the mean", "mean", _SAMPLES, {SUMMED: lambda samples: samples.sum(0)}),
        measures(
            "the standard deviation",
            "std",
            _SAMPLES,
            {
                N_MINUS_ONE: lambda samples: samples.std(0, ddof=1),
                VARIANCE: lambda samples: samples.var(0),
                SQUARES_SUMMED: lambda samples: samples.std(0) * len(samples) ** 0.5,
                NOT_SQUARED: lambda samples: np.abs(samples - samples.mean(0)).mean(0),
                AVERAGED_FIRST: np.zeros(2),
                NOT_CENTRED: lambda samples: np.sqrt((samples**2).mean(0)),
            },
        ),
        transforms("transform the same samples", _SAMPLES, _SAMPLES, {BATCH_REFUSED: OWN_REFUSAL}),
        transforms(
            "transform new samples",
            _SAMPLES,
            _NEW,
            {OWN_STATISTICS: lambda samples, x: _transformed(x, x), BATCH_REFUSED: OWN_REFUSAL},
        ),
        restores("restore", _SAMPLES, _NEW),
        transforms(
            "transform a constant feature",
            _WITH_CONSTANT,
            _NEW,
            {
                DIVIDES_BY_ZERO: cases.when(lambda got, **_: not np.isfinite(got).all()),
                ALL_BY_ONE: lambda samples, x: x - samples.mean(0),
                SCORE_REPLACED: cases.when(lambda got, **_: set(got[:, 1]) in ({0}, {1})),
                EPSILON: cases.when(lambda got, **_: np.inf > np.abs(got).max() > 100),
            },
        ),
        measures(
            "the std of a constant feature",
            "std",
            _WITH_CONSTANT,
            {STD_OVERWRITTEN: cases.when(lambda got, **_: got[1] == 1)},
        ),
        restores(
            "restore a constant feature",
            _WITH_CONSTANT,
            _NEW,
            {RESTORES_WITH_ZERO: lambda samples, x: x * samples.std(0) + samples.mean(0)},
        ),
        measures("float64 stays float64", "mean", cases.normal(4, 3)),
        transforms("a batch of one sample", cases.normal(4, 3), cases.normal(1, 3)),
        transforms(
            "a constant that is rounded",
            np.full((3, 1), 0.1),
            np.array([[0.1], [2.1]]),
            {EXACT_ZERO: cases.when(lambda got, **_: np.abs(got).max() > 1e12)},
        ),
        transforms(
            "a feature that changes very little",
            np.array([[0.0], [2e-5]]),
            np.array([[3e-5]]),
            {SMALL_IGNORED: cases.when(lambda got, **_: np.allclose(got, 2e-5))},
        ),
        transforms(
            "a batch of images",
            cases.distinct(4, 2, 3),
            cases.normal(3, 2, 3),
            {IMAGES_REFUSED: OWN_REFUSAL},
        ),
        transforms("pixels in uint8", _PIXELS, _PIXELS[:2]),
        measures("samples in int64", "std", np.array([[1, -4], [2, 0], [6, 9]])),
        refuses("transform with too few features", "transform", _SAMPLES, _NEW[:, :1]),
        refuses("transform with no batch dimension", "transform", _SAMPLES, _NEW[0]),
        refuses("restore with too few features", "restore", _SAMPLES, _NEW[:, :1]),
    ),
)
