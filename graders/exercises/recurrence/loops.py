"""The loops through time: for sequences of equal length, and for packed ones."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.cases.compare import same_numbers
from graders.exercises.nn.models import error_says
from graders.exercises.recurrence.common import (
    BARE_STATE,
    FUSED_LAYERS,
    MODULE,
    NO_BIAS,
    WRONG_PART,
    affine,
    item_variants,
    small,
)

STALE = Mistake(
    "stale-state",
    "Every step starts from the first `h`. Each must start from the state that the last returned.",
)
ZERO_START = Mistake("zero-start", "The loop starts from zeros, and not from the given `state`.")
ONE_BEHIND = Mistake(
    "one-step-behind", "The outputs are one step behind. Keep `h` after each step, not before it."
)
WEIGHT_TRANSPOSED = Mistake(
    "weight-transposed", "`weight` is used the wrong way round. `linear` multiplies by `weight.T`."
)
FIRST_STATE = Mistake("first-state", "You return the state that you were given, not the last one.")
JOINED_WRONGLY = Mistake(
    "joined-wrongly",
    "The right numbers are joined in the wrong way. Time must be a new, first dimension.",
)
ONLY_H = Mistake("only-h", "A part of the state is lost. A state can have any number of parts.")
NOT_SHRUNK = Mistake(
    "not-shrunk",
    "Two sizes do not fit. When sequences end, cut every part of the state down to the rows that "
    "go on, before the next step.",
)
STACKED = Mistake("stacked", "The steps differ in size, so they cannot be stacked. Use `cat`.")
WRONG_ROWS = Mistake(
    "wrong-rows", "The wrong sequences go on. The longest come first, so keep the first rows."
)
ENDED_LOST = Mistake(
    "ended-lost",
    "The final state has only the longest sequences. Put aside the rows of those that end earlier.",
)
ENDED_ORDER = Mistake(
    "ended-order",
    "The final state has the right rows in the wrong order. The sequences that ended first belong "
    "at the bottom.",
)
READS_PADDING = Mistake(
    "reads-padding", "A sequence that has ended still takes steps, so its final state changes."
)

_PLAIN = "step = tanh_step"
_TWO_PARTS = """
def step(from_input, from_hidden, state):
    first, second = (from_input + from_hidden).chunk(2, -1)
    return (state[1] + first).tanh(), state[1] + second
""".strip()


def _step(total: Any, state: Sequence[Any]) -> list[Any]:
    if len(state) == 1:
        return [np.tanh(total)]
    width = state[1].shape[-1]
    return [np.tanh(state[1] + total[:, :width]), state[1] + total[:, width:]]


def _run(
    sizes: Sequence[int], from_input: Any, mistake: Mistake | None = None, **given: Any
) -> tuple[Any, tuple[Any, ...]]:
    """Both loops in NumPy. The state has a row for each sequence, and is written in place."""
    first = [given[name] for name in ("h0", "c0") if name in given]
    state = [part * (mistake is not ZERO_START) for part in first]
    weight = given["weight"].T if mistake is WEIGHT_TRANSPOSED else given["weight"]
    bias = None if mistake is NO_BIAS else given["bias"]
    rows, seen = from_input.reshape(sum(sizes), -1), []
    for size in sizes:
        now, rows = rows[:size], rows[size:]
        if mistake is READS_PADDING:
            now = np.pad(now, [(0, sizes[0] - size), (0, 0)])
        going = slice(-size, None) if mistake is WRONG_ROWS else slice(len(now))
        old = [part[going].copy() for part in (first if mistake is STALE else state)]
        new = _step(now + affine(old[-1 if mistake is WRONG_PART else 0], weight, bias), old)
        for part, values in zip(state, new, strict=True):
            part[going] = values
        seen.append((old if mistake is ONE_BEHIND else new)[0][:size])
    return np.concatenate(seen).reshape(*from_input.shape[:-1], -1), tuple(state)


def _setting(
    sizes: Sequence[int], packed: bool, parts: int, bias: bool = True, dtype: Any = np.float64
) -> tuple[str, str, dict[str, Any]]:
    """The definition of a step, the call of a loop, and their inputs."""
    draw, width = partial(small, dtype=dtype), 2 * parts
    state = dict.fromkeys(("h0", "c0")[:parts], draw(sizes[0], 2))
    inputs = {
        "from_input": draw(sum(sizes), width) if packed else draw(len(sizes), sizes[0], width),
        **state,
        "weight": draw(width, 2),
        "bias": draw(width) if bias else None,
    }
    step, start = (_PLAIN, "(h0,)") if parts == 1 else (_TWO_PARTS, "(h0, c0)")
    if packed:
        return step, f"unroll_packed(step, from_input, {sizes}, {start}, weight, bias)", inputs
    return step, f"unroll(step, from_input, {start}, weight, bias)", inputs


def loop_case(kind: str, sizes: list[int], packed: bool, parts: int = 1, **options: Any) -> Case:
    """`sizes` has the batch size of each step."""
    step, call, inputs = _setting(sizes, packed, parts, **options)
    model = partial(_run, sizes)

    def misjoined(got: Any, **given: Any) -> bool:
        right = model(**given)[0]
        return any(same_numbers(got[0], x) for x in (right.swapaxes(0, 1), np.concatenate(right)))

    def returns_first(got: Any, **given: Any) -> bool:
        return same_numbers((got[0], got[1][0]), (model(**given)[0], given["h0"]))

    def reordered(got: Any, **given: Any) -> bool:
        h, right = got[1][0], model(**given)[1][0]
        return not same_numbers(h, right) and same_numbers(np.sort(h, 0), np.sort(right, 0))

    mistakes = item_variants(
        0, model, STALE, ZERO_START, ONE_BEHIND, WEIGHT_TRANSPOSED, NO_BIAS, WRONG_PART
    ) | {
        BARE_STATE: cases.when(lambda got, **_: isinstance(got[1], np.ndarray)),
        FIRST_STATE: cases.when(returns_first),
        ONLY_H: cases.when(lambda got, **_: isinstance(got[1], tuple) and len(got[1]) < parts),
    }
    if not packed:
        mistakes[JOINED_WRONGLY] = cases.when(misjoined)
    elif sizes[-1] < sizes[0]:
        mistakes |= item_variants(0, model, WRONG_ROWS) | item_variants(1, model, READS_PADDING)
        mistakes |= {
            NOT_SHRUNK: error_says("do not broadcast"),
            STACKED: error_says("stack() needs"),
            ENDED_LOST: cases.when(lambda got, **_: got[1][0].shape == (sizes[-1], 2)),
            ENDED_ORDER: cases.when(reordered),
        }
    return cases.value(kind, f"{step}\n{call}", model, mistakes=mistakes, **inputs)


def loop_gradient_case(
    kind: str, sizes: list[int], packed: bool, parts: int = 1, order: int = 1
) -> Case:
    step, call, inputs = _setting(sizes, packed, parts)
    code = f"{step}\noutputs, final = {call}\ntorch.cat([outputs.reshape(-1, 2), *final])"

    def forward(**given: Any) -> Any:
        outputs, final = _run(sizes, **given)
        return np.concatenate([outputs.reshape(-1, 2), *final])

    return cases.gradient(kind, code, forward, order=order, **inputs)


UNROLL = Piece(
    id="recurrence-unroll",
    title="The loop through time",
    points=12,
    module=MODULE,
    targets=("unroll",),
    needs=("recurrence-rnn",),
    forbids=(f"{MODULE}:unroll_packed", *FUSED_LAYERS),
    hints=(
        "`for now in from_input:` gives you one time step after another. What must pass from one "
        "round of the loop to the next?",
        "In each round, make `from_hidden` from the newest `h`, and let the result of `step` "
        "replace `state`. Collect each new `h` in a list, and stack the list at the end.",
    ),
    cases=(
        loop_case("two steps", [1, 1], False, bias=False, dtype=np.float32),
        loop_case("a batch, with a bias", [3, 3, 3, 3], False),
        loop_case("a state of two parts", [2, 2, 2], False, parts=2),
        loop_gradient_case("gradients through all the steps", [2, 2, 2], False, parts=2),
        cases.since(2, loop_case("only one step", [2], False)),
    ),
)

RAGGED = Piece(
    id="recurrence-ragged",
    title="A loop whose batch shrinks",
    points=18,
    module=MODULE,
    targets=("unroll_packed",),
    needs=("recurrence-rnn", "recurrence-unroll"),
    forbids=FUSED_LAYERS,
    hints=(
        "Start from your `unroll`. If a step has `n` rows, which rows of the state take part in "
        "it, and which are finished?",
        "Before a step with `n` rows, cut each part of the state into `part[:n]`, which goes on, "
        "and `part[n:]`, which you put aside in a list.",
        "At the end, `cat` each part with what you put aside from it. The rows that you put aside "
        "last belong highest.",
    ),
    cases=(
        loop_case("one sequence ends early", [3, 2], True, bias=False, dtype=np.float32),
        loop_case("three different lengths", [4, 3, 3, 2], True),
        loop_case("equal lengths", [2, 2, 2], True),
        loop_case("a state of two parts", [4, 2, 1], True, parts=2),
        loop_gradient_case("gradients of the outputs and the state", [3, 2, 1], True, parts=2),
        cases.since(2, loop_case("only one step", [2], True)),
    ),
)
