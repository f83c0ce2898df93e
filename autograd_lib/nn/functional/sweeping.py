"""One recurrent layer in one direction: what `unroll` computes, with one node for all steps."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from autograd_lib.nn.functional.dense import linear
from autograd_lib.nn.functional.recurrent import MODES, State, unroll
from autograd_lib.ops.fused_lstm import Lstm
from autograd_lib.ops.fused_rnn import Gru, Rnn
from autograd_lib.ops.joining import cat
from autograd_lib.tensors import Tensor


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
        return unroll(step, from_input, batch_sizes, state, weight_hh, projection=projection)

    def formula(from_input: Tensor, *rest: Tensor) -> Tensor:
        outputs, final = unroll(step, from_input, batch_sizes, rest[:parts], *rest[parts:])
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
