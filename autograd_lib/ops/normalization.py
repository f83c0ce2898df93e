"""The heart of layer normalisation: each vector gets a mean of 0 and a variance of almost 1."""

from autograd_lib.devices import Array
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Tensor


class Standardize(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, eps: float) -> Array:
        """Return `y = (x - mean) / sigma` along the last dimension, as a new raw array."""
        ctx.eps = eps
        ctx.save_for_backward(x)
        ctx.save_result()
        xp, values = x.xp, x.array
        ### BEGIN SOLUTION
        centered = values - values.mean(axis=-1, keepdims=True)
        variance = (centered * centered).mean(axis=-1, keepdims=True)
        return centered / xp.sqrt(variance + eps)
        ### END SOLUTION

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of the standardised `y`."""
        (x,), y, eps = ctx.saved_tensors, ctx.saved_result, ctx.eps
        ### BEGIN SOLUTION
        sigma = (x.var(-1, correction=0, keepdim=True) + eps).sqrt()
        through_mean = grad.mean(-1, keepdim=True)
        through_sigma = y * (grad * y).mean(-1, keepdim=True)
        return (grad - through_mean - through_sigma) / sigma
        ### END SOLUTION
