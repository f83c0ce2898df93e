"""One time step of each recurrent network, and the loops that repeat it.

A step takes `from_input` and `from_hidden`, which are linear maps of the input and of the last
hidden state, and the last state: `(h,)`, or `(h, c)` for an LSTM. It returns the next state.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from autograd_lib.nn.functional.dense import linear
from autograd_lib.ops.joining import cat, stack
from autograd_lib.tensors import Tensor

State: TypeAlias = tuple[Tensor, ...]
Step: TypeAlias = Callable[[Tensor, Tensor, State], State]


def cell_step(
    step: Step,
    input: Tensor,
    state: State,
    weight_ih: Tensor,
    weight_hh: Tensor,
    bias_ih: Tensor | None = None,
    bias_hh: Tensor | None = None,
) -> State:
    """Make the two linear maps, and let `step` turn them into the next state."""
    ### BEGIN SOLUTION
    from_input = linear(input, weight_ih, bias_ih)
    from_hidden = linear(state[0], weight_hh, bias_hh)
    return step(from_input, from_hidden, state)
    ### END SOLUTION


def tanh_step(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    """A plain RNN writes its whole state, `(h,)`, anew."""
    ### BEGIN SOLUTION
    return ((from_input + from_hidden).tanh(),)
    ### END SOLUTION


def relu_step(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    """A plain RNN with another bend."""
    return ((from_input + from_hidden).relu(),)


def gru_step(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    """A GRU blends its old state with a candidate."""
    (h,) = state
    input_reset, input_keep, input_new = from_input.chunk(3, -1)
    hidden_reset, hidden_keep, hidden_new = from_hidden.chunk(3, -1)
    reset = (input_reset + hidden_reset).sigmoid()
    keep = (input_keep + hidden_keep).sigmoid()
    candidate = (input_new + reset * hidden_new).tanh()
    return (candidate + keep * (h - candidate),)


def lstm_step(from_input: Tensor, from_hidden: Tensor, state: State) -> State:
    """An LSTM keeps some of its memory `c`, writes to it, and shows some of it as `h`."""
    ### BEGIN SOLUTION
    _, c = state
    write, keep, candidate, show = (from_input + from_hidden).chunk(4, -1)
    c = keep.sigmoid() * c + write.sigmoid() * candidate.tanh()
    return show.sigmoid() * c.tanh(), c
    ### END SOLUTION


# For each of PyTorch's modes: the step, and how many vectors of the hidden size it takes.
MODES: dict[str, tuple[Step, int]] = {
    "RNN_TANH": (tanh_step, 1),
    "RNN_RELU": (relu_step, 1),
    "GRU": (gru_step, 3),
    "LSTM": (lstm_step, 4),
}


def unroll(
    step: Step, from_input: Tensor, state: State, weight: Tensor, bias: Tensor | None = None
) -> tuple[Tensor, State]:
    """Run `step` along the first dimension. Return `h` at every step, and the final state."""
    ### BEGIN SOLUTION
    outputs = []
    for now in from_input:
        state = step(now, linear(state[0], weight, bias), state)
        outputs.append(state[0])
    return stack(outputs), state
    ### END SOLUTION


def unroll_packed(
    step: Step,
    from_input: Tensor,
    batch_sizes: Sequence[int],
    state: State,
    weight: Tensor,
    bias: Tensor | None = None,
) -> tuple[Tensor, State]:
    """Return `h` for each row of `from_input`, and each sequence's state after its own last step.

    `from_input` has the rows of the first time step, then those of the second, and so on. Step t
    has `batch_sizes[t]` rows: one for each sequence that has not ended, the longest first.
    """
    ### BEGIN SOLUTION
    outputs, ended = [], []
    for now in from_input.split(batch_sizes):
        if len(now) < len(state[0]):
            ended.append(tuple(part[len(now) :] for part in state))
            state = tuple(part[: len(now)] for part in state)
        state = step(now, linear(state[0], weight, bias), state)
        outputs.append(state[0])
    return cat(outputs), tuple(map(cat, zip(state, *reversed(ended), strict=True)))
    ### END SOLUTION
