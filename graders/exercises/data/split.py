"""Dividing a dataset at random."""

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.randomness import TENSOR_INDICES, anew_case, generator_case

OVERLAP = Mistake(
    "overlap",
    "Some samples are in two subsets, so validation would test on training data. The subsets must "
    "be pieces of one permutation, each starting where the one before it ended.",
)
WRONG_SIZES = Mistake(
    "wrong-sizes", "The subsets have the wrong sizes. A size is not a position at which to cut."
)
ONLY_TWO = Mistake("only-two", "There must be one subset for each size, however many there are.")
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
            OVERLAP: cases.when(
                lambda got: list(map(len, got)) == sizes and len(set().union(*got)) < len(samples)
            ),
            WRONG_SIZES: cases.when(
                lambda got: len(got) == len(sizes) and list(map(len, got)) != sizes
            ),
            ONLY_TWO: cases.when(lambda got: len(got) == 2 != len(sizes)),
        },
    )


RANDOM_SPLIT = Piece(
    id="data-random-split",
    title="A random split",
    points=9,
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
            "[(type(p).__name__, p.dataset is data, type(p.indices[0]).__name__) for p in parts]",
            [("Subset", True, "int")] * 2,
            mistakes={TENSOR_INDICES: cases.when(lambda got: got[0][2] == "Tensor")},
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
            mistakes={READS_SAMPLES: OSError},
        ),
    ),
)
