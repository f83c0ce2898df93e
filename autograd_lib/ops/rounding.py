"""Functions with steps and corners: signs, rounding, and division with a remainder."""

from autograd_lib.creation import zeros_like
from autograd_lib.devices import Array
from autograd_lib.ops.broadcasting import empty_result, result_shape, summed_to
from autograd_lib.ops.casting import promote
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Operand, Tensor


class Abs(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.xp.abs(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad * sign(x)


class Staircase(Op):
    """An op that is flat between its steps, so that its gradient is 0."""

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return zeros_like(grad)


class Sign(Staircase):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        if x.array.dtype.kind == "b":
            return x.array.copy()
        return (x.array > 0).astype(x.array.dtype) - (x.array < 0)


class Floor(Staircase):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        return x.xp.floor(x.array) if x.is_floating_point() else x.array.copy()


class Ceil(Staircase):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        return x.xp.ceil(x.array) if x.is_floating_point() else x.array.copy()


class Trunc(Staircase):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        return x.xp.trunc(x.array) if x.is_floating_point() else x.array.copy()


class Round(Staircase):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, decimals: int) -> Array:
        return x.xp.around(x.array, decimals).copy()


def _exact_divmod(a: Tensor, b: Tensor) -> tuple[Array, Array]:
    """Return NumPy's `a // b` and `a % b`. CuPy floors a rounded `a / b`: its 1 // 0.1 is 10."""
    xp, dtype = a.xp, a.array.dtype
    result_shape(a.array.shape, b.array.shape)  # For PyTorch's error, not CuPy's.
    x, y = (each.array.astype(xp.promote_types(dtype, "float32"), copy=False) for each in (a, b))
    rest = xp.fmod(x, y)  # Exact, but with the sign of x.
    wraps = (rest != 0) & ((rest < 0) != (y < 0))
    nearly_whole = (x - rest) / y - wraps
    quotient = xp.floor(nearly_whole)
    quotient += nearly_whole - quotient > 0.5
    quotient = xp.where(y == 0, x / y, xp.copysign(quotient, x / y))
    rest = xp.copysign(xp.where(wraps, rest + y, rest), y)
    return quotient.astype(dtype, copy=False), rest.astype(dtype, copy=False)


class FloorDivide(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        if a.is_cuda and a.is_floating_point():
            return _exact_divmod(a, b)[0]
        return a.xp.floor_divide(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        raise RuntimeError("derivative for floor_divide is not implemented")


class DivFloor(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.shapes = a.array.shape, b.array.shape
        return FloorDivide.forward(ctx, a, b)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, ...]:
        return tuple(grad.new_zeros(shape) for shape in ctx.shapes)


class Remainder(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        if a.is_cuda and a.is_floating_point():
            return _exact_divmod(a, b)[1]
        return a.xp.remainder(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        a, b = ctx.saved_tensors
        quotient = a.detach() // b.detach()
        return summed_to(grad, a.shape), summed_to(-grad * quotient, b.shape)


class Fmod(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        if a.is_floating_point():
            return a.xp.fmod(a.array, b.array, out=empty_result(a, b))
        # CuPy's fmod takes integers through float64, which rounds the large ones.
        rest = a.xp.remainder(a.array, b.array, out=empty_result(a, b))
        return rest - b.array * ((rest != 0) & ((a.array < 0) != (b.array < 0)))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        a, b = ctx.saved_tensors
        quotient = trunc(a.detach() / b.detach())
        return summed_to(grad, a.shape), summed_to(-grad * quotient, b.shape)


def fmod(x: Operand, other: Operand) -> Tensor:
    """Return the remainder of `x / other` that has the sign of `x`."""
    return Fmod.apply(*_division_operands(x, other))


def rounded_quotient(x: Operand, other: Operand, mode: str) -> Tensor:
    """Return `x / other` rounded down ("floor") or toward 0 ("trunc"). Its gradient is 0."""
    a, b = _division_operands(x, other)
    if mode not in ("floor", "trunc"):
        raise RuntimeError(f"rounding_mode must be None, 'floor' or 'trunc', not {mode!r}")
    if mode == "floor":
        return DivFloor.apply(a, b)
    return trunc(a / b) if a.is_floating_point() else (a - fmod(a, b)) // b


def floor_divide(x: Operand, other: Operand) -> Tensor:
    """Return `x // other`: the quotient, rounded down."""
    return FloorDivide.apply(*_division_operands(x, other))


def remainder(x: Operand, other: Operand) -> Tensor:
    """Return `x % other`, which has the sign of `other`."""
    return Remainder.apply(*_division_operands(x, other))


def _division_operands(x: Operand, other: Operand) -> tuple[Tensor, Tensor]:
    a, b = promote(x, other)
    if b.array.dtype.kind == "b":
        raise RuntimeError("division with a remainder is not supported on bool tensors")
    if not b.is_floating_point() and not b.array.all():
        raise RuntimeError("ZeroDivisionError")
    return a, b


def rounded(x: Tensor, *, decimals: int = 0) -> Tensor:
    """Round each element. A half goes to the even neighbour."""
    return Round.apply(x, decimals=decimals)


def absolute(x: Tensor) -> Tensor:
    """Return each element without its sign."""
    return Abs.apply(x)


def sign(x: Tensor) -> Tensor:
    """Return -1, 0 or 1 for each element."""
    return Sign.apply(x)


def floor(x: Tensor) -> Tensor:
    """Round each element down."""
    return Floor.apply(x)


def ceil(x: Tensor) -> Tensor:
    """Round each element up."""
    return Ceil.apply(x)


def trunc(x: Tensor) -> Tensor:
    """Round each element toward 0."""
    return Trunc.apply(x)


def frac(x: Tensor) -> Tensor:
    """Return what each element has after the decimal point."""
    return x - trunc(x)
