"""An LSTM over all its time steps as one op. `nn/functional/recurrent.py` has the formula."""

from autograd_lib.devices import Array
from autograd_lib.ops.fused import Formula, Fused
from autograd_lib.ops.op import Context
from autograd_lib.shortcuts.rnn import Spans, by_gate, sigmoid_in_place
from autograd_lib.tensors import Tensor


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
            sigmoid_in_place(xp, gates)
            write, keep, show = gates[0], gates[1], gates[3]
            kept, written = keep * c, write * candidate
            c = kept + written
            squashed = xp.tanh(c)
            h = xp.multiply(show, squashed, out=result[start:stop])
            steps.append((write, keep, candidate, show, kept, written, squashed))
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
            write, keep, candidate, show, kept, written, squashed = step
            dh, dc = grad_h[: stop - start], grad_c[: stop - start]
            dh += grad[start:stop]
            grad_squashed = dh * show
            shown = grad_squashed * squashed
            dc += grad_squashed - shown * squashed
            # A sigmoid s has the slope s * (1 - s), and written, kept and shown hold their s.
            gates[0, start:stop] = dc * written * (1 - write)
            gates[1, start:stop] = dc * kept * (1 - keep)
            gates[2, start:stop] = dc * (write - written * candidate)
            gates[3, start:stop] = shown * (1 - show)
            dc *= keep
            xp.matmul(grad_inputs[start:stop], weight.array, out=dh)
        return grad_inputs, grad_h, grad_c, grad_inputs.T @ h_before
