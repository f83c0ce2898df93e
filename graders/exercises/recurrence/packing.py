"""Packing a padded batch."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.recurrence.common import item_variants

ORDER_IGNORED = Mistake(
    "order-ignored", "Within a step, the rows are in the batch's own order. Follow `order`."
)
ORDER_INVERTED = Mistake(
    "order-inverted", "`order` is read backwards. `order[0]` is the column of the longest sequence."
)
BY_SEQUENCE = Mistake(
    "by-sequence",
    "The rows come one whole sequence after another. All the first steps must come first.",
)
PADDING_KEPT = Mistake("padding-kept", "All the padding is still there. Keep only real entries.")
ONE_TOO_MANY = Mistake(
    "one-too-many", "A sequence stays one step too long. With length 3, its last step is number 2."
)
LENGTHS = Mistake(
    "lengths-for-sizes",
    "You return a number for each sequence. `batch_sizes` has one for each time step.",
)
EMPTY_STEPS = Mistake(
    "empty-steps", "`batch_sizes` ends in zeros. Stop where the longest sequence ends."
)


def _packed(padded: Any, lengths: Any, order: Any, mistake: Mistake | None = None) -> Any:
    wrong_orders: dict[Any, Any] = {ORDER_IGNORED: sorted(order), ORDER_INVERTED: np.argsort(order)}
    columns = wrong_orders.get(mistake, order)
    extra = {None: 0, ONE_TOO_MANY: 1, PADDING_KEPT: len(padded)}.get(mistake, 0)
    places = [(t, b) for b in columns for t in range(min(lengths[b] + extra, len(padded)))]
    if mistake is not BY_SEQUENCE:
        places.sort(key=lambda place: place[0])
    sizes = np.bincount([t for t, _ in places]).tolist()
    rows = np.array([padded[place] for place in places])
    return rows, sorted(lengths, reverse=True) if mistake is LENGTHS else sizes


def _longest_first(lengths: list[int]) -> list[int]:
    return sorted(range(len(lengths)), key=lambda column: -lengths[column])


def pack_case(kind: str, padded: Any, lengths: list[int]) -> Case:
    of_rows = ORDER_IGNORED, ORDER_INVERTED, BY_SEQUENCE, PADDING_KEPT, ONE_TOO_MANY
    mistakes = item_variants(0, _packed, *of_rows) | item_variants(1, _packed, LENGTHS)
    mistakes[EMPTY_STEPS] = cases.when(lambda got, **_: got[1][-1] == 0)
    inputs = {"padded": padded, "lengths": lengths, "order": _longest_first(lengths)}
    code = "pack_rows(padded, lengths, order)"
    return cases.value(kind, code, _packed, mistakes=mistakes, **inputs)


def pack_gradient_case(kind: str, padded: Any, lengths: list[int]) -> Case:
    order = _longest_first(lengths)
    code = f"pack_rows(padded, {lengths}, {order})[0]"
    return cases.gradient(
        kind, code, lambda padded: _packed(padded, lengths, order)[0], padded=padded
    )


PACK = Piece(
    id="recurrence-pack",
    title="Packing",
    points=12,
    module="autograd_lib.nn.utils.rnn",
    targets=("pack_rows",),
    hints=(
        "Find `batch_sizes` first: at step `t`, how many lengths are above `t`? The sequences that "
        "are still running are then the first so many of `order`.",
        "Make two lists with plain loops: the time step of each packed row, and its column. "
        "Indexing with both, `padded[steps, columns]`, picks all the rows at once.",
    ),
    cases=(
        pack_case("longest first already", np.array([[1, 2], [3, 0], [4, 0]]), [3, 1]),
        pack_case("in another order", np.array([[1, 2, 3], [0, 4, 5], [0, 6, 0]]), [1, 3, 2]),
        pack_case("vectors, and spare padding", cases.normal(4, 3, 2, dtype=np.float32), [2, 2, 3]),
        pack_gradient_case("gradients", cases.normal(3, 2, 2), [2, 3]),
        cases.since(
            2, pack_case("matrices, with real zeros", np.eye(4).reshape(2, 2, 2, 2), [1, 2])
        ),
        cases.since(2, pack_case("a batch of one", np.array([[5], [0], [7]]), [3])),
    ),
)
