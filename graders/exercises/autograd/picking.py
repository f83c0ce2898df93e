"""The backward rules of ops that let some entries through: clamp and indexing."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.autograd.common import (
    AMBIGUOUS,
    AS_CONDITION,
    ENGINE,
    NESTED_PASS,
    refused_shape,
    rule,
    true_gradients,
)

BOUND_LEFT_OUT = Mistake(
    "on-the-bound", "An entry that lies exactly on a bound gets 0. It should get its gradient."
)
NO_UPPER = Mistake("upper-bound-ignored", "Entries above the upper bound still get a gradient.")
NO_LOWER = Mistake("lower-bound-ignored", "Entries below the lower bound still get a gradient.")
NO_MASK = Mistake(
    "nothing-masked",
    "Every entry gets its gradient, also those outside the bounds. An entry must meet both "
    "conditions, and it is the input that counts, not the clamped result.",
)
INVERTED = Mistake(
    "mask-inverted", "The gradient passes outside the bounds, and is stopped between them."
)
GRADIENT_CLAMPED = Mistake(
    "gradient-clamped",
    "The upstream gradient itself is held against the bounds. Its size does not matter: only `x` "
    "decides where it passes.",
)
MASK_OF_GRADIENT = Mistake(
    "mask-of-gradient",
    "The mask compares `grad` with the bounds. It was `x` that was clamped, so `x` decides where "
    "the gradient passes.",
)
INPUT_PASSES = Mistake(
    "input-passes",
    "The mask is right, but it lets `x` through. A backward rule passes on the upstream gradient.",
)
JOINED_NUMBERS = Mistake(
    "parentheses",
    "`&` or `|` is used on numbers, not on masks. Python does both before it compares, and "
    "after it multiplies. Put parentheses around each comparison, and around the joined mask.",
)
_CLAMP_SLIPS: dict[Mistake, Any] = {
    NO_UPPER: lambda x, grad, low, high: grad * (low <= x),
    NO_LOWER: lambda x, grad, low, high: grad * (x <= high),
    NO_MASK: lambda x, grad, low, high: grad,
    INVERTED: lambda x, grad, low, high: grad * ((x < low) | (high < x)),
    GRADIENT_CLAMPED: lambda x, grad, low, high: np.clip(grad, low, high),
    MASK_OF_GRADIENT: lambda x, grad, low, high: grad * (low <= grad) * (grad <= high),
    INPUT_PASSES: lambda x, grad, low, high: x * (low <= x) * (x <= high),
}


def clamp(kind: str, x: Any, order: int = 1, **bounds: float) -> cases.Case:
    """The gradient of a clamp to the bounds `min` and `max`. No entry of `x` may be on one."""
    low, high = bounds.get("min", -np.inf), bounds.get("max", np.inf)

    def predicted(slip: Any) -> Any:
        return lambda x, upstream: {"x": slip(x, upstream, low, high)}

    mistakes = {mistake: predicted(slip) for mistake, slip in _CLAMP_SLIPS.items()}
    mistakes[AS_CONDITION] = AMBIGUOUS
    mistakes[JOINED_NUMBERS] = cases.when(lambda got, **inputs: "need bools" in str(got))
    code = f"x.clamp({', '.join(f'{name}={bound}' for name, bound in bounds.items())})"
    return rule(kind, code, lambda x: np.clip(x, low, high), mistakes, order, x=x)


def on_the_bounds(kind: str, low: float, high: float) -> cases.Case:
    """Finite differences cannot judge a corner, so the expected gradient is written out."""

    def wrong_only_on_a_bound(got: np.ndarray, x: np.ndarray, upstream: np.ndarray) -> bool:
        return np.allclose(got[::2], [0, upstream[2], 0]) and not got[1::2].all()

    return cases.value(
        kind,
        f"x.requires_grad_().clamp({low}, {high}).backward(upstream)\nx.grad",
        lambda x, upstream: upstream * np.array([0, 1, 1, 1, 0]),
        mistakes={BOUND_LEFT_OUT: cases.when(wrong_only_on_a_bound)},
        x=np.array([low - 1, low, (low + high) / 2, high, high + 1], float),
        upstream=cases.normal(5),
    )


CLAMP = Piece(
    id="autograd-clamp",
    title="The backward rule of clamp",
    points=5,
    practice=True,
    module="autograd_lib.ops.comparisons",
    targets=("Clamp.backward",),
    needs=(*ENGINE, "autograd-unbroadcast", "autograd-mul"),
    forbids=NESTED_PASS,
    hints=(
        "The local derivative is 1 or 0 for each entry. Which comparisons of `x` tell you which?",
        "Make one mask for each bound, true also on the bound itself, and join them with `&`. "
        "Keep `grad` where the joined mask is true.",
    ),
    cases=(
        clamp("a lower bound", np.array([-1.5, 0.5, 2.0, -0.2]), min=0),
        clamp("an upper bound", np.array([-1.5, 0.5, 2.0, 1.2]), max=1),
        clamp(
            "both bounds, on a square matrix", np.array([[-2.0, -0.5], [1.5, 3.0]]), min=-1, max=2
        ),
        on_the_bounds("entries exactly on a bound", 0, 2),
        clamp("float32", cases.distinct(2, 3, dtype=np.float32), min=-1, max=0.5),
        clamp("second derivative", cases.distinct(5), order=2, min=-0.5, max=1),
    ),
)

OVERWRITTEN = Mistake(
    "overwritten",
    "An entry that is picked several times gets only one of its gradients. They must add up, which "
    "neither `put_at` nor `+=` does.",
)
RESULT_DROPPED = Mistake(
    "result-dropped",
    "The gradient is zero everywhere. `put_at` and `add_at` do not change their argument: they "
    "return a new tensor.",
)
NOT_FROM_ZERO = Mistake(
    "not-from-zero", "An entry that was not picked gets a gradient of 1. It should get 0."
)
PICKED_SHAPE = Mistake(
    "shape-of-grad",
    "The result has the shape of `grad`, which holds only the picked entries. The gradient needs "
    "a place for every entry of `x`, so start from a tensor of `input_shape`.",
)


def picked(kind: str, text: str, index: Any, x: Any, order: int = 1) -> cases.Case:
    """The gradient of `x[text]`, where `text` is how `index` is written."""

    def forward(x: np.ndarray) -> Any:
        return x[index]

    def overwritten(x: np.ndarray, upstream: np.ndarray) -> dict[str, np.ndarray]:
        gradient = np.zeros_like(x)
        gradient[index] = upstream
        return {"x": gradient}

    mistakes = {
        OVERWRITTEN: overwritten,
        PICKED_SHAPE: refused_shape(lambda shape, x, upstream: shape == upstream.shape),
        RESULT_DROPPED: lambda x, upstream: {"x": np.zeros_like(x)},
        NOT_FROM_ZERO: lambda x, upstream: {"x": true_gradients(forward)(upstream, x=x)["x"] + 1},
    }
    return rule(kind, f"x[{text}]", forward, mistakes, order, x=x)


INDEX = Piece(
    id="autograd-index",
    title="The backward rule of indexing",
    points=6,
    practice=True,
    module="autograd_lib.ops.indexing",
    targets=("Index.backward",),
    needs=ENGINE,
    forbids=NESTED_PASS,
    hints=(
        "Start with the gradient that `x` would have if nothing was picked. Which shape and which "
        "dtype does it have?",
        "Bring `grad` into those zeros at `index`. Only one of the two helpers is right when an "
        "index repeats. Return what the helper returns.",
    ),
    cases=(
        picked("a slice", "1:3", np.s_[1:3], cases.normal(4)),
        picked("one entry", "2", 2, cases.normal(3)),
        picked("an entry that is picked twice", "[0, 2, 0]", [0, 2, 0], cases.normal(3)),
        picked("a column of a square matrix", ":, 1", np.s_[:, 1], cases.normal(2, 2)),
        picked("one entry of each row", "[0, 1], [2, 0]", ([0, 1], [2, 0]), cases.normal(2, 3)),
        picked("a mask", "torch.tensor([True, False, True])", [True, False, True], cases.normal(3)),
        picked("repeated rows in float32", "[1, 1]", [1, 1], cases.normal(3, 2, dtype=np.float32)),
        picked("second derivative", "[1, 0, 1]", [1, 0, 1], cases.normal(3), order=2),
    ),
)
