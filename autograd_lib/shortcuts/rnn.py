"""A plain RNN, a GRU and an LSTM over all their time steps, as one op each.

`nn/functional/recurrent.py` has the formulas. `from_input` has a row for each sequence at each
step: those of step t lie in `spans[t]`. The result has the hidden state for each of these rows.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.nn.functional import recurrent, rnn
from autograd_lib.ops.joining import cat
from autograd_lib.ops.op import Context
from autograd_lib.shortcuts.fused import Formula, Fused
from autograd_lib.tensors import Tensor

Spans: TypeAlias = Sequence[tuple[int, int]]


_STEPS = {step: name for name, (step, _) in recurrent.MODES.items()}


@fast_path(rnn._by_steps, [*_STEPS, recurrent.unroll, recurrent.unroll_packed, rnn.TanhRnn])
def fused_layer(
    step: recurrent.Step,
    from_input: Tensor,
    batch_sizes: Sequence[int],
    state: recurrent.State,
    weight: Tensor,
    bias: Tensor | None = None,
) -> Any:
    if (name := _STEPS.get(step)) is None:
        return NotImplemented

    def formula(from_input: Tensor, *rest: Tensor) -> Tensor:
        first, weights = rest[: len(state)], rest[len(state) :]
        outputs, final = formula_of(rnn._by_steps)(step, from_input, batch_sizes, first, *weights)
        return cat([outputs, *final[1:]])

    inputs = from_input, *state, weight
    options = {"spans": list(pairwise(accumulate(batch_sizes, initial=0))), "formula": formula}
    if name == "LSTM":
        outputs, c = Lstm.apply(*inputs, **options).split([len(from_input), batch_sizes[0]])
        return outputs, (_last_rows(outputs, batch_sizes), c)
    if name == "GRU":
        bias = weight.new_zeros(len(weight)) if bias is None else bias
        outputs = Gru.apply(*inputs, bias, **options)
    else:
        outputs = Rnn.apply(*inputs, relu=name == "RNN_RELU", **options)
    return outputs, (_last_rows(outputs, batch_sizes),)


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


class Lstm(Fused):
    """`from_input` has a row for each sequence at each step: those of step t lie in `spans[t]`.

    The result has the hidden state for each of these rows, then each sequence's last memory `c`.
    """

    @staticmethod
    def forward(
        ctx: Context,
        from_input: Tensor,
        h0: Tensor,
        c0: Tensor,
        weight: Tensor,
        *,
        spans: Spans,
        formula: Formula,
    ) -> Array:
        ctx.save_for_backward(from_input, h0, c0, weight)
        xp, h, c, steps = h0.xp, h0.array, c0.array, []
        rows, (batch, width) = len(from_input), h.shape
        inputs, weights = by_gate(from_input.array, 4), by_gate(weight.array.T, 4).copy()
        result = xp.empty((rows + batch, width), h.dtype)
        h_before = xp.empty((rows, width), h.dtype)
        for start, stop in spans:
            size = stop - start
            if size < len(c):  # The shortest sequences have ended.
                result[rows + size : rows + len(c)] = c[size:]
                h, c = h[:size], c[:size]
            h_before[start:stop] = h
            gates = xp.matmul(h, weights)
            gates += inputs[:, start:stop]
            candidate = xp.tanh(gates[2])
            sigmoid_in_place(xp, gates[:2])
            sigmoid_in_place(xp, gates[3])
            write, keep, show = gates[0], gates[1], gates[3]
            kept, written = keep * c, write * candidate
            c = kept + written
            squashed = xp.tanh(c)
            h = xp.multiply(show, squashed, out=result[start:stop])
            steps.append((gates, candidate, kept, written, squashed))
        result[rows : rows + len(c)] = c
        ctx.formula, ctx.spans, ctx.work = formula, spans, (steps, h_before)
        return result

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array, ...]:
        (from_input, _, _, weight), (steps, h_before) = ctx.saved_tensors, ctx.work
        xp = weight.xp
        grad_inputs, grad_c = xp.empty(from_input.shape, grad.dtype), grad[len(h_before) :].copy()
        gates, grad_h = by_gate(grad_inputs, 4), xp.zeros_like(grad_c)
        for (start, stop), step in zip(reversed(ctx.spans), reversed(steps), strict=True):
            opened, candidate, kept, written, squashed = step
            dh, dc = grad_h[: stop - start], grad_c[: stop - start]
            dh += grad[start:stop]
            grad_squashed = dh * opened[3]
            shown = grad_squashed * squashed
            dc += grad_squashed - shown * squashed
            # A sigmoid s has the slope s * (1 - s), and written, kept and shown hold their s.
            slopes = 1 - opened
            slopes[0] *= written
            slopes[1] *= kept
            xp.subtract(opened[0], written * candidate, out=slopes[2])
            slopes[:3] *= dc
            slopes[3] *= shown
            gates[:, start:stop] = slopes
            dc *= opened[1]
            xp.matmul(grad_inputs[start:stop], weight.array, out=dh)
        return grad_inputs, grad_h, grad_c, grad_inputs.T @ h_before
