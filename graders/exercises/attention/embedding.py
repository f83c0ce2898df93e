"""Looking up rows of a table, of which one may be frozen."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, variants

FLATTENED = Mistake(
    "ids-flattened", "The vectors are in one long list. The result must keep the shape of `ids`."
)
COLUMNS = Mistake("columns", "You pick columns of the table. An id is the number of a row.")
ZEROED = Mistake(
    "padding-zeroed",
    "The padding gets a vector of zeros. It must get its row of the table, like every other id. "
    "Only its gradient is stopped.",
)
TRAINED = Mistake("padding-trained", "The row `padding_idx` still gets a gradient.")
ZERO_AS_NONE = Mistake(
    "zero-as-none",
    "A `padding_idx` of 0 is treated like None. Both count as false in an `if`: test with `is`.",
)
INVERTED = Mistake(
    "only-padding-trained", "Only the padding gets a gradient. It should be the other way round."
)
SHORT_MASK = Mistake(
    "mask-shape",
    "Two shapes do not broadcast. A mask made from `ids` has one dimension fewer than the vectors, "
    "and broadcasting lines shapes up from the right.",
)


def table(rows: int, width: int, dtype: type = np.float64) -> np.ndarray:
    """A table with no zeros, in which a number shows its row and its column."""
    return (np.arange(1, rows + 1)[:, None] + np.arange(1, width + 1) / 8).astype(dtype)


def value_case(kind: str, ids: list[Any], start: np.ndarray, padding: int | None) -> Case:
    """Compare the vectors."""

    def model(ids: Any, table: Any, mistake: Mistake | None = None) -> Any:
        if mistake is ZEROED:
            return table[ids] * np.not_equal(ids, np.array(padding))[..., None]
        return (table.T if mistake is COLUMNS else table)[ids]

    mistakes = variants(model, COLUMNS, ZEROED)
    mistakes[FLATTENED] = cases.when(lambda got, ids, table: np.allclose(got, table[ids.ravel()]))
    if padding is not None:
        mistakes[SHORT_MASK] = error_says("broadcast", "must match")
    code = f"look_up(ids, table, {padding})"
    return cases.value(kind, code, model, mistakes=mistakes, ids=np.array(ids), table=start)


def gradient_case(
    kind: str, ids: list[Any], start: np.ndarray, padding: int | None, order: int = 1
) -> Case:
    """Hold the gradient against finite differences, which cannot move the padding's row."""
    frozen = np.array([[row == padding] for row in range(len(start))])

    def gradient(ids: Any, table: Any, upstream: Any, mistake: Mistake) -> dict[str, Any]:
        summed = np.zeros_like(table)
        np.add.at(summed, ids, upstream)
        if padding is None or mistake is TRAINED or (mistake is ZERO_AS_NONE and padding == 0):
            return {"table": summed}
        return {"table": summed * (frozen if mistake is INVERTED else ~frozen)}

    return cases.gradient(
        kind,
        f"look_up(ids, table, {padding})",
        lambda ids, table: np.where(frozen, start, table)[ids],
        order=order,
        mistakes=variants(gradient, TRAINED, ZERO_AS_NONE, INVERTED) if order == 1 else {},
        ids=np.array(ids),
        table=start,
    )


EMBEDDING = Piece(
    id="attention-embedding",
    title="Embedding",
    points=12,
    module="autograd_lib.nn.functional.embeddings",
    targets=("look_up",),
    forbids=("autograd_lib.nn.functional.embeddings:embedding",),
    hints=(
        "Start with no padding. What do you get if you index a matrix with a tensor of integers?",
        "You need the vectors twice: once in the graph, and once detached from it. Choose between "
        "the two with `where`.",
        "The condition compares `ids` with `padding_idx`. Give it a last dimension of size 1, so "
        "that one answer serves a whole vector.",
    ),
    cases=(
        value_case("a row of ids", [2, 0], table(3, 3), None),
        value_case("a batch of ids, in float32", [[0, 3], [1, 1]], table(4, 3, np.float32), None),
        gradient_case("the gradient of an id that comes twice", [1, 0, 1], table(3, 2), None),
        value_case("the padding keeps its vector", [2, 1, 0], table(3, 2), 1),
        gradient_case("the padding gets no gradient", [2, 0, 1, 2], table(3, 2), 2),
        gradient_case("row 0 as the padding", [[1, 0], [2, 1]], table(3, 2), 0),
        cases.since(
            2,
            value_case(
                "padding in float32, with ids in three dimensions",
                [[[2], [0]]],
                -table(3, 2, np.float32),
                2,
            ),
        ),
    ),
)
