"""Removing and inserting dimensions of size 1."""

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import ARRAY_MAKERS, Rule, Shape, error_says

DIM_IGNORED = Mistake(
    "dim-ignored", "`squeeze_shape` drops every 1, even when `dim` names just one dimension."
)
ZERO_IS_NONE = Mistake(
    "zero-is-none",
    "`dim=0` is treated like `dim=None`. Python counts both as false, so test with `is None`.",
)
ALWAYS_DROPS = Mistake(
    "always-drops",
    "`squeeze_shape` drops dimension `dim` whatever its size. That would lose entries.",
)
FIRST_ONE = Mistake(
    "first-one-dropped",
    "`squeeze_shape` drops the first 1 that it finds, not the one at position `dim`. "
    "`list.remove` looks for a value, not for a position.",
)
ZERO_DROPPED = Mistake("zero-dropped", "A size of 0 is dropped too. Only sizes of exactly 1 go.")
NEGATIVE_DIM = Mistake(
    "negative-dim",
    "`squeeze_shape` goes wrong for a negative `dim`. Turn it into a position first, and keep "
    "what `wrap_dim` returns.",
)
SCALAR = Mistake(
    "scalar-indexed", "A scalar's shape has no size to look up. It must come back as `()`."
)
ONE_EARLY = Mistake(
    "old-length",
    "For a negative `dim`, the new 1 lands one place too early. Insert at the position that "
    "`wrap_dim` returns, and give it the `ndim` of the result, which is one more than that of "
    "`shape`.",
)
ONLY_ONE = Mistake("only-one-dropped", "With `dim=None`, only the first 1 goes. All of them must.")
SKIPPED = Mistake(
    "neighbour-skipped",
    "Of two 1s side by side, one stays. A loop skips an item when you remove from the list that it "
    "runs over. Build a new list instead.",
)
NOT_ONE_REFUSED = Mistake(
    "not-one-refused", "A size that is not 1 gives an error. The shape must come back unchanged."
)
NONE_WRAPPED = Mistake(
    "none-as-dim", "`dim` is used as a number while it is None. Deal with `dim is None` first."
)
SHAPE_AS_NDIM = Mistake(
    "shape-as-ndim", "`wrap_dim` gets the shape, but it needs the number of dimensions."
)
ONE_LATE = Mistake(
    "inserted-after", "The new 1 lands after position `dim`. It must be at position `dim` itself."
)
REPLACES = Mistake("size-replaced", "The new 1 replaces a size. All the old sizes must stay.")
OUT_OF_RANGE = Mistake(
    "range-unchecked", "A `dim` that is out of range is accepted. `wrap_dim` checks it for you."
)


def _without_ones(shape: Shape) -> Shape:
    return np.empty(shape).squeeze().shape


def _squeezed(shape: Shape, dim: int | None, always: bool = False) -> Shape:
    if dim is None or (not shape and dim in (0, -1)):
        return _without_ones(shape)
    return tuple(np.delete(shape, dim)) if shape[dim] == 1 or always else shape


def _without_first_one(shape: Shape, dim: int | None) -> Shape:
    right = _squeezed(shape, dim)
    return right if dim is None or right == shape else _squeezed(shape, shape.index(1))


def _skipping(shape: Shape) -> Shape:
    sizes = list(shape)
    for size in sizes:
        if size == 1:
            sizes.remove(1)
    return tuple(sizes)


def _inserted(shape: Shape, position: int) -> Shape:
    return np.expand_dims(np.empty(shape), position).shape


def _replaced(shape: Shape, dim: int) -> Shape:
    after = range(len(shape) + 1)[dim] + 1
    return _inserted(shape, dim)[:after] + shape[after:]


_WRAPPING = {SHAPE_AS_NDIM: error_says("unary -: 'tuple'", "unary -: 'list'")}
SQUEEZED = Rule(
    "squeeze_shape",
    ("shape", "dim"),
    {
        ZERO_IS_NONE: lambda shape, dim: _squeezed(shape, dim or None),
        ALWAYS_DROPS: lambda shape, dim: _squeezed(shape, dim, always=True),
        FIRST_ONE: _without_first_one,
        ONLY_ONE: lambda shape, dim: _squeezed(
            shape, shape.index(1) if dim is None and 1 in shape else dim
        ),
        SKIPPED: lambda shape, dim: _skipping(shape) if dim is None else _squeezed(shape, dim),
        NONE_WRAPPED: error_says("'NoneType' object cannot be", "'NoneType' and", "not NoneType"),
        **_WRAPPING,
    },
    weak_spots={NOT_ONE_REFUSED: lambda shape, dim: dim in range(len(shape)) and shape[dim] != 1},
)
UNSQUEEZED = Rule("unsqueeze_shape", ("shape", "dim"), {REPLACES: _replaced, **_WRAPPING})

SQUEEZE = Piece(
    id="tensors-squeeze",
    title="Squeeze and unsqueeze",
    points=4,
    module="autograd_lib.shapes",
    targets=("squeeze_shape", "unsqueeze_shape"),
    forbids=(*ARRAY_MAKERS, "numpy:squeeze", "numpy:expand_dims"),
    hints=(
        "In `squeeze_shape`, deal with `dim is None` first. In every other case, start by turning "
        "`dim` into a position with `wrap_dim`.",
        "Slices cut a tuple at a position: `shape[:2]` is what comes before position 2, and "
        "`shape[2:]` is the rest. `+` joins tuples, and `(1,)` is a tuple with one item.",
        "A matrix has three places for a new dimension: 0, 1 and 2. So in `unsqueeze_shape`, the "
        "`ndim` that `wrap_dim` needs is that of the result, not that of `shape`.",
    ),
    cases=(
        SQUEEZED.gives("squeeze every 1", (1, 3, 1, 2), None, to=(3, 2)),
        SQUEEZED.gives(
            "squeeze one dimension",
            (1, 3, 1, 2),
            2,
            to=(1, 3, 2),
            mistakes={DIM_IGNORED: (3, 2), NEGATIVE_DIM: (1, 3, 2)},
        ),
        SQUEEZED.gives(
            "squeeze dimension 0", (1, 3, 1), 0, to=(3, 1), mistakes={DIM_IGNORED: (3,)}
        ),
        SQUEEZED.gives(
            "squeeze a size that is not 1", (1, 3), 1, to=(1, 3), mistakes={DIM_IGNORED: (3,)}
        ),
        SQUEEZED.gives(
            "squeeze with a negative dim",
            (1, 3, 1),
            -1,
            to=(1, 3),
            mistakes={NEGATIVE_DIM: cases.when(lambda got, **_: len(got) > 2)},
        ),
        SQUEEZED.gives(
            "a size of 0 stays", (0, 1, 2), None, to=(0, 2), mistakes={ZERO_DROPPED: (2,)}
        ),
        SQUEEZED.gives("squeeze a scalar", (), 0, to=(), mistakes={SCALAR: IndexError}),
        SQUEEZED.gives_tuple((1, 4), 0, to=(4,)),
        SQUEEZED.refuses(
            "squeeze with dim out of range", (1, 3), 2, error=IndexError, if_allowed=OUT_OF_RANGE
        ),
        UNSQUEEZED.gives(
            "unsqueeze at the front", (2, 3), 0, to=(1, 2, 3), mistakes={ONE_LATE: (2, 1, 3)}
        ),
        UNSQUEEZED.gives("unsqueeze at the end", (2, 3), 2, to=(2, 3, 1)),
        UNSQUEEZED.gives(
            "unsqueeze with a negative dim",
            (2, 3),
            -1,
            to=(2, 3, 1),
            mistakes={ONE_EARLY: (2, 1, 3)},
        ),
        UNSQUEEZED.gives("unsqueeze a scalar", (), 0, to=(1,)),
        UNSQUEEZED.refuses(
            "unsqueeze with dim out of range", (2, 3), 3, error=IndexError, if_allowed=OUT_OF_RANGE
        ),
        UNSQUEEZED.gives_tuple((4, 5), 1, to=(4, 1, 5)),
        cases.since(2, SQUEEZED.gives("squeeze a shape of only 1s", (1, 1), None, to=())),
        cases.since(
            2,
            SQUEEZED.gives("squeeze a size of 0", (0, 1), 0, to=(0, 1)),
        ),
        cases.since(
            2,
            SQUEEZED.refuses(
                "squeeze with a negative dim out of range",
                (1, 3),
                -3,
                error=IndexError,
                if_allowed=OUT_OF_RANGE,
            ),
        ),
        cases.since(
            2,
            UNSQUEEZED.gives(
                "unsqueeze with dim -2", (2, 3), -2, to=(2, 1, 3), mistakes={ONE_EARLY: (1, 2, 3)}
            ),
        ),
        cases.since(
            2,
            SQUEEZED.refuses(
                "squeeze a scalar with dim out of range",
                (),
                1,
                error=IndexError,
                if_allowed=OUT_OF_RANGE,
            ),
        ),
        cases.since(2, UNSQUEEZED.gives("unsqueeze with dim -3", (2, 3), -3, to=(1, 2, 3))),
        cases.since(
            2,
            UNSQUEEZED.refuses(
                "unsqueeze with a negative dim out of range",
                (2, 3),
                -4,
                error=IndexError,
                if_allowed=OUT_OF_RANGE,
            ),
        ),
    ),
)
