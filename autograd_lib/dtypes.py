"""The types of number that a tensor can hold, and the type that results when two of them meet."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from autograd_lib.dispatch import memoize

BOOLEAN, INTEGER, FLOATING = 0, 1, 2


class dtype:
    """A type of number. There is one object for each, so `is` and `==` agree."""

    __slots__ = ("category", "is_floating_point", "is_signed", "itemsize", "name", "numpy")

    def __init__(self, name: str, category: int) -> None:
        self.name = name
        self.category = category
        self.numpy = np.dtype(name)
        self.itemsize = self.numpy.itemsize
        self.is_floating_point = category == FLOATING
        self.is_signed = self.numpy.kind in "if"

    def __repr__(self) -> str:
        return f"torch.{self.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return from_numpy_dtype, (self.numpy,)


bool_ = dtype("bool", BOOLEAN)
uint8 = dtype("uint8", INTEGER)
int8 = dtype("int8", INTEGER)
int16 = dtype("int16", INTEGER)
int32 = dtype("int32", INTEGER)
int64 = dtype("int64", INTEGER)
float16 = dtype("float16", FLOATING)
float32 = dtype("float32", FLOATING)
float64 = dtype("float64", FLOATING)
_default = float32

BY_NUMPY = {
    each.numpy: each
    for each in (bool_, uint8, int8, int16, int32, int64, float16, float32, float64)
}


def promote_types(a: dtype, b: dtype) -> dtype:
    """Return the dtype in which tensors of dtypes `a` and `b` are combined.

    A dtype has a `category` (BOOLEAN < INTEGER < FLOATING) and an `itemsize` in bytes.
    If the categories differ, the dtype of the higher category wins, whatever its size.
    Otherwise the larger one wins. There is one exception: `uint8` and `int8` give `int16`,
    since neither can hold all the values of the other.

    >>> promote_types(int64, float32)
    torch.float32
    """
    ### BEGIN SOLUTION
    if {a, b} == {uint8, int8}:
        return int16
    return max(a, b, key=lambda each: (each.category, each.itemsize))
    ### END SOLUTION


# How much say an operand has in the result's dtype.
NUMBER, ZERO_DIM, DIMENSIONED = 0, 1, 2


@memoize
def common_dtype(a: np.dtype, a_say: int, b: np.dtype, b_say: int) -> dtype:
    """Promote two operands. The one with less say counts only if its category is higher."""
    first, second = BY_NUMPY[a], BY_NUMPY[b]
    if a_say != b_say:
        strong, weak = (first, second) if a_say > b_say else (second, first)
        if weak.category <= strong.category:
            return strong
    return promote_types(first, second)


def from_numpy_dtype(numpy_dtype: np.dtype) -> dtype:
    """Return the library's dtype for a NumPy dtype."""
    if numpy_dtype not in BY_NUMPY:
        supported = ", ".join(each.name for each in BY_NUMPY.values())
        raise TypeError(f"a tensor cannot hold {numpy_dtype}. The supported types are: {supported}")
    return BY_NUMPY[numpy_dtype]


def checked_dtype(requested: object, default: dtype) -> dtype:
    """Return the `dtype=` argument of a function, or `default` if it is None."""
    if requested is None:
        return default
    if isinstance(requested, dtype):
        return requested
    for python_type, meaning in ((bool, bool_), (int, int64), (float, float64)):
        if requested is python_type:
            return meaning
    raise TypeError(f"dtype must be a dtype such as {float32}, not {requested!r}")


def dtype_of_number(number: object) -> dtype:
    """Return the dtype that a plain number gets when nothing else decides."""
    if isinstance(number, float):
        return _default
    if isinstance(number, int):
        return bool_ if isinstance(number, bool) else int64
    if isinstance(number, (np.floating, np.integer, np.bool_)):
        return {"f": _default, "b": bool_}.get(number.dtype.kind, int64)
    raise TypeError(f"expected a tensor or a real number, but got {type(number).__name__}")


def get_default_dtype() -> dtype:
    """Return the dtype of a tensor made from Python floats."""
    return _default


def set_default_dtype(d: dtype) -> None:
    """Choose the dtype of tensors made from Python floats. At first it is float32."""
    global _default
    if not isinstance(d, dtype) or not d.is_floating_point:
        raise TypeError(f"only a floating point dtype can be the default, not {d!r}")
    _default = d


def finfo(of: dtype | None = None) -> Any:
    """Return the limits of a floating dtype: `eps`, `min`, `max`, `tiny` and `bits`."""
    of = of or _default
    if not of.is_floating_point:
        raise TypeError(f"finfo() needs a floating point dtype, not {of}")
    limits = np.finfo(of.numpy)
    numbers = {name: float(getattr(limits, name)) for name in ("eps", "min", "max", "tiny")}
    return SimpleNamespace(bits=limits.bits, **numbers)


def iinfo(of: dtype) -> Any:
    """Return the limits of an integer dtype: `min`, `max` and `bits`."""
    if of.category != INTEGER:
        raise TypeError(f"iinfo() needs an integer dtype, not {of}")
    limits = np.iinfo(of.numpy)
    return SimpleNamespace(bits=limits.bits, min=limits.min, max=limits.max)
