"""What the exercises that draw random numbers share."""

from graders import Mistake, cases
from graders.cases.base import Case

NOT_SHUFFLED = Mistake("not-shuffled", "The indices are still in their original order.")
SAME_EVERY_TIME = Mistake(
    "same-every-time",
    "Every call gives the same order. Draw anew each time: keep no order, and set no seed.",
)
REPEATS = Mistake(
    "repeats", "Some indices come twice and others never. Independent draws are not a permutation."
)
GENERATOR_IGNORED = Mistake(
    "generator-ignored",
    "The generator does not decide the result. Pass it to each of `torch`'s random functions.",
)
USED_UP = Mistake(
    "used-up",
    "The second call gives another number of indices. Keep no count or list from an earlier call.",
)
TENSOR_INDICES = Mistake("tensor-indices", "The indices are tensors. They must be Python ints.")


def generator_case(kind: str, draw: str) -> Case:
    """`draw` is an expression that uses the name `generator`."""
    return cases.holds(
        kind,
        "def draw(seed):\n"
        "    generator = torch.Generator().manual_seed(seed)\n"
        f"    return [int(index) for index in {draw}]\n"
        "draw(1), draw(1), draw(2)",
        lambda got: got[0] == got[1] != got[2],
        "the first two lists are equal, and the third is different",
        mistakes={GENERATOR_IGNORED: cases.when(lambda got: got[0] != got[1])},
    )


def anew_case(kind: str, setup: str, draw: str) -> Case:
    return cases.holds(
        kind,
        f"{setup}\n[[int(index) for index in {draw}] for _ in range(2)]",
        lambda got: got[0] != got[1] and len(got[0]) == len(got[1]),
        "the two lists are different, and equally long",
        mistakes={
            USED_UP: cases.when(lambda got: len(got[0]) != len(got[1])),
            NOT_SHUFFLED: cases.when(lambda got: got[0] == got[1] == sorted(got[0]) != []),
            SAME_EVERY_TIME: cases.when(lambda got: got[0] == got[1] != sorted(got[0])),
        },
    )
