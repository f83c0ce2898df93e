"""What the programs that go through a loader share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases.compare import same_numbers
from graders.exercises.data.errors import error_says

LOADER_PIECES = ("data-tensor-dataset", "data-batch-sampler", "data-collate", "data-loader")

MEAN_OF_MEANS = Mistake(
    "mean-of-means",
    "Every batch counts equally, so a sample in a short batch counts too much. Weight each batch "
    "by its number of samples. That is `len(labels)`: `len(batch)` counts only its parts.",
)
FULL_SIZE = Mistake(
    "full-size", "A short batch is counted as a full one. Ask each batch for its own size."
)
COUNTS_DATASET = Mistake(
    "counts-dataset",
    "The total is divided by the length of the dataset, but a loader may leave samples out. "
    "Count those that it gives.",
)
NOT_DIVIDED = Mistake("not-divided", "This is a total. Divide it by the number of samples.")
NOT_WEIGHTED = Mistake(
    "not-weighted",
    "The means of the batches are added, and then divided by the number of samples. That divides "
    "twice: multiply each mean by the size of its batch first.",
)
COUNTS_BATCHES = Mistake(
    "counts-batches",
    "A total over the samples is divided by the number of batches, which is what `len(loader)` is.",
)
LAST_BATCH = Mistake(
    "last-batch", "Only the last batch is in the result. Add to a total inside the loop."
)
FULL_COUNT = replace(
    FULL_SIZE, text="The count takes a short batch for a full one. Ask each batch for its own size."
)
COUNTS_PARTS = Mistake(
    "counts-parts",
    "Each batch is counted as 2 samples. `len(batch)` counts its parts: use the `len` of one part.",
)
WEIGHTED_BY_PARTS = replace(
    COUNTS_PARTS,
    text="Each batch gets the weight 2. `len(batch)` counts its parts: use the `len` of one part.",
)
COUNT_OVERWRITTEN = Mistake(
    "count-overwritten",
    "The total is divided by the size of the last batch alone. Add up the sizes inside the loop.",
)
TOTAL_OVERWRITTEN = Mistake(
    "total-overwritten",
    "The total holds only the last batch. Start it before the loop, and add to it inside.",
)
MEANS_ADDED = Mistake(
    "means-added",
    "This is the sum of the batches' means. Multiply each by the size of its batch, and divide "
    "the total by the number of samples.",
)
DIVIDED_TWICE = Mistake(
    "divided-twice",
    "The total is divided by the number of batches, as well as by the number of samples. Sum over "
    "the batches, where you take their mean.",
)
DIVIDED_IN_LOOP = Mistake(
    "divided-in-loop", "The total is divided after every batch. Divide once, after the loop."
)
FIRST_BATCH = Mistake("first-batch", "Only the first batch is used. Is `return` inside the loop?")
OWN_LOSS = Mistake("own-loss", "The loss is always cross-entropy. Call `loss_fn`.")
LOSS_SWAPPED = Mistake(
    "loss-swapped", "`loss_fn` takes the model's scores first, and the labels second."
)
ONE_INPUT = Mistake(
    "one-input",
    "This works for a batch of two parts only. The last part holds the labels, and each of the "
    "others is an argument of the model.",
)
INPUTS_PACKED = Mistake(
    "inputs-packed", "The model gets a list of inputs as one argument. Unpack it: `model(*inputs)`."
)
GIVES_TENSOR = Mistake(
    "gives-tensor", "The result must be a Python float, not a tensor. `.item()` gives one."
)

BATCH_MOVED = Mistake(
    "batch-moved", "A batch is a list, and only a tensor has `.to`. Move each of its parts."
)

CALLING_MISTAKES = {
    BATCH_MOVED: error_says("'list' object has no attribute 'to'"),
    LOSS_SWAPPED: error_says("Expected target size []"),
    INPUTS_PACKED: error_says(
        "expected a Tensor, but got list", "expected a Tensor, but got tuple"
    ),
}

TWO_INPUTS = """\
class Difference(nn.Linear):
    def forward(self, first, second):
        return super().forward(first - second)
model = Difference(2, 3, bias=False)
"""


def slices(count: int, size: int, drop_last: bool = False) -> list[slice]:
    stop = count - count % size if drop_last else count
    return [slice(start, start + size) for start in range(0, stop, size)]


def cross_entropy(scores: np.ndarray, labels: np.ndarray) -> float:
    chosen = scores[np.arange(len(labels)), labels]
    return float(np.mean(np.log(np.exp(scores).sum(axis=1)) - chosen))


def averages(means: Sequence[Any], sizes: Sequence[int], count: int) -> dict[Mistake | None, Any]:
    """What each mistake makes of the batches' means, for a dataset of `count`. None is right."""
    total = sum(mean * size for mean, size in zip(means, sizes, strict=True))
    running = 0
    for mean, size, seen in zip(means, sizes, np.cumsum(sizes), strict=True):
        running = (running + mean * size) / seen
    return {
        None: total / sum(sizes),
        MEAN_OF_MEANS: sum(means) / len(means),
        FULL_SIZE: sum(means) * max(sizes) / sum(sizes),
        COUNTS_DATASET: total / count,
        NOT_WEIGHTED: sum(means) / sum(sizes),
        COUNTS_BATCHES: total / len(sizes),
        NOT_DIVIDED: total,
        LAST_BATCH: means[-1],
        FIRST_BATCH: means[0],
        FULL_COUNT: total / (max(sizes) * len(sizes)),
        COUNT_OVERWRITTEN: total / sizes[-1],
        TOTAL_OVERWRITTEN: means[-1] * sizes[-1] / sum(sizes),
        COUNTS_PARTS: total / (2 * len(sizes)),
        WEIGHTED_BY_PARTS: 2 * sum(means) / sum(sizes),
        MEANS_ADDED: sum(means),
        DIVIDED_TWICE: total / sum(sizes) / len(sizes),
        DIVIDED_IN_LOOP: running,
    }


AVERAGING_MISTAKES = [mistake for mistake in averages([0], [1], 1) if mistake]


def predictions(
    results: Callable[..., Mapping[Mistake | None, Any]], mistakes: Sequence[Mistake]
) -> dict[Mistake, cases.when]:
    """Each mistake shows where the result is its entry of `results(**inputs)`, and wrong.

    A case that a mistake does not predict says nothing against it, since a long answer often has
    a second one.
    """

    def shows(mistake: Mistake) -> cases.when:
        def test(got: Any, **inputs: Any) -> bool:
            found = results(**inputs)
            return same_numbers(got, found[mistake]) and not same_numbers(got, found[None])

        return cases.when(test)

    return {mistake: shows(mistake) for mistake in mistakes}
