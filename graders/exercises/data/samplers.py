"""Choosing indices, and grouping them into batches."""

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.randomness import REPEATS, TENSOR_INDICES, anew_case, generator_case

WRONG_COUNT = Mistake("wrong-count", "The number of indices is not `self.num_samples`.")
WRONG_RANGE = Mistake(
    "wrong-range", "The indices do not cover the dataset. They run from 0 to its length minus 1."
)
NEVER_REPEATS = Mistake(
    "replacement-ignored", "With `replacement`, the draws must be independent, not permutations."
)
SAME_PERMUTATION = Mistake(
    "same-permutation", "One permutation is used again and again. Each round needs a new one."
)


def rounds_case(kind: str, size: int, count: int) -> Case:
    """Without replacement, the indices come in rounds that each have no repeat."""

    def rounds(got: list[int]) -> list[tuple[int, ...]]:
        return [tuple(got[start : start + size]) for start in range(0, len(got), size)]

    def no_repeats(got: list[int]) -> bool:
        return all(len(set(each)) == len(each) for each in rounds(got))

    def in_range(got: list[int]) -> bool:
        return set(got) <= set(range(size))

    option = "" if count == size else f", num_samples={count}"
    claim = f"there are {count} indices below {size}, with no repeat"
    return cases.holds(
        kind,
        f"[int(index) for index in RandomSampler(range(100, {100 + size}){option})]",
        lambda got: (
            len(got) == count
            and in_range(got)
            and no_repeats(got)
            and len(set(rounds(got))) == len(rounds(got))
        ),
        claim + (f" within a round of {size}, and the rounds differ" if count > size else ""),
        mistakes={
            WRONG_COUNT: cases.when(lambda got: len(got) != count),
            WRONG_RANGE: cases.when(lambda got: not in_range(got)),
            REPEATS: cases.when(lambda got: not no_repeats(got)),
            SAME_PERMUTATION: cases.when(
                lambda got: got[:size] == got[size : 2 * size] != sorted(got[:size])
            ),
        },
    )


def replacement_case(kind: str, size: int, count: int) -> Case:
    def covers(got: list[int]) -> bool:
        return set(got) == set(range(size))

    def repeats(got: list[int]) -> bool:
        return any(
            len(set(got[start : start + size])) < size for start in range(0, count - size, size)
        )

    return cases.holds(
        kind,
        f"sampler = RandomSampler(range({size}), replacement=True, num_samples={count})\n"
        "[int(index) for index in sampler]",
        lambda got: len(got) == count and covers(got) and repeats(got),
        f"there are {count} independent draws, among which every index below {size} appears",
        mistakes={
            WRONG_COUNT: cases.when(lambda got: len(got) != count),
            WRONG_RANGE: cases.when(lambda got: len(got) == count and not covers(got)),
            NEVER_REPEATS: cases.when(lambda got: len(got) == count and not repeats(got)),
        },
    )


RANDOM_SAMPLER = Piece(
    id="data-random-sampler",
    title="A random sampler",
    points=8,
    module="autograd_lib.utils.data.sampler",
    targets=("RandomSampler.__iter__",),
    hints=(
        "Start with the usual case: one permutation of the dataset's length, as a Python list. "
        "`__iter__` must return `iter(...)` of that list, or `yield` its values.",
        "Without replacement, keep adding new permutations to a list until it is long enough, and "
        "then cut it to length. This also covers the usual case.",
    ),
    cases=(
        rounds_case("every index once", 12, 12),
        cases.value(
            "Python ints",
            "[type(next(iter(RandomSampler(range(3), flag)))).__name__ for flag in (False, True)]",
            ["int", "int"],
            mistakes={TENSOR_INDICES: cases.when(lambda got: "Tensor" in got)},
        ),
        anew_case("a new order in each epoch", "sampler = RandomSampler(range(20))", "sampler"),
        generator_case("the generator decides", "RandomSampler(range(20), generator=generator)"),
        rounds_case("fewer indices than samples", 12, 5),
        rounds_case("more indices than samples", 14, 31),
        replacement_case("with replacement", 3, 60),
        generator_case(
            "the generator decides, with replacement",
            "RandomSampler(range(20), replacement=True, generator=generator)",
        ),
    ),
)

LAST_LOST = Mistake("last-batch-lost", "The indices left over at the end are always dropped.")
LAST_KEPT = Mistake("last-batch-kept", "The short last batch is given even with `drop_last`.")
FLAG_REVERSED = Mistake("drop-last-reversed", "`drop_last` works the wrong way round.")
EMPTY_BATCH = Mistake("empty-batch", "When no index is left over, an empty batch is given.")
FULL_DROPPED = Mistake(
    "full-batch-dropped", "`drop_last` drops the last batch even when it is full."
)
SHARED_LIST = Mistake(
    "shared-list", "All batches are one list, which is emptied and filled again. Start a new list."
)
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
            SHARED_LIST: cases.when(
                lambda got: len(got[0]) > 1 and all(b == got[0][0] for b in got[0])
            ),
            POSITIONS: grouped(list(range(len(indices)))),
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
            LENGTH_FLOAT: cases.when(lambda got: "'float' object cannot be" in str(got)),
        },
    )


BATCH_SAMPLER = Piece(
    id="data-batch-sampler",
    title="Batches of indices",
    points=10,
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
                INDEXES_SAMPLER: cases.when(lambda got: "not subscriptable" in str(got)),
            },
        ),
    ),
)
