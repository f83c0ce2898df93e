"""The dtype in which two dtypes are combined."""

import numpy as np

import autograd_lib as torch
from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import error_says

SIZE_FIRST = Mistake(
    "size-before-category",
    "A larger dtype wins over one of a higher category. Compare the categories first: size counts "
    "only when they are the same.",
)
LIKE_NUMPY = Mistake(
    "float-widened",
    "An integer makes a float wider, as it would in NumPy. Here the float dtype stays as it is.",
)
LOWER_CATEGORY = Mistake(
    "lower-category", "The lower category wins, so fractions would be lost. Check your comparison."
)
SIZE_IGNORED = Mistake(
    "size-ignored",
    "Within one category the larger dtype must win, whichever side it is on. Compare `itemsize`.",
)
NO_EXCEPTION = Mistake(
    "signed-and-unsigned",
    "`uint8` with `int8` must give `int16`, in both orders. If you have that rule, this pair never "
    "reaches it: test for the pair before any other `return`, and with dtypes, not strings.",
)
WIDE_EXCEPTION = Mistake(
    "exception-too-wide",
    "`int16` comes out for a pair that is not the exception. It is only for one `uint8` together "
    "with one `int8`.",
)
NO_ORDER = Mistake(
    "dtypes-ordered", "Dtypes have no order, so `>` and `max` need their `category` or `itemsize`."
)
NOT_A_DTYPE = Mistake(
    "not-a-dtype",
    "The result is a dtype's size, category or name. Use those to choose, but return the dtype "
    "itself.",
)


def promotes(kind: str, a: str, b: str, to: str) -> cases.Case:
    """The dtypes named `a` and `b` must give the one named `to`, in both orders."""
    first, second, expected = (getattr(torch, name) for name in (a, b, to))
    loser = second if expected is first else first

    def gives(dtype: torch.dtype) -> cases.when:
        return cases.when(lambda got: dtype is not expected and dtype in got)

    mistakes: dict[Mistake, object] = {
        NOT_A_DTYPE: cases.when(lambda got: any(isinstance(each, int | str) for each in got)),
        NO_ORDER: error_says("between instances of 'dtype'"),
    }
    if expected not in (first, second):
        mistakes[NO_EXCEPTION] = cases.when(lambda got: first in got or second in got)
    else:
        if loser is not torch.int16:
            mistakes[WIDE_EXCEPTION] = gives(torch.int16)
        if first.category == second.category:
            mistakes[SIZE_IGNORED] = gives(loser)
        else:
            mistakes[LOWER_CATEGORY] = (loser, loser)
            if loser.itemsize >= expected.itemsize:
                mistakes[SIZE_FIRST] = gives(loser)
            if (widened := getattr(torch, np.promote_types(a, b).name)) is not loser:
                mistakes[LIKE_NUMPY] = gives(widened)
    code = f"promote_types(torch.{a}, torch.{b}), promote_types(torch.{b}, torch.{a})"
    return cases.value(kind, code, (expected, expected), mistakes=mistakes)


PROMOTE_TYPES = Piece(
    id="tensors-promote-types",
    title="Type promotion",
    points=3,
    module="autograd_lib.dtypes",
    targets=("promote_types",),
    forbids=("numpy:promote_types", "numpy:result_type", "numpy:can_cast"),
    hints=(
        "There are three situations: the one exception, different categories, and the same "
        "category. Give each its own `if`.",
        "`a.category` and `a.itemsize` are ordinary ints, so `>` compares them. Return the dtype "
        "itself, not its category or size. The exception can come in either order.",
    ),
    cases=(
        promotes("the same dtype twice", "float32", "float32", to="float32"),
        promotes("two floats", "float32", "float64", to="float64"),
        promotes("two integers", "uint8", "int64", to="int64"),
        promotes("a small integer and a float", "uint8", "float32", to="float32"),
        promotes("a large integer and a float", "int64", "float32", to="float32"),
        promotes("a bool and an integer", "bool", "uint8", to="uint8"),
        promotes("the exception", "uint8", "int8", to="int16"),
        promotes("one half of the exception, twice", "uint8", "uint8", to="uint8"),
        cases.since(2, promotes("the other half, twice", "int8", "int8", to="int8")),
        cases.since(2, promotes("a signed byte and a wider integer", "int8", "int32", to="int32")),
        cases.since(2, promotes("a bool and a signed byte", "bool", "int8", to="int8")),
        cases.since(2, promotes("a bool and a float", "bool", "float32", to="float32")),
        cases.since(2, promotes("a bool twice", "bool", "bool", to="bool")),
        cases.since(2, promotes("the smallest float", "float16", "int16", to="float16")),
    ),
)
