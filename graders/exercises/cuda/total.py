"""The sum of all elements: shared memory, barriers and an atomic add."""

from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case
from graders.exercises.cuda.common import (
    kernel_piece,
    precision,
    shares_the_work,
    simulated,
    wave,
)
from graders.exercises.nn.models import variants

UNSET = Mistake(
    "unset-memory",
    "The sum takes in a value that was never set, which the simulator shows as NaN. Is the array "
    "`__shared__`? Does a thread with no element put 0 in its place?",
)
EVERY_THREAD = Mistake(
    "every-thread-adds",
    "All 256 threads add their block's sum to `total`. Only one of them should.",
)
STOPS_EARLY = Mistake(
    "stops-early", "Every second element is missing. The loop stops before its last round."
)
STARTS_LATE = Mistake(
    "starts-late", "The second half of each block is missing. The first round must reach it."
)
NO_ROUNDS = Mistake("no-rounds", "Only the first element of each block reaches `total`.")
LOCAL_INDEX = Mistake(
    "thread-index",
    "Every block reads the same elements. `threadIdx.x` starts again at 0 in each block: it is "
    "the place in the shared array, but not in `x`.",
)
MANY_ATOMICS = Mistake(
    "many-atomics",
    "The sum is right, but many threads of a block add to `total`, and on a GPU they would queue. "
    "Add up the block's elements in shared memory first.",
)
_CODE = simulated("total = x.sum()", "total")


def _total(x: Any, mistake: Mistake | None = None) -> Any:
    place, values = np.arange(x.size) % 256, x.ravel().astype(float)
    weights: dict[Any, Any] = {
        EVERY_THREAD: 256,
        STOPS_EARLY: place % 2 == 0,
        STARTS_LATE: place < 128,
        NO_ROUNDS: place == 0,
    }
    values = values[place] if mistake is LOCAL_INDEX else values * weights.get(mistake, 1)
    return values.sum().astype(x.dtype)


def sum_case(kind: str, x: Any) -> Case:
    mistakes = variants(_total, EVERY_THREAD, STOPS_EARLY, STARTS_LATE, NO_ROUNDS, LOCAL_INDEX)
    mistakes |= precision(_total) | {UNSET: cases.when(lambda got, x: np.isnan(got))}
    return cases.value(kind, _CODE, _total, mistakes=mistakes, x=x)


def atomics_case(kind: str, x: Any) -> Case:
    result = '{"blocks": launches[0].blocks, "atomic adds": launches[0].atomics}'
    return cases.holds(
        kind,
        simulated("x.sum()", result, listed=True),
        lambda got, x: 0 < got["atomic adds"] <= got["blocks"],
        "each block makes one `atomicAdd` to `total`",
        mistakes={MANY_ATOMICS: cases.when(lambda got, x: got["atomic adds"] > got["blocks"])},
        x=x,
    )


SUM = kernel_piece(
    id="cuda-sum",
    title="A sum in shared memory",
    points=24,
    targets=("sum_source",),
    needs=("cuda-launch", "autograd-backward", "autograd-mul", "autograd-sum"),
    hints=(
        "There are three stages: load, the rounds, and one atomic add. A thread has two indices: "
        "its place in the block, for the shared array, and its place in the grid, for `x`.",
        "A thread with no element cannot `return`, since it must reach each barrier. Let it load "
        "a number that changes no sum.",
        "In the picture, the distance between the two numbers of a pair halves in each round. "
        "Only threads below that distance add. The barrier is in the loop, but outside that `if`.",
    ),
    cases=(
        sum_case("five numbers", cases.normal(5)),
        sum_case("exactly one block", wave(256)),
        sum_case("three blocks, the last partly used", wave(600)),
        sum_case("float32", cases.uniform(2, 3, low=1, high=2, dtype=np.float32)),
        atomics_case("one atomic add for each block", wave(600)),
        shares_the_work("x.sum()", x=wave(600)),
        cases.gradient(
            "a loss and its gradient",
            simulated("loss = (x * x).sum()", "loss"),
            lambda x: np.sum(x * x),
            x=cases.normal(2, 3),
        ),
    ),
)
