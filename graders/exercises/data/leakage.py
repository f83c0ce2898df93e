"""A repair: validation data that leaks into training."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.errors import error_says

LEAK = Mistake(
    "leak",
    "The validation score is too good, because the training set holds validation samples or noisy "
    "copies of them. Follow one sample and its copies: which sets can they end up in?",
)
NOISY_VALIDATION = Mistake(
    "noisy-validation", "The validation set holds augmented samples. It needs them as they came."
)
WRONG_SIZE = Mistake(
    "wrong-size", "The validation set must have exactly `held_out` different samples."
)
SETS_SWAPPED = Mistake("sets-swapped", "The two sets are swapped. The training set comes first.")
ORIGINALS_MISSING = Mistake(
    "originals-missing", "Every sample that is not held out must be in the training set as it is."
)
COPY_COUNT = Mistake(
    "copy-count", "Each training sample needs exactly `copies` augmented copies, beside itself."
)
COPIES_OF_COPIES = Mistake(
    "copies-of-copies",
    "Copies are augmented again. Give `augment` the original training samples each time.",
)
NOT_PAIRS = Mistake(
    "not-pairs",
    "There is a label where an input should be. Each set is a `TensorDataset(inputs, labels)`.",
)
SAME_COPIES = Mistake("same-copies", "The copies are equal. Call `augment` anew for each of them.")
LABELS_MIXED = Mistake(
    "labels-mixed",
    "Some inputs have the label of another sample. Pick and repeat both in the same order.",
)
LABEL_COUNT = Mistake(
    "label-count", "There are not as many labels as inputs. Pick and repeat both in the same way."
)
NOT_RANDOM = Mistake(
    "not-random",
    "The same samples are held out every time. Data is often sorted, so choose them at random.",
)

# Sample i is the number i, with the label i + 100. A copy is a little more, so it shows its origin.
Samples = list[tuple[float, int]]
_MOST_NOISE = 0.02  # and at least half of it, so that a copy of a copy has more


def _origins(samples: Samples) -> Counter[int]:
    return Counter(int(value) for value, _ in samples)


def _originals(samples: Samples) -> list[float]:
    return sorted(value for value, _ in samples if value == int(value))


def _leaks(train: Samples, validation: Samples) -> bool:
    return bool(_origins(train) & _origins(validation))


_CLAIMS = {
    WRONG_SIZE: "the validation set has `held_out` different samples",
    NOISY_VALIDATION: "no validation sample is augmented",
    ORIGINALS_MISSING: "every other sample is in the training set once as it is",
    COPIES_OF_COPIES: "no copy is made from another copy",
    COPY_COUNT: "each training sample has `copies` copies",
    SAME_COPIES: "no two copies are equal",
    LABELS_MIXED: "every input has its own label",
}


def sets_case(kind: str, count: int, held_out: int, copies: int, *ruled_out: Mistake) -> Case:
    """With copies, a `held_out` that `copies + 1` does not divide makes a late split leak."""
    signs: dict[Mistake, Callable[[Samples, Samples], Any]] = {
        NOT_PAIRS: lambda train, _: any(value >= 100 for value, _ in train),
        SETS_SWAPPED: lambda train, held: len(train) == held_out != len(held),
        LEAK: _leaks,
        WRONG_SIZE: lambda _, held: not len(held) == len(_origins(held)) == held_out,
        NOISY_VALIDATION: lambda _, held: len(_originals(held)) != len(held),
        ORIGINALS_MISSING: lambda train, held: (
            _originals(train) != sorted(set(range(count)) - set(_origins(held)))
        ),
        COPIES_OF_COPIES: lambda train, _: any(value % 1 > _MOST_NOISE for value, _ in train),
        COPY_COUNT: lambda train, _: set(_origins(train).values()) != {copies + 1},
        SAME_COPIES: lambda train, _: len(set(train)) != len(train),
        LABELS_MIXED: lambda train, held: any(int(x) + 100 != y for x, y in train + held),
    }

    def first_sign(got: tuple[Samples, Samples]) -> Mistake | None:
        """The earlier mistakes bring later signs with them."""
        return next((mistake for mistake, sign in signs.items() if sign(*got)), None)

    def shows(mistake: Mistake) -> cases.when:
        return cases.when(lambda got, **_: first_sign(got) is mistake)

    return cases.holds(
        kind,
        f"""
        def augment(inputs):
            return inputs + {_MOST_NOISE / 2} * (1 + torch.rand_like(inputs))
        sets = make_sets(x, y, held_out={held_out}, augment=augment, copies={copies})
        [[(data[i][0].item(), int(data[i][1])) for i in range(len(data))] for data in sets]
        """,
        lambda got, **_: all(got) and not any(signs[each](*got) for each in (LEAK, *ruled_out)),
        ", and ".join(
            ["no sample or copy of it is in both sets", *(_CLAIMS[each] for each in ruled_out)]
        ),
        x=np.arange(count, dtype=np.float64)[:, None],
        y=np.arange(count, dtype=np.int64) + 100,
        mistakes={
            **{each: shows(each) for each in signs},
            LABEL_COUNT: error_says("Size mismatch"),
        },
    )


def every_rule_case(kind: str, count: int, held_out: int, copies: int) -> Case:
    return sets_case(kind, count, held_out, copies, *_CLAIMS)


MAKE_SETS = Piece(
    id="data-make-sets",
    title="Repair the experiment",
    points=8,
    module="graders.programs.data",
    targets=("make_sets",),
    needs=("data-tensor-dataset",),
    repair=True,
    hints=(
        "The model is nearly perfect on the validation set, and not on new images. Has it seen "
        "the validation images before, or something very like them?",
        "Follow one image. After augmentation there are several versions of it. Where can the "
        "random choice send each of them?",
        "The steps are right, and their order is wrong. Split first. Then make copies of the "
        "training part alone.",
    ),
    cases=(
        sets_case("the sets have nothing in common", 7, 3, 1),
        sets_case("the validation set", 6, 2, 2, WRONG_SIZE, NOISY_VALIDATION),
        sets_case(
            "the training set",
            5,
            2,
            2,
            ORIGINALS_MISSING,
            COPIES_OF_COPIES,
            COPY_COUNT,
            SAME_COPIES,
        ),
        sets_case("the labels", 8, 3, 1, LABELS_MIXED),
        cases.holds(
            "the held-out samples are chosen at random",
            """
            def held_out():
                _, data = make_sets(x, torch.arange(8), 4, lambda inputs: inputs + 0.5, copies=2)
                return [data[i][0].item() for i in range(len(data))]
            sorted({value for _ in range(30) for value in held_out()})
            """,
            lambda got, x: got == list(range(8)),
            "each of the 8 samples is held out at some time, and no copy ever is",
            x=np.arange(8, dtype=np.float64)[:, None],
            mistakes={NOT_RANDOM: cases.when(lambda got, x: len(got) == 4)},
        ),
    ),
)
