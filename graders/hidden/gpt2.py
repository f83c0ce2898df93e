"""Hidden cases of the project on GPT-2."""

from collections.abc import Sequence

import numpy as np

from graders.cases import Case
from graders.exercises.gpt2 import block, cache, int8, lora, repair, sampling, weights

CASES: dict[str, Sequence[Case]] = {
    "gpt2-block": (
        block.value_case("four heads", (2, 4, 8), 4),
        block.value_case("a batch with a cache", (2, 1, 6), 2, cached=True),
        block.gradient_case("the gradients of one head", (1, 3, 3), 1),
    ),
    "gpt2-weights": (
        weights.names_case(
            "a whole block",
            weights.of_block(4, "ln_1", "attn.c_attn", "attn.c_proj")
            | weights.of_block(4, "ln_2", "mlp.c_fc", "mlp.c_proj"),
            (3, 2),
        ),
        weights.names_case(
            "a late block with a prefix, and its mask",
            weights.prefixed(weights.of_block(10, "attn.c_attn") | {"h.10.attn.bias": None}),
            (3, 3),
        ),
    ),
    "gpt2-sampling": (
        sampling.case(
            "all three options", [1.0, -0.4, 2.2, 0.3, 1.7, -2], temperature=2, top_k=4, top_p=0.6
        ),
        sampling.case("top-k of the whole vocabulary", [0.2, -0.7, 1.1], np.float32, top_k=3),
        sampling.case("a top-p that needs every token", [-4.0, -4.5, -3.8], top_p=0.95),
    ),
    "gpt2-cache": (
        cache.value_case("calls of many sizes", [3, 1, 2, 2], (1, 2)),
        cache.value_case("a batch of single positions", [1, 1, 1], (3, 1), np.float32),
        cache.length_case("the length after other calls", [1, 4]),
    ),
    "gpt2-repair": (
        repair.case("two tokens", [1, 3], 4),
        repair.case("many windows", [3, 0, 2, 1, 0, 3, 1, 2, 0, 1], 2),
    ),
    "gpt2-int8": (
        int8.rows_case("a tall weight", [[-0.9, -0.2], [0.0, 0.0], [30.0, 70.0]], np.float32),
        int8.linear_case("a layer on sequences", (2, 2, 2), 4),
    ),
    "gpt2-lora": (
        lora.start_case("a new layer in float32", 64, 5, 8, np.float32),
        lora.gradient_case("the gradients of sequences", (1, 2, 2), 3, 1),
        lora.merged_case("a square merged weight", 3, 3, 3),
    ),
}
