"""An LSTM over all its time steps as one op. `nn/functional/recurrent.py` has the formula."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from autograd_lib.devices import Array
from autograd_lib.ops.fused import Fused
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Tensor


class Lstm(Fused):
    """`from_input` has a row for each sequence at each step, and step t has `batch_sizes[t]`.

    The result has the hidden state for each of those rows, then each sequence's last cell state.
    """

    @staticmethod
    def forward(
        ctx: Context,
        from_input: Tensor,
        h0: Tensor,
        c0: Tensor,
        weight: Tensor,
        *,
        batch_sizes: Sequence[int],
        formula: Callable[..., Tensor],
    ) -> Array:
        ctx.save_for_backward(from_input, h0, c0, weight)
        ctx.formula, ctx.spans = formula, list(pairwise(accumulate(batch_sizes, initial=0)))
        xp, dtype = h0.xp, h0.array.dtype
        rows, (batch, width) = len(from_input), h0.array.shape
        # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one call of tanh serves all four gates.
        scale = xp.full((4, 1, 1), 0.5, dtype)
        scale[2] = 1
        shift = 1 - scale
        inputs = from_input.array.reshape(rows, 4, width).transpose(1, 0, 2)
        weights = xp.ascontiguousarray(weight.array.reshape(4, width, width).transpose(0, 2, 1))

        result = xp.empty((rows + batch, width), dtype)
        h_before = xp.empty((rows, width), dtype)
        h, c, steps = h0.array, c0.array, []
        for start, stop in ctx.spans:
            size = stop - start
            if size < len(c):  # The shortest sequences have ended.
                result[rows + size : rows + len(c)] = c[size:]
                h, c = h[:size], c[:size]
            h_before[start:stop] = h
            gates = xp.matmul(h, weights)
            gates += inputs[:, start:stop]
            gates *= scale
            xp.tanh(gates, out=gates)
            gates *= scale
            gates += shift
            kept, written = gates[1] * c, gates[0] * gates[2]
            c = kept + written
            squashed = xp.tanh(c)
            h = xp.multiply(gates[3], squashed, out=result[start:stop])
            steps.append((gates, kept, written, squashed))
        result[rows : rows + len(c)] = c
        ctx.work = steps, h_before
        return result

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array | None, ...]:
        weight, (steps, h_before) = ctx.saved_tensors[3], ctx.work
        xp, (rows, width) = weight.xp, h_before.shape
        grad_inputs = xp.empty((rows, 4 * width), grad.dtype)
        by_gate = grad_inputs.reshape(rows, 4, width).transpose(1, 0, 2)
        grad_c = grad[rows:].copy()
        grad_h = xp.zeros_like(grad_c)
        for (start, stop), step in zip(reversed(ctx.spans), reversed(steps), strict=True):
            gates, kept, written, squashed = step
            dh, dc = grad_h[: stop - start], grad_c[: stop - start]
            dh += grad[start:stop]
            shown = dh * gates[3]
            through_o = shown * squashed
            dc += shown
            dc -= through_o * squashed
            slopes = 1 - gates  # A sigmoid s has the slope s * (1 - s); the s is in the factors.
            slopes[0] *= written
            slopes[1] *= kept
            xp.subtract(gates[0], written * gates[2], out=slopes[2])
            slopes[:3] *= dc
            slopes[3] *= through_o
            by_gate[:, start:stop] = slopes
            dc *= gates[1]
            xp.matmul(grad_inputs[start:stop], weight.array, out=dh)
        grad_weight = grad_inputs.T @ h_before if ctx.needs_input_grad[3] else None
        return grad_inputs, grad_h, grad_c, grad_weight
