"""Grouping indices into batches."""

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.errors import NOT_AN_ITERATOR, error_says

LAST_LOST = Mistake(
    "last-batch-lost",
    "The indices left over at the end are always dropped. After the loop, they need a `yield` of "
    "their own: a `return` hands nothing out.",
)
LAST_IN_LOOP = Mistake(
    "last-batch-in-loop",
    "A batch is given before it is full, and then again. Give the short batch after the loop.",
)
LAST_KEPT = Mistake("last-batch-kept", "The short last batch is given even with `drop_last`.")
FLAG_REVERSED = Mistake("drop-last-reversed", "`drop_last` works the wrong way round.")
EMPTY_BATCH = Mistake("empty-batch", "When no index is left over, an empty batch is given.")
FULL_DROPPED = Mistake(
    "full-batch-dropped", "`drop_last` drops the last batch even when it is full."
)
SHARED_LIST = Mistake(
    "shared-list",
    "All batches are one and the same list. Start a new list after each batch: emptying the old "
    "one also empties the batch that you gave.",
)
INDEX_LOST = Mistake(
    "index-lost",
    "An index is lost between two batches. The one that arrives when a batch is full belongs to "
    "the next batch.",
)
WRONG_SIZE = Mistake(
    "wrong-batch-size",
    "The batches are cut in the wrong places. A full one has exactly `self.batch_size` indices.",
)
CARRIED_OVER = Mistake(
    "carried-over",
    "The second epoch depends on the first. Keep the batch and the position in local variables.",
)
NOT_LISTS = Mistake("batch-not-a-list", "Each batch must be a list.")
POSITIONS = Mistake(
    "sampler-ignored", "The batches hold 0, 1, 2, ... They must hold what the sampler gives."
)
LENGTH_FLOORS = Mistake("length-floors", "`__len__` never counts the short last batch.")
LENGTH_CEILS = Mistake(
    "length-ignores-drop-last", "`__len__` counts the short batch with `drop_last`."
)
LENGTH_ADDS_ONE = Mistake(
    "length-adds-one", "`__len__` counts an extra batch even when no index is left over."
)
LENGTH_REVERSED = Mistake("length-reversed", "In `__len__`, `drop_last` works the wrong way round.")
LENGTH_ROUNDS = Mistake(
    "length-rounds", "`__len__` rounds to the nearest number, but even one index makes a batch."
)
COUNTS_INDICES = Mistake("length-counts-indices", "`__len__` counts indices, not batches.")
LENGTH_FLOAT = Mistake(
    "length-float", "`__len__` must return an int, and `/` always gives a float."
)
LENGTH_LOOPS = Mistake("length-loops", "`__len__` loops over the sampler. Use its length.")
INDEXES_SAMPLER = Mistake(
    "indexes-sampler", "A sampler cannot be indexed or sliced. You can only loop over it."
)


def batches_case(kind: str, indices: list[int], size: int) -> Case:
    """Both values of `drop_last`. `iter` keeps `list` from asking for the length."""

    def grouped(values: list[int]) -> tuple[list[list[int]], list[list[int]]]:
        groups = [values[start : start + size] for start in range(0, len(values), size)]
        return groups, [group for group in groups if len(group) == size]

    kept, dropped = grouped(indices)
    gapped = [index for place, index in enumerate(indices, 1) if place % (size + 1)]
    return cases.value(
        kind,
        f"keep = BatchSampler({indices}, batch_size={size}, drop_last=False)\n"
        f"drop = BatchSampler({indices}, batch_size={size}, drop_last=True)\n"
        "list(iter(keep)), list(iter(drop))",
        (kept, dropped),
        mistakes={
            LAST_LOST: (dropped, dropped),
            LAST_KEPT: (kept, kept),
            FLAG_REVERSED: (dropped, kept),
            EMPTY_BATCH: cases.when(lambda got: [*kept, []] in got),
            FULL_DROPPED: (kept, kept[:-1]),
            LAST_IN_LOOP: cases.when(
                lambda got: got[1] == dropped and sum(map(len, got[0])) > len(indices)
            ),
            SHARED_LIST: cases.when(
                lambda got: (
                    got[1] != dropped and len(got[0]) > 1 and all(b == got[0][0] for b in got[0])
                )
            ),
            POSITIONS: grouped(list(range(len(indices)))),
            INDEX_LOST: cases.when(lambda got: got[0] == grouped(gapped)[0] != dropped),
            WRONG_SIZE: cases.when(
                lambda got: (
                    [i for batch in got[0] for i in batch] == indices
                    and [batch for batch in got[0] if batch] != kept
                )
            ),
            NOT_AN_ITERATOR: error_says("non-iterator"),
        },
    )


def length_case(kind: str, counts: list[int], size: int) -> Case:
    floors, ceilings = [n // size for n in counts], [-(-n // size) for n in counts]
    return cases.value(
        kind,
        f"keep = [len(BatchSampler(range(n), {size}, drop_last=False)) for n in {counts}]\n"
        f"drop = [len(BatchSampler(range(n), {size}, drop_last=True)) for n in {counts}]\n"
        "keep, drop",
        (ceilings, floors),
        mistakes={
            LENGTH_FLOORS: (floors, floors),
            LENGTH_CEILS: (ceilings, ceilings),
            LENGTH_ADDS_ONE: cases.when(lambda got: got[0] == [n + 1 for n in floors] != ceilings),
            LENGTH_REVERSED: (floors, ceilings),
            LENGTH_ROUNDS: ([round(n / size) for n in counts], floors),
            COUNTS_INDICES: (counts, counts),
            LENGTH_FLOAT: error_says("'float' object cannot be", "float64' object cannot be"),
        },
    )


BATCH_SAMPLER = Piece(
    id="data-batch-sampler",
    title="Batches of indices",
    points=8,
    module="autograd_lib.utils.data.sampler",
    targets=("BatchSampler.__iter__", "BatchSampler.__len__"),
    hints=(
        "Collect indices in a list. When the list is full, `yield` it and start a new one. What "
        "can be in the list when the loop ends?",
        r"With $n$ indices and batch size $b$, there are $\lfloor n/b \rfloor$ batches with "
        r"`drop_last`, and $\lceil n/b \rceil$ without. Try $n = 4$ and $n = 5$ with $b = 2$.",
    ),
    cases=(
        batches_case("an index is left over", [7, 3, 9, 0, 4], 2),
        batches_case("no index is left over", [7, 3, 9, 0], 2),
        batches_case("fewer indices than one batch", [5, 2], 3),
        length_case("the number of batches", [4, 5], 2),
        length_case("the number of batches, from no indices upwards", [0, 1, 2, 3, 4, 5], 3),
        cases.value(
            "one loop over the sampler in each epoch, and none for the length",
            """
            class Counting:
                loops = 0
                def __len__(self):
                    return 2
                def __iter__(self):
                    self.loops += 1
                    return iter([10 * self.loops, 10 * self.loops + 1])
            batches = BatchSampler(Counting(), batch_size=2, drop_last=True)
            len(batches), batches.sampler.loops, list(iter(batches)), list(iter(batches))
            """,
            (1, 0, [[10, 11]], [[20, 21]]),
            mistakes={
                LENGTH_LOOPS: cases.when(lambda got: got[1] > 0),
                INDEXES_SAMPLER: error_says("not subscriptable"),
            },
        ),
        cases.value(
            "a second epoch starts afresh",
            "batches = BatchSampler([6, 8, 0], batch_size=2, drop_last=True)\n"
            "list(iter(batches)), list(iter(batches))",
            ([[6, 8]], [[6, 8]]),
            mistakes={CARRIED_OVER: cases.when(lambda got: got[0] == [[6, 8]] != got[1])},
        ),
        cases.value(
            "every batch is a list",
            "[type(batch).__name__ for batch in BatchSampler(range(3), 2, drop_last=False)]",
            ["list", "list"],
            mistakes={NOT_LISTS: cases.when(lambda got: set(got) - {"list"})},
        ),
        cases.since(2, batches_case("the index left over is 0", [5, 2, 0], 2)),
        cases.since(2, batches_case("a batch size of 1", [4, 0], 1)),
        cases.since(2, batches_case("an empty sampler", [], 3)),
    ),
)
