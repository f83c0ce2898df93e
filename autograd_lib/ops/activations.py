"""The bends that neural networks put between their layers."""

from autograd_lib.devices import Array
from autograd_lib.ops.casting import floating
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Tensor


class Tanh(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_result()
        return x.xp.tanh(x.array)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        y = ctx.saved_result
        return grad * (1 - y * y)


class Sigmoid(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_result()
        return 1 / (1 + x.xp.exp(-x.array))

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        y = ctx.saved_result
        return grad * y * (1 - y)


class Relu(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        """Return `max(x, 0)` as a new raw array, and save what `backward` will need."""
        ### BEGIN SOLUTION
        ctx.save_result()
        return x.xp.maximum(x.array, 0)
        ### END SOLUTION

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of `relu(x)`. At 0 it is 0."""
        ### BEGIN SOLUTION
        return grad.masked_fill(ctx.saved_result <= 0, 0)
        ### END SOLUTION


def tanh(x: Tensor) -> Tensor:
    """Squash each element into the range from -1 to 1."""
    return Tanh.apply(floating(x))


def sigmoid(x: Tensor) -> Tensor:
    """Squash each element into the range from 0 to 1."""
    return Sigmoid.apply(floating(x))


def relu(x: Tensor) -> Tensor:
    """Replace each negative element by 0."""
    return Relu.apply(x)
