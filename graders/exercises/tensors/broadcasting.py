"""The shape that two shapes broadcast to."""

from itertools import zip_longest

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import ARRAY_MAKERS, NUMPY_BROADCASTING, Rule, Shape

LEFT_ALIGNED = Mistake(
    "left-aligned",
    "The shapes are lined up at the left. The last sizes must meet each other, so the missing "
    "sizes of the shorter shape are at its front.",
)
EXTRA_DROPPED = Mistake(
    "extra-dropped",
    "The front sizes of the longer shape are lost. Remember that `zip` stops at the end of the "
    "shorter sequence.",
)
NOT_PADDED = Mistake(
    "not-padded",
    "Shapes of different lengths give an error, but they may broadcast. A missing "
    "size counts as 1.",
)
BACKWARDS = Mistake(
    "reversed", "The sizes are in reverse order. If you work from the right, turn the result round."
)
LARGER_WINS = Mistake(
    "larger-wins",
    "The result takes the larger of two sizes. That is almost the rule, but what should 1 against "
    "0 give?",
)
STOPS_EARLY = Mistake(
    "stops-early",
    "The result has only one size. Check the indentation: `return` belongs after the loop.",
)
SCALAR = Mistake(
    "scalar-mishandled",
    "The code goes wrong only for the shape `()`. All its sizes are missing, so all count as 1.",
)
PADDED_ONCE = Mistake(
    "padded-once",
    "The code goes wrong only when one shape is shorter by two or more. Every missing size counts "
    "as 1, not just one of them.",
)
_ONE_SIDED = "A size of 1 is stretched only when it is in `{}`. The rule treats both shapes alike."


def _without_extra(a: Shape, b: Shape) -> Shape:
    return np.broadcast_shapes(a, b)[abs(len(a) - len(b)) :]


def _larger(a: Shape, b: Shape) -> Shape:
    pairs = zip_longest(a[::-1], b[::-1], np.broadcast_shapes(a, b)[::-1], fillvalue=1)
    return tuple(map(max, pairs))[::-1]


def _stretching_only(free: Shape, fixed: Shape) -> Shape | type[Exception]:
    shape = np.broadcast_shapes(free, fixed)
    return shape if shape == (1,) * (len(free) - len(fixed)) + fixed else Exception


BROADCAST = Rule(
    "broadcast_shapes",
    ("a", "b"),
    {
        LEFT_ALIGNED: lambda a, b: np.broadcast_shapes(a[::-1], b[::-1])[::-1],
        EXTRA_DROPPED: _without_extra,
        NOT_PADDED: lambda a, b: np.broadcast_shapes(a, b) if len(a) == len(b) else Exception,
        BACKWARDS: lambda a, b: np.broadcast_shapes(a, b)[::-1],
        LARGER_WINS: _larger,
        STOPS_EARLY: cases.when(lambda got, a, b: len(got) == 1 < min(len(a), len(b))),
        Mistake("one-sided", _ONE_SIDED.format("a")): lambda a, b: _stretching_only(a, b),
        Mistake("one-sided", _ONE_SIDED.format("b")): lambda a, b: _stretching_only(b, a),
    },
    weak_spots={
        SCALAR: lambda a, b: () in (a, b),
        PADDED_ONCE: lambda a, b: abs(len(a) - len(b)) > 1,
    },
)

BROADCAST_SHAPE = Piece(
    id="tensors-broadcast-shape",
    title="The broadcast shape",
    points=10,
    module="autograd_lib.shapes",
    targets=("broadcast_shapes",),
    forbids=(*NUMPY_BROADCASTING, *ARRAY_MAKERS),
    hints=(
        "First make the two shapes equally long. Then you can walk through them together.",
        "Tuples can be repeated and joined: `(1,) * 2 + (5,)` is `(1, 1, 5)`. Repeating a tuple "
        "zero times, or a negative number of times, gives `()`.",
        "Loop over the padded shapes with `zip`, and collect sizes in a list. If the first size is "
        "1, take the second. If the second is 1, or they are equal, take the first. Otherwise "
        "raise the error. At the end, turn the list into a tuple.",
    ),
    cases=(
        BROADCAST.gives("equal shapes", (2, 3), (2, 3), to=(2, 3)),
        BROADCAST.gives("a size of 1 in the second shape", (2, 3), (2, 1), to=(2, 3)),
        BROADCAST.gives("a size of 1 in the first shape", (1, 3), (4, 3), to=(4, 3)),
        BROADCAST.gives("the second shape is shorter", (2, 3), (3,), to=(2, 3)),
        BROADCAST.gives("the first shape is shorter", (4,), (2, 3, 4), to=(2, 3, 4)),
        BROADCAST.gives("both shapes are stretched", (5, 1, 4), (3, 1), to=(5, 3, 4)),
        BROADCAST.gives("a scalar", (2, 1), (), to=(2, 1)),
        BROADCAST.gives("a size of 0", (0, 3), (1, 3), to=(0, 3)),
        BROADCAST.gives_tuple((3,), (3,), to=(3,)),
        BROADCAST.refuses("sizes that do not fit", (2,), (3,)),
        BROADCAST.refuses("sizes that would fit only from the left", (2, 3), (2,)),
    ),
)
