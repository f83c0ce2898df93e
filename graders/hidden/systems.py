"""Hidden cases of the project on systems."""

from collections.abc import Sequence

import numpy as np

from graders.cases import Case, normal
from graders.exercises.systems import (
    accumulation,
    averaging,
    blocks,
    blocks_backward,
    checkpointing,
    cost,
    ring,
    scaling,
)

CASES: dict[str, Sequence[Case]] = {
    "systems-cost": (
        cost.cost_case("two vectors", "product", "a @ b", a=normal(5), b=normal(5)),
        cost.cost_case("two batches", "product", "a @ b", a=normal(2, 1, 2, 3), b=normal(3, 3, 1)),
        cost.cost_case("two dtypes", "other", "a * b", a=cost.floats(2), b=normal(3, 2)),
    ),
    "systems-checkpoint": (
        checkpointing.gradient_case(
            "one checkpoint inside another",
            "checkpoint(lambda h: checkpoint(torch.sin, h * h).exp(), x)",
            lambda x: np.exp(np.sin(x * x)),
            x=normal(2, 2),
        ),
        checkpointing.gradient_case(
            "the same input twice",
            "checkpoint(lambda a, b: a * b.exp(), x, x)",
            lambda x: x * np.exp(x),
            x=normal(3),
        ),
        checkpointing.dropout_case("three parts with dropout", 0.3, parts=3, size=16),
    ),
    "systems-repair": (
        accumulation.order_case("one row at a time", 3, 1),
        accumulation.numbers_case("four micro-batches", 7, 2),
    ),
    "systems-scaler": (
        scaling.unscale_case("an overflow in the middle", 0.5, None, [1, 2], [3, np.inf], [5, 6]),
        scaling.rule_case("growth at every step", 0, True, 1.5, 0.5, 1),
        scaling.rule_case("an overflow at the start", 0, False, 3.0, 0.125, 10),
    ),
    "systems-blocks": (
        blocks.value_case("three blocks", normal(2, 3, 2), normal(2, 7, 2), normal(2, 7, 3), 3),
        blocks.value_case("a single key", normal(3, 2), normal(1, 2), normal(1, 2), 2),
        blocks.memory_case("memory at another length", "attend_in_blocks(x, x, x, 20)", 600),
    ),
    "systems-blocks-backward": (
        blocks_backward.gradient_case("equal sizes", normal(3, 3), normal(3, 3), normal(3, 3), 2),
        blocks_backward.gradient_case("one query", normal(1, 2), normal(7, 2), normal(7, 1), 3),
    ),
    "systems-ring": (
        ring.sum_case("five ranks", 5, 7),
        ring.sum_case("a single number", 2, 1),
        ring.traffic_case("the messages of six ranks", 6, 12),
    ),
    "systems-average": (
        averaging.average_case("four ranks", 4),
        averaging.average_case("frozen and unused parameters", 3, frozen=True, unused=True),
    ),
}
