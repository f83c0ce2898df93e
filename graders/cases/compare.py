"""Finds the first place where a result differs from what was expected."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from autograd_lib import Tensor
from graders.cases.inputs import Input, as_on_64_bits
from graders.pretend.arrays import ndarray as pretend_array

# Wide enough for any order of operations, and narrow enough to see a misplaced epsilon.
_TOLERANCES = {"float16": 5e-3, "float32": 2e-5}
_FLOAT64_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Difference:
    """`got` and `expected` hold arrays in place of tensors. `wrong` marks differing entries."""

    what: str
    problem: Literal["type", "length", "shape", "dtype", "values"]
    got: Any
    expected: Any
    wrong: np.ndarray | None = None
    oracle: str = "expected"


def plain(value: Any) -> Any:
    """A copy of the value with NumPy arrays in place of tensors."""
    if isinstance(value, Tensor):
        value = value.array
    if isinstance(value, pretend_array):
        return value.get()
    if isinstance(value, Input):
        return plain(value.value)
    if isinstance(value, np.ndarray):
        return np.array(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, tuple):
        return tuple(plain(item) for item in value)
    return value


def wrong_entries(got: np.ndarray, expected: np.ndarray, tolerance: float | None) -> np.ndarray:
    if expected.dtype.kind != "f":
        return np.asarray(got != expected)
    if tolerance is None:
        tolerance = _TOLERANCES.get(expected.dtype.name, _FLOAT64_TOLERANCE)
    # Rounding in a sum is as large as its terms, so an entry near 0 gets some absolute room.
    return ~np.asarray(np.isclose(got, expected, tolerance, tolerance / 4, equal_nan=True))


def difference(
    got: Any, expected: Any, what: str = "the result", tolerance: float | None = None
) -> Difference | None:
    wanted_type: type = Tensor
    if isinstance(expected, Input):
        wanted_type, expected = np.ndarray, np.asarray(expected.value)
        got = np.asarray(plain(got)) if isinstance(got, np.generic | pretend_array) else got
    if isinstance(expected, np.ndarray | np.generic):
        if not isinstance(got, wanted_type):
            return Difference(what, "type", got, wanted_type)
        return array_difference(plain(got), as_on_64_bits(np.asarray(expected)), what, tolerance)
    if isinstance(expected, list | tuple | Mapping):
        return _container_difference(got, expected, what, tolerance)
    kind = _kind(expected)
    if not isinstance(got, kind) or (type(got) is bool and type(expected) is not bool):
        return Difference(what, "type", got, type(expected))
    if isinstance(expected, float):
        differs = bool(
            wrong_entries(np.asarray(float(got)), np.asarray(expected), tolerance or 1e-6)
        )
    else:
        differs = bool(got != expected)
    return Difference(what, "values", got, expected) if differs else None


def array_difference(
    got: np.ndarray, expected: np.ndarray, what: str, tolerance: float | None = None
) -> Difference | None:
    if got.shape != expected.shape:
        return Difference(what, "shape", got, expected)
    if got.dtype != expected.dtype:
        return Difference(what, "dtype", got, expected)
    wrong = wrong_entries(got, expected, tolerance)
    return Difference(what, "values", got, expected, wrong) if wrong.any() else None


def same_numbers(got: Any, predicted: Any) -> bool:
    """A looser comparison, for what a mistake would give: types and dtypes may differ."""
    got, predicted = plain(got), plain(predicted)
    if isinstance(predicted, dict):
        return (
            isinstance(got, dict)
            and got.keys() == predicted.keys()
            and all(same_numbers(got[key], item) for key, item in predicted.items())
        )
    if isinstance(predicted, list | tuple) and isinstance(got, list | tuple):
        return len(got) == len(predicted) and all(map(same_numbers, got, predicted))
    if is_numeric(got) and is_numeric(predicted):
        got, predicted = np.asarray(got), np.asarray(predicted)
        coarse = any(each.dtype.name in _TOLERANCES for each in (got, predicted))
        tolerance = 1e-4 if coarse else 1e-8
        return got.shape == predicted.shape and not np.any(
            wrong_entries(got.astype(float), predicted.astype(float), tolerance)
        )
    return not is_numeric(got) and not is_numeric(predicted) and bool(got == predicted)


def is_numeric(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biuf"
    return isinstance(value, Real)


def _kind(expected: Any) -> Any:
    if isinstance(expected, bool):
        return bool | np.bool_
    if isinstance(expected, int):
        return Integral
    return Real if isinstance(expected, float) else type(expected)


def _container_difference(
    got: Any, expected: Any, what: str, tolerance: float | None
) -> Difference | None:
    keyed = isinstance(expected, Mapping)
    if not isinstance(got, Mapping if keyed else list | tuple):
        return Difference(what, "type", got, type(expected))
    if set(got) != set(expected) if keyed else len(got) != len(expected):
        return Difference(what, "length", plain(got), plain(expected))
    for key in expected if keyed else range(len(expected)):
        if found := difference(got[key], expected[key], f"item `[{key!r}]` of {what}", tolerance):
            if found.problem == "values" and _is_flat(got) and _is_flat(expected):
                return Difference(what, "values", plain(got), plain(expected))  # a shape, say
            return found
    return None


def _is_flat(items: Any) -> bool:
    return isinstance(items, list | tuple) and all(isinstance(each, Real | str) for each in items)
