"""Backpropagation through time."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.autograd.common import NESTED_PASS
from graders.exercises.nn.models import error_says, variants
from graders.exercises.recurrence.common import FUSED_LAYERS, small

NO_CARRY = Mistake(
    "nothing-carried",
    "No gradient passes from a step to the one before it. Each `h` is also used by the next step.",
)
LAST_ONLY = Mistake(
    "last-output-only", "Only the last entry of `grad` is used. Every step's `h` is an output."
)
PILED_UP = Mistake(
    "carry-piles-up",
    "The gradient that you carry back is added to the old one. It already holds all later steps, "
    "so it replaces the old one.",
)
FORWARDS = Mistake("runs-forwards", "Your loop runs from the first step. Start from the last.")
CARRY_TRANSPOSED = Mistake(
    "carry-transposed",
    "On the way back, `weight` is the wrong way round. Forward multiplies by its transpose.",
)
NO_SLOPE = Mistake("no-slope", "The derivative of tanh is left out.")
TANH_TWICE = Mistake("tanh-twice", "You take tanh of `outputs`, which has been through it already.")
NOT_SQUARED = Mistake("slope-not-squared", "The derivative of tanh is `1 - h * h`, not `1 - h`.")
SLOPE_OF_ONE = Mistake(
    "slope-of-one-term",
    "Only the gradient from the loss goes through the derivative of tanh. Add the one from the "
    "next step first.",
)
NOT_TURNED = Mistake(
    "steps-reversed",
    "The gradient of `from_input` has its last step first. Turn your list round before stacking.",
)
SAME_STEP = Mistake(
    "same-step",
    "The gradient of `weight` uses the `h` that a step made. The weight multiplied the `h` before "
    "that, which is `h0` in the first step.",
)
WRAPS_ROUND = Mistake(
    "index-wraps-round",
    "In the first step, the gradient of `weight` uses the last `h`: at `t = 0`, `outputs[t - 1]` "
    "is `outputs[-1]`. The state before the first step is `h0`.",
)
H0_LEFT_OUT = Mistake(
    "first-term-missing",
    "The gradient of `weight` lacks the term of the first step, where the weight multiplied `h0`.",
)
ONE_STEP = Mistake(
    "weight-overwritten",
    "The gradient of `weight` comes from one step only. Every step uses it, so add the terms up.",
)
H0_EARLY = Mistake(
    "h0-stops-early",
    "The gradient of `h0` still has to go back through `weight`, as the others do.",
)
OTHER_DTYPE = Mistake(
    "dtype", "A tensor that you make has another dtype than the inputs. `zeros_like` follows them."
)


def _outputs(from_input: Any, h0: Any, weight: Any) -> Any:
    states = [h0]
    for now in from_input:
        states.append(np.tanh(now + np.inner(states[-1], weight)))
    return np.array(states[1:])


def _mistaken(from_input: Any, h0: Any, weight: Any, upstream: Any, mistake: Mistake) -> Any:
    """The gradients that each mistake would give."""
    h = _outputs(from_input, h0, weight)
    wrong_slopes = {NO_SLOPE: np.ones_like(h), TANH_TWICE: 1 - np.tanh(h) ** 2, NOT_SQUARED: 1 - h}
    slopes = wrong_slopes.get(mistake, 1 - h**2)
    if mistake is LAST_ONLY:
        upstream[:-1] = 0
    sums, back = np.zeros_like(h), np.zeros_like(h0)
    for t in range(len(h))[:: 1 if mistake is FORWARDS else -1]:
        later = 0 if mistake is NO_CARRY else back
        sums[t] = upstream[t] * slopes[t] + later * (1 if mistake is SLOPE_OF_ONE else slopes[t])
        passed = sums[t].dot(weight.T if mistake is CARRY_TRANSPOSED else weight)
        back = back + passed if mistake is PILED_UP else passed
    first = {WRAPS_ROUND: h[-1], H0_LEFT_OUT: np.zeros_like(h0)}.get(mistake, h0)
    sources = h if mistake is SAME_STEP else np.array([first, *h[:-1]])
    terms = np.einsum("tbi,tbj->tij", sums, sources)
    if mistake is FORWARDS:  # How such a loop's results are put together varies.
        return {"h0": back}
    return {
        "from_input": sums[::-1] if mistake is NOT_TURNED else sums,
        "h0": sums[0] if mistake is H0_EARLY else back,
        "weight": terms[0] if mistake is ONE_STEP else terms.sum(0),
    }


_MISTAKES = variants(
    _mistaken,
    *(NO_CARRY, LAST_ONLY, PILED_UP, FORWARDS, CARRY_TRANSPOSED, NO_SLOPE, TANH_TWICE),
    *(NOT_SQUARED, SLOPE_OF_ONE, NOT_TURNED, SAME_STEP, ONE_STEP, H0_EARLY),
    *(WRAPS_ROUND, H0_LEFT_OUT),
)


def time_case(
    kind: str, steps: int, batch: int, width: int, order: int = 1, dtype: Any = np.float64
) -> Case:
    return cases.gradient(
        kind,
        "TanhRnn.apply(from_input, h0, weight)",
        _outputs,
        order=order,
        mistakes=_MISTAKES | {OTHER_DTYPE: error_says("one dtype")},
        from_input=small(steps, batch, width, dtype=dtype),
        h0=small(batch, width, dtype=dtype),
        weight=small(width, width, dtype=dtype),
    )


BPTT = Piece(
    id="recurrence-bptt",
    title="Backpropagation through time",
    points=22,
    module="autograd_lib.nn.functional.rnn",
    targets=("TanhRnn.backward",),
    needs=("recurrence-rnn", "recurrence-unroll"),
    forbids=(*NESTED_PASS, *FUSED_LAYERS),
    hints=(
        "Solve it for one step first: that is tanh after a linear layer, and you know both rules. "
        "Then put it in a loop from the last step to the first.",
        "Keep one tensor, of the shape of `h0`, for the gradient that comes back from later steps. "
        "It starts as zeros. When the loop ends, whose gradient is it?",
        r"With $r$ for that tensor: $\delta_t = (g_t + r) (1 - h_t^2)$, entry by entry, and then "
        r"$r = \delta_t W$. The gradient of $W$ is $\sum_t \delta_t^\top h_{t-1}$.",
    ),
    cases=(
        time_case("one step", 1, 1, 2),
        time_case("two steps", 2, 1, 2),
        time_case("a batch, through four steps", 4, 2, 3),
        time_case("float32", 3, 3, 2, dtype=np.float32),
        time_case("second order", 3, 1, 2, order=2),
    ),
)
