"""Comparisons and logic. Their results are not floats, so they have no gradients."""

from autograd_lib.devices import quietly
from autograd_lib.ops.broadcasting import empty_result, untracked
from autograd_lib.ops.casting import promote, require_same_device, require_tensor
from autograd_lib.tensors import Operand, Tensor, wrap


def _compare(ufunc: str, x: Operand, other: Operand) -> Tensor:
    a, b = promote(x, other)
    return untracked(getattr(a.xp, ufunc), a, b, bool)


def _bitwise(ufunc: str, x: Operand, other: Operand) -> Tensor:
    a, b = promote(x, other)
    if a.is_floating_point():
        raise RuntimeError(f"&, | and ^ need bools or integers, not {a.dtype}")
    return wrap(getattr(a.xp, ufunc)(a.array, b.array, out=empty_result(a, b)))


def _test(ufunc: str, x: Tensor) -> Tensor:
    return wrap(getattr(require_tensor(x).xp, ufunc)(x.array))


def eq(x: Operand, other: Operand) -> Tensor:
    """Return where `x == other`."""
    return _compare("equal", x, other)


def ne(x: Operand, other: Operand) -> Tensor:
    """Return where `x != other`."""
    return _compare("not_equal", x, other)


def lt(x: Operand, other: Operand) -> Tensor:
    """Return where `x < other`."""
    return _compare("less", x, other)


def le(x: Operand, other: Operand) -> Tensor:
    """Return where `x <= other`."""
    return _compare("less_equal", x, other)


def gt(x: Operand, other: Operand) -> Tensor:
    """Return where `x > other`."""
    return _compare("greater", x, other)


def ge(x: Operand, other: Operand) -> Tensor:
    """Return where `x >= other`."""
    return _compare("greater_equal", x, other)


def logical_and(x: Operand, other: Operand) -> Tensor:
    """Return where both are non-zero."""
    return _compare("logical_and", x, other)


def logical_or(x: Operand, other: Operand) -> Tensor:
    """Return where at least one is non-zero."""
    return _compare("logical_or", x, other)


def logical_xor(x: Operand, other: Operand) -> Tensor:
    """Return where exactly one is non-zero."""
    return _compare("logical_xor", x, other)


def bitwise_and(x: Operand, other: Operand) -> Tensor:
    """Return `x & other`."""
    return _bitwise("bitwise_and", x, other)


def bitwise_or(x: Operand, other: Operand) -> Tensor:
    """Return `x | other`."""
    return _bitwise("bitwise_or", x, other)


def bitwise_xor(x: Operand, other: Operand) -> Tensor:
    """Return `x ^ other`."""
    return _bitwise("bitwise_xor", x, other)


def logical_not(x: Tensor) -> Tensor:
    """Return where `x` is zero."""
    return _test("logical_not", x)


def isnan(x: Tensor) -> Tensor:
    """Return where `x` is not a number."""
    return _test("isnan", x)


def isinf(x: Tensor) -> Tensor:
    """Return where `x` is infinite."""
    return _test("isinf", x)


def isfinite(x: Tensor) -> Tensor:
    """Return where `x` is neither infinite nor NaN."""
    return _test("isfinite", x)


def bitwise_not(x: Tensor) -> Tensor:
    """Return `~x`."""
    if require_tensor(x).is_floating_point():
        raise RuntimeError(f"~ needs bools or integers, not {x.dtype}")
    return wrap(~x.array)


def isclose(
    x: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Return where `abs(x - other) <= atol + rtol * abs(other)`."""
    require_same_device((x, other))
    if x.dtype is not other.dtype:
        raise RuntimeError(f"{x.dtype} did not match {other.dtype}")
    result = empty_result(x, other, bool)
    result[...] = quietly(x.xp.isclose, x.array, other.array, rtol, atol, equal_nan)
    return wrap(result)


def allclose(
    x: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Return whether `isclose` holds for every element."""
    return bool(isclose(x, other, rtol, atol, equal_nan).all())


def equal(x: Tensor, other: Tensor) -> bool:
    """Return whether two tensors have the same shape and the same elements."""
    require_same_device((x, other))
    return x.shape == other.shape and bool(wrap((x.array == other.array).all()))
