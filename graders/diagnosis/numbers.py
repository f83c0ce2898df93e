"""Causes that show in how a wrong result relates to the right one."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from autograd_lib import Tensor
from graders.cases.base import Attempt, Mismatch
from graders.cases.compare import Difference, is_numeric
from graders.piece import Mistake

GRAPH_CUT = Mistake(
    "graph-cut",
    "The graph is cut: some step works on raw arrays, `.data` or `.detach()`, so autograd cannot "
    "follow it. Use tensor operations all the way.",
)
TRANSPOSED = Mistake("transposed", "Yours is transposed: its rows are where its columns belong.")
_BY_SYMPTOM = {
    "graph-cut": GRAPH_CUT,
    # The first derivative was right, so the formula is; only its own graph can be wrong.
    "second-order": GRAPH_CUT,
    "input-changed": Mistake(
        "input-changed",
        "An input is changed in place, and its owner still needs it. Look for `+=`, `*=`, "
        "`x[...] = ` or a method that ends in `_`.",
    ),
    "no-error": Mistake(
        "no-error", "Bad input is let through where the exercise asks for an error."
    ),
    "wrong-error": Mistake("wrong-error", "The error is not of the type that the exercise names."),
}
_NOT_FINITE = Mistake(
    "not-finite",
    "The result has inf or NaN where the true value is finite. A step on the way overflows, "
    "divides by zero, or takes the logarithm or the root of a negative number.",
)


@dataclass(frozen=True)
class Clue:
    """A cause that one case points to. Unless it is `sure`, a second case must agree."""

    cause: Mistake
    sure: bool = True


_NARROW = " In a browser, NumPy's own integers are int32 unless you say `dtype=np.int64`."


def wrong_dtype(got: object, expected: object) -> Mistake:
    is_narrow = np.dtype(int) == np.int32 and str(got).endswith("int32")
    return Mistake(
        "dtype",
        f"The dtype is {got} where it should be {expected}. Look for a cast, or for a new "
        f"array or tensor that was made with the default dtype.{_NARROW if is_narrow else ''}",
    )


def explain(mismatch: Mismatch, attempt: Attempt) -> Clue | None:
    if mismatch.symptom == "second-order" and not np.isfinite(mismatch.differences[0].got).all():
        return Clue(_NOT_FINITE)
    if mismatch.symptom in _BY_SYMPTOM:
        return Clue(_BY_SYMPTOM[mismatch.symptom])
    if not mismatch.differences:
        return None
    found, is_gradient = mismatch.differences[0], mismatch.symptom == "gradient"
    if found.problem != "values":
        return _wrong_form(found, is_gradient)
    got, expected = _as_floats(found.got), _as_floats(found.expected)
    if got is None or expected is None:
        return None
    if not np.isfinite(got[np.isfinite(expected)]).all() or np.isnan(got[np.isinf(expected)]).any():
        return Clue(_NOT_FINITE)
    subject = found.what[0].upper() + found.what[1:]
    candidates = list(_rearrangements(subject, got, expected))
    if is_gradient:
        candidates = [*_chain_rule_slips(found, attempt), *candidates]
    for cause, predicted in candidates:
        if np.shape(predicted) == got.shape and np.allclose(got, predicted, 1e-4, 1e-7):
            # A few small numbers are related in many ways by chance.
            whole = np.array_equal(expected, expected.round()) and not is_gradient
            distinct = np.unique(expected[expected != 0].round(9)).size
            return Clue(cause, sure=distinct > (2 if whole else 1))
    return None


def _as_floats(value: Any) -> np.ndarray | None:
    items = value if isinstance(value, list | tuple) else [value]
    if not all(is_numeric(item) and np.asarray(item).dtype != bool for item in items):
        return None
    return np.asarray(value, float)


def _wrong_form(found: Difference, is_gradient: bool) -> Clue | None:
    got, expected = found.got, found.expected
    if found.problem == "dtype":
        return Clue(wrong_dtype(got.dtype, expected.dtype))
    if found.problem == "type" and is_gradient:
        return Clue(Mistake("no-gradient", f"Nothing reaches {found.what}: it is None."))
    if found.problem == "type":
        text = f"The type of {found.what} is {type(got).__name__}, not {expected.__name__}."
        if isinstance(got, Tensor) and expected in (bool, int, float):
            text += " `.item()` takes the value out of a tensor with one element."
        return Clue(Mistake("type", text))
    if found.problem == "shape":
        if got.shape == expected.T.shape and np.allclose(got, expected.T):
            return Clue(TRANSPOSED)
        text = "The result has the wrong shape. Follow the shapes through your code, line by line."
        return Clue(Mistake("shape", text))
    return None


def _rearrangements(
    subject: str, got: np.ndarray, expected: np.ndarray
) -> Iterator[tuple[Mistake, Any]]:
    yield Mistake("sign", f"{subject} has its sign flipped. Look for a minus."), -expected
    if expected.ndim > 1:
        yield TRANSPOSED, expected.swapaxes(-1, -2)
    if expected.ndim > 0:
        yield Mistake("reversed", f"{subject} is in reverse order."), expected[::-1]
    factor = np.sum(got * expected) / np.sum(expected * expected)
    if np.isfinite(factor) and factor != 0 and abs(factor - 1) > 1e-3:
        text = (
            f"{subject} is off by a constant factor: it is {_ratio(factor)} times the true value."
        )
        yield Mistake("factor", text), factor * expected
    offset = np.mean(got - expected)
    if abs(offset) > 1e-3 * np.abs(expected).max():
        direction = "large" if offset > 0 else "small"
        text = f"{subject} is too {direction} by the same amount everywhere: {abs(offset):.4g}."
        yield Mistake("offset", text), expected + offset


def _ratio(factor: float) -> str:
    fraction = Fraction(factor).limit_denominator(64)
    return str(fraction) if abs(fraction - factor) < 1e-5 * abs(factor) else f"{factor:.4g}"


def _chain_rule_slips(found: Difference, attempt: Attempt) -> Iterator[tuple[Mistake, Any]]:
    """What the gradient would be after each common slip, worked out from the oracle."""
    assert attempt.right_gradients is not None
    name = found.what.split("`")[1]
    upstream, right = attempt.inputs["upstream"], found.expected
    text = f"The gradient of `{name}` is zero everywhere, though the result depends on `{name}`."
    yield Mistake("zero-gradient", text), np.zeros_like(right)
    local = attempt.right_gradients(np.ones_like(upstream))[name]
    text = (
        "The upstream gradient is ignored. Yours would be right if it were all ones, but the "
        "chain rule has to carry whatever comes from above."
    )
    yield Mistake("upstream-ignored", text), local
    for other, theirs in attempt.right_gradients(upstream).items():
        if other != name:
            text = f"`{name}` gets the gradient that belongs to `{other}`. Check their order."
            yield Mistake("operands-swapped", text), theirs
    text = "The upstream gradient is multiplied in twice."
    yield Mistake("upstream-twice", text), attempt.right_gradients(upstream**2)[name]
    if upstream.shape != right.shape:
        return
    text = f"The upstream gradient reaches `{name}` unchanged: the op's own derivative is left out."
    yield Mistake("derivative-ignored", text), upstream
    text = "The upstream gradient is added to the op's derivative. The chain rule multiplies."
    yield Mistake("upstream-added", text), upstream + local
    if np.allclose(right, -found.got):
        return
    text = f"The gradient of `{name}` divides by the op's derivative where it should multiply."
    yield Mistake("derivative-inverted", text), upstream / local
    text = f"The gradient of `{name}` uses the op's value where its derivative belongs."
    yield Mistake("value-for-derivative", text), upstream * attempt.output
    for other, values in attempt.inputs.items():
        if other != "upstream" and isinstance(values, np.ndarray) and values.shape == right.shape:
            text = f"The gradient of `{name}` has one factor of `{other}` too {{}}."
            yield Mistake("input-factor", text.format("many")), right * values
            yield Mistake("input-factor", text.format("few")), right / values
