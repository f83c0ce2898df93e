"""One recurrent layer in one direction: with one node for all steps, or step by step."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from autograd_lib import _swaps
from autograd_lib.nn.functional.dense import linear
from autograd_lib.nn.functional.recurrent import (
    MODES,
    State,
    Step,
    tanh_step,
    unroll,
    unroll_packed,
)
from autograd_lib.nn.functional.through_time import TanhRnn
from autograd_lib.ops.joining import cat
from autograd_lib.shortcuts.lstm import Lstm
from autograd_lib.shortcuts.rnn import Gru, Rnn
from autograd_lib.tensors import Tensor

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
