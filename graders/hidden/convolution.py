"""Hidden cases of the project on convolution."""

from collections.abc import Sequence

import numpy as np

from graders import cases
from graders.cases import Case
from graders.exercises.convolution import add_patches, convolve, pooling
from graders.exercises.convolution.common import frame, seen
from graders.exercises.convolution.patches import patches_case
from graders.exercises.convolution.stops import count_case, slice_case

_UNEVEN = frame(2, 3, stride=(1, 2), dilation=(2, 1))

CASES: dict[str, Sequence[Case]] = {
    "convolution-stops": (
        count_case("a long line", 101, 7, 4),
        count_case("a stride longer than the line", 5, 4, 9),
        count_case("a window that is one pixel too large", 6, 7, 3),
        count_case("a large window and a large stride", 3, 11, 3),
        slice_case("a single stop", 3, 1, 4, 2),
        slice_case("a dilation larger than the stride", 4, 6, 2, 3),
    ),
    "convolution-patches": (
        patches_case("all sizes equal", cases.normal(2, 2, 3, 2, dtype=np.float32), frame(2, 1)),
        patches_case("pixels left over", cases.normal(2, 1, 4, 6), _UNEVEN),
        patches_case("three sizes", cases.normal(1, 2, 3, 2, 4), frame(2, 1, 2, stride=(1, 1, 2))),
    ),
    "convolution-add-patches": (
        add_patches.sum_case("a dilation", cases.normal(2, 2, 6, 2, 2), _UNEVEN, (4, 6)),
        add_patches.sum_case(
            "three sizes", cases.normal(1, 2, 4, 2, 2, 1), frame(2, 1, 2), (3, 2, 2)
        ),
        add_patches.patches_rule(
            "the gradient of Patches, with a dilation", cases.normal(1, 2, 3, 6), _UNEVEN
        ),
        add_patches.sum_rule(
            "the gradient of AddPatches, with a stride",
            cases.normal(2, 1, 2, 2, dtype=np.float32),
            frame(2, stride=(3,)),
            (6,),
        ),
    ),
    "convolution-convolve": (
        convolve.value_case(
            "all sizes equal", cases.normal(2, 2, 3, 3), cases.normal(2, 2, 2, 2), frame(2, 2)
        ),
        convolve.value_case(
            "three sizes", cases.normal(1, 2, 3, 2, 4), cases.normal(3, 2, 2, 2, 1), frame(2, 2, 1)
        ),
        convolve.value_case(
            "a group for each channel",
            cases.normal(2, 3, 4, 5),
            cases.normal(6, 1, 2, 3),
            _UNEVEN,
            groups=3,
        ),
        convolve.gradient_case(
            "gradients for a batch, in float32",
            cases.normal(2, 2, 2, 3, dtype=np.float32),
            cases.normal(3, 2, 1, 2, dtype=np.float32),
            frame(1, 2),
        ),
    ),
    "convolution-max-pool": (
        pooling.value_case("integers", cases.integers(4, 2, 3, low=-90, high=5)),
        pooling.gradient_case("all sizes equal", cases.distinct(3, 3, 3)),
        pooling.gradient_case("windows of one cell", cases.distinct(1, 3)),
        pooling.tie_case(
            "ties among later cells",
            np.array(
                [[[-3.0, 1], [2, 0]], [[-1, 0], [2, 4]], [[-2, 6], [2, 1]], [[-1, 6], [2, 4]]]
            ),
        ),
        cases.gradient(
            "pooling with windows that overlap",
            "F.max_pool2d(x, 2, stride=1)",
            lambda x: seen(x, frame(2, 2)).max(2),
            x=cases.distinct(1, 2, 3, 3),
        ),
    ),
}
