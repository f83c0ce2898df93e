"""The -1 in the shape of a view."""

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import ARRAY_MAKERS, REFUSED, Rule

MINUS_ONE_COUNTED = Mistake(
    "minus-one-counted",
    "The missing size comes out negative. The -1 only marks a place: leave it out of the product.",
)
NOT_REPLACED = Mistake(
    "not-replaced", "The -1 is still in the result. A tuple cannot be changed, so build a new one."
)
REMAINDER = Mistake(
    "remainder-ignored",
    "The other sizes do not divide `numel`, and the remainder is thrown away. That "
    "must be an error.",
)
COUNT_UNCHECKED = Mistake(
    "count-unchecked", "A shape with no -1 must be checked too: it has to hold exactly `numel`."
)
TWO_UNKNOWNS = Mistake(
    "two-unknowns", "A shape with more than one -1 is accepted, but it has no single meaning."
)
NEGATIVE_SIZE = Mistake(
    "negative-size", "A size below -1 is accepted. Only -1 has a meaning; the others are errors."
)
DIVIDES_BY_ZERO = Mistake(
    "divides-by-zero",
    "The code divides by 0 when one of the sizes is 0. Deal with that before any `//` or `%`.",
)
ZERO_REFUSED = Mistake(
    "zero-refused", "A tensor with no entries is refused. A 0 is an error only beside a -1."
)
FIT_REFUSED = Mistake(
    "fit-refused",
    "A shape is refused although its -1 can be filled in. Look at the test that raised the error: "
    "`numel` must be a multiple of the product of the other sizes, without the -1.",
)

VIEW = Rule("view_shape", ("numel", "shape"), {})
FILLING = {
    MINUS_ONE_COUNTED: cases.when(lambda got, **_: min(got) < -1),
    NOT_REPLACED: cases.when(lambda got, shape, **_: tuple(got) == shape),
    FIT_REFUSED: REFUSED,
}
DIVIDING = {DIVIDES_BY_ZERO: cases.when(lambda got, **_: isinstance(got, ZeroDivisionError))}
EMPTY = {**DIVIDING, ZERO_REFUSED: REFUSED}

VIEW_SHAPE = Piece(
    id="tensors-view-shape",
    title="The -1 of a view",
    points=10,
    practice=True,
    module="autograd_lib.shapes",
    targets=("view_shape",),
    forbids=(*ARRAY_MAKERS, "numpy:arange", "numpy:reshape"),
    hints=(
        "Refuse the shapes that make no sense first: `shape.count(-1)` helps. Then treat a shape "
        "with a -1 and a shape without one separately.",
        "Multiply all the sizes except the -1. With no -1, that product must equal `numel`.",
        "With a -1, the product must not be 0, and must divide `numel` with no remainder "
        "(`%`). The "
        "missing size is the quotient. Use `//`, which gives an int.",
    ),
    cases=(
        VIEW.gives("no -1", 6, (2, 3), to=(2, 3), mistakes={ZERO_REFUSED: (2, 3)}),
        VIEW.gives("only a -1", 6, (-1,), to=(6,), mistakes=FILLING),
        VIEW.gives("a -1 at the front", 12, (-1, 4), to=(3, 4), mistakes=FILLING),
        VIEW.gives("a -1 in the middle", 30, (2, -1, 3), to=(2, 5, 3), mistakes=FILLING),
        VIEW.gives("a scalar", 1, (), to=()),
        VIEW.gives("no entries, and no -1", 0, (0, 3), to=(0, 3), mistakes=EMPTY),
        VIEW.gives("no entries, and a -1", 0, (-1, 3), to=(0, 3), mistakes=EMPTY | FILLING),
        VIEW.gives_tuple(8, (2, -1), to=(2, 4)),
        VIEW.refuses("a shape that is too small", 12, (2, 3), if_allowed=COUNT_UNCHECKED),
        VIEW.refuses("a shape that is too large", 6, (2, 4), if_allowed=COUNT_UNCHECKED),
        VIEW.refuses("sizes that do not divide", 7, (2, -1), if_allowed=REMAINDER),
        VIEW.refuses("more than one -1", 3, (-1, 3, -1), if_allowed=TWO_UNKNOWNS),
        VIEW.refuses("sizes below -1", 4, (-2, -2), if_allowed=NEGATIVE_SIZE),
        VIEW.refuses("a -1 beside a 0", 0, (0, -1), mistakes=DIVIDING),
    ),
)
