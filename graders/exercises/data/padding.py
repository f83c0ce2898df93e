"""Batches of sequences that differ in length."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases.base import Case

WRONG_SIDE = Mistake("wrong-side", "The filler is on the wrong side. Look at `padding_side`.")
WRONG_LAYOUT = Mistake(
    "wrong-layout", "The batch and time dimensions are swapped. Look at `batch_first`."
)
ALWAYS_ZERO = Mistake("always-zero", "The filler is always 0. It should be `padding_value`.")
CUT_SHORT = Mistake("cut-short", "Sequences were cut. All must be as long as the longest one.")
SORTED = Mistake("sorted-by-length", "The sequences were sorted by length. Keep their order.")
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


def padded(
    sequences: Sequence[np.ndarray], batch_first: bool = True, value: float = 0, left: bool = False
) -> np.ndarray:
    longest = max(map(len, sequences))
    grid = np.full((len(sequences), longest, *sequences[0].shape[1:]), value, sequences[0].dtype)
    for row, sequence in zip(grid, sequences, strict=True):
        start = longest - len(sequence) if left else 0
        row[start : start + len(sequence)] = sequence
    return grid if batch_first else grid.swapaxes(0, 1)


def padding_case(
    kind: str, batch_first: bool, value: float = 0, left: bool = False, **sequences: Any
) -> Case:
    def model(arrange: Callable[..., Any] = list, **switched: Any) -> Callable[..., np.ndarray]:
        options: dict[str, Any]
        options = {"batch_first": batch_first, "value": value, "left": left} | switched
        return lambda **arrays: padded(arrange(arrays.values()), **options)

    arguments = f"[{', '.join(sequences)}]" + ", batch_first=True" * batch_first
    arguments += f", padding_value={value}" * bool(value) + ", padding_side='left'" * left
    return cases.value(
        kind,
        f"pad_sequence({arguments})",
        model(),
        mistakes={
            # Each of these stands for several slips, so a case that it misses does not refute it.
            WRONG_SIDE: _gives(model(left=not left), model()),
            WRONG_LAYOUT: _gives(model(batch_first=not batch_first), model()),
            ALWAYS_ZERO: model(value=0),
            CUT_SHORT: model(lambda arrays: [a[: min(map(len, arrays))] for a in arrays]),
            SORTED: model(lambda arrays: sorted(arrays, key=len, reverse=True)),
        },
        **sequences,
    )


def _gives(wrong: Callable[..., np.ndarray], right: Callable[..., np.ndarray]) -> cases.when:
    return cases.when(
        lambda got, **arrays: (
            np.array_equal(got, wrong(**arrays)) and not np.array_equal(got, right(**arrays))
        )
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


def whole_numbers(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


PAD_SEQUENCE = Piece(
    id="data-pad-sequence",
    title="Padding",
    points=9,
    module="autograd_lib.nn.utils.rnn",
    targets=("pad_sequence",),
    needs=("tensors-stack",),
    hints=(
        "First make each sequence as long as the longest, one at a time. Then join them.",
        "A sequence of shape `(2, 12)` needs filler of shape `(3, 12)` to reach length 5. "
        "`(3, *t.shape[1:])` builds such a shape for any number of dimensions.",
        "`torch.cat` joins a sequence and its filler, in either order. The `dim` of `torch.stack` "
        "says where the batch dimension goes.",
    ),
    cases=(
        padding_case("batch first", True, a=whole_numbers(4), b=whole_numbers(1, 2, 3)),
        padding_case("time first", False, a=whole_numbers(1, 2, 3), b=whole_numbers(4)),
        padding_case("another filler", True, -1, a=whole_numbers(4), b=whole_numbers(1, 2, 3)),
        padding_case("on the left", True, 0, True, a=whole_numbers(1, 2, 3), b=whole_numbers(4)),
        padding_case(
            "frames of several numbers",
            False,
            0.5,
            a=cases.normal(1, 2, dtype=np.float32),
            b=cases.normal(4, 2, dtype=np.float32),
            c=cases.normal(2, 2, dtype=np.float32),
        ),
        cases.gradient(
            "gradients reach every sequence",
            "pad_sequence([a, b], batch_first=True)",
            lambda a, b: padded([a, b]),
            a=cases.normal(1, 2),
            b=cases.normal(3, 2),
        ),
    ),
)

PAD_COLLATE = Piece(
    id="data-pad-collate",
    title="A collate function that pads",
    points=7,
    module="autograd_lib.utils.data.collate",
    targets=("pad_collate",),
    needs=("data-collate", "data-pad-sequence"),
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
        ),
        cases.gradient(
            "gradients reach every sequence",
            "pad_collate([(a, 0), (b, 1)])[0]",
            lambda a, b: padded([a, b]),
            a=cases.normal(3, 2),
            b=cases.normal(1, 2),
        ),
    ),
)
