"""A whole recurrent layer over time. `recurrent.py` has its steps."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from autograd_lib import _swaps
from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.devices import Array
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
from autograd_lib.shortcuts.lstm import Lstm
from autograd_lib.shortcuts.rnn import Gru, Rnn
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


_BYPASSED = frozenset(f"recurrence-{name}" for name in ("rnn", "unroll", "bptt", "lstm", "ragged"))


def sweep(
    mode: str, rows: Tensor, batch_sizes: Sequence[int], state: State, weights: Sequence[Any]
) -> tuple[Tensor, State]:
    """Return `h` for each of `rows`, and the final state. A missing weight is None."""
    weight_ih, weight_hh, bias_ih, bias_hh, projection = weights
    step, parts = MODES[mode][0], len(state)
    if mode != "GRU" and bias_hh is not None:  # Only a GRU uses its two biases apart.
        bias_ih, bias_hh = bias_ih + bias_hh, None
    from_input = linear(rows, weight_ih, bias_ih)  # One product serves all the steps.
    if projection is not None:
        return _by_steps(_projected(step, projection), from_input, batch_sizes, state, weight_hh)
    # A handout has no shortcuts, even if it comes after this project and has its references.
    if _swaps.REWRITTEN or not _swaps.references_run(_BYPASSED):
        return _by_steps(step, from_input, batch_sizes, state, weight_hh, bias_hh)

    def formula(from_input: Tensor, *rest: Tensor) -> Tensor:
        outputs, final = _by_steps(step, from_input, batch_sizes, rest[:parts], *rest[parts:])
        return cat([outputs, *final[1:]])

    inputs = from_input, *state, weight_hh
    options = {"spans": list(pairwise(accumulate(batch_sizes, initial=0))), "formula": formula}
    if mode == "LSTM":
        outputs, c = Lstm.apply(*inputs, **options).split([len(rows), batch_sizes[0]])
        return outputs, (_last_rows(outputs, batch_sizes), c)
    if mode == "GRU":
        bias_hh = weight_hh.new_zeros(len(weight_hh)) if bias_hh is None else bias_hh
        outputs = Gru.apply(*inputs, bias_hh, **options)
    else:
        outputs = Rnn.apply(*inputs, relu=mode == "RNN_RELU", **options)
    return outputs, (_last_rows(outputs, batch_sizes),)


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


def _last_rows(rows: Tensor, batch_sizes: Sequence[int]) -> Tensor:
    """Return the row of each sequence's last step."""
    if batch_sizes[0] == batch_sizes[-1]:
        return rows[len(rows) - batch_sizes[0] :]
    last: list[int] = []
    start = len(rows)
    for size in reversed(batch_sizes):
        start -= size
        last += range(start + len(last), start + size)
    return rows[last]
