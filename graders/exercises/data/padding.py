"""Batches of sequences that differ in length."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.cases.inputs import literal
from graders.exercises.data.errors import error_says

WRONG_SIDE = Mistake("wrong-side", "The filler is on the wrong side. Look at `padding_side`.")
WRONG_LAYOUT = Mistake(
    "wrong-layout", "The batch and time dimensions are swapped. Look at `batch_first`."
)
ALWAYS_ZERO = Mistake("always-zero", "The filler is always 0. It should be `padding_value`.")
CUT_SHORT = Mistake("cut-short", "Sequences were cut. All must be as long as the longest one.")
SORTED = Mistake("sorted-by-length", "The sequences were sorted by length. Keep their order.")
RESHAPED = Mistake(
    "reshaped",
    "The entries are in the other layout's order. `view` and `reshape` cannot swap two dimensions.",
)
FILLER_SHAPE = Mistake(
    "filler-shape",
    "This assumes a fixed number of dimensions. After its length, the filler needs all the other "
    "sizes of its sequence, however many there are.",
)
NOT_LONGEST = Mistake(
    "not-longest",
    "A filler gets a negative length. Pad to the longest sequence, which can be anywhere in the "
    "list, and subtract in the right order.",
)
EMPTY_SEQUENCE = Mistake(
    "empty-sequence",
    "A sequence of length 0 must become a whole row of filler, on either side. Take care with "
    "slices: `-0:` means everything.",
)
FILLER_NAN = Mistake(
    "filler-nan",
    "An infinite filler became NaN, as 0 times infinity does. Fill without arithmetic.",
)
LIST_CHANGED = Mistake(
    "list-changed", "The caller's list was changed. Collect the padded sequences in a new list."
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
    kind: str,
    batch_first: bool,
    value: float = 0,
    left: bool = False,
    **sequences: Any,
) -> Case:
    def model(arrange: Callable[..., Any] = list, **switched: Any) -> Callable[..., np.ndarray]:
        options: dict[str, Any]
        options = {"batch_first": batch_first, "value": value, "left": left} | switched
        return lambda **arrays: padded(arrange(arrays.values()), **options)

    def reshaped(**arrays: np.ndarray) -> np.ndarray:
        return model(batch_first=not batch_first)(**arrays).reshape(model()(**arrays).shape)

    arguments = f"[{', '.join(sequences)}]" + ", batch_first=True" * batch_first
    arguments += f", padding_value={literal(value)}" * bool(value)
    arguments += ", padding_side='left'" * left
    return cases.value(
        kind,
        f"pad_sequence({arguments})",
        model(),
        mistakes={
            # Each of these stands for several slips, so a case that it misses does not refute it.
            WRONG_SIDE: _gives(model(left=not left), model()),
            WRONG_LAYOUT: _gives(model(batch_first=not batch_first), model()),
            RESHAPED: _gives(reshaped, model()),
            FILLER_SHAPE: cases.when(_assumes_dimensions),
            EMPTY_SEQUENCE: cases.when(_mishandles_empty),
            NOT_LONGEST: error_says("negative dimension"),
            FILLER_NAN: cases.when(lambda got, **_: np.isnan(got).any()),
            ALWAYS_ZERO: model(value=0),
            CUT_SHORT: model(lambda arrays: [a[: min(map(len, arrays))] for a in arrays]),
            SORTED: model(lambda arrays: sorted(arrays, key=len, reverse=True)),
        },
        **sequences,
    )


def _assumes_dimensions(got: Any, a: np.ndarray, **_: np.ndarray) -> bool:
    """A plain sequence was asked for a second size, or frames met a filler of one dimension."""
    if a.ndim == 1:
        return isinstance(got, IndexError) and "tuple index out of range" in str(got)
    return isinstance(got, RuntimeError) and bool(re.search(r"\(\d+,\)", str(got)))


def _mishandles_empty(got: Any, a: np.ndarray, **others: np.ndarray) -> bool:
    """Nothing was assigned to a whole row, or the row is missing."""
    return len(a) == 0 and ("be expanded" in str(got) or len(got) == len(others))


def _gives(wrong: Callable[..., np.ndarray], right: Callable[..., np.ndarray]) -> cases.when:
    return cases.when(
        lambda got, **arrays: (
            np.array_equal(got, wrong(**arrays)) and not np.array_equal(got, right(**arrays))
        )
    )


def whole_numbers(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


PAD_SEQUENCE = Piece(
    id="data-pad-sequence",
    title="Padding",
    points=9,
    practice=True,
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
        padding_case(
            "on the left",
            True,
            0,
            True,
            a=whole_numbers(1, 2, 3),
            b=whole_numbers(4),
        ),
        padding_case(
            "frames of several numbers",
            False,
            0.5,
            a=cases.normal(1, 2, dtype=np.float32),
            b=cases.normal(4, 2, dtype=np.float32),
            c=cases.normal(2, 2, dtype=np.float32),
        ),
        cases.value(
            "the list is left as it is",
            "rows = [torch.ones(1), torch.ones(3), torch.ones(2)]\n"
            "pad_sequence(rows).shape[0], [len(row) for row in rows]",
            (3, [1, 3, 2]),
            mistakes={LIST_CHANGED: cases.when(lambda got: got[1] != [1, 3, 2])},
        ),
        cases.gradient(
            "gradients reach every sequence",
            "pad_sequence([a, b], batch_first=True)",
            lambda a, b: padded([a, b]),
            a=cases.normal(1, 2),
            b=cases.normal(3, 2),
        ),
        cases.since(
            2,
            padding_case(
                "an empty sequence, padded on the left",
                True,
                7,
                True,
                a=whole_numbers(),
                b=whole_numbers(1, 2),
            ),
        ),
        cases.since(
            2,
            padding_case(
                "an empty sequence, padded on the right",
                True,
                7,
                a=whole_numbers(),
                b=whole_numbers(1, 2),
            ),
        ),
        cases.since(
            2,
            padding_case(
                "an infinite filler, on the left of matrices",
                False,
                -np.inf,
                True,
                a=cases.normal(1, 2, 2),
                b=cases.normal(3, 2, 2),
            ),
        ),
    ),
)
