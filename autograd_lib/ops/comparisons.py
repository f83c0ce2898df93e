"""Comparing elements, and choosing between them: `==`, `isnan`, `where`, `clamp`, `maximum`."""

import math
from typing import Any, overload

from autograd_lib import dtypes
from autograd_lib.devices import Array, quietly
from autograd_lib.dispatch import accelerated
from autograd_lib.ops.broadcasting import (
    empty_result,
    require_expandable,
    result_shape,
    summed_to,
    untracked,
)
from autograd_lib.ops.casting import (
    cast,
    operand,
    promote,
    require_same_device,
    require_tensor,
    single_number_to,
)
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Number, Operand, Tensor, wrap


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


class Clamp(Op):
    label = "ClampBackward1"

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, low: Number | None, high: Number | None) -> Array:
        ctx.save_for_backward(x)
        ctx.low = -math.inf if low is None else low
        ctx.high = math.inf if high is None else high
        result = x.array if low is None else x.xp.maximum(x.array, low)
        return result if high is None else x.xp.minimum(result, high)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of `x.clamp(low, high)`.

        An element that was replaced by a bound gets 0. One that lies between the bounds, or
        exactly on one, gets its `grad`. The bounds are Python numbers; a missing one is infinite.
        """
        (x,) = ctx.saved_tensors
        low, high = ctx.low, ctx.high
        ### BEGIN SOLUTION
        not_raised = x >= low
        not_lowered = x <= high
        return where(not_raised & not_lowered, grad, 0)
        ### END SOLUTION


class Where(Op):
    @staticmethod
    def forward(ctx: Context, condition: Tensor, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(condition)
        ctx.shapes = a.array.shape, b.array.shape
        shape = result_shape(condition.array.shape, result_shape(*ctx.shapes))
        return a.xp.where(condition.array, a.array, b.array).reshape(shape)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        (condition,) = ctx.saved_tensors
        _, needs_a, needs_b = ctx.needs_input_grad
        grad_a = summed_to(where(condition, grad, 0), ctx.shapes[0]) if needs_a else None
        grad_b = summed_to(where(condition, 0, grad), ctx.shapes[1]) if needs_b else None
        return None, grad_a, grad_b


class Maximum(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        return a.xp.maximum(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        a, b = ctx.saved_tensors
        return _share(grad, a, b, a < b, a > b)


class Minimum(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        return a.xp.minimum(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        a, b = ctx.saved_tensors
        return _share(grad, a, b, a > b, a < b)


def _share(
    grad: Tensor, a: Tensor, b: Tensor, a_lost: Tensor, b_lost: Tensor
) -> tuple[Tensor, Tensor]:
    """Give the gradient to the operand that was chosen. In a tie, each gets half."""
    grad = where(a == b, grad / 2, grad)
    return summed_to(where(a_lost, 0, grad), a.shape), summed_to(where(b_lost, 0, grad), b.shape)


@overload
def where(condition: Tensor) -> tuple[Tensor, ...]: ...
@overload
def where(condition: Tensor, x: Operand, other: Operand) -> Tensor: ...
def where(condition: Tensor, x: Any = None, other: Any = None) -> Any:
    """Take elements from `x` where `condition` is True, and from `other` where it is False.

    With a condition alone, return the indices where it holds: a vector for each dimension.
    """
    if x is None and other is None:
        return condition.nonzero(as_tuple=True)
    if require_tensor(condition).dtype is not dtypes.bool_:
        raise RuntimeError(f"the condition must be a tensor of bools, not of {condition.dtype}")
    a, b = promote(x, other)
    if condition.xp is not a.xp:
        a, b = single_number_to(a, condition), single_number_to(b, condition)
        condition = single_number_to(condition, a)
        require_same_device((condition, a, b))
    return _choose(condition, a, b)


@accelerated
def _choose(condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
    return Where.apply(condition, a, b)


def masked_fill(x: Tensor, mask: Tensor, value: Number | Tensor) -> Tensor:
    """Return `x` with `value` wherever `mask` is True.

    >>> torch.tensor([1, 2]).masked_fill(torch.tensor([True, False]), 0)
    tensor([0, 2])
    """
    if not isinstance(value, Tensor):
        dtypes.dtype_of_number(value)
        return where(mask, operand(value, x.dtype, x.xp), x)
    require_expandable(value.array.shape, ())
    return where(mask, cast(value, x.dtype), x)


def maximum(x: Operand, other: Operand) -> Tensor:
    """Return the larger of each pair of elements."""
    return Maximum.apply(*promote(x, other))


def minimum(x: Operand, other: Operand) -> Tensor:
    """Return the smaller of each pair of elements."""
    return Minimum.apply(*promote(x, other))


def clamp(x: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """Raise the elements below `min` to `min`, and lower those above `max` to `max`.

    >>> torch.tensor([-2, 0, 9]).clamp(-1, 1)
    tensor([-1,  0,  1])
    """
    if min is None and max is None:
        raise RuntimeError("At least one of 'min' or 'max' must not be None")
    if isinstance(min, Tensor) or isinstance(max, Tensor):
        x = x if min is None else where(x < min, min, x)
        return x if max is None else where(x > max, max, x)
    for bound in (min, max):
        if bound is not None:
            x = promote(require_tensor(x), bound)[0]
    number = float if x.is_floating_point() else int
    try:
        low, high = (None if bound is None else number(bound) for bound in (min, max))
        return Clamp.apply(x, low=low, high=high)
    except OverflowError as error:
        raise RuntimeError(f"a bound does not fit in {x.dtype}: {error}") from None


def clamp_min(x: Tensor, min: Operand) -> Tensor:
    """Raise the elements below `min` to `min`."""
    return clamp(x, min=min)


def clamp_max(x: Tensor, max: Operand) -> Tensor:
    """Lower the elements above `max` to `max`."""
    return clamp(x, max=max)


def tril(x: Tensor, diagonal: int = 0) -> Tensor:
    """Set to 0 everything above a diagonal of each matrix."""
    return masked_fill(x, _diagonal_numbers(x) > diagonal, 0)


def triu(x: Tensor, diagonal: int = 0) -> Tensor:
    """Set to 0 everything below a diagonal of each matrix."""
    return masked_fill(x, _diagonal_numbers(x) < diagonal, 0)


def _diagonal_numbers(x: Tensor) -> Tensor:
    if x.ndim < 2:
        raise RuntimeError("a tensor needs at least 2 dimensions to have diagonals")
    rows, columns = x.shape[-2:]
    return wrap(x.xp.arange(columns) - x.xp.arange(rows)[:, None])
