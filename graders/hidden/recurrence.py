"""Hidden cases of the project on recurrent networks."""

from collections.abc import Sequence

import numpy as np

from graders import cases
from graders.cases import Case
from graders.exercises.recurrence.bptt import time_case
from graders.exercises.recurrence.loops import loop_case, loop_gradient_case
from graders.exercises.recurrence.lstm import state_case, state_gradient_case
from graders.exercises.recurrence.packing import pack_case, pack_gradient_case
from graders.exercises.recurrence.rnn import cell_gradient_case, maps_case, tanh_case

CASES: dict[str, Sequence[Case]] = {
    "recurrence-rnn": (
        tanh_case("a square batch", 4, 4, dtype=np.float32),
        maps_case("a larger batch", 5),
        cell_gradient_case("gradients with no batch dimension"),
    ),
    "recurrence-unroll": (
        loop_case("a single step", [3], False, parts=2),
        loop_case("a long sequence", [2] * 12, False, parts=2, bias=False),
        loop_gradient_case("gradients of a plain RNN", [1] * 5, False),
    ),
    "recurrence-bptt": (
        time_case("one unit", 5, 2, 1),
        time_case("all sizes equal", 3, 3, 3),
        time_case("a long sequence", 12, 1, 2),
    ),
    "recurrence-lstm": (
        state_case("one unit in a batch of four", 4, 1),
        state_case("a wide state in float32", 3, 5, dtype=np.float32),
        state_gradient_case("gradients with no batch dimension", 2),
    ),
    "recurrence-pack": (
        pack_case("one sequence", cases.normal(3, 1, 2), [2]),
        pack_case("equal lengths", cases.integers(2, 3, low=0, high=99), [2, 2, 2]),
        pack_case("real entries that are zero", np.eye(4, 5), [2, 4, 1, 4, 3]),
        pack_gradient_case("gradients of matrices", cases.normal(2, 3, 2, 2), [1, 1, 2]),
    ),
    "recurrence-ragged": (
        loop_case("a single step", [3], True, parts=2),
        loop_case("many end together", [6, 6, 2, 2, 2, 1], True, parts=2, dtype=np.float32),
        loop_case("one ends at every step", [5, 4, 3, 2, 1], True, bias=False),
        loop_gradient_case("gradients of a plain RNN", [3, 1, 1], True),
    ),
}
