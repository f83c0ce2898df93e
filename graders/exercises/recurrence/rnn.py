"""One step of a plain RNN."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, variants
from graders.exercises.recurrence.common import (
    BARE_STATE,
    FUSED_LAYERS,
    MODULE,
    NO_BIAS,
    WRONG_PART,
    affine,
    small,
)

NO_TANH = Mistake("no-tanh", "The sum does not go through tanh.")
TANH_APART = Mistake("tanh-apart", "Each term gets its own tanh. Add them first.")
TANH_OF_ONE = Mistake("tanh-of-one", "Only one term goes through tanh. Put the sum in brackets.")
RAW_STATE = Mistake(
    "raw-state",
    "The old `h` is added as it is. It should enter only through `from_hidden`.",
)
MAPS_SWAPPED = Mistake("maps-swapped", "`step` takes the input's map first, and then that of `h`.")
OWN_STEP = Mistake(
    "step-ignored", "`cell_step` must call the `step` that it is given, since other cells use it."
)
WEIGHT_MISFITS = Mistake(
    "weight-misfits",
    "A weight does not fit what it multiplies. `weight_ih` goes with the input and `weight_hh` "
    "with `h`, and `linear` transposes the weight for you.",
)


def _bend(from_input: Any, from_hidden: Any, h: Any, mistake: Mistake | None = None) -> Any:
    if mistake is TANH_APART:
        return (np.tanh(from_input) + np.tanh(from_hidden),)
    if mistake is TANH_OF_ONE:
        return (from_input + np.tanh(from_hidden),)
    total = from_input + from_hidden
    return (total if mistake is NO_TANH else np.tanh(total),)


def tanh_case(kind: str, *shape: int, dtype: Any = np.float64) -> Case:
    def adds_h(got: Any, from_input: Any, from_hidden: Any, h: Any) -> bool:
        sums = from_input + h, from_input + from_hidden + h
        return any(np.allclose(got[0], np.tanh(total), atol=1e-5) for total in sums)

    mistakes = variants(_bend, NO_TANH, TANH_APART, TANH_OF_ONE) | {
        BARE_STATE: cases.when(lambda got, **_: isinstance(got, np.ndarray)),
        RAW_STATE: cases.when(adds_h),
    }
    x = small(*shape, dtype=dtype)
    code = "tanh_step(from_input, from_hidden, (h,))"
    return cases.value(kind, code, _bend, mistakes=mistakes, from_input=x, from_hidden=x, h=x)


def _cell_inputs(batch: tuple[int, ...], rows: int, bias: bool) -> dict[str, Any]:
    biases = dict.fromkeys(("bias_ih", "bias_hh"), small(rows) if bias else None)
    weights = {"weight_ih": small(rows, 3), "weight_hh": small(rows, 2)}
    return {"x": small(*batch, 3), "h": small(*batch, 2), **weights, **biases}


def maps_case(kind: str, *batch: int, bias: bool = True) -> Case:
    """Look at what `cell_step` hands to a step that has a state of two parts."""
    code = """
        def echo(from_input, from_hidden, state):
            return from_input, from_hidden, state
        cell_step(echo, x, (h, c), weight_ih, weight_hh, bias_ih, bias_hh)
    """

    def model(x: Any, h: Any, c: Any, mistake: Mistake | None = None, **given: Any) -> Any:
        maps = [
            affine(x, given["weight_ih"], given["bias_ih"]),
            affine(c if mistake is WRONG_PART else h, given["weight_hh"], given["bias_hh"]),
        ]
        return (*(maps[::-1] if mistake is MAPS_SWAPPED else maps), (h, c))

    def lacks_a_bias(got: Any, **given: Any) -> bool:
        bare = model(**given | {"bias_ih": None, "bias_hh": None})
        return bias and any(np.allclose(got[item], bare[item]) for item in (0, 1))

    mistakes = variants(model, WRONG_PART, MAPS_SWAPPED) | {
        NO_BIAS: cases.when(lacks_a_bias),
        OWN_STEP: cases.when(lambda got, **_: isinstance(got, tuple) and len(got) == 1),
        WEIGHT_MISFITS: error_says("cannot be multiplied", "size mismatch"),
    }
    inputs = _cell_inputs(batch, 4, bias)
    return cases.value(kind, code, model, mistakes=mistakes, c=small(*batch, 2), **inputs)


def cell_gradient_case(kind: str, *batch: int, order: int = 1) -> Case:
    def forward(x: Any, h: Any, **given: Any) -> Any:
        from_input = affine(x, given["weight_ih"], given["bias_ih"])
        return np.tanh(from_input + affine(h, given["weight_hh"], given["bias_hh"]))

    code = "cell_step(tanh_step, x, (h,), weight_ih, weight_hh, bias_ih, bias_hh)[0]"
    return cases.gradient(kind, code, forward, order=order, **_cell_inputs(batch, 2, bias=True))


RNN = Piece(
    id="recurrence-rnn",
    title="One step of an RNN",
    points=10,
    module=MODULE,
    targets=("cell_step", "tanh_step"),
    forbids=FUSED_LAYERS,
    hints=(
        "`cell_step` calls `linear` twice: once for the input, and once for `h`, which is "
        "`state[0]`. Then it calls `step`, as it would call any function.",
        "`tanh_step` gets the two terms of the formula ready made, so it does not need `state`. "
        "Return a tuple with one tensor in it.",
    ),
    cases=(
        tanh_case("tanh_step on one vector", 3, dtype=np.float32),
        tanh_case("tanh_step on a batch", 2, 3),
        maps_case("what cell_step gives to its step", 1),
        maps_case("no biases, and no batch", bias=False),
        cell_gradient_case("gradients of a whole cell", 3),
    ),
)
