"""The shape that two shapes broadcast to."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product, zip_longest
from operator import mul
from typing import Any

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
ZERO_REFUSED = Mistake(
    "zero-refused", "1 against 0 is refused, but it gives 0. The 1 need not be the smaller size."
)
UNCHECKED = Mistake(
    "no-error",
    "Sizes that do not fit give a result. They must raise RuntimeError. If you have a line for "
    "that, does it start with `raise`, and can it be reached? `x or y == 1` does not mean "
    "`x == 1 or y == 1`.",
)
WHOLE_TUPLES = Mistake(
    "whole-shape",
    "The result is one of the two shapes, as `max(a, b)` would pick it. Each size of the result "
    "must be chosen by itself, from one pair of sizes.",
)
LONGER_WINS = Mistake(
    "whole-shape",
    "The result is simply the longer shape, or the first. But a 1 in either shape can be "
    "stretched, so each pair of sizes must be compared.",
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
ONE_WINS = Mistake(
    "one-wins", "Where a 1 meets another size, the result has the 1. It must have the other size."
)
MULTIPLIED = Mistake(
    "multiplied", "The two sizes are multiplied. That works if one is 1, but equal sizes must stay."
)
TOO_LONG = Mistake(
    "too-long",
    "The result has more sizes than the longer shape. Either too many 1s are filled in, or one "
    "pair adds two sizes, as when two `if`s are both true and the second should be an `elif`.",
)
_ONE_SIDED = "A size of 1 is stretched only when it is in `{}`. The rule treats both shapes alike."


def _with_slips(slips: Sequence[Mistake], a: Shape, b: Shape) -> Shape | type[Exception]:
    """What an answer gives that has all of these mistakes."""
    if NOT_PADDED in slips and len(a) != len(b):
        return Exception
    way = 1 if LEFT_ALIGNED in slips else -1
    pairs = list(zip_longest(a[::way], b[::way], fillvalue=1))
    if EXTRA_DROPPED in slips:
        pairs = pairs[: min(len(a), len(b))]
    if UNCHECKED not in slips and any(len(set(pair) - {1}) > 1 for pair in pairs):
        return Exception
    if ZERO_REFUSED in slips and any(set(pair) == {0, 1} for pair in pairs):
        return Exception
    sizes = [max(x, y) if LARGER_WINS in slips else y if x == 1 else x for x, y in pairs]
    return tuple(sizes[:: -way if BACKWARDS in slips else way])


def _slip_models() -> Iterator[tuple[Mistake, Any]]:
    """A first try often has several mistakes, so every mixture is modelled, the smallest first."""
    choices = product(
        (None, BACKWARDS),
        (None, LEFT_ALIGNED),
        (None, EXTRA_DROPPED, NOT_PADDED),
        (None, LARGER_WINS, ZERO_REFUSED),
        (None, UNCHECKED),
    )
    mixtures = [list(filter(None, chosen)) for chosen in choices if any(chosen)]
    for slips in sorted(mixtures, key=len):
        text = " Also: ".join(slip.text for slip in slips)
        yield Mistake(slips[0].id, text), partial(_with_slips, slips)


def _stretching_only(free: Shape, fixed: Shape) -> Shape | type[Exception]:
    shape = np.broadcast_shapes(free, fixed)
    return shape if shape == (1,) * (len(free) - len(fixed)) + fixed else Exception


def _paired(choose: Callable[[int, int], int], a: Shape, b: Shape) -> Shape:
    length = len(np.broadcast_shapes(a, b))
    return tuple(map(choose, (*[1] * length, *a)[len(a) :], (*[1] * length, *b)[len(b) :]))


def _padded_once(a: Shape, b: Shape) -> Shape:
    length = min(len(a), len(b)) + (len(a) != len(b))
    return np.broadcast_shapes(*(x[:length] if len(x) >= length else (1, *x) for x in (a, b)))


BROADCAST = Rule(
    "broadcast_shapes",
    ("a", "b"),
    {
        **dict(_slip_models()),
        WHOLE_TUPLES: lambda a, b: max(a, b),
        LONGER_WINS: lambda a, b: max(a, b, key=len),
        ONE_WINS: partial(_paired, lambda x, y: 1 if 1 in (x, y) else x),
        MULTIPLIED: partial(_paired, mul),
        Mistake(PADDED_ONCE.id, f"{PADDED_ONCE.text} Count how many are missing."): _padded_once,
        Mistake(SCALAR.id, "Two scalars give `()`, since there is no size to compare."): (
            lambda a, b: np.broadcast_shapes(a, b) or (1,)
        ),
        TOO_LONG: cases.when(lambda got, a, b: len(got) > max(len(a), len(b)) > 0),
        STOPS_EARLY: cases.when(lambda got, a, b: len(got) == 1 < min(len(a), len(b))),
        Mistake("one-sided", _ONE_SIDED.format("a")): lambda a, b: _stretching_only(a, b),
        Mistake("one-sided", _ONE_SIDED.format("b")): lambda a, b: _stretching_only(b, a),
    },
    weak_spots={
        SCALAR: lambda a, b: () in (a, b),
        PADDED_ONCE: lambda a, b: abs(len(a) - len(b)) > 1,
    },
)

refuses = partial(BROADCAST.refuses, if_allowed=UNCHECKED)

BROADCAST_SHAPE = Piece(
    id="tensors-broadcast-shape",
    title="The broadcast shape",
    points=8,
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
        refuses("sizes that do not fit", (2,), (3,)),
        BROADCAST.refuses("sizes that would fit only from the left", (2, 3), (2,)),
        cases.since(2, BROADCAST.gives("both are scalars", (), (), to=())),
        cases.since(2, BROADCAST.gives("the first shape is a scalar", (), (4, 1), to=(4, 1))),
        cases.since(2, BROADCAST.gives("1 against 0", (2, 1), (0,), to=(2, 0))),
        cases.since(2, refuses("0 against 3", (0,), (3,))),
        cases.since(2, refuses("4 against 2, in the middle", (3, 4, 5), (3, 2, 5))),
        cases.since(2, refuses("2 against 4", (2, 5), (4, 5))),
    ),
)
