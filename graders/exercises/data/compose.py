"""Joining transforms."""

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases.base import Case

BACKWARDS = Mistake("backwards", "The transforms run last to first. The first one must run first.")
NOT_CHAINED = Mistake(
    "not-chained",
    "Each transform gets the original data. It should get the result of the one before.",
)
FIRST_ONLY = Mistake("first-only", "Only the first transform runs. Is `return` inside the loop?")
RESULTS_LOST = Mistake(
    "results-lost", "The data comes back unchanged. Keep each transform's result."
)
LAST_SKIPPED = Mistake("last-skipped", "The last transform never runs. The loop stops one early.")
FIRST_SKIPPED = Mistake(
    "first-skipped", "The first transform never runs. The loop starts one late."
)
CALLED_TWICE = Mistake(
    "called-twice", "A transform is called more than once. Call it once, and keep the result."
)
NEEDS_ONE = Mistake("needs-one", "This takes a transform from the list, but the list can be empty.")
EMPTY_RESULT = Mistake(
    "empty-result", "A result such as 0 or None is treated as no result. Pass it on like any other."
)
USED_UP = Mistake("used-up", "A second call gives another result. Do not change `self.transforms`.")


def letters_case(kind: str, letters: str) -> Case:
    """Each transform adds a letter, so the result spells out what ran."""
    steps = ", ".join(f"lambda text: text + {letter!r}" for letter in letters)
    return cases.value(
        kind,
        f"transform = Compose([{steps}])\ntransform('x'), transform('y')",
        ("x" + letters, "y" + letters),
        mistakes={
            BACKWARDS: ("x" + letters[::-1], "y" + letters[::-1]),
            NOT_CHAINED: ("x" + letters[-1], "y" + letters[-1]),
            FIRST_ONLY: ("x" + letters[0], "y" + letters[0]),
            LAST_SKIPPED: ("x" + letters[:-1], "y" + letters[:-1]),
            FIRST_SKIPPED: ("x" + letters[1:], "y" + letters[1:]),
            RESULTS_LOST: ("x", "y"),
            USED_UP: ("x" + letters, "y"),
        },
    )


COMPOSE = Piece(
    id="data-compose",
    title="One transform from many",
    points=6,
    practice=True,
    module="autograd_lib.utils.data.transforms",
    targets=("Compose.__call__",),
    hints=(
        "Write out $h(g(f(x)))$ as three separate lines. What is the input of each line?",
        "Loop over `self.transforms`, and let one variable hold the newest result.",
    ),
    cases=(
        letters_case("two transforms, called twice", "ab"),
        letters_case("three transforms, called twice", "abc"),
        cases.value(
            "no transforms",
            "Compose([])(x)",
            lambda x: x,
            x=cases.normal(2),
            mistakes={NEEDS_ONE: IndexError},
        ),
        cases.value(
            "each transform is called once",
            """
            inputs = []
            def double(number):
                inputs.append(number)
                return 2 * number
            Compose([double, double])(1), inputs
            """,
            (4, [1, 2]),
            mistakes={CALLED_TWICE: cases.when(lambda got: len(got[1]) > 2)},
        ),
        cases.gradient(
            "gradients pass through",
            "Compose([lambda t: t * 3, torch.sin])(x)",
            lambda x: np.sin(x * 3),
            x=cases.normal(2, 3),
        ),
        cases.since(2, letters_case("five transforms, called twice", "abcde")),
        cases.since(
            2,
            cases.value(
                "results that are 0 and None",
                "Compose([abs, str])(0), Compose([{}.get, str])(7)",
                ("0", "None"),
                mistakes={
                    EMPTY_RESULT: cases.when(lambda got: got[0] == 0 or got[1] in (None, 7, "7"))
                },
            ),
        ),
    ),
)
