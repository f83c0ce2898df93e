"""Dividing a dataset at random."""

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.errors import error_says
from graders.exercises.data.randomness import TENSOR_INDICES, anew_case, generator_case

OVERLAP = Mistake(
    "overlap",
    "Some samples are in two subsets, so validation would test on training data. The subsets must "
    "be pieces of one permutation, each starting where the one before it ended.",
)
WRONG_SIZES = Mistake(
    "wrong-sizes",
    "The subsets have the wrong sizes. Check where each slice ends: a size is not a position, and "
    "a slice leaves out its end.",
)
USES_LENGTHS = Mistake(
    "uses-lengths", "Counts work, but fractions do not. Use `sizes`, and not `lengths`."
)
NOT_SUBSETS = Mistake("not-subsets", "Each part must be a `Subset` of the dataset, not a list.")
NOT_A_LIST = Mistake(
    "indices-not-a-list", "The indices of a subset must be a Python list, of Python ints."
)
ONLY_TWO = Mistake("only-two", "There must be one subset for each size, however many there are.")
STAY_TOGETHER = Mistake(
    "stay-together",
    "Some samples can never be in one subset. Shuffle single indices, not runs of them.",
)
READS_SAMPLES = Mistake("reads-samples", "A sample was read. A `Subset` needs only indices.")


def partition_case(kind: str, lengths: list[float], sizes: list[int]) -> Case:
    samples = list(range(100, 100 + sum(sizes)))
    return cases.holds(
        kind,
        f"parts = random_split(range(100, {100 + sum(sizes)}), {lengths})\n"
        "[[part[i] for i in range(len(part))] for part in parts]",
        lambda got: list(map(len, got)) == sizes and sorted(x for p in got for x in p) == samples,
        f"the parts have the sizes {sizes}, and each sample is in exactly one of them",
        mistakes={
            USES_LENGTHS: cases.when(
                lambda got: (
                    lengths != sizes
                    and (isinstance(got, TypeError) or list(map(len, got)) != sizes)
                )
            ),
            OVERLAP: cases.when(
                lambda got: list(map(len, got)) == sizes and len(set().union(*got)) < len(samples)
            ),
            WRONG_SIZES: cases.when(
                lambda got: len(got) == len(sizes) and list(map(len, got)) != sizes
            ),
            ONLY_TWO: cases.when(lambda got: len(got) != len(sizes)),
        },
    )


RANDOM_SPLIT = Piece(
    id="data-random-split",
    title="A random split",
    points=9,
    practice=True,
    module="autograd_lib.utils.data.split",
    targets=("random_split",),
    hints=(
        "Think of a deck of cards: shuffle it once, then deal it out in piles.",
        "Make one permutation of all the indices. For the sizes 3, 2 and 4, the piles are its "
        "slices `0:3`, `3:5` and `5:9`. Keep a running position.",
    ),
    cases=(
        partition_case("two parts", [7, 5], [7, 5]),
        partition_case("three parts, given as fractions", [0.5, 0.2, 0.3], [10, 4, 6]),
        cases.value(
            "subsets that hold Python ints",
            "data = ['a', 'b', 'c']\n"
            "parts = random_split(data, [2, 1])\n"
            "[(p.dataset is data, type(p.indices).__name__, type(p.indices[0]).__name__)\n"
            " for p in parts]",
            [(True, "list", "int")] * 2,
            mistakes={
                TENSOR_INDICES: cases.when(lambda got: got[0][2] == "Tensor"),
                NOT_A_LIST: cases.when(lambda got: got[0][1:] != ("list", "int")),
                NOT_SUBSETS: error_says("'list' object has no attribute 'dataset'"),
            },
        ),
        anew_case(
            "each call draws anew", "data = range(40)", "random_split(data, [20, 20])[0].indices"
        ),
        generator_case(
            "the generator decides", "random_split(range(40), [20, 20], generator)[0].indices"
        ),
        cases.value(
            "no sample is read",
            """
            class Unreadable:
                def __len__(self):
                    return 5
                def __getitem__(self, index):
                    raise OSError("a sample was read")
            [len(part) for part in random_split(Unreadable(), [2, 0, 3])]
            """,
            [2, 0, 3],
            # Whoever only misreads `lengths` gets counts right.
            mistakes={READS_SAMPLES: OSError, USES_LENGTHS: [2, 0, 3]},
        ),
        cases.since(2, partition_case("fractions that leave a sample over", [0.5, 0.5], [4, 3])),
        cases.since(
            2,
            cases.holds(
                "every pair can be chosen",
                "len({frozenset(map(int, random_split(range(4), [2, 2])[0].indices))\n"
                "     for _ in range(150)})",
                lambda got: got == 6,
                "all 6 pairs of 4 samples appear",
                mistakes={STAY_TOGETHER: cases.when(lambda got: 1 < got < 6)},
            ),
        ),
    ),
)
