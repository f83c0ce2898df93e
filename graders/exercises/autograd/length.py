"""A new op, forward and backward: the length of a vector."""

import math
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.exercises.autograd.common import (
    AMBIGUOUS,
    AS_CONDITION,
    EPSILON,
    NESTED_PASS,
    RULES,
    error_says,
    refused_shape,
    rule,
)

WRONG_DIM = Mistake(
    "wrong-dim",
    "The result has the wrong shape, or mixes different vectors. Sum over the last dim alone, "
    "which is -1, and do not keep it.",
)
NO_ROOT = Mistake("no-root", "The result is the square of the length. Take the root.")
NOT_LINED_UP = Mistake(
    "not-lined-up",
    "One vector is right, and a batch is not. `grad` and the lengths lack the last dim of `x`, so "
    "broadcasting lines them up wrongly. Give both that dim back, with size 1.",
)
NOT_DIVIDED = Mistake(
    "not-divided", "The gradient is not divided by the length. The root has a derivative too."
)
DIVIDED_TWICE = Mistake(
    "divided-by-square", "The gradient is divided by the square of the length, not by the length."
)
AT_ZERO = Mistake(
    "zero-vector",
    "A vector of zeros gets NaN, which is 0 / 0. Multiplying by a mask afterwards does not help, "
    "since 0 times NaN is NaN. Change the divisor where it is 0, before you divide.",
)
NOT_STATIC = Mistake(
    "not-static", "`forward` and `backward` each need the line `@staticmethod` above them."
)
NOT_SAVED = Mistake(
    "saved-without-graph",
    "The first derivative is right, but not the second: `backward` uses something that has no "
    "graph. Nothing is recorded inside `forward`. So save only `x` and the very tensor that you "
    "return, with `save_for_backward`, and compute the rest in `backward` with tensor ops.",
)
NOT_UNPACKED = Mistake(
    "not-unpacked",
    "`ctx.saved_tensors` is a tuple, even if it holds one tensor. Unpack it: `(x,) = ...`.",
)
SAVED_COUNT = Mistake(
    "saved-count",
    "`backward` unpacks more or fewer tensors than `forward` saved. Give them all to one call of "
    "`save_for_backward`: a second call replaces the first.",
)
AS_AN_OP = Mistake(
    "written-as-op",
    "This is written like one of the library's own ops. A `Function` works on tensors, not on "
    "`.array`, and it saves its result with `save_for_backward`. Follow the form of `Square`.",
)
SUM_FIRST = Mistake(
    "square-of-sum", "The entries are added up and then squared. Square each one first."
)
NO_INPUT = Mistake(
    "no-input",
    "The gradient has one number for each vector. Each entry needs its own, so the rule must use "
    "`x` too.",
)
FIXED_DIM = Mistake(
    "fixed-dim",
    "A dim is named that one vector alone does not have. `x` may have any number of dims, and the "
    "last is always -1.",
)
ZERO_ENTRY = Mistake(
    "zero-entry",
    "The second derivative is wrong only where one entry of a vector is 0. The special case is for "
    "a whole vector of zeros, so make the mask from the length, not from `x`.",
)
_ERRORS = {
    NOT_UNPACKED: error_says("'tuple'|got tuple"),
    SAVED_COUNT: error_says("values to unpack"),
    AS_AN_OP: error_says("no attribute 'saved?_result'"),
    FIXED_DIM: error_says("Dimension out of range"),
    NOT_STATIC: error_says(r"backward\(\) takes 2 positional arguments but 3"),
    AS_CONDITION: AMBIGUOUS,
}


def _length(x: np.ndarray) -> np.ndarray:
    return np.sqrt((x * x).sum(-1))


def measured(kind: str, x: Any) -> cases.Case:
    mistakes = {
        **_ERRORS,
        NO_ROOT: lambda x: _length(x) ** 2,
        SUM_FIRST: lambda x: np.abs(x.sum(-1)),
        WRONG_DIM: cases.when(
            lambda got, x: (
                got.shape != x.shape[:-1] or (x.ndim > 1 and np.allclose(got, _length(x.T)))
            )
        ),
    }
    return cases.value(kind, "Length.apply(x)", _length, mistakes=mistakes, x=x)


def sloped(kind: str, *shape: int, dtype: type = np.float64) -> cases.Case:
    def divided(power: int) -> Any:
        return lambda x, upstream: {"x": (upstream / _length(x) ** power)[..., None] * x}

    def misplaced(got: Any, x: np.ndarray, upstream: np.ndarray) -> bool:
        if isinstance(got, Exception):
            return "broadcast" in str(got) or "must match" in str(got)
        down, length = upstream[..., None], _length(x)
        forms = (upstream / length, down / length, upstream / length[..., None])
        return any(np.allclose(got["x"], x * form) for form in forms)

    mistakes = {**_ERRORS, NOT_DIVIDED: divided(0), DIVIDED_TWICE: divided(2)}
    mistakes[NO_INPUT] = refused_shape(lambda got, x, upstream: math.prod(got) == upstream.size)
    mistakes[NOT_LINED_UP] = cases.when(misplaced) if len(shape) > 1 else divided(1)
    return rule(kind, "Length.apply(x)", _length, mistakes, x=cases.normal(*shape, dtype=dtype))


def curved(kind: str, x: Any, slip: Mistake = NOT_SAVED) -> cases.Case:
    def first_is_right(got: Any, x: np.ndarray, upstream: np.ndarray) -> bool:
        return np.allclose(got["x"], (upstream / _length(x))[..., None] * x)

    mistakes = {slip: cases.when(first_is_right)}
    return cases.gradient(kind, "Length.apply(x)", _length, order=2, mistakes=mistakes, x=x)


def near_zero(kind: str, *rows: list[float]) -> cases.Case:
    """Vectors that are too short for finite differences, beside an ordinary one."""
    x = np.array([[3.0, -4.0], *rows])
    lengths = _length(x)[:, None]
    right = np.divide(2 * x, lengths, out=np.zeros_like(x), where=lengths > 0)
    mistakes = {
        AT_ZERO: cases.when(lambda got, x: np.isnan(got[1:]).any()),
        EPSILON: cases.when(lambda got, x: np.allclose(got[0], right[0], 1e-3)),
    }
    code = "lengths = Length.apply(x.requires_grad_())\n(2 * lengths).sum().backward()\nx.grad"
    return cases.value(kind, code, right, mistakes=_ERRORS | mistakes, x=x)


LENGTH = Piece(
    id="autograd-length",
    title="A new op: the length of a vector",
    points=6,
    module="graders.programs.autograd",
    targets=("Length",),
    needs=RULES,
    forbids=NESTED_PASS,
    hints=(
        "Follow the form of `Square`. In `forward`, compute the lengths, save what `backward` "
        "needs, and return them. The local derivative for each entry is that entry divided by "
        "the length of its vector.",
        "`grad` and the lengths have one dim fewer than `x`. As in the rule of `sum`, give that "
        "dim back with `unsqueeze(-1)` before you combine them with `x`.",
        "Where a length is 0, every entry of that vector is 0 too. So divide by 1 there, and the "
        "gradient is 0 by itself. `torch.where` can put the 1 into the divisor.",
    ),
    cases=(
        measured("forward: one vector", np.array([3.0, -4.0])),
        measured("forward: a square matrix", np.array([[3.0, 4.0], [-5.0, 12.0]])),
        measured("forward: three dims, in float32", cases.normal(2, 3, 4, dtype=np.float32)),
        sloped("one vector", 3),
        sloped("a square matrix", 2, 2),
        sloped("three dims, in float32", 2, 3, 4, dtype=np.float32),
        sloped("vectors of one entry", 3, 1),
        near_zero("a vector of zeros", [0.0, 0.0], [0.0, 2.0]),
        near_zero("very short vectors", [3e-7, 4e-7], [0.0, -1e-30]),
        curved("second derivatives", cases.normal(2, 3)),
        curved("second derivatives where one entry is 0", np.array([3.0, 0.0, -4.0]), ZERO_ENTRY),
    ),
)
