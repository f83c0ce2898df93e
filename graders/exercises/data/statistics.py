"""A repair: statistics that depend on the batch size."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.epochs import (
    AVERAGING_MISTAKES,
    FULL_SIZE,
    LOADER_PIECES,
    averages,
    predictions,
)
from graders.exercises.data.errors import error_says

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
_VARIANCE_MISTAKES = (HALF_MENDED, WITHIN_BATCHES, UNBIASED, DEVIATION)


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
            return means | {SHORT_DROPPED: x[full].mean(0)}
        each = [(x[group] ** 2).mean(0) for group in groups]
        squares = averages(each, sizes, count)
        found = {key: squares[key] - means[key] ** 2 for key in means}
        return found | {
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
            **predictions(results, [*AVERAGING_MISTAKES, SHORT_DROPPED, *_VARIANCE_MISTAKES]),
            ALL_FEATURES: cases.when(lambda got, x: got.shape == ()),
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
        statistics_case("the mean, with a short last batch", "mean", 5, 3),
        statistics_case("the variance, with a short last batch", "variance", 7, 3),
        statistics_case("the mean, with a short batch first", "mean", 6, [[0], [1, 2, 3], [4, 5]]),
        statistics_case("the variance of some of the samples", "variance", 7, [[6, 1], [0, 2, 4]]),
    ),
)
