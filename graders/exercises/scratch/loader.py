"""The seventh stage: a loader. It needs no tensors."""

from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case
from graders.exercises.scratch.common import error_says, gives, stage
from graders.exercises.scratch.layers import OTHER_RANDOMNESS

LAST_DROPPED = Mistake("last-batch-dropped", "The last, smaller batch is left out. Keep it.")
EMPTY_BATCH = Mistake("empty-batch", "An empty batch comes at the end. Stop one batch sooner.")
ALWAYS_SHUFFLED = Mistake("always-shuffled", "With no `rng`, the examples must keep their order.")
ROUNDED_DOWN = Mistake("length-rounded-down", "`len` must count the last, smaller batch too.")
ONE_TOO_MANY = Mistake(
    "length-one-too-many", "`len` counts a smaller last batch even where there is none."
)
COUNTS_EXAMPLES = Mistake("length-in-examples", "`len` counts the batches, and not the examples.")
USED_UP = Mistake(
    "used-up", "The second epoch is empty. Each call of `__iter__` must start from the beginning."
)
NOT_SHUFFLED = Mistake("not-shuffled", "With an `rng`, the examples still come in their order.")
SAME_ORDER = Mistake(
    "shuffled-once", "Every epoch has the same order. Shuffle in `__iter__`, not in `__init__`."
)
PAIRS_BROKEN = Mistake(
    "pairs-broken", "Inputs have lost their labels. Draw one order, and use it for both arrays."
)
WITH_REPLACEMENT = Mistake(
    "drawn-with-replacement", "Some examples come twice in an epoch, and others never."
)
SAME_BATCHES = Mistake(
    "batches-not-mixed",
    "Each batch holds the same examples as with no shuffling. Shuffle all the examples first, and "
    "then cut them into batches.",
)
SLICE_END = Mistake(
    "slice-ends-early",
    "The second batch is empty. A slice is `[start:end]`, and its end must move with its start.",
)
OVERLAP = Mistake(
    "batches-overlap", "Each batch starts one example after the last. Move by `batch_size`."
)
NO_RNG = Mistake("rng-is-none", "`rng` may be None. Then keep the order, and draw nothing.")
SHUFFLE_RESULT = Mistake(
    "shuffle-returns-none",
    "With an `rng`, something is None. `rng.shuffle` works in place and returns None. "
    "`rng.permutation(n)` returns a new order.",
)
NO_METHOD = Mistake(
    "method-missing", "A `for` loop needs the method `__iter__`, and `len` needs `__len__`."
)

_METHODS = {NO_METHOD: error_says("'Loader' (object is not iterable|has no len)")}


def _examples(count: int) -> dict[str, Any]:
    """Each input is ten times its label, so a broken pair shows."""
    return {
        "inputs": cases.code(f"10.0 * np.arange({count})", 10.0 * np.arange(count)),
        "labels": cases.code(f"np.arange({count})", np.arange(count)),
    }


def order_case(kind: str, count: int, size: int) -> Case:
    inputs, labels = np.arange(count * 2.0).reshape(count, 2), np.arange(count)
    cuts = list(range(size, count, size))
    pairs = zip(np.split(inputs, cuts), np.split(labels, cuts), strict=True)
    batches = [(cases.array(x), cases.array(y)) for x, y in pairs]

    def is_mixed(got: Any, **inputs: Any) -> bool:
        seen = [label for _, y in got for label in y]
        return seen != sorted(seen)

    return cases.value(
        kind,
        f"[batch for batch in Loader(inputs, labels, {size})]",
        batches,
        mistakes={
            LAST_DROPPED: gives(batches[: count // size]),
            EMPTY_BATCH: cases.when(
                lambda got, **inputs: len(got) > len(batches) and not got[-1][1].size
            ),
            SLICE_END: cases.when(lambda got, **inputs: len(got[0][1]) > len(got[1][1]) == 0),
            OVERLAP: cases.when(lambda got, **inputs: got[1][1].tolist() == [*range(1, size + 1)]),
            ALWAYS_SHUFFLED: cases.when(is_mixed),
            NO_RNG: error_says("'NoneType' object has no attribute '(permutation|shuffle|choice)'"),
            SHUFFLE_RESULT: batches,
            **_METHODS,
        },
        inputs=cases.array(inputs),
        labels=cases.array(labels),
    )


def shuffle_case(kind: str, count: int, size: int) -> Case:
    everyone = list(range(count))
    plain = [everyone[at : at + size] for at in range(0, count, size)]

    def flat(epoch: Any, part: int = 1) -> list[int]:
        return [item for batch in epoch for item in batch[part]]

    faults = {
        USED_UP: lambda first, second: first and not second,
        PAIRS_BROKEN: lambda first, second: flat(first, 0) != [10 * y for y in flat(first)],
        WITH_REPLACEMENT: lambda first, second: len(set(flat(first))) < len(flat(first)),
        NOT_SHUFFLED: lambda first, second: flat(first) == everyone,
        SAME_ORDER: lambda first, second: flat(first) == flat(second) != everyone,
        SAME_BATCHES: lambda first, second: (
            flat(first) != everyone and sorted(sorted(y) for _, y in first) == plain
        ),
    }

    def is_right(got: Any, **inputs: Any) -> bool:
        return not any(fault(*got) or fault(*got[::-1]) for fault in faults.values()) and all(
            sorted(flat(epoch)) == everyone and [len(y) for _, y in epoch] == list(map(len, plain))
            for epoch in got
        )

    return cases.holds(
        kind,
        f"""
        loader = Loader(inputs, labels, {size}, np.random.default_rng(seed))
        [[(x.tolist(), y.tolist()) for x, y in loader] for epoch in range(2)]
        """,
        is_right,
        "each epoch has every example once, with its own label, in a new random order",
        mistakes={
            mistake: cases.when(lambda got, fault=fault, **inputs: fault(*got))
            for mistake, fault in faults.items()
        }
        | {SHUFFLE_RESULT: error_says("NoneType")},
        seed=lambda rng: int(rng.integers(1000)),
        **_examples(count),
    )


LOADER = stage(
    "loader",
    "A loader",
    6,
    after=(),
    targets=("Loader",),
    hints=(
        "A `for` loop calls `__iter__`, and `len` calls `__len__`. If `__iter__` uses `yield`, "
        "each loop starts it afresh.",
        "Do not move the examples. Make a list of their positions, with `rng.permutation` or "
        "`np.arange`, cut that into slices, and index both arrays with each slice.",
    ),
    cases=(
        order_case("six examples in batches of two", 6, 2),
        order_case("a smaller last batch", 7, 3),
        cases.value(
            "the number of batches",
            "[len(Loader(inputs, labels, size)) for size in (1, 3, 4, 5, 10)]",
            [6, 2, 2, 2, 1],
            mistakes={
                ROUNDED_DOWN: [6, 2, 1, 1, 0],
                ONE_TOO_MANY: [7, 3, 2, 2, 1],
                COUNTS_EXAMPLES: [6] * 5,
                **_METHODS,
            },
            **_examples(6),
        ),
        shuffle_case("two shuffled epochs", 14, 4),
        cases.value(
            "the same order from the same seed, and another from another",
            """
            loaders = [Loader(inputs, labels, 20, np.random.default_rng(s)) for s in (1, 1, 2)]
            a, b, c = ([y.tolist() for x, y in loader] for loader in loaders)
            a == b, a == c
            """,
            (True, False),
            mistakes={OTHER_RANDOMNESS: gives((False, False), (True, True))},
            **_examples(20),
        ),
    ),
)
