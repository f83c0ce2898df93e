"""The gradient, measured by central differences."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.tensors.common import error_says

NOT_LIKE_X = Mistake(
    "dtype",
    "The slopes are right, but they must be in a tensor with the dtype of `x`. `zeros_like(x)` "
    "makes one. `torch.zeros` and `torch.tensor` give `float32`, and `np.zeros` gives no tensor.",
)
ONE_SIDED = Mistake(
    "one-sided",
    "This compares a moved `x` with `x` itself. A central difference steps to both sides, which is "
    "far more exact.",
)
HALF_DISTANCE = Mistake(
    "distance", "Every slope is twice too large. How far apart are the two points that you compare?"
)
PRECEDENCE = Mistake(
    "precedence",
    "The difference is multiplied by `eps`, not divided by it. Python reads `a / 2 * eps` as "
    "`(a / 2) * eps`.",
)
NOT_DIVIDED = Mistake(
    "not-divided", "This is the change in `f`. Divide it by the distance between the two points."
)
SET_TO_STEP = Mistake(
    "set-to-step",
    "The entry is set to `eps` and to `-eps`. It must move by that much from its value.",
)
AT_ZERO = Mistake(
    "at-zero", "The slopes are measured at 0. The two points must start as copies of `x`."
)
WHOLE_ROWS = Mistake(
    "whole-rows",
    "A whole row is moved at once. `range(len(x))` counts only along dimension 0, but "
    "`np.ndindex(x.shape)` gives the index of every entry.",
)
DRIFTS = Mistake(
    "not-exactly-restored",
    "The slopes are right, but `x` is not exactly as it was. Adding a step and subtracting it "
    "rounds. Work on a `clone()`, or put back the very number that was there.",
)
ALL_AT_ONCE = Mistake(
    "all-at-once", "All entries are moved together. Each slope needs its own entry moved, alone."
)
NOT_RESET = Mistake(
    "not-reset",
    "The first slope is right, but an entry that was moved is still moved when the next one is "
    "measured. Each measurement must start from `x`.",
)
SAME_POINT = Mistake(
    "same-point",
    "Every slope is 0: `f` sees the same numbers twice, or no slope is stored. `above = x` makes "
    "no copy, but `x.clone()` does. And `above[index] + eps` changes nothing without an `=`.",
)
NO_STEP_DOWN = Mistake(
    "no-step-down",
    "The lower point is `x` itself, not a step below it. One step down from the upper point only "
    "leads back to the start. Note that `old = x[index]` is a view, which changes with `x`; "
    "`.item()` gives a number that stays.",
)
ENTRY_ALONE = Mistake(
    "entry-alone",
    "`f` sees only the moved entry. It needs the whole tensor, with all the other entries as they "
    "are in `x`.",
)
ONE_ENTRY = Mistake(
    "one-entry",
    "Only one slope is filled in, and the others stay 0. Check the indentation: storing a slope "
    "belongs inside the loop, and `return` belongs after it.",
)
EPS_IGNORED = Mistake("eps-ignored", "The step is always tiny, whatever `eps` the caller gives.")
FLAT_COPY = Mistake(
    "writes-to-copy",
    "The slopes are 0 when `x` is not contiguous. `reshape` then makes a copy, so a change to that "
    "copy never reaches `f`.",
)
NO_VIEW = Mistake(
    "not-contiguous", "`view` fails when `x` is not contiguous. A `clone()` of it is."
)

Function = Callable[[np.ndarray], Any]


def _slopes(
    f: Function, x: np.ndarray, eps: float, up: int = 1, down: int = 1, together: bool = False
) -> np.ndarray:
    """The slope between `up` steps above `x` and `down` steps below it, along each entry."""
    ways = np.ones((x.size, x.size)) if together else np.eye(x.size)
    steps = eps * ways.reshape(x.size, *x.shape)
    rises = [np.sum(f(x + up * step) - f(x - down * step)) for step in steps]
    return (np.reshape(rises, x.shape) / ((up + down) * eps)).astype(x.dtype)


def _slopes_from_zero(f: Function, x: np.ndarray, eps: float) -> np.ndarray:
    """Each slope is measured where its own entry is 0, and the others are as in `x`."""
    others = 1 - np.eye(x.size).reshape(x.size, *x.shape)
    return np.reshape([_slopes(f, x * kept, eps).flat[i] for i, kept in enumerate(others)], x.shape)


def _slopes_of_rows(f: Function, x: np.ndarray, eps: float) -> np.ndarray:
    slopes = np.zeros_like(x)
    for row in range(len(x)):
        step = np.zeros_like(x)
        step[row] = eps
        slopes[row] = np.sum(f(x + step) - f(x - step)) / (2 * eps)
    return slopes


def _only_first_is_right(got: np.ndarray, f: Function, x: np.ndarray, eps: float) -> bool:
    close = np.isclose(got, _slopes(f, x, eps)).ravel()
    return bool(got.shape == x.shape and close[0] and not close[1:].any() and got.ravel()[1:].all())


def _one_is_filled(got: np.ndarray, f: Function, x: np.ndarray, eps: float) -> bool:
    filled, right = got != 0, _slopes(f, x, eps)
    return filled.sum() == 1 < np.count_nonzero(right) and np.allclose(got[filled], right[filled])


def _sees_entries_alone(got: np.ndarray, f: Function, x: np.ndarray, eps: float) -> bool:
    alone = np.reshape([_slopes(f, np.array(entry), eps) for entry in x.flat], x.shape)
    return np.allclose(got, alone) and not np.allclose(got, _slopes(f, x, eps))


def measures(kind: str, text: str, f: Function, x: Any, eps: float) -> cases.Case:
    """`text` is `f` as a function of the tensor `t`. A large `eps` tells the formulas apart."""
    mistakes = {
        NOT_LIKE_X: _slopes,
        ONE_SIDED: partial(_slopes, down=0),
        Mistake(ONE_SIDED.id, f"{ONE_SIDED.text} The step up is missing."): partial(_slopes, up=0),
        HALF_DISTANCE: lambda f, x, eps: 2 * _slopes(f, x, eps),
        PRECEDENCE: lambda f, x, eps: eps**2 * _slopes(f, x, eps),
        NOT_DIVIDED: lambda f, x, eps: 2 * eps * _slopes(f, x, eps),
        ALL_AT_ONCE: partial(_slopes, together=True),
        SET_TO_STEP: _slopes_from_zero,
        AT_ZERO: lambda f, x, eps: _slopes(f, np.zeros_like(x), eps),
        WHOLE_ROWS: _slopes_of_rows,
        NO_STEP_DOWN: lambda f, x, eps: _slopes(f, x, eps, down=0) / 2,
        ENTRY_ALONE: cases.when(_sees_entries_alone),
        ONE_ENTRY: cases.when(_one_is_filled),
        SAME_POINT: lambda f, x, eps: np.zeros_like(x),
        EPS_IGNORED: cases.when(
            lambda got, f, x, eps: (
                got.dtype == x.dtype
                and np.allclose(got, _slopes(f, x.astype(float), 1e-6), 1e-6)
                and not np.allclose(got, _slopes(f, x, eps))
            )
        ),
        NOT_RESET: cases.when(
            lambda got, f, x, eps: x.size > 2 and _only_first_is_right(got, f, x, eps)
        ),
    }
    return cases.value(
        kind,
        "numerical_gradient(f, x, eps)",
        _slopes,
        mistakes=mistakes,
        f=cases.code(f"lambda t: {text}", f),
        x=x,
        eps=eps,
    )


def cubes(kind: str, x: Any, eps: float) -> cases.Case:
    return measures(kind, "(t * t * t).sum()", lambda t: (t**3).sum(), x, eps)


NUMERICAL_GRADIENT = Piece(
    id="tensors-numerical-gradient",
    title="The numerical gradient",
    points=11,
    module="autograd_lib.numerical",
    targets=("numerical_gradient",),
    needs=("tensors-broadcast-shape", "tensors-promote-types"),
    forbids=(
        "autograd_lib.autograd:backward",
        "autograd_lib.autograd:grad",
        "numpy:gradient",
    ),
    hints=(
        "Make a tensor of zeros for the result. Then loop over every index, and fill in one slope "
        "at a time.",
        "For each index you need two new tensors: `x` with that entry a little higher, "
        "and `x` with "
        "it a little lower. Start from fresh copies each time, so that `x` never changes.",
        r"The slope for entry $i$ is $\big(f(x + \epsilon e_i) - f(x - \epsilon e_i)\big) / "
        r"(2\epsilon)$, where $e_i$ is a tensor of zeros with a single 1, at entry $i$.",
    ),
    cases=(
        cubes("one entry", np.array([2.0]), 0.5),
        cubes("a vector", np.array([1.0, -2.0, 3.0]), 0.25),
        measures(
            "entries that affect each other",
            "t.sum() * t.sum()",
            lambda t: t.sum() ** 2,
            np.array([1.0, 2.0, 4.0]),
            0.5,
        ),
        cubes("a matrix", np.array([[1.0, 2.0, -1.5], [0.5, -3.0, 2.5]]), 0.25),
        cubes("a scalar", np.array(1.5), 0.5),
        cubes("float32 stays float32", np.array([1.0, -0.5], np.float32), 0.5),
        cases.holds(
            "the default step, and x stays exactly as it was",
            "numerical_gradient(lambda t: t.sin().sum(), x)",
            lambda got, x: got.shape == x.shape and np.allclose(got, np.cos(x), 0, 1e-8),
            "the result is within 1e-8 of `x.cos()`",
            mistakes={DRIFTS: cases.when(lambda got, x: np.allclose(got, np.cos(x), 0, 1e-8))},
            x=np.array([1e-9, 0.3, 1.0, -2.0]),
        ),
        cases.since(2, cubes("a batch of matrices", cases.normal(2, 2, 2), 0.25)),
        cases.since(
            2,
            measures(
                "f returns the shape (1,)",
                "t[:1] * t[1:]",
                lambda t: t[:1] * t[1:],
                np.array([3.0, 5.0]),
                0.5,
            ),
        ),
        cases.since(
            2,
            cases.value(
                "a matrix and its transpose",
                "[numerical_gradient(lambda t: (t * t).sum(), y, 0.25) for y in (x, x.t())]",
                lambda x: [2 * x, 2 * x.T],
                mistakes={
                    FLAT_COPY: lambda x: [2 * x, 0 * x.T],
                    NO_VIEW: error_says("view"),
                },
                x=cases.normal(2, 3),
            ),
        ),
    ),
)
