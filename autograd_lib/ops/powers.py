"""Powers and roots. The rule for a plain number as exponent is `Pow`, in arithmetic.py."""

import numpy as np

from autograd_lib.devices import Array
from autograd_lib.ops.arithmetic import Pow
from autograd_lib.ops.broadcasting import empty_result, summed_to
from autograd_lib.ops.casting import floating, promote
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Number, Operand, Tensor


class TensorPow(Op):
    label = "PowBackward1"

    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        xp, base, exponent = a.xp, a.array, b.array
        if base.dtype.kind == "i":  # NumPy refuses negative powers of integers.
            base = xp.where((exponent < 0) & (xp.abs(base) > 1), xp.zeros_like(base), base)
            exponent = xp.abs(exponent)
        return xp.power(base, exponent, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, Tensor | None]:
        a, b = ctx.saved_tensors
        needs_a, needs_b = ctx.needs_input_grad
        grad_a = grad_b = None
        # Both slopes are 0 at the masked places, where the formulas would give NaN.
        if needs_a:
            base = a.masked_fill((a == 0) & (b == 0), 1)
            grad_a = summed_to(grad * b * base ** (b - 1), a.shape)
        if needs_b:
            base = a.masked_fill((a == 0) & (b >= 0), 1)
            grad_b = summed_to(grad * base**b * base.log(), b.shape)
        return grad_a, grad_b


class Cube(Pow):
    """NumPy's general power is a hundred times slower than two products."""

    label = "PowBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, exponent: Number) -> Array:
        ctx.save_for_backward(x)
        ctx.exponent = exponent
        return x.array * x.array * x.array


class Sqrt(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_result()
        return x.xp.sqrt(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return grad / (2 * ctx.saved_result)


def power(x: Operand, exponent: Operand) -> Tensor:
    """Return `x ** exponent`. Either may be a plain number."""
    a, b = promote(x, exponent)
    kind = a.array.dtype.kind
    if kind == "b":
        raise RuntimeError("a power of bools is not supported")
    if isinstance(exponent, (Tensor, np.ndarray)):
        return TensorPow.apply(a, b)
    if kind == "f":
        return (Cube if exponent == 3 else Pow).apply(a, exponent=float(exponent))
    if exponent < 0:
        raise RuntimeError("Integers to negative integer powers are not allowed.")
    return TensorPow.apply(a, b)


def square(x: Tensor) -> Tensor:
    """Return `x ** 2`."""
    return power(x, 2)


def sqrt(x: Tensor) -> Tensor:
    """Return the square root of each element."""
    return Sqrt.apply(floating(x))


def rsqrt(x: Tensor) -> Tensor:
    """Return `1 / sqrt(x)`."""
    return 1 / sqrt(x)


def reciprocal(x: Tensor) -> Tensor:
    """Return `1 / x`."""
    return 1 / floating(x)
