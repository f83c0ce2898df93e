"""The collate function that pads."""

from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.errors import error_says
from graders.exercises.data.padding import SORTED, padded, whole_numbers

WRONG_FILLER = Mistake("wrong-filler", "The filler must be zeros, after the end of each sequence.")
PARTS_SWAPPED = Mistake(
    "parts-swapped", "The three results are in the wrong order: sequences, lengths, then labels."
)
OWN_LABELS = Mistake(
    "labels-not-collated", "Labels can be text, dicts or tuples. Let `default_collate` join them."
)
PADDED_LENGTHS = Mistake(
    "padded-lengths", "The lengths were measured after padding, so they are all the same."
)
COUNTS_NONZERO = Mistake(
    "counts-nonzero", "The lengths leave out zeros, but a sequence can have real zeros in it."
)
COUNTS_ENTRIES = Mistake("counts-entries", "A length is the size of dimension 0, and no other.")
PLAIN_LISTS = Mistake("plain-lists", "The lengths and the labels must be tensors, not lists.")
TIME_FIRST = Mistake(
    "time-first", "The batch dimension must come first, which is not `pad_sequence`'s default."
)


def pairs_case(kind: str, **sequences: Any) -> Case:
    labels = np.arange(len(sequences), dtype=np.int64)[::-1] + 5

    def model(measure: Callable[..., int] = len, batch_first: bool = True) -> Callable[..., Any]:
        def batch(**arrays: np.ndarray) -> tuple[np.ndarray, ...]:
            lengths = np.array([measure(array) for array in arrays.values()], np.int64)
            return padded(list(arrays.values()), batch_first), lengths, labels

        return batch

    pairs = ", ".join(f"({name}, {label})" for name, label in zip(sequences, labels, strict=True))
    return cases.value(
        kind,
        f"pad_collate([{pairs}])",
        model(),
        mistakes={
            TIME_FIRST: model(batch_first=False),
            PARTS_SWAPPED: cases.when(
                lambda got, **arrays: any(
                    all(map(np.array_equal, order, model()(**arrays)))
                    for order in list(permutations(got))[1:]
                )
            ),
            WRONG_FILLER: cases.when(
                lambda got, **arrays: (
                    got[0].shape == padded(list(arrays.values())).shape
                    and list(got[1]) == list(map(len, arrays.values()))
                    and any(row[length:].any() for row, length in zip(got[0], got[1], strict=True))
                )
            ),
            PADDED_LENGTHS: cases.when(
                lambda got, **arrays: (
                    set(got[1]) == {got[0].shape[1]} != set(map(len, arrays.values()))
                )
            ),
            COUNTS_NONZERO: model(lambda array: int(array.reshape(len(array), -1).any(1).sum())),
            COUNTS_ENTRIES: model(np.size),
            SORTED: cases.when(
                lambda got, **arrays: (
                    list(got[1])
                    == sorted(map(len, arrays.values()), reverse=True)
                    != list(map(len, arrays.values()))
                )
            ),
            PLAIN_LISTS: cases.when(
                lambda got, **_: any(isinstance(part, list | tuple) for part in got[1:])
            ),
        },
        **sequences,
    )


PAD_COLLATE = Piece(
    id="data-pad-collate",
    title="A collate function that pads",
    points=7,
    practice=True,
    module="autograd_lib.utils.data.collate",
    targets=("pad_collate",),
    needs=("data-collate", "data-pad-sequence"),
    on_gpu="floats",  # Lengths and labels are made on the CPU.
    hints=(
        "Begin by taking the pairs apart, into a list of sequences and a list of labels.",
        "Measure the lengths before you pad. Which argument of `pad_sequence` puts the batch "
        "dimension first?",
    ),
    cases=(
        pairs_case("two sequences", a=whole_numbers(4), b=whole_numbers(1, 2, 3)),
        pairs_case("real zeros", a=whole_numbers(0, 7, 0), b=whole_numbers(5, 0)),
        pairs_case(
            "frames of several numbers",
            a=cases.normal(2, 2, dtype=np.float32),
            b=cases.normal(4, 2, dtype=np.float32),
            c=cases.normal(1, 2, dtype=np.float32),
        ),
        cases.value(
            "labels that are not numbers",
            "pad_collate([(torch.ones(1), 'cat'), (torch.ones(2), 'dog')])[2]",
            ["cat", "dog"],
            mistakes={OWN_LABELS: error_says("got str", "'str'")},
        ),
        cases.gradient(
            "gradients reach every sequence",
            "pad_collate([(a, 0), (b, 1)])[0]",
            lambda a, b: padded([a, b]),
            a=cases.normal(3, 2),
            b=cases.normal(1, 2),
        ),
        cases.since(2, pairs_case("one sample", a=cases.normal(2, 1))),
        cases.since(
            2,
            cases.value(
                "labels that are pairs",
                "pad_collate([(torch.ones(1), (4, 0.5)), (torch.ones(2), (5, 1.5))])[2]",
                [whole_numbers(4, 5), np.array([0.5, 1.5])],
            ),
        ),
    ),
)
