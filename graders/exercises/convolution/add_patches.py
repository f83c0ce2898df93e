"""Adding patches back into an image, and the two backward rules."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.autograd.common import NESTED_PASS, refused_shape, rule
from graders.exercises.convolution.common import (
    MISCOUNTED,
    PICTURES_ONLY,
    POSITIONAL,
    UNNAMED,
    Frame,
    Sizes,
    counting,
    frame,
    pixel_numbers,
    seen,
)
from graders.exercises.nn.models import TENSOR_RETURNED, returned_a_tensor, variants

OVERWRITTEN = Mistake(
    "overwritten",
    "Where patches overlap, a pixel keeps only the last number that it gets. They must add up.",
)
AVERAGED = Mistake(
    "averaged",
    "Where patches overlap, you take their mean. That rebuilds an image, but gradients add up.",
)
FIRST_CELL = Mistake(
    "first-cell-only", "Only the first cell is put back. Is your `return` inside the loop?"
)
NOT_FROM_ZERO = Mistake(
    "not-from-zero",
    "The image does not start at 0. `empty` gives memory with old numbers still in it. A check "
    "fills it with NaN, so in your own cell you may see other numbers, or even the right ones.",
)
NOT_PUT_BACK = Mistake(
    "gradient-not-moved",
    "A backward rule returns a gradient of the wrong shape. It must have the shape of the op's "
    "input: an image for `Patches`, and patches for `AddPatches`.",
)


def added(patches: np.ndarray, window: Frame, sizes: Sizes, mistake: Mistake | None = None) -> Any:
    """The image, as a product with a table that says which entry lands on which pixel."""
    table = np.eye(int(np.prod(sizes)), dtype=patches.dtype)[pixel_numbers(window, sizes)]
    if mistake is FIRST_CELL:
        table[1:] = 0
    table = table.reshape(-1, table.shape[-1])
    if mistake is OVERWRITTEN:
        table *= table.cumsum(0) == table.sum(0)
    if mistake is AVERAGED:
        table /= np.maximum(table.sum(0), 1)
    return (patches.reshape(*patches.shape[:2], -1) @ table).reshape(*patches.shape[:2], *sizes)


def sum_case(kind: str, patches: Any, window: Frame, sizes: Sizes) -> Case:
    def model(patches: np.ndarray, mistake: Mistake | None = None) -> Any:
        return added(patches, window, sizes, mistake)

    mistakes = variants(model, OVERWRITTEN, AVERAGED, FIRST_CELL)
    mistakes[TENSOR_RETURNED] = cases.when(returned_a_tensor)
    mistakes[NOT_FROM_ZERO] = cases.when(lambda got, patches: np.isnan(got).any())
    if len(sizes) != 2:
        mistakes[PICTURES_ONLY] = MISCOUNTED
    code = f"AddPatches.apply(patches, window={window}, sizes={sizes})"
    return cases.value(kind, code, model, mistakes=mistakes, patches=patches)


_RULE_MISTAKES = {POSITIONAL: UNNAMED, NOT_PUT_BACK: refused_shape(lambda shape, **inputs: True)}


def patches_rule(kind: str, x: Any, window: Frame, order: int = 1) -> Case:
    code = f"Patches.apply(x, window={window})"
    return rule(kind, code, lambda x: seen(x, window), _RULE_MISTAKES, order, x=x)


def sum_rule(kind: str, patches: Any, window: Frame, sizes: Sizes, order: int = 1) -> Case:
    def forward(patches: np.ndarray) -> Any:
        return added(patches, window, sizes)

    code = f"AddPatches.apply(patches, window={window}, sizes={sizes})"
    return rule(kind, code, forward, _RULE_MISTAKES, order, patches=patches)


_GAPS = frame(2, stride=(2,), dilation=(3,))

ADD_PATCHES = Piece(
    id="convolution-add-patches",
    title="Patches, backward",
    points=20,
    module="autograd_lib.ops.windows",
    targets=("AddPatches.forward", "AddPatches.backward", "Patches.backward"),
    needs=("convolution-stops", "convolution-patches"),
    forbids=NESTED_PASS,
    hints=(
        "`AddPatches.forward` can have the same loop as `Patches.forward`, with the numbers going "
        "the other way. What must the image hold before the loop starts?",
        "One cell never visits a pixel twice, so `+=` on its pixels is safe.",
        "Each backward rule is one line. `Patches` copies, so its gradient adds up. `AddPatches` "
        "adds up, so its gradient copies. You have an op for each.",
    ),
    cases=(
        sum_case("patches that overlap", counting(1, 1, 4, 2, 2), frame(2, 2), (3, 3)),
        sum_case(
            "pixels that no patch covers",
            counting(1, 2, 2, 2, 1),
            frame(1, 2, stride=(2, 2)),
            (3, 3),
        ),
        sum_case("a sequence, in float64", cases.normal(2, 1, 3, 2), frame(3, stride=(2,)), (5,)),
        patches_rule("the gradient of Patches", cases.normal(1, 1, 3, 4), frame(2, 2)),
        patches_rule(
            "the gradient of Patches, with a pixel left over",
            cases.normal(2, 1, 6, dtype=np.float32),
            frame(3, stride=(2,)),
        ),
        sum_rule("the gradient of AddPatches", cases.normal(1, 1, 4, 1, 2), frame(2, 2), (2, 3)),
        patches_rule("second derivative of Patches", cases.normal(1, 1, 4), frame(2), order=2),
        sum_rule("second derivative of AddPatches", cases.normal(1, 1, 2, 3), frame(2), (4,), 2),
        cases.since(
            2, sum_case("cells that lie apart", counting(1, 1, 2, 3), frame(2, dilation=(2,)), (5,))
        ),
        cases.since(2, sum_case("a video", counting(1, 1, 2, 2, 1, 2), frame(1, 1, 2), (2, 1, 3))),
        cases.since(
            2,
            sum_rule(
                "the gradient of AddPatches, for a window with gaps",
                cases.normal(1, 1, 2, 2),
                _GAPS,
                (6,),
            ),
        ),
        cases.since(
            2,
            patches_rule(
                "the gradient of Patches, for a window with gaps", cases.normal(1, 1, 6), _GAPS
            ),
        ),
    ),
)
