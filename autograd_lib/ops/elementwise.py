"""Exponentials, logarithms, and the trigonometric and hyperbolic functions."""

import math
from collections.abc import Callable
from typing import Any

from autograd_lib.devices import Array
from autograd_lib.ops.broadcasting import empty_result, summed_to
from autograd_lib.ops.casting import floating, promote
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


class Tan(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_result()
        return x.xp.tan(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        y = ctx.saved_result
        return grad * (1 + y * y)


class Expm1(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_result()
        return x.xp.expm1(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return grad * (ctx.saved_result + 1)


class Atan2(Op):
    @staticmethod
    def forward(ctx: Context, y: Tensor, x: Tensor) -> Array:
        ctx.save_for_backward(y, x)
        return y.xp.arctan2(y.array, x.array, out=empty_result(y, x))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        y, x = ctx.saved_tensors
        squared = x * x + y * y
        scaled = grad / squared.masked_fill(squared == 0, 1)
        return summed_to(scaled * x, y.shape), summed_to(-scaled * y, x.shape)


class Hypot(Op):
    @staticmethod
    def forward(ctx: Context, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(a, b)
        ctx.save_result()
        return a.xp.hypot(a.array, b.array, out=empty_result(a, b))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor]:
        a, b = ctx.saved_tensors
        scaled = grad / ctx.saved_result
        return summed_to(scaled * a, a.shape), summed_to(scaled * b, b.shape)


def _unary(name: str, ufunc: str, rule: Callable[[Any, Any], Any]) -> type[Op]:
    """Return an op like `Sin`, from the name of NumPy's function and a backward rule."""

    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return getattr(x.xp, ufunc)(x.array)

    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return rule(grad, *ctx.saved_tensors)

    return type(name, (Op,), {"forward": staticmethod(forward), "backward": staticmethod(backward)})


Cos = _unary("Cos", "cos", lambda grad, x: -grad * sin(x))
Log1p = _unary("Log1p", "log1p", lambda grad, x: grad / (1 + x))
Log2 = _unary("Log2", "log2", lambda grad, x: grad / (x * math.log(2)))
Log10 = _unary("Log10", "log10", lambda grad, x: grad / (x * math.log(10)))
Asin = _unary("Asin", "arcsin", lambda grad, x: grad / (1 - x * x).sqrt())
Acos = _unary("Acos", "arccos", lambda grad, x: -grad / (1 - x * x).sqrt())
Atan = _unary("Atan", "arctan", lambda grad, x: grad / (1 + x * x))
Sinh = _unary("Sinh", "sinh", lambda grad, x: grad * cosh(x))
Cosh = _unary("Cosh", "cosh", lambda grad, x: grad * sinh(x))
Asinh = _unary("Asinh", "arcsinh", lambda grad, x: grad / (x * x + 1).sqrt())
Acosh = _unary("Acosh", "arccosh", lambda grad, x: grad / (x * x - 1).sqrt())
Atanh = _unary("Atanh", "arctanh", lambda grad, x: grad / (1 - x * x))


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


def asin(x: Tensor) -> Tensor:
    """Return the angle whose sine is `x`."""
    return Asin.apply(floating(x))


def acos(x: Tensor) -> Tensor:
    """Return the angle whose cosine is `x`."""
    return Acos.apply(floating(x))


def atan(x: Tensor) -> Tensor:
    """Return the angle whose tangent is `x`."""
    return Atan.apply(floating(x))


def sinh(x: Tensor) -> Tensor:
    """Return the hyperbolic sine."""
    return Sinh.apply(floating(x))


def cosh(x: Tensor) -> Tensor:
    """Return the hyperbolic cosine."""
    return Cosh.apply(floating(x))


def asinh(x: Tensor) -> Tensor:
    """Return the number whose `sinh` is `x`."""
    return Asinh.apply(floating(x))


def acosh(x: Tensor) -> Tensor:
    """Return the number whose `cosh` is `x`."""
    return Acosh.apply(floating(x))


def atanh(x: Tensor) -> Tensor:
    """Return the number whose `tanh` is `x`."""
    return Atanh.apply(floating(x))


def atan2(x: Tensor, other: Tensor) -> Tensor:
    """Return the angle of the point that lies `x` up and `other` to the right."""
    return Atan2.apply(*promote(x, other, at_least_float=True))


def hypot(x: Tensor, other: Tensor) -> Tensor:
    """Return `sqrt(x**2 + other**2)`, with no overflow."""
    return Hypot.apply(*promote(x, other, at_least_float=True))


def deg2rad(x: Tensor) -> Tensor:
    """Turn degrees into radians."""
    return floating(x) * (math.pi / 180)


def rad2deg(x: Tensor) -> Tensor:
    """Turn radians into degrees."""
    return floating(x) * (180 / math.pi)
