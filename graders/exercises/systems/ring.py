"""The ring all-reduce. Its ranks take turns, so a check starts no process."""

import math
from typing import Any

import numpy as np

from autograd_lib.distributed.ranks import OutOfStep
from graders import Mistake, Piece, cases
from graders.cases import Case, normal
from graders.exercises.nn.models import error_says

MEAN = Mistake("mean-for-sum", "The result is the mean of the vectors. It must be their sum.")
NOT_GATHERED = Mistake(
    "not-gathered",
    "Each rank has the right sum in one chunk only. In the second phase, start with the chunk that "
    "this rank has finished, and pass on each one that arrives.",
)
ADDED_AGAIN = Mistake(
    "added-in-second-phase",
    "The second phase adds the chunks that arrive. They are finished sums: replace your own.",
)
OTHER_CHUNK = Mistake(
    "wrong-chunk",
    "The chunks get mixed up. Check two things in each step. You send the chunk that has just "
    "arrived. And what arrives is what the rank before you has sent, which has another number.",
)
NOT_RETURNED = Mistake(
    "sum-not-returned", "The result is None. `yield` sends a message, and the sum needs `return`."
)
WHOLE = Mistake(
    "messages-too-large", "A message is larger than one chunk. Cut `x` into `world_size` chunks."
)
CHATTY = Mistake(
    "too-many-messages", "A rank sends more than `2 * (world_size - 1)` messages, which are enough."
)
OUT_OF_STEP = Mistake(
    "out-of-step", "One rank returns while another still waits. All must yield equally often."
)
NOT_A_TENSOR = Mistake(
    "message-not-a-tensor",
    "Each `yield` needs one tensor, with nothing around it. The same `yield` sends and receives.",
)
FEWER_CHUNKS = Mistake(
    "too-few-chunks",
    "A chunk is missing. `chunk` and `split` may give fewer pieces than there are ranks, and an "
    "index may have gone past the end. Use `tensor_split`, and `% world_size`.",
)
ERRORS = {
    OUT_OF_STEP: cases.when(lambda got, **_: isinstance(got, OutOfStep)),
    NOT_A_TENSOR: error_says("a message must be a tensor"),
}


def _running(world_size: int) -> str:
    return f"""
        def program(rank, world_size):
            return (yield from ring_all_reduce(vectors[rank], rank, world_size))

        run = torch.distributed.run_in_turns(program, {world_size})"""


def sum_case(kind: str, world_size: int, length: int, dtype: type = np.float64) -> Case:
    """Every rank must end with the sum."""

    def right_chunks(got: Any, vectors: Any) -> set[int]:
        """How many chunks of their results the ranks have right."""
        right = [np.array_split(np.isclose(each, vectors.sum(0)), world_size) for each in got]
        return {sum(chunk.all() for chunk in chunks) for chunks in right}

    def added_again(got: Any, vectors: Any) -> bool:
        extra = np.array(got) - vectors.sum(0)
        own = np.isclose(extra, vectors) | np.isclose(extra, 0)
        return world_size == 2 and own.all() and not np.allclose(extra, 0)

    def misplaced(got: Any, vectors: Any) -> bool:
        if isinstance(got, Exception):
            return "must match" in str(got) or "broadcast" in str(got)
        return right_chunks(got, vectors) == {0}

    mistakes = ERRORS | {
        MEAN: lambda vectors: [vectors.mean(0)] * world_size,
        NOT_RETURNED: cases.when(lambda got, **_: got[0] is None),
        ADDED_AGAIN: cases.when(added_again),
        NOT_GATHERED: cases.when(
            lambda got, vectors: right_chunks(got, vectors) == {1} and not added_again(got, vectors)
        ),
        OTHER_CHUNK: cases.when(misplaced),
        FEWER_CHUNKS: cases.when(lambda got, **_: isinstance(got, IndexError)),
    }
    return cases.value(
        kind,
        f"{_running(world_size)}\n        run.results",
        lambda vectors: [vectors.sum(0)] * world_size,
        mistakes=mistakes,
        vectors=normal(world_size, length, dtype=dtype),
    )


def traffic_case(kind: str, world_size: int, length: int) -> Case:
    """The sum must come from few messages, and small ones."""
    count, size = 2 * (world_size - 1), 8 * math.ceil(length / world_size)

    def holds(got: Any, vectors: Any) -> bool:
        sent = np.array(got["bytes sent"])
        is_sum = np.allclose(got["sum"], vectors.sum(0))
        return is_sum and sent.shape[1] <= count and sent.max() <= size

    return cases.holds(
        kind,
        f'{_running(world_size)}\n        {{"bytes sent": run.sent, "sum": run.results[0]}}',
        holds,
        f"the sum is right, and each rank sends at most {count} messages of at most {size} bytes",
        mistakes={
            WHOLE: cases.when(lambda got, **_: np.max(got["bytes sent"]) > size),
            CHATTY: cases.when(lambda got, **_: len(got["bytes sent"][0]) > count),
        },
        vectors=normal(world_size, length),
    )


RING = Piece(
    id="systems-ring",
    title="The ring all-reduce",
    points=14,
    module="autograd_lib.distributed.ring",
    targets=("ring_all_reduce",),
    hints=(
        "Make a list of the chunks. Write two loops of `world_size - 1` steps, each with one "
        "`received = yield chunks[...]`. At the end, `cat` joins the chunks.",
        "In the picture, follow rank 0. Which chunk does it send in each step, and which does it "
        "get? The one that it gets is always the one that it sends next.",
        "Start with `at = rank`. In each step, send chunk `at`, and then move `at` one back, round "
        "the ring. What arrived belongs there. The first loop adds it, and the second stores it.",
    ),
    cases=(
        sum_case("two ranks", 2, 4),
        sum_case("three ranks, in float32", 3, 3, np.float32),
        sum_case("chunks of different sizes", 4, 9),
        sum_case("fewer numbers than ranks", 3, 2),
        sum_case("a single rank", 1, 3),
        traffic_case("the messages of four ranks", 4, 8),
        traffic_case("the messages, with chunks of different sizes", 3, 5),
    ),
)
