"""The loop that connects a dataset, a batch sampler and a collate function."""

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.errors import error_says

COLLATES_INDICES = Mistake(
    "collates-indices", "The batches hold indices. Look each index up in the dataset first."
)
IGNORES_INDICES = Mistake(
    "ignores-indices", "The samples are 0, 1, 2, ... of the dataset, not those that were asked for."
)
REORDERED = Mistake("reordered", "The samples of a batch must stay in the order of their indices.")
GROWING = Mistake(
    "growing", "Each batch also holds the earlier samples. Start a new list each time."
)
ONE_BATCH = Mistake(
    "one-batch",
    "Only one batch comes out. Check that there is a `yield`, and that it is in the loop.",
)
NOT_COLLATED = Mistake(
    "not-collated", "The whole list of a batch's samples must go to `collate_fn`, in one call."
)
TOO_OFTEN = Mistake(
    "yields-too-often",
    "Something comes out for every sample. `yield` once for each batch, after the inner loop.",
)
WHOLE_LIST = Mistake(
    "indexes-with-list", "The dataset gets a whole list of indices. Ask for one sample at a time."
)
NEEDS_LENGTH = Mistake(
    "indexes-sampler", "`batch_sampler` may have no length and no indexing. Only loop over it."
)
NOT_A_LIST = Mistake(
    "samples-not-a-list", "`collate_fn` takes one argument: a list, not a tuple or a generator."
)
EAGER = Mistake("eager", "Later batches were read before they were asked for. Use `yield`.")
READ_TWICE = Mistake(
    "read-twice",
    "A sample is read more than once. That is slow, and a random transform would differ.",
)
REMEMBERED = Mistake(
    "remembered",
    "A sample is kept and used again. Read it each time: a random transform gives a new one.",
)
SWALLOWS_ERRORS = Mistake("swallows-errors", "An error from the dataset was hidden. Let it pass.")


def words_case(kind: str, letters: str, batches: list[list[int]]) -> Case:
    """The samples are letters and collating joins them, so each batch spells what it holds."""
    words = ["".join(letters[index] for index in batch) for batch in batches]
    return cases.value(
        kind,
        f"list(load_batches({list(letters)}, iter({batches}), ''.join))",
        words,
        mistakes={
            COLLATES_INDICES: error_says("expected str instance, int found"),
            WHOLE_LIST: error_says("list indices must be integers or slices, not list"),
            NEEDS_LENGTH: error_says(
                "'list_iterator' has no len", "'list_iterator' object is not sub"
            ),
            NOT_A_LIST: error_says("takes exactly one argument"),
            IGNORES_INDICES: [letters[: len(word)] for word in words],
            REORDERED: ["".join(sorted(word)) for word in words],
            GROWING: ["".join(words[: end + 1]) for end in range(len(words))],
            ONE_BATCH: cases.when(lambda got: got in (words[:1], words[-1:], list(words[0]))),
            NOT_COLLATED: [list(word) for word in words],
            TOO_OFTEN: cases.when(lambda got: [each[-1] for each in got] == list("".join(words))),
        },
    )


def mean_loss_case(kind: str, count: int, batch_size: int) -> Case:
    return cases.gradient(
        kind,
        f"""
        loader = DataLoader(TensorDataset(x, y), batch_size={batch_size}, shuffle=True)
        total = 0
        for inputs, targets in loader:
            batch_loss = ((inputs @ w - targets) ** 2).mean()
            total = total + batch_loss * len(inputs) / len(x)
        total
        """,
        lambda x, y, w: np.mean((x @ w - y) ** 2),
        x=cases.constant(cases.normal(count, 2)),
        y=cases.constant(cases.normal(count)),
        w=cases.normal(2),
    )


LOADER = Piece(
    id="data-loader",
    title="The loader's loop",
    points=7,
    module="autograd_lib.utils.data.fetch",
    targets=("load_batches",),
    needs=("data-tensor-dataset", "data-random-sampler", "data-batch-sampler", "data-collate"),
    hints=(
        "Do one batch by hand. The indices are `[4, 1]`. Which two samples do you need, and what "
        "do you call with them?",
        "Put those steps in a `for` loop over `batch_sampler`, and end each turn with `yield`.",
    ),
    cases=(
        words_case("two batches", "abcde", [[2, 0], [4, 1]]),
        words_case("a repeated index and a short batch", "abcde", [[3, 0, 3], [1, 4, 2], [0]]),
        cases.value(
            "the collate function gets a list",
            "list(load_batches([5, 6, 7], [[2, 0], [1]], repr))",
            ["[7, 5]", "[6]"],
            mistakes={NOT_A_LIST: cases.when(lambda got: got[0].startswith(("(", "<")))},
        ),
        cases.value(
            "only the first batch is read, and only once",
            """
            read = []
            class Watched:
                def __getitem__(self, index):
                    read.append(index)
                    return index
            next(iter(load_batches(Watched(), [[4, 1], [0, 3]], sum)))
            read
            """,
            [4, 1],
            mistakes={
                EAGER: [4, 1, 0, 3],
                READ_TWICE: cases.when(lambda got: got.count(4) > 1),
            },
        ),
        cases.raises(
            "an error in the dataset",
            "list(load_batches([5, 6], [[0], [1, 9]], sum))",
            IndexError,
            mistakes={SWALLOWS_ERRORS: cases.when(lambda got: got in ([5], [5, 6]))},
        ),
        mean_loss_case("the weighted mean of the batches' gradients is the full gradient", 5, 2),
        cases.since(
            2,
            cases.value(
                "an index that comes again is read again",
                """
                read = []
                class Watched:
                    def __getitem__(self, index):
                        read.append(index)
                        return index
                list(load_batches(Watched(), [[3, 3], [3]], sum))
                read
                """,
                [3, 3, 3],
                mistakes={REMEMBERED: cases.when(lambda got: got in ([3], [3, 3]))},
            ),
        ),
    ),
)
