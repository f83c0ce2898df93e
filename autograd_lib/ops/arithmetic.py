"""Adding, subtracting, multiplying, dividing and raising to a power.

By the time an op runs, `promote` has made both operands tensors of one dtype, even if one was
written as a plain number. Their shapes may still differ.
"""

from typing import ClassVar

import numpy as np

from autograd_lib.devices import Array
from autograd_lib.dispatch import accelerated
from autograd_lib.ops.broadcasting import empty_result, summed_to, unbroadcast
from autograd_lib.ops.casting import floating, promote, require_tensor
from autograd_lib.ops.op import Context, Op
from autograd_lib.ops.rounding import rounded_quotient
from autograd_lib.tensors import Number, Operand, Tensor


class Add(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.shapes = a.array.shape, b.array.shape
        return a.xp.add(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, Tensor | None]:
        shape_a, shape_b = ctx.shapes
        needs_a, needs_b = ctx.needs_input_grad
        grad_a = summed_to(grad, shape_a) if needs_a else None
        grad_b = summed_to(grad, shape_b) if needs_b else None
        return grad_a, grad_b


class Sub(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.shapes = a.array.shape, b.array.shape
        return a.xp.subtract(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, Tensor | None]:
        shape_a, shape_b = ctx.shapes
        needs_a, needs_b = ctx.needs_input_grad
        grad_a = summed_to(grad, shape_a) if needs_a else None
        grad_b = -summed_to(grad, shape_b) if needs_b else None
        return grad_a, grad_b


class Neg(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        return -x.array

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return -grad


class Mul(Op):
    used_only_for: ClassVar = {0: 1, 1: 0}  # Each operand is saved only for the other's gradient.

    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        return a.xp.multiply(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, Tensor | None]:
        """Return the gradients of `a` and `b`, given `grad`, the gradient of `a * b`.

        Each has the shape of its own operand, which may have been broadcast. You may return
        None for an operand whose entry in `ctx.needs_input_grad` is False.
        """
        a, b = ctx.saved_tensors
        ### BEGIN SOLUTION
        needs_a, needs_b = ctx.needs_input_grad
        grad_a = unbroadcast(grad * b, a.shape) if needs_a else None
        grad_b = unbroadcast(grad * a, b.shape) if needs_b else None
        return grad_a, grad_b
        ### END SOLUTION


class Div(Op):
    used_only_for: ClassVar = {0: 1}

    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        return a.xp.true_divide(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor | None, Tensor | None]:
        """Return the gradients of `a` and `b`, given `grad`, the gradient of `a / b`.

        Each has the shape of its own operand, as for `Mul`.
        """
        a, b = ctx.saved_tensors
        ### BEGIN SOLUTION
        needs_a, needs_b = ctx.needs_input_grad
        grad_a = unbroadcast(grad / b, a.shape) if needs_a else None
        grad_b = unbroadcast(-grad * (a / b) / b, b.shape) if needs_b else None
        return grad_a, grad_b
        ### END SOLUTION


class Pow(Op):
    """A tensor to the power of a plain number."""

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, exponent: Number) -> Array:
        ctx.save_for_backward(x)
        ctx.exponent = exponent
        return (x.array**exponent).astype(x.array.dtype, copy=False)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of `x ** n`.

        `n` is a Python number: whole or not, negative or not. `x ** 0` is 1 everywhere, so its
        gradient is 0 everywhere, even where `x` is 0.
        """
        (x,) = ctx.saved_tensors
        n = ctx.exponent
        ### BEGIN SOLUTION
        if n == 0:
            return grad * 0
        return grad * n * x ** (n - 1)
        ### END SOLUTION


def add(x: Operand, other: Operand, *, alpha: Number = 1) -> Tensor:
    """Return `x + alpha * other`."""
    a, b = promote(x, other)
    if alpha != 1:
        b = _scaled(b, alpha)
    return Add.apply(a, b)


def sub(x: Operand, other: Operand, *, alpha: Number = 1) -> Tensor:
    """Return `x - alpha * other`."""
    a, b = promote(x, other)
    _refuse_bool(a)
    if alpha != 1:
        b = _scaled(b, alpha)
    return Sub.apply(a, b)


def neg(x: Tensor) -> Tensor:
    """Return `-x`."""
    _refuse_bool(require_tensor(x))
    return Neg.apply(x)


def mul(x: Operand, other: Operand) -> Tensor:
    """Return `x * other`, element by element."""
    a, b = promote(x, other)
    return Mul.apply(a, b)


def div(x: Operand, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    """Return `x / other`. Unless it is rounded, it holds floats even if both hold integers."""
    if rounding_mode is not None:
        return rounded_quotient(x, other, rounding_mode)
    a, b = promote(x, other, at_least_float=True)
    return Div.apply(a, b)


def addcmul(x: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
    """Return `x + value * tensor1 * tensor2`."""
    return add(x, mul(tensor1, tensor2), alpha=value)


def addcdiv(x: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
    """Return `x + value * tensor1 / tensor2`."""
    return add(x, div(tensor1, tensor2), alpha=value)


def lerp(x: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """Return the point that lies `weight` of the way from `x` to `end`."""
    return add(x, mul(sub(end, x), weight))


def _scaled(x: Tensor, alpha: Number) -> Tensor:
    scaled = mul(x, alpha)
    if scaled.dtype is not x.dtype:
        raise RuntimeError(f"a factor of {alpha} does not suit tensors of {x.dtype}")
    return scaled


def _refuse_bool(x: Tensor) -> None:
    if x.array.dtype.kind == "b":
        raise RuntimeError("The `-` operator is not supported on bool tensors. Use `~` or `^`.")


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


class Sqrt(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_result()
        return x.xp.sqrt(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return grad / (2 * ctx.saved_result)


@accelerated
def power(x: Operand, exponent: Operand) -> Tensor:
    """Return `x ** exponent`. Either may be a plain number."""
    a, b = promote(x, exponent)
    kind = a.array.dtype.kind
    if kind == "b":
        raise RuntimeError("a power of bools is not supported")
    if isinstance(exponent, (Tensor, np.ndarray)):
        return TensorPow.apply(a, b)
    if kind == "f":
        return Pow.apply(a, exponent=float(exponent))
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
