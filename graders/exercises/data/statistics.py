"""A repair: statistics that depend on the batch size."""

from dataclasses import replace
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.epochs import (
    AVERAGING_MISTAKES,
    FULL_SIZE,
    LOADER_PIECES,
    MEAN_OF_MEANS,
    averages,
    predictions,
)
from graders.exercises.data.errors import error_says

# A repair's own bug gets its symptom, and not its cure.
UNMENDED = replace(
    MEAN_OF_MEANS,
    text="The result changes with the batch size: every batch counts equally, so a sample in a "
    "short batch counts too much. Look at how the results of the batches are combined.",
)
SHORT_DROPPED = Mistake(
    "short-batch-dropped", "The short batch is left out. Its samples must count like all others."
)
HALF_MENDED = Mistake(
    "half-mended", "The mean is right, but the mean of the squares still depends on the batches."
)
WITHIN_BATCHES = Mistake(
    "within-batches",
    "This is a mean of the batches' variances. Each of those is measured from the batch's own "
    "mean, so it misses how the batches differ. Use the mean of all the squares.",
)
UNBIASED = Mistake(
    "unbiased", "The variance is divided by one less than the number of samples. Divide by all."
)
DEVIATION = Mistake("deviation", "This is the standard deviation. The variance is its square.")
ALL_FEATURES = Mistake(
    "all-features", "The features are mixed into one number. Sum over dimension 0 only."
)
ALONG_FEATURES = Mistake(
    "result-per-sample",
    "What you keep of a batch has one entry for each sample, so batches of two sizes do not fit "
    "together. Sum over the samples, which lie along dimension 0.",
)
MEAN_KEPT = Mistake(
    "mean-kept", "This is the mean of the squares. The square of the mean must be taken from it."
)
MEAN_NOT_SQUARED = Mistake(
    "mean-not-squared", "The mean is taken from the mean of the squares. Take its square instead."
)
SQUARES_LATE = Mistake(
    "squares-late", "A batch's sum is squared. Square each value first, and then sum."
)
SQUARES_MEANS = replace(
    SQUARES_LATE, text="A batch's mean is squared. Square each value first, and then average."
)
SQUARES_UNDIVIDED = Mistake(
    "squares-undivided", "The sum of the squares is not divided by the number of samples."
)
SQUARES_UNWEIGHTED = replace(
    HALF_MENDED, text="The mean is right. The squares need the same weights, and the same divisor."
)
_MISTAKES = (
    *(UNMENDED if each is MEAN_OF_MEANS else each for each in AVERAGING_MISTAKES),
    *(SHORT_DROPPED, HALF_MENDED, SQUARES_UNWEIGHTED, WITHIN_BATCHES, UNBIASED, DEVIATION),
    *(MEAN_KEPT, MEAN_NOT_SQUARED, SQUARES_LATE, SQUARES_MEANS, SQUARES_UNDIVIDED),
)


def statistics_case(kind: str, part: str, count: int, batches: int | list[list[int]]) -> Case:
    """`part` is "mean" or "variance". `batches` is a batch size, or the indices of each batch."""
    if isinstance(batches, int):
        option = f"batch_size={batches}"
        groups = [list(range(count))[at : at + batches] for at in range(0, count, batches)]
    else:
        option, groups = f"batch_sampler={batches}", batches
    sizes = [len(group) for group in groups]

    def results(x: np.ndarray) -> dict[Mistake | None, Any]:
        means = averages([x[group].mean(0) for group in groups], sizes, count)
        if part == "mean":
            full = [index for group in groups if len(group) == max(sizes) for index in group]
            return means | {UNMENDED: means[MEAN_OF_MEANS], SHORT_DROPPED: x[full].mean(0)}
        each = [(x[group] ** 2).mean(0) for group in groups]
        squares = averages(each, sizes, count)
        found = {key: squares[key] - means[key] ** 2 for key in means}
        sums = np.array([x[group].sum(0) for group in groups])
        return found | {
            UNMENDED: found[MEAN_OF_MEANS],
            MEAN_KEPT: squares[None],
            MEAN_NOT_SQUARED: squares[None] - means[None],
            SQUARES_LATE: (sums**2).sum(0) / sum(sizes) - means[None] ** 2,
            SQUARES_MEANS: (sums.T**2 / sizes).sum(1) / sum(sizes) - means[None] ** 2,
            SQUARES_UNDIVIDED: squares[None] * sum(sizes) - means[None] ** 2,
            SQUARES_UNWEIGHTED: np.sum(each, 0) / sum(sizes) - means[None] ** 2,
            HALF_MENDED: np.mean(each, 0) - means[None] ** 2,
            WITHIN_BATCHES: np.average([x[group].var(0) for group in groups], 0, sizes),
            UNBIASED: found[None] * sum(sizes) / (sum(sizes) - 1),
            DEVIATION: np.sqrt(found[None]),
        }

    return cases.value(
        kind,
        f"loader = DataLoader(TensorDataset(x, torch.zeros({count})), {option})\n"
        f"mean, variance = mean_and_variance(loader)\n{part}",
        lambda x: results(x)[None],
        x=cases.distinct(count, 2),
        mistakes={
            **predictions(results, _MISTAKES),
            ALL_FEATURES: cases.when(lambda got, x: got.shape == ()),
            ALONG_FEATURES: error_says("stack() needs tensors of one shape", "(5,) and (3,)"),
            # A loader that is given its batches has no batch size.
            **({} if isinstance(batches, int) else {FULL_SIZE: error_says("'NoneType'")}),
        },
    )


STATISTICS = Piece(
    id="data-statistics",
    title="Repair the statistics",
    points=6,
    module="graders.programs.data",
    targets=("mean_and_variance",),
    needs=LOADER_PIECES,
    repair=True,
    hints=(
        "Work it by hand for the numbers 1, 2 and 9 in batches of 2. What is the true mean? What "
        "does the program give?",
        "Which of the batch sizes give a wrong result, and how large is their last batch?",
        "Sums of batches can be added, whatever their sizes. Add sums, count the samples, and "
        "divide once at the end. The squares need the same cure.",
    ),
    cases=(
        statistics_case("the mean, with a short last batch", "mean", 8, 5),
        statistics_case("the variance, with a short last batch", "variance", 10, 4),
        statistics_case("the mean, with a short batch first", "mean", 6, [[0], [1, 2, 3], [4, 5]]),
        statistics_case("the variance of some of the samples", "variance", 7, [[6, 1], [0, 2, 4]]),
    ),
)
