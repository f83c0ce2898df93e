"""One step of an LSTM."""

from itertools import permutations
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.cases.compare import same_numbers
from graders.exercises.nn.models import error_says, variants
from graders.exercises.recurrence.common import FUSED_LAYERS, MODULE, small

GATE_ORDER = Mistake(
    "gate-order",
    "The four parts are taken in another order. It is write, keep, candidate, show: i, f, g, o.",
)
SQUASHING = Mistake(
    "wrong-squashing",
    "One of the four parts is squashed wrongly, or not at all. The three gates get a sigmoid, and "
    "the candidate gets tanh.",
)
OLD_MEMORY = Mistake("old-memory", "`h` is made from the old memory. Make it from the new one.")
RAW_MEMORY = Mistake("raw-memory", "`h` shows the memory as it is. It goes through tanh first.")
SQUASHED_MEMORY = Mistake(
    "squashed-memory", "The new `c` has been through tanh. Only the copy that goes into `h` should."
)
KEEPS_H = Mistake("keeps-h", "The keep gate multiplies the old `h`. The memory is `state[1]`.")
NO_KEEP = Mistake("no-keep-gate", "All of the old memory is kept: the keep gate is not used.")
C_FIRST = Mistake("c-first", "You return `(c, h)`. The state is `(h, c)`.")
ONE_MAP = Mistake("one-map", "`from_hidden` is not used. The gates come from the sum of both maps.")
NEEDS_BATCH = Mistake(
    "needs-batch", "Your code needs a batch dimension. Cut along the last dimension, which is -1."
)


def _sigmoid(x: Any) -> Any:
    return np.exp(-np.logaddexp(0, -x))


_BENDS = (_sigmoid, _sigmoid, np.tanh, _sigmoid)


def lstm(
    from_input: Any,
    from_hidden: Any,
    h: Any,
    c: Any,
    mistake: Mistake | None = None,
    order: tuple[int, ...] = (0, 1, 2, 3),
    bends: tuple[Any, ...] = _BENDS,
) -> Any:
    """The next state in NumPy."""
    parts = np.split(from_input if mistake is ONE_MAP else from_input + from_hidden, 4, -1)
    i, f, g, o = (bend(parts[at]) for bend, at in zip(bends, order, strict=True))
    memory = (1 if mistake is NO_KEEP else f) * (h if mistake is KEEPS_H else c) + i * g
    shown = c if mistake is OLD_MEMORY else memory
    output = o * (shown if mistake is RAW_MEMORY else np.tanh(shown))
    if mistake is C_FIRST:
        return memory, output
    return output, np.tanh(memory) if mistake is SQUASHED_MEMORY else memory


def _other_order(got: Any, **inputs: Any) -> bool:
    others = list(permutations(range(4)))[1:]
    return any(same_numbers(got, lstm(**inputs, order=order)) for order in others)


def _other_squashing(got: Any, **inputs: Any) -> bool:
    return any(
        same_numbers(got, lstm(**inputs, bends=(*_BENDS[:at], bend, *_BENDS[at + 1 :])))
        for at in range(4)
        for bend in (_sigmoid, np.tanh, np.positive)
        if bend is not _BENDS[at]
    )


def _inputs(shape: tuple[int, ...], dtype: Any = np.float64) -> dict[str, Any]:
    maps, state = small(*shape[:-1], 4 * shape[-1], dtype=dtype), small(*shape, dtype=dtype)
    return {"from_input": maps, "from_hidden": maps, "h": state, "c": state}


_CALL = "lstm_step(from_input, from_hidden, (h, c))"


def state_case(kind: str, *shape: int, dtype: Any = np.float64) -> Case:
    mistakes = variants(
        lstm, OLD_MEMORY, RAW_MEMORY, SQUASHED_MEMORY, KEEPS_H, NO_KEEP, C_FIRST, ONE_MAP
    )
    mistakes |= {GATE_ORDER: cases.when(_other_order), SQUASHING: cases.when(_other_squashing)}
    if len(shape) == 1:
        mistakes[NEEDS_BATCH] = error_says("out of range", "too many indices")
    return cases.value(kind, _CALL, lstm, mistakes=mistakes, **_inputs(shape, dtype))


def state_gradient_case(kind: str, *shape: int, order: int = 1) -> Case:
    inputs = _inputs(shape)
    inputs["h"] = cases.constant(inputs["h"])
    return cases.gradient(
        kind,
        f"torch.stack({_CALL})",
        lambda **given: np.stack(lstm(**given)),
        order=order,
        **inputs,
    )


LSTM = Piece(
    id="recurrence-lstm",
    title="One step of an LSTM",
    points=16,
    module=MODULE,
    targets=("lstm_step",),
    forbids=FUSED_LAYERS,
    hints=(
        "Add the two maps first, and cut the sum into four. The old `h` has already gone into "
        "`from_hidden`, so you need only `c` from the state.",
        "Give each part its sigmoid or its tanh. Compute the new `c` before the new `h`, because "
        "`h` is made from it. Every product here is `*`, entry by entry.",
    ),
    cases=(
        state_case("one sequence, two units", 1, 2, dtype=np.float32),
        state_case("a batch", 2, 3),
        state_case("no batch dimension", 3),
        state_gradient_case("gradients of h and c", 2, 2),
        state_gradient_case("second order", 1, 1, order=2),
    ),
)
