"""Hidden cases of lesson 1."""

from collections.abc import Sequence

import numpy as np

from graders import cases
from graders.exercises.tensors import (
    centroids,
    distances,
    inplace,
    matmul,
    squeezing,
    standardizing,
    views,
)
from graders.exercises.tensors.broadcasting import BROADCAST
from graders.exercises.tensors.matmul import MATMUL
from graders.exercises.tensors.maximum import finds
from graders.exercises.tensors.mean_error import near_targets
from graders.exercises.tensors.numerical import cubes, measures
from graders.exercises.tensors.promotion import promotes
from graders.exercises.tensors.squeezing import SQUEEZED, UNSQUEEZED
from graders.exercises.tensors.stacking import stacks, whole
from graders.exercises.tensors.strides import STRIDE
from graders.exercises.tensors.views import VIEW

CASES: dict[str, Sequence[cases.Case]] = {
    "tensors-broadcast-shape": (
        BROADCAST.gives("two scalars", (), (), to=()),
        BROADCAST.gives("a scalar comes first", (), (1, 6, 2), to=(1, 6, 2)),
        BROADCAST.gives("many dimensions", (7, 1, 6), (2, 1, 1, 9, 1), to=(2, 1, 7, 9, 6)),
        BROADCAST.gives("a size of 0 in the second shape", (1, 1), (4, 0), to=(4, 0)),
        BROADCAST.gives("large sizes", (1000, 1, 300), (500, 300), to=(1000, 500, 300)),
        BROADCAST.refuses("one size is a multiple of the other", (6, 5), (3, 5)),
        BROADCAST.refuses("sizes in the middle do not fit", (1, 4, 7), (3, 5, 7)),
        BROADCAST.refuses("0 against a size that is not 1", (0,), (2,)),
    ),
    "tensors-promote-types": (
        promotes("two bools", "bool", "bool", to="bool"),
        promotes("the same small integer twice", "int8", "int8", to="int8"),
        promotes("other integers", "int16", "int32", to="int32"),
        promotes("a signed byte and a larger integer", "int8", "int64", to="int64"),
        promotes("other floats", "float16", "float32", to="float32"),
        promotes("a small float and an integer", "float16", "int32", to="float16"),
        promotes("a float and an integer of one size", "float64", "int64", to="float64"),
        promotes("a bool and a float", "bool", "float16", to="float16"),
        promotes("a bool and a signed integer", "bool", "int8", to="int8"),
    ),
    "tensors-strides": (
        STRIDE.gives("a batch of images", (8, 3, 6, 7), to=(126, 42, 7, 1)),
        STRIDE.gives("equal sizes", (3, 3, 3), to=(9, 3, 1)),
        STRIDE.gives("five dimensions", (1, 2, 5, 2, 3), to=(60, 30, 6, 3, 1)),
    ),
    "tensors-view-shape": (
        VIEW.gives("a -1 at the end", 84, (2, 7, -1), to=(2, 7, 6), mistakes=views.FILLING),
        VIEW.gives("the -1 stands for 1", 10, (5, -1, 2), to=(5, 1, 2), mistakes=views.FILLING),
        VIEW.gives("sizes of 1", 9, (1, -1, 1), to=(1, 9, 1), mistakes=views.FILLING),
        VIEW.gives("many entries", 360_000, (600, 2, 300), to=(600, 2, 300)),
        VIEW.refuses("too many entries for a scalar", 2, (), if_allowed=views.COUNT_UNCHECKED),
        VIEW.refuses("too few entries to divide", 3, (-1, 5), if_allowed=views.REMAINDER),
        VIEW.refuses("nothing but unknown sizes", 1, (-1, -1), if_allowed=views.TWO_UNKNOWNS),
        VIEW.refuses("a -1 beside a lower size", 12, (-3, -1), if_allowed=views.NEGATIVE_SIZE),
        VIEW.refuses("a -1 beside a 0, with entries", 5, (-1, 0), mistakes=views.DIVIDING),
    ),
    "tensors-squeeze": (
        SQUEEZED.gives("squeeze down to a scalar", (1, 1, 1), None, to=()),
        SQUEEZED.gives("nothing to squeeze", (4, 2), None, to=(4, 2)),
        SQUEEZED.gives("squeeze one of several 1s", (1, 5, 1, 1, 2), -3, to=(1, 5, 1, 2)),
        SQUEEZED.gives("squeeze a dimension of size 0", (1, 0), 1, to=(1, 0)),
        SQUEEZED.refuses(
            "squeeze with a dim that is too low",
            (1, 1),
            -3,
            error=IndexError,
            if_allowed=squeezing.OUT_OF_RANGE,
        ),
        UNSQUEEZED.gives("unsqueeze in the middle", (4, 5, 6), -2, to=(4, 5, 1, 6)),
        UNSQUEEZED.gives("unsqueeze with the lowest dim", (4, 5), -3, to=(1, 4, 5)),
        UNSQUEEZED.refuses(
            "unsqueeze with a dim that is too low",
            (4,),
            -3,
            error=IndexError,
            if_allowed=squeezing.OUT_OF_RANGE,
        ),
    ),
    "tensors-stack": (
        stacks("a new last dimension", 2, a=whole(3, 3), b=whole(3, 3), c=whole(3, 3)),
        stacks("another negative dim", -2, a=whole(2, 1, 3), b=whole(2, 1, 3)),
        cases.value(
            "a tuple of tensors, and the default dim",
            "stack((a, b, a))",
            lambda a, b: np.stack([a, b, a]),
            a=cases.normal(2, 4, dtype=np.float32),
            b=cases.normal(2, 4, dtype=np.float32),
        ),
        cases.raises(
            "the last tensor has the same entries in another shape",
            "stack([a, a, b], dim=1)",
            RuntimeError,
            a=whole(2, 3),
            b=whole(3, 2),
        ),
        cases.gradient(
            "the result stays linked to every input",
            "stack([a, b, a], dim=1)",
            lambda a, b: np.stack([a, b, a], 1),
            a=cases.normal(2, 3),
            b=cases.normal(2, 3),
        ),
    ),
    "tensors-max": (
        finds("three dimensions", cases.distinct(3, 2, 4), -2),
        finds("keepdim on the first dimension", cases.distinct(3, 2, 2), 0, keepdim=True),
        finds("dim itself has size 1", cases.distinct(3, 1), 1),
        finds("small integers with ties", np.array([[200, 9], [200, 9], [3, 9]], np.uint8), 0),
        cases.gradient(
            "the values stay linked to the input",
            "max_along(x, 1, False)[0]",
            lambda x: x.max(1),
            x=cases.distinct(2, 3, 2),
        ),
    ),
    "tensors-matmul-shape": (
        MATMUL.gives("a batch and a vector", (4, 7, 2, 5), (5,), to=(4, 7, 2)),
        MATMUL.gives("a matrix and a batch", (6, 2), (3, 1, 2, 7), to=(3, 1, 6, 7)),
        MATMUL.gives("a batch of one", (1, 4, 4), (8, 4, 4), to=(8, 4, 4)),
        MATMUL.gives("a vector of one entry", (1,), (1, 6), to=(6,)),
        MATMUL.refuses("vectors of two lengths", (5,), (4,), if_allowed=matmul.INNER_UNCHECKED),
        MATMUL.refuses(
            "a vector against a batch", (4,), (4, 1, 4), if_allowed=matmul.INNER_UNCHECKED
        ),
    ),
    "tensors-inplace": (
        inplace.writes(
            "float64 into float32", cases.normal(2, 2, dtype=np.float32), cases.normal(2, 2)
        ),
        inplace.writes("bools into integers", whole(3), np.array([True, False, True])),
        inplace.writes(
            "the old numbers are not finite", np.array([np.inf, np.nan]), cases.normal(2)
        ),
        cases.value(
            "an operator changes a slice of a larger tensor",
            "part = x[:, 1:]\npart += y\nx",
            lambda x, y: x + np.pad(y, (1, 0)),
            changes=("x",),
            x=whole(2, 3),
            y=whole(2),
        ),
        inplace.refuses(
            "the same entries in another shape",
            cases.normal(3),
            cases.normal(1, 3),
            inplace.SHAPE_UNCHECKED,
        ),
        inplace.refuses(
            "a small float into a large integer",
            whole(2),
            cases.normal(2, dtype=np.float32),
            inplace.CATEGORY_UNCHECKED,
        ),
    ),
    "tensors-numerical-gradient": (
        cubes("three dimensions", cases.normal(2, 1, 3), 0.125),
        measures(
            "a function that ignores some entries",
            "t[0, 1] * t[1, 0].exp()",
            lambda t: t[0, 1] * np.exp(t[1, 0]),
            cases.normal(2, 2),
            0.01,
        ),
        measures(
            "a result of shape (1,)",
            "(t * t).sum(0, keepdim=True)",
            lambda t: (t * t).sum(0, keepdims=True),
            cases.normal(4),
            0.25,
        ),
        cases.value(
            "an input that is not contiguous",
            "numerical_gradient(lambda t: (t * t).sum(), x.t(), 0.5)",
            lambda x: 2 * x.T,
            x=np.array([[1.0, 2.5, -3.0], [4.0, -0.5, 6.0]]),
        ),
    ),
    "tensors-distances": (
        distances.measures("more rows in b", cases.normal(2, 4), cases.normal(7, 4)),
        distances.measures("all sizes equal", cases.normal(3, 3), cases.normal(3, 3)),
        distances.measures("one row against many", cases.normal(1, 6), cases.normal(4, 6)),
        distances.refuses("rows of two lengths", cases.normal(3, 4), cases.normal(4, 1)),
    ),
    "tensors-standardizer": (
        standardizing.measures("the mean of images", "mean", cases.normal(5, 3, 2)),
        standardizing.measures("the std of a square batch", "std", cases.distinct(4, 4)),
        standardizing.transforms("a larger batch", cases.distinct(6, 5), cases.normal(8, 5)),
        standardizing.restores("restore images", cases.distinct(3, 2, 2), cases.normal(2, 2, 2)),
        standardizing.refuses(
            "a narrow batch", "transform", cases.normal(3, 4), cases.normal(4, 1)
        ),
    ),
    "tensors-mean-error": (
        near_targets("many samples", 9, 4, 0.25),
        near_targets("more features than samples", 2, 5, -0.5),
        near_targets("no bias", 6, 3, 0.0),
    ),
    "tensors-nearest-centroid": (
        centroids.learns("five classes", **centroids.drawn(13, 4, 5)),
        centroids.predicts("more features", x=cases.normal(9, 6), **centroids.drawn(10, 6, 4)),
        centroids.scores(
            "the accuracy of a larger batch",
            x=cases.normal(11, 3),
            truth=cases.integers(11, low=0, high=2),
            **centroids.drawn(7, 3, 2),
        ),
        centroids.tabulates(
            "the confusion of four classes",
            x=cases.normal(12, 2),
            truth=cases.integers(12, low=0, high=4),
            **centroids.drawn(9, 2, 4),
        ),
    ),
}
