"""Choosing indices at random."""

from itertools import permutations
from typing import Any

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.errors import NOT_AN_ITERATOR, error_says
from graders.exercises.data.randomness import REPEATS, TENSOR_INDICES, anew_case, generator_case

WRONG_COUNT = Mistake("wrong-count", "The number of indices is not `self.num_samples`.")
NO_INDICES = Mistake(
    "no-indices",
    "No index comes out. A function that has `yield` anywhere cannot also give values with "
    "`return`. If that is not it, check that your loop runs.",
)
NOT_CUT = Mistake(
    "not-cut", "The last permutation is given in full. Stop after `self.num_samples` indices."
)
ONE_ROUND = Mistake(
    "one-round",
    "The indices stop at the dataset's length. Give `self.num_samples`, even if that is more.",
)
ROUND_MISSING = Mistake(
    "round-missing", "Only whole permutations come out. The last one may be needed in part."
)
YIELDS_LIST = Mistake(
    "yields-list",
    "A whole list comes out as one index. Join lists with `+=`, not `append`, and give the result "
    "with `return iter(...)`.",
)
GIVES_SAMPLES = Mistake("gives-samples", "These are samples. A sampler gives only their indices.")
WRONG_RANGE = Mistake(
    "wrong-range",
    "The indices come from the wrong range. It is 0 to `len(self.data_source) - 1`, whatever "
    "`self.num_samples` is.",
)
NEVER_REPEATS = Mistake(
    "replacement-ignored", "With `replacement`, the draws must be independent, not permutations."
)
SAME_PERMUTATION = Mistake(
    "same-permutation", "One permutation is used again and again. Each round needs a new one."
)
IN_BLOCKS = Mistake(
    "in-blocks",
    "Indices that were neighbours stay close together, as when whole blocks are shuffled. Then a "
    "batch still holds one part of the dataset. Draw one permutation of all the single indices.",
)
ORDERS_MISSING = Mistake(
    "orders-missing",
    "Some orders never come. Each must be equally likely, as it is with `torch.randperm`.",
)


def _count_mistakes(size: int, count: int) -> dict[Mistake, Any]:
    """The mistakes that the number of indices gives away."""
    below, above = count // size * size, -(-count // size) * size
    return {
        NOT_AN_ITERATOR: error_says("non-iterator"),
        YIELDS_LIST: error_says("not 'list'"),
        NO_INDICES: cases.when(lambda got: got == []),
        NOT_CUT: cases.when(lambda got: len(got) == above != count),
        ONE_ROUND: cases.when(lambda got: len(got) == size < count),
        ROUND_MISSING: cases.when(lambda got: len(got) == below != count),
        WRONG_COUNT: cases.when(lambda got: len(got) not in (0, size, below, count, above)),
    }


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
            **_count_mistakes(size, count),
            GIVES_SAMPLES: cases.when(lambda got: min(got) >= 100),
            WRONG_RANGE: cases.when(lambda got: not in_range(got) and min(got) < 100),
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
            **_count_mistakes(size, count),
            WRONG_RANGE: cases.when(lambda got: len(got) == count and not covers(got)),
            NEVER_REPEATS: cases.when(lambda got: len(got) == count and not repeats(got)),
        },
    )


RANDOM_SAMPLER = Piece(
    id="data-random-sampler",
    title="A random sampler",
    points=7,
    module="autograd_lib.utils.data.sampler",
    targets=("RandomSampler.__iter__",),
    hints=(
        "Start with the usual case: one permutation of the dataset's length, as a Python list. "
        "`__iter__` must return `iter(...)` of that list.",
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
        cases.since(
            2,
            cases.holds(
                "neighbours are separated",
                "orders = [[int(index) for index in RandomSampler(range(64))] for _ in range(10)]\n"
                "float(np.abs(np.diff(orders)).mean())",
                lambda got: 18 < got < 26,
                "the mean distance from one index to the next is about 22, a third of the dataset",
                mistakes={IN_BLOCKS: cases.when(lambda got: 1 < got <= 18)},
            ),
        ),
        cases.since(
            2,
            cases.holds(
                "every order can come",
                "sorted({tuple(map(int, RandomSampler(range(3)))) for _ in range(150)})",
                lambda got: got == list(permutations(range(3))),
                "all 6 orders of 3 indices appear",
                mistakes={
                    ORDERS_MISSING: cases.when(
                        lambda got: {*got} < {*permutations(range(3))} and len(got) > 1
                    )
                },
            ),
        ),
        cases.since(
            2,
            cases.holds(
                "a short draw can reach every index",
                "sampler = RandomSampler(range(4), num_samples=2)\n"
                "sorted({int(index) for _ in range(50) for index in sampler})",
                lambda got: got == [0, 1, 2, 3],
                "every index below 4 appears",
                mistakes={WRONG_RANGE: cases.when(lambda got: got == [0, 1])},
            ),
        ),
        cases.since(2, rounds_case("a single sample", 1, 1)),
        cases.since(2, rounds_case("exactly two rounds", 13, 26)),
        cases.since(
            2,
            generator_case(
                "the generator decides the second round too",
                "RandomSampler(range(15), num_samples=30, generator=generator)",
            ),
        ),
        cases.since(
            2,
            anew_case(
                "a generator goes on from one epoch to the next",
                "sampler = RandomSampler(range(20), generator=torch.Generator().manual_seed(1))",
                "sampler",
            ),
        ),
        cases.since(
            2,
            anew_case(
                "each epoch draws anew, with replacement",
                "sampler = RandomSampler(range(20), replacement=True)",
                "sampler",
            ),
        ),
    ),
)
