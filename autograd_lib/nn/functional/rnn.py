"""A whole recurrent layer over time. `recurrent.py` has its steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.devices import Array
from autograd_lib.dispatch import accelerated
from autograd_lib.nn.functional.dense import linear
from autograd_lib.nn.functional.recurrent import (
    MODES,
    State,
    Step,
    tanh_step,
    unroll,
    unroll_packed,
)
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


def sweep(
    mode: str, rows: Tensor, batch_sizes: Sequence[int], state: State, weights: Sequence[Any]
) -> tuple[Tensor, State]:
    """Return `h` for each of `rows`, and the final state. A missing weight is None."""
    weight_ih, weight_hh, bias_ih, bias_hh, projection = weights
    step = MODES[mode][0]
    if mode != "GRU" and bias_hh is not None:  # Only a GRU uses its two biases apart.
        bias_ih, bias_hh = bias_ih + bias_hh, None
    from_input = linear(rows, weight_ih, bias_ih)  # One product serves all the steps.
    if projection is not None:
        step = _projected(step, projection)
    return _by_steps(step, from_input, batch_sizes, state, weight_hh, bias_hh)


@accelerated
def _by_steps(
    step: Step,
    from_input: Tensor,
    batch_sizes: Sequence[int],
    state: State,
    weight: Tensor,
    bias: Tensor | None = None,
) -> tuple[Tensor, State]:
    """The layer in tensor ops, as the course teaches it."""
    if batch_sizes[0] != batch_sizes[-1]:
        return unroll_packed(step, from_input, batch_sizes, state, weight, bias)
    from_input = from_input.view(len(batch_sizes), batch_sizes[0], from_input.size(1))
    if step is tanh_step:
        # A copy, since the op saves its result and the caller may change it in place.
        outputs = TanhRnn.apply(from_input, *state, weight).clone()
        state = (outputs[-1],)
    else:
        outputs, state = unroll(step, from_input, state, weight, bias)
    return outputs.flatten(0, 1), state


def _projected(step: Step, projection: Tensor) -> Step:
    def narrowed(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        h, *rest = step(from_input, from_hidden, state)
        return linear(h, projection), *rest

    return narrowed
