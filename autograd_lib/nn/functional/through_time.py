"""Backpropagation through time, written out for a plain RNN."""

from __future__ import annotations

from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.devices import Array
from autograd_lib.nn.functional.recurrent import tanh_step, unroll
from autograd_lib.ops.joining import cat, stack
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Tensor


class TanhRnn(Op):
    """`h` at every step, as one node. `from_input` is (time, batch, hidden), and has the biases."""

    @staticmethod
    def forward(ctx: Context, from_input: Tensor, h0: Tensor, weight: Tensor) -> Array:
        ctx.save_for_backward(h0, weight)
        ctx.save_result()
        with no_grad():
            outputs, _ = unroll(tanh_step, from_input, (h0,), weight)
        return outputs.array

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the gradients of `from_input`, `h0` and `weight`."""
        h0, weight = ctx.saved_tensors
        outputs = ctx.saved_result
        ### BEGIN SOLUTION
        carried, deltas = h0.new_zeros(h0.shape), []
        for t in reversed(range(len(grad))):
            h = outputs[t]
            delta = (grad[t] + carried) * (1 - h * h)
            carried = delta @ weight
            deltas.append(delta)
        grad_input = stack(deltas[::-1])
        before = cat([h0[None], outputs[:-1]])
        return grad_input, carried, grad_input.flatten(0, 1).t() @ before.flatten(0, 1)
        ### END SOLUTION
