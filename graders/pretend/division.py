"""CuPy's formulas for division with a remainder, which round where NumPy's are exact."""

from collections.abc import Callable
from typing import Any

import numpy as np


def _floored(x: Any, y: Any) -> Any:
    return np.floor(x / y)


def _remainder(x: Any, y: Any) -> Any:
    return x - _floored(x, y) * y


def _through_float64(x: Any, y: Any) -> Any:
    return np.where(y == 0, 0, np.fmod(x, y, dtype=np.float64))


# For each of NumPy's functions: the kinds of dtype for which CuPy differs, and its formula.
_FORMULAS: dict[Any, tuple[str, Callable[..., Any]]] = {
    np.floor_divide: ("f", _floored),
    np.remainder: ("f", _remainder),
    np.fmod: ("iu", _through_float64),
}


def as_in_cupy(function: Any) -> Any:
    """Return one of NumPy's elementwise functions, computed as CuPy computes it."""
    if function not in _FORMULAS:
        return function
    kinds, formula = _FORMULAS[function]

    def divide(x: Any, y: Any, **keywords: Any) -> Any:
        numbers = formula(np.asarray(x) if np.isscalar(y) else x, y)  # Before `out` overwrites x.
        result = np.asarray(function(x, y, **keywords))
        if result.dtype.kind in kinds:
            result[...] = numbers
        return result

    return divide
