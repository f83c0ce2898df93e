"""The last step of every in-place operation."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import REFUSED, error_says

NOT_WRITTEN = Mistake(
    "not-written",
    "`target` keeps its old numbers. `name = ...` only gives a local name a new meaning. To change "
    "an array, assign to an index of it.",
)
BACKWARDS = Mistake(
    "copied-backwards", "The numbers go the wrong way: from `target` into `result`."
)
COMBINED = Mistake(
    "combined-again",
    "`result` is added to the old numbers, or multiplied with them. The arithmetic is already "
    "done, so `result` must simply replace them.",
)
NEW_ARRAY = Mistake(
    "array-replaced",
    "`target` is given another array, so the tensors that share its old storage see no change. "
    "Write into the array that it has.",
)
FLAT_COPY = Mistake(
    "writes-to-copy",
    "Nothing changes when `target` is not contiguous. Reshaping such an array makes a copy, and "
    "the numbers go into the copy.",
)
NO_SCALARS = Mistake(
    "scalar-sliced",
    "A scalar has no dimension to slice or loop over. The index `...` fits any shape.",
)
SAME_DTYPE = Mistake(
    "dtype-too-strict",
    "A dtype that fits is refused. Only a higher category is an error; a larger size is not.",
)
EQUAL_REFUSED = Mistake(
    "equal-refused",
    "A result with the very shape and dtype of `target` is refused. Check the comparison above the "
    "line that raised the error: an equal category is allowed.",
)
SHAPE_UNCHECKED = Mistake(
    "shape-unchecked",
    "Shapes that differ must raise RuntimeError, even if they broadcast or hold equally many "
    "entries. Compare the two whole shapes, and not only `numel()`, `dim()` or `len`.",
)
CATEGORY_UNCHECKED = Mistake(
    "category-unchecked",
    "A result of a higher category is accepted, and NumPy silently cuts it down to fit.",
)
NO_CATEGORY = Mistake(
    "no-such-attribute",
    "Only a tensor's dtype has a `category`: `target.dtype`. A tensor has none, and neither has "
    "the dtype of a raw array.",
)
TOO_LATE = Mistake(
    "checked-too-late", "`target` is changed before the error is raised. Check first, then write."
)

_CALL = "write_in_place(target, result)"
_UNREFUSED = cases.when(lambda got, **_: not isinstance(got, RuntimeError))


def writes(
    kind: str, target: Any, result: Any, mistakes: dict[Mistake, Any] | None = None
) -> cases.Case:
    def combined(got: np.ndarray, target: np.ndarray, result: np.ndarray) -> bool:
        return bool(target.any()) and any(
            np.allclose(got, each) for each in (target + result, target * result)
        )

    known = {
        NOT_WRITTEN: lambda target, result: target,
        COMBINED: cases.when(combined),
        NO_CATEGORY: error_says("no attribute 'category'"),
    }
    return cases.value(
        kind,
        f"{_CALL}\ntarget",
        lambda target, result: result.astype(target.dtype),
        changes=("target",),
        mistakes={**known, **(mistakes or {})},
        target=target,
        result=result,
    )


def refuses(kind: str, target: Any, result: Any, if_allowed: Mistake) -> cases.Case:
    return cases.raises(
        kind, _CALL, RuntimeError, mistakes={if_allowed: _UNREFUSED}, target=target, result=result
    )


_PLAIN = np.array([5.0, 6.0, 7.0], np.float32)
_AN_ERROR = cases.when(lambda got, **_: isinstance(got, RuntimeError | TypeError))

INPLACE = Piece(
    id="tensors-inplace",
    title="Writing in place",
    points=6,
    module="autograd_lib.ops.inplace",
    targets=("write_in_place",),
    needs=("tensors-broadcast-shape", "tensors-promote-types"),
    forbids=(
        "autograd_lib:Tensor.__setitem__",
        "autograd_lib.ops.inplace:setitem",
        "autograd_lib.ops.inplace:copy_",
    ),
    hints=(
        "Do the two checks first, each with its own `raise`. One line then does the writing.",
        "Think of Python lists. `b = [1, 2]` makes `b` name a new list, but `b[:] = [1, "
        "2]` changes "
        "the list that `b` already names, and everyone who holds that list sees it.",
        "Assign to an index of `target.array` that means all of its entries. `:` needs at least "
        "one dimension, but `...` works for scalars too. NumPy casts the numbers for you.",
    ),
    cases=(
        writes(
            "a vector",
            np.zeros(3, np.float32),
            _PLAIN,
            {EQUAL_REFUSED: REFUSED, SAME_DTYPE: _PLAIN, NO_SCALARS: _PLAIN},
        ),
        cases.value(
            "only the target changes",
            f"{_CALL}\ntarget, result",
            lambda target, result: (result, result),
            changes=("target",),
            mistakes={
                NOT_WRITTEN: lambda target, result: (target, result),
                BACKWARDS: lambda target, result: (target, target),
            },
            target=np.array([1.0, 2.0]),
            result=np.array([8.0, 3.0]),
        ),
        cases.value(
            "a view sees the change",
            "row = x[0]\nx.mul_(2)\nx, row",
            lambda x: (2 * x, 2 * x[0]),
            changes=("x",),
            mistakes={NEW_ARRAY: lambda x: (2 * x, x[0]), FLAT_COPY: lambda x: (2 * x, 2 * x[0])},
            x=cases.normal(2, 3, dtype=np.float32),
        ),
        cases.value(
            "writing through a transposed view",
            "write_in_place(x.t(), result)\nx",
            lambda x, result: result.T,
            changes=("x",),
            mistakes={FLAT_COPY: lambda x, result: x},
            x=cases.normal(2, 3),
            result=cases.normal(3, 2),
        ),
        writes("a scalar", np.array(1.0), np.array(4.0), {NO_SCALARS: Exception}),
        writes("integers into floats", cases.normal(2), np.array([3, 4]), {SAME_DTYPE: _AN_ERROR}),
        writes(
            "int64 into uint8", np.zeros(2, np.uint8), np.array([3, 4]), {SAME_DTYPE: _AN_ERROR}
        ),
        refuses("a larger result", cases.normal(3), cases.normal(2, 3), SHAPE_UNCHECKED),
        refuses("a smaller result", cases.normal(2, 3), cases.normal(3), SHAPE_UNCHECKED),
        refuses("floats into integers", np.array([1, 2]), np.array([0.5, 1.5]), CATEGORY_UNCHECKED),
        refuses(
            "integers into bools", np.array([True, False]), np.array([2, 3]), CATEGORY_UNCHECKED
        ),
        cases.value(
            "a refused write changes nothing",
            """
            try:
                write_in_place(target, torch.tensor([0.5, 0.5]))
            except RuntimeError:
                pass
            target.add_(10)
            """,
            np.array([11, 12]),
            changes=("target",),
            mistakes={TOO_LATE: np.array([10, 10])},
            target=np.array([1, 2]),
        ),
        cases.since(
            2,
            writes(
                "a wider float", np.zeros(2, np.float32), cases.normal(2), {SAME_DTYPE: _AN_ERROR}
            ),
        ),
        cases.since(
            2,
            writes(
                "a bool result", np.array([5, 6]), np.array([True, False]), {SAME_DTYPE: _AN_ERROR}
            ),
        ),
        cases.since(2, writes("a target that holds inf", np.array([np.inf, 1.0]), cases.normal(2))),
        cases.since(
            2, refuses("a row for a vector", cases.normal(2), cases.normal(1, 2), SHAPE_UNCHECKED)
        ),
        cases.since(
            2,
            refuses(
                "a column for a matrix", cases.normal(2, 3), cases.normal(2, 1), SHAPE_UNCHECKED
            ),
        ),
        cases.since(
            2, refuses("float32 into int64", np.array([1, 2]), _PLAIN[:2], CATEGORY_UNCHECKED)
        ),
    ),
)
