"""Convolution, built from patches."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.convolution.common import (
    MISCOUNTED,
    PICTURES_ONLY,
    POSITIONAL,
    UNNAMED,
    Frame,
    counting,
    frame,
    seen,
)
from graders.exercises.nn.models import error_says, variants

FLIPPED = Mistake(
    "filter-flipped",
    "Your filter is turned round, as in the convolution of mathematics. Here its first weight "
    "meets the first cell of the window.",
)
ORDERS_DIFFER = Mistake(
    "orders-differ",
    "A filter and a patch are flattened in different orders, so weights meet the wrong pixels. In "
    "both, all the cells of channel 0 must come first.",
)
PATCHES_RESHAPED = Mistake(
    "patches-reshaped",
    "You reshape the patches so that the stops come first. `reshape` keeps the order of the "
    "entries, so a row is then not one patch. Leave the stops last, or transpose.",
)
RESULT_RESHAPED = Mistake(
    "result-reshaped",
    "The numbers are right, but in the wrong places. Your product has the stops before the "
    "filters, and `reshape` cannot swap them. Transpose first.",
)
STOPS_FLAT = Mistake(
    "stops-left-flat", "The numbers are right, but the stops are still one long dimension."
)
AVERAGED = Mistake("averaged", "You take the mean of the products. A filter adds them up.")
GROUPS_IGNORED = Mistake(
    "groups-ignored",
    "This fails with several groups. A filter is then shorter than a whole patch: it reads only "
    "the channels of its own group.",
)
INTERLEAVED = Mistake(
    "groups-interleaved",
    "The filters take turns among the groups. A group is a run of neighbours: the first "
    "`O / groups` filters read the first `C / groups` channels.",
)
GROUPS_FIRST = Mistake(
    "groups-before-images",
    "With several groups, the images of a batch get mixed up. The groups are a part of the "
    "channels, so `reshape` must leave them after the images.",
)
VIEWED = Mistake(
    "view-of-weight", "`view` cannot flatten a weight that is not contiguous. `reshape` can."
)


def convolved(
    x: np.ndarray, w: np.ndarray, window: Frame, groups: int, mistake: Mistake | None = None
) -> Any:
    """Each filter's sums, one filter at a time."""
    patches, w = seen(x, window), w.reshape(*w.shape[:2], -1)
    if mistake is FLIPPED:
        w = w[:, :, ::-1]
    if mistake is ORDERS_DIFFER:
        patches = patches.swapaxes(1, 2).reshape(patches.shape)
    if mistake is PATCHES_RESHAPED:
        rows = patches.reshape(len(x), *patches.shape[3:], *patches.shape[1:3])
        patches = np.moveaxis(rows, (-2, -1), (1, 2))
    if mistake is GROUPS_FIRST:
        patches = patches.reshape(groups, len(x), -1).swapaxes(0, 1).reshape(patches.shape)
    by_group, maps = np.split(patches, groups, 1), []
    for number, weights in enumerate(w):
        group = number % groups if mistake is INTERLEAVED else number * groups // len(w)
        maps.append(np.einsum("ck,nck...->n...", weights, by_group[group]))
    result = np.stack(maps, 1)
    if mistake is RESULT_RESHAPED:
        return np.moveaxis(result, 1, -1).reshape(result.shape)
    if mistake is STOPS_FLAT:
        return result.reshape(*result.shape[:2], -1)
    return result / w[0].size if mistake is AVERAGED else result


def value_case(kind: str, x: Any, w: Any, window: Frame, groups: int = 1) -> Case:
    def model(x: np.ndarray, w: np.ndarray, mistake: Mistake | None = None) -> Any:
        return convolved(x, w, window, groups, mistake)

    mistakes: dict[Mistake, Any] = {POSITIONAL: UNNAMED}
    if groups > 1:
        mistakes |= variants(model, INTERLEAVED, GROUPS_FIRST)
        mistakes[GROUPS_IGNORED] = cases.when(lambda got, **_: isinstance(got, RuntimeError))
    elif len(window.kernel) != 2:
        mistakes[PICTURES_ONLY] = MISCOUNTED
    else:
        slips = FLIPPED, ORDERS_DIFFER, PATCHES_RESHAPED, RESULT_RESHAPED, STOPS_FLAT, AVERAGED
        mistakes |= variants(model, *slips)
        mistakes[GROUPS_IGNORED] = model  # It cannot be the cause if one group fails too.
    code = f"convolve(x, w, {window}, groups={groups})"
    return cases.value(kind, code, model, mistakes=mistakes, x=x, w=w)


def gradient_case(
    kind: str, x: Any, w: Any, window: Frame, groups: int = 1, order: int = 1
) -> Case:
    code = f"convolve(x, w, {window}, groups={groups})"
    return cases.gradient(
        kind, code, lambda x, w: convolved(x, w, window, groups), order=order, x=x, w=w
    )


CONVOLVE = Piece(
    id="convolution-convolve",
    title="Convolution",
    points=20,
    module="autograd_lib.nn.functional.convolution",
    targets=("convolve",),
    needs=("convolution-stops", "convolution-patches", "convolution-add-patches"),
    forbids=("autograd_lib.nn.functional.convolution:conv",),
    hints=(
        "Write down the shape of the patches, and of `weight`. Which neighbouring dimensions "
        "together make one filter? Which make one patch? Join each set with `reshape`.",
        "With $K$ numbers in a filter and $P$ stops in all, you need `(O, K) @ (N, K, P)`, which "
        "gives `(N, O, P)`. Then split $P$ into the stops again.",
        "With $G$ groups, the product is `(G, O / G, K) @ (N, G, K, P)`.",
    ),
    cases=(
        value_case(
            "one image and one filter",
            counting(1, 1, 3, 4),
            np.array([[[[1, 0], [10, -2]]]], np.float32),
            frame(2, 2),
        ),
        value_case(
            "several images, channels and filters",
            cases.normal(2, 2, 3, 4),
            cases.normal(3, 2, 2, 3),
            frame(2, 3),
        ),
        gradient_case(
            "both gradients, with a stride and a dilation",
            cases.normal(1, 1, 4, 4),
            cases.normal(2, 1, 2, 2),
            frame(2, 2, stride=(2, 1), dilation=(1, 2)),
        ),
        value_case(
            "sequences, which have one size", cases.normal(2, 2, 5), cases.normal(3, 2, 2), frame(2)
        ),
        cases.value(
            "a weight that is not contiguous",
            f"convolve(x, w.mT, {frame(2, 2)}, groups=1)",
            lambda x, w: convolved(x, w.swapaxes(2, 3), frame(2, 2), 1),
            mistakes={VIEWED: error_says("view size is not compatible")},
            x=cases.normal(1, 2, 2, 3),
            w=cases.normal(1, 2, 2, 2),
        ),
        value_case(
            "two groups", cases.normal(1, 4, 2, 3), cases.normal(6, 2, 1, 2), frame(1, 2), groups=2
        ),
        gradient_case(
            "second derivative",
            cases.normal(1, 1, 2, 3),
            cases.normal(1, 1, 2, 2),
            frame(2, 2),
            order=2,
        ),
        cases.since(
            2,
            value_case(
                "three groups, in a batch",
                cases.normal(2, 6, 2, 2),
                cases.normal(3, 2, 1, 2),
                frame(1, 2),
                3,
            ),
        ),
        cases.since(
            2,
            value_case(
                "a video, which has three sizes",
                cases.normal(1, 1, 2, 2, 3),
                cases.normal(2, 1, 1, 2, 2),
                frame(1, 2, 2),
            ),
        ),
    ),
)
