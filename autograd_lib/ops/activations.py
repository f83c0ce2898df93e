"""The nonlinearities that neural networks put between their layers, and softmax."""

from autograd_lib import dtypes
from autograd_lib.devices import Array
from autograd_lib.dispatch import accelerated
from autograd_lib.ops.casting import floating
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import wrap_dim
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


@accelerated
def relu(x: Tensor) -> Tensor:
    """Replace each negative element by 0.

    >>> torch.tensor([-1.0, 2.0]).relu()
    tensor([0., 2.])
    """
    return Relu.apply(x)


class LogSoftmax(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, dim: int) -> Array:
        """Return `y = x - log(sum(exp(x)))` along `dim`, as a raw array, with no overflow."""
        ctx.dim = dim
        ctx.save_result()
        xp, logits = x.xp, x.array
        ### BEGIN SOLUTION
        shifted = logits - logits.max(axis=dim, keepdims=True)
        total = xp.exp(shifted).sum(axis=dim, keepdims=True)
        return shifted - xp.log(total)
        ### END SOLUTION

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of `y = log_softmax(x, dim)`."""
        y, dim = ctx.saved_result, ctx.dim
        ### BEGIN SOLUTION
        return grad - y.exp() * grad.sum(dim, keepdim=True)
        ### END SOLUTION


def log_softmax(x: Tensor, dim: int, dtype: dtypes.dtype | None = None) -> Tensor:
    """Return the logarithm of `softmax`. It stays accurate where a probability would be 0."""
    if dtype is not None:
        x = x.to(dtype)
    if not x.dtype.is_floating_point:
        raise RuntimeError(f"softmax needs a floating point tensor, but got {x.dtype}")
    dim = wrap_dim(dim, max(x.ndim, 1))
    if x.ndim == 0:
        return LogSoftmax.apply(x.unsqueeze(0), dim=0).squeeze(0)
    return LogSoftmax.apply(x, dim=dim) if x.array.size else x.clone()


def softmax(x: Tensor, dim: int, dtype: dtypes.dtype | None = None) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `dim`.

    >>> torch.tensor([0.0, 0.0, 1.0]).softmax(dim=0)
    tensor([0.2119, 0.2119, 0.5761])
    """
    return log_softmax(x, dim, dtype).exp()
