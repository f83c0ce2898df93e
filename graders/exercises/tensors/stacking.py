"""Joining tensors along a new dimension."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import ANY_ERROR, OWN_REFUSAL, RAW_ARRAYS, error_says
from graders.exercises.tensors.marking import MARKING

NO_NEW_DIM = Mistake(
    "no-new-dim",
    "The tensors are joined along a dimension that they already have. Each one needs a new "
    "dimension first. Note that `unsqueeze` returns a new tensor, and does not change the old one.",
)
DIM_IGNORED = Mistake("dim-ignored", "The new dimension is always the first, whatever `dim` says.")
TWO_DIMS = Mistake(
    "dims-differ",
    "The new dimension is inserted in one place, but the tensors are joined along another.",
)
RESHAPED = Mistake(
    "reshaped",
    "The shape is right, but the entries are in the wrong places. `view` and `reshape` keep the "
    "order of the storage, so they cannot move a dimension.",
)
SWAPPED = Mistake(
    "dims-swapped",
    "The new dimension is in the right place, but the old ones have changed their order. "
    "`transpose` swaps two dimensions. Make the new one where it belongs instead.",
)
NEGATIVE_DIM = Mistake(
    "negative-dim",
    "The code goes wrong only for a negative `dim`. It counts from the end of the result, which "
    "has one dimension more than the inputs.",
)
JOINED_FIRST = Mistake(
    "joined-first",
    "The tensors are joined first, and the new dimension comes too late. Each tensor needs it "
    "before `cat`.",
)
LIST_AS_TENSOR = Mistake(
    "list-as-tensor", "`tensors` is a list, which has no tensor methods. Use them on each item."
)
TENSORS_COMPARED = Mistake(
    "tensor-as-condition",
    "A tensor is used as a condition. Compare the tensors' `shape`, and not their entries.",
)
GOOD_INPUT_REFUSED = Mistake(
    "good-input-refused",
    "Your own test refuses tensors that have one shape. Print what it compares. (`x.size` without "
    "`()` is a method, and not the shape.)",
)
SHAPES_UNCHECKED = Mistake(
    "shapes-unchecked",
    "Shapes that differ must raise RuntimeError, but another error comes first. Compare the shapes "
    "before you do anything else.",
)
EMPTY_LIST = Mistake(
    "empty-list",
    "An empty list or tuple must raise RuntimeError. Test its `len` before you use it.",
)


def stacks(kind: str, dim: int, **tensors: Any) -> cases.Case:
    def model(join: Any) -> Any:
        return lambda **arrays: join(list(arrays.values()))

    def mismatched(parts: Sequence[np.ndarray], new: int, along: int) -> np.ndarray:
        return np.concatenate([np.expand_dims(part, new) for part in parts], along)

    expected = model(lambda parts: np.stack(parts, dim))
    mistakes = {
        NO_NEW_DIM: model(lambda parts: np.concatenate(parts, dim)),
        DIM_IGNORED: model(np.stack),
        TWO_DIMS: model(lambda parts: mismatched(parts, 0, dim)),
        Mistake(TWO_DIMS.id, f"{TWO_DIMS.text} Does `cat` get your `dim`?"): model(
            lambda parts: mismatched(parts, dim, 0)
        ),
        Mistake(TWO_DIMS.id, f"{TWO_DIMS.text} Does `unsqueeze` get your `dim`?"): model(
            lambda parts: mismatched(parts, -1, dim)
        ),
        RESHAPED: model(lambda parts: np.stack(parts).reshape(np.stack(parts, dim).shape)),
        SWAPPED: model(lambda parts: np.stack(parts).swapaxes(0, dim)),
        NEGATIVE_DIM: ANY_ERROR if dim < 0 else expected,
        Mistake(NEGATIVE_DIM.id, f"{NEGATIVE_DIM.text} Yours lands one place early."): model(
            lambda parts: np.stack(parts, dim - (dim < 0))
        ),
        JOINED_FIRST: model(lambda parts: np.expand_dims(np.concatenate(parts, dim), dim)),
        LIST_AS_TENSOR: error_says("'list' object has no attribute"),
        TENSORS_COMPARED: error_says("Boolean value of Tensor"),
        GOOD_INPUT_REFUSED: OWN_REFUSAL,
    }
    code = f"stack([{', '.join(tensors)}], dim={dim})"
    return cases.value(kind, code, expected, mistakes=mistakes, **tensors)


def refuses_empty(kind: str, code: str) -> cases.Case:
    another_error = cases.when(lambda got: isinstance(got, ValueError | IndexError))
    return cases.raises(kind, code, RuntimeError, mistakes={EMPTY_LIST: another_error})


def whole(*shape: int) -> Any:
    return cases.integers(*shape, low=0, high=100)


STACK = Piece(
    id="tensors-stack",
    title="Stack from cat",
    points=5,
    module="autograd_lib.ops.joining",
    targets=("stack",),
    needs=("tensors-squeeze",),
    forbids=tuple(
        f"numpy:{name}" for name in ("stack", "vstack", "hstack", "dstack", "column_stack")
    ),
    hints=(
        "`cat` needs a dimension that is already there. Which of your own operations makes one?",
        "Two tensors of shape `(3,)` stack to `(2, 3)`. So do two of shape `(1, 3)` under `cat`. "
        "Give every tensor a dimension of size 1 at `dim`, and join them along that same `dim`.",
    ),
    cases=(
        stacks("two vectors as rows", 0, a=whole(3), b=whole(3)),
        stacks("two vectors as columns", 1, a=np.array([1, 2, 3]), b=np.array([4, 5, 6])),
        stacks("one tensor", 0, a=cases.normal(2, dtype=np.float32)),
        stacks("scalars", 0, a=cases.normal(), b=cases.normal(), c=cases.normal()),
        stacks("a negative dim", -1, a=whole(2, 3), b=whole(2, 3)),
        stacks("three matrices, in the middle", 1, a=whole(2, 4), b=whole(2, 4), c=whole(2, 4)),
        cases.value(
            "only tensor operations are used",
            f"{MARKING}result = stack([a.requires_grad_(), b])\nresult, result.requires_grad",
            lambda a, b: (np.stack([a, b]), True),
            mistakes={RAW_ARRAYS: lambda a, b: (np.stack([a, b]), False)},
            a=cases.normal(2),
            b=cases.normal(2),
        ),
        cases.value(
            "the list stays as it was",
            "tensors = [a, b]\nstack(tensors), tensors",
            lambda a, b: (np.stack([a, b]), [a, b]),
            mistakes={
                Mistake(
                    "input-changed", "The caller's list is changed. Build a new list instead."
                ): lambda a, b: (np.stack([a, b]), [a[None], b[None]])
            },
            a=whole(2),
            b=whole(2),
        ),
        cases.raises("shapes that differ", "stack([a, b])", RuntimeError, a=whole(2), b=whole(3)),
        cases.raises(
            "different numbers of dimensions",
            "stack([a, b], dim=2)",
            RuntimeError,
            mistakes={SHAPES_UNCHECKED: cases.when(lambda got, **_: isinstance(got, IndexError))},
            a=whole(2, 3),
            b=whole(3),
        ),
        refuses_empty("an empty list", "stack([])"),
        cases.since(2, refuses_empty("an empty tuple", "stack(())")),
        cases.since(2, stacks("dim -2", -2, a=whole(2, 3), b=whole(2, 3))),
        cases.since(2, stacks("matrices, at the end", 2, a=whole(2, 3), b=whole(2, 3))),
        cases.since(
            2,
            cases.value(
                "a tuple of tensors",
                "stack((a, b))",
                lambda a, b: np.stack([a, b]),
                a=whole(2),
                b=whole(2),
            ),
        ),
        cases.since(
            2,
            cases.raises(
                "only the last shape differs",
                "stack([a, a, b])",
                RuntimeError,
                a=whole(2, 3),
                b=whole(3, 2),
            ),
        ),
    ),
)
