"""A plain RNN and a GRU over all their time steps, as one op each.

`nn/functional/recurrent.py` has the formulas. `from_input` has a row for each sequence at each
step: those of step t lie in `spans[t]`. The result has the hidden state for each of these rows.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from autograd_lib.devices import Array
from autograd_lib.ops.fused import Formula, Fused
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Tensor

Spans: TypeAlias = Sequence[tuple[int, int]]


def by_gate(rows: Array, gates: int) -> Array:
    """View (rows, gates * width) as (gates, rows, width)."""
    return rows.reshape(len(rows), gates, rows.shape[1] // gates).transpose(1, 0, 2)


def sigmoid_in_place(xp: Any, x: Array) -> None:
    xp.exp(xp.negative(x, out=x), out=x)
    x += 1
    xp.divide(1, x, out=x)


class Rnn(Fused):
    @staticmethod
    def forward(
        ctx: Context,
        from_input: Tensor,
        h0: Tensor,
        weight: Tensor,
        *,
        spans: Spans,
        formula: Formula,
        relu: bool,
    ) -> Array:
        ctx.save_for_backward(from_input, h0, weight)
        xp, h, transposed = h0.xp, h0.array, weight.array.T.copy()
        result = from_input.array.copy()
        h_before = xp.empty_like(result)
        for start, stop in spans:
            h_before[start:stop] = h[: stop - start]
            h = result[start:stop]
            h += h_before[start:stop] @ transposed
            h[...] = xp.maximum(h, 0) if relu else xp.tanh(h)
        slopes = (result > 0).astype(result.dtype) if relu else 1 - result * result
        ctx.formula, ctx.spans, ctx.work = formula, spans, (slopes, h_before)
        return result

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, ...]:
        (_, h0, weight), (slopes, h_before) = ctx.saved_tensors, ctx.work
        grad_inputs, grad_h = grad.copy(), h0.xp.zeros(h0.array.shape, grad.dtype)
        for start, stop in reversed(ctx.spans):
            now, dh = grad_inputs[start:stop], grad_h[: stop - start]
            now += dh
            now *= slopes[start:stop]
            h0.xp.matmul(now, weight.array, out=dh)
        return grad_inputs, grad_h, grad_inputs.T @ h_before


class Gru(Fused):
    @staticmethod
    def forward(
        ctx: Context,
        from_input: Tensor,
        h0: Tensor,
        weight: Tensor,
        bias: Tensor,
        *,
        spans: Spans,
        formula: Formula,
    ) -> Array:
        ctx.save_for_backward(from_input, h0, weight, bias)
        xp, h, steps = h0.xp, h0.array, []
        inputs, weights = by_gate(from_input.array, 3), by_gate(weight.array.T, 3).copy()
        biases = by_gate(bias.array[None], 3)
        result, h_before = (xp.empty(inputs.shape[1:], h.dtype) for _ in range(2))
        for start, stop in spans:
            h = h_before[start:stop] = h[: stop - start]
            gates = xp.matmul(h, weights)
            gates += biases
            gates[:2] += inputs[:2, start:stop]
            sigmoid_in_place(xp, gates[:2])
            reset, keep, recalled = gates[0], gates[1], gates[2]
            recalled *= reset
            candidate = xp.tanh(inputs[2, start:stop] + recalled)
            kept = keep * (h - candidate)
            h = xp.add(candidate, kept, out=result[start:stop])
            steps.append((reset, keep, recalled, candidate, kept))
        ctx.formula, ctx.spans, ctx.work = formula, spans, (steps, h_before)
        return result

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, ...]:
        (from_input, h0, weight, _), (steps, h_before) = ctx.saved_tensors, ctx.work
        xp = h0.xp
        grad_gates, grad_new = (xp.empty(x.shape, grad.dtype) for x in (from_input, grad))
        gates, grad_h = by_gate(grad_gates, 3), xp.zeros(h0.array.shape, grad.dtype)
        for (start, stop), step in zip(reversed(ctx.spans), reversed(steps), strict=True):
            reset, keep, recalled, candidate, kept = step
            dh = grad_h[: stop - start]
            dh += grad[start:stop]
            replaced = dh * (1 - keep)
            new = xp.multiply(replaced, 1 - candidate * candidate, out=grad_new[start:stop])
            gates[0, start:stop] = new * recalled * (1 - reset)
            gates[1, start:stop] = replaced * kept
            gates[2, start:stop] = new * reset
            dh *= keep
            dh += grad_gates[start:stop] @ weight.array
        grad_weight, grad_bias = grad_gates.T @ h_before, grad_gates.sum(axis=0)
        gates[2] = grad_new  # The input's share of the candidate does not pass the reset gate.
        return grad_gates, grad_h, grad_weight, grad_bias
