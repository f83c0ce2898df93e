"""Exponentials, logarithms and trigonometry: functions of one element at a time."""

import math

from autograd_lib.devices import Array
from autograd_lib.ops.casting import floating
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Tensor


class Exp(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_result()
        return x.xp.exp(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of `y = exp(x)`."""
        y = ctx.saved_result
        ### BEGIN SOLUTION
        return grad * y
        ### END SOLUTION


class Log(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.xp.log(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of `log(x)`."""
        (x,) = ctx.saved_tensors
        ### BEGIN SOLUTION
        return grad / x
        ### END SOLUTION


class Sin(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.xp.sin(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of `sin(x)`."""
        (x,) = ctx.saved_tensors
        ### BEGIN SOLUTION
        return grad * cos(x)
        ### END SOLUTION


class Cos(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.xp.cos(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return -grad * sin(x)


class Tan(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_result()
        return x.xp.tan(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        y = ctx.saved_result
        return grad * (1 + y * y)


class Log1p(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.xp.log1p(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad / (1 + x)


class Log2(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.xp.log2(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad / (x * math.log(2))


class Log10(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.xp.log10(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        (x,) = ctx.saved_tensors
        return grad / (x * math.log(10))


class Expm1(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_result()
        return x.xp.expm1(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return grad * (ctx.saved_result + 1)


def exp(x: Tensor) -> Tensor:
    """Return e to the power of each element."""
    return Exp.apply(floating(x))


def exp2(x: Tensor) -> Tensor:
    """Return 2 to the power of each element."""
    return 2 ** floating(x)


def expm1(x: Tensor) -> Tensor:
    """Return `exp(x) - 1`, accurately even for tiny `x`."""
    return Expm1.apply(floating(x))


def log(x: Tensor) -> Tensor:
    """Return the natural logarithm of each element."""
    return Log.apply(floating(x))


def log1p(x: Tensor) -> Tensor:
    """Return `log(1 + x)`, accurately even for tiny `x`."""
    return Log1p.apply(floating(x))


def log2(x: Tensor) -> Tensor:
    """Return the logarithm to base 2."""
    return Log2.apply(floating(x))


def log10(x: Tensor) -> Tensor:
    """Return the logarithm to base 10."""
    return Log10.apply(floating(x))


def sin(x: Tensor) -> Tensor:
    """Return the sine of each element, in radians."""
    return Sin.apply(floating(x))


def cos(x: Tensor) -> Tensor:
    """Return the cosine of each element, in radians."""
    return Cos.apply(floating(x))


def tan(x: Tensor) -> Tensor:
    """Return the tangent of each element, in radians."""
    return Tan.apply(floating(x))
