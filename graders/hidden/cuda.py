"""Hidden cases of the project on CUDA kernels."""

from collections.abc import Sequence

import numpy as np

from graders import cases
from graders.cases import Case
from graders.exercises.cuda.adam import steps_case
from graders.exercises.cuda.common import wave
from graders.exercises.cuda.launch import size_case
from graders.exercises.cuda.silu import EXTREMES, backward_case, forward_case, gradient_case
from graders.exercises.cuda.total import atomics_case, sum_case

CASES: dict[str, Sequence[Case]] = {
    "cuda-launch": (
        size_case("one element", 1),
        size_case("just below the limit", 255),
        size_case("just above the limit", 257),
        size_case("a large limit", 700, 1024),
        size_case("millions of elements", 3_000_001, 512),
    ),
    "cuda-silu": (
        forward_case("one number", cases.normal()),
        forward_case("a matrix that fills its blocks", wave(16, 32, speed=3)),
        forward_case("a last block with one element", wave(1025, dtype=np.float32)),
        forward_case("extreme inputs in float32", EXTREMES.astype(np.float32)),
    ),
    "cuda-silu-backward": (
        gradient_case("one number", cases.normal()),
        gradient_case("a wide range", cases.uniform(2, 2, 3, low=-9, high=9)),
        backward_case("a last block with one element", wave(1025, speed=5), wave(1025, speed=3)),
        backward_case(
            "extreme inputs in float32",
            EXTREMES.astype(np.float32),
            cases.normal(5, dtype=np.float32),
        ),
    ),
    "cuda-sum": (
        sum_case("one number", cases.normal(1)),
        sum_case("a matrix that fills its blocks", wave(16, 32, speed=3)),
        sum_case("a last block with one element", wave(1025, speed=2)),
        sum_case("many positive float32 numbers", cases.uniform(300, low=1, high=2, dtype="f4")),
        atomics_case("atomic adds in many blocks", wave(1300)),
    ),
    "cuda-adam": (
        steps_case("PyTorch's defaults", *[cases.normal(5)] * 5, betas=(0.9, 0.999), eps=1e-8),
        steps_case("a gradient of zero", cases.normal(3), np.zeros(3), cases.normal(3), lr=0.03),
        steps_case("a last block with one element", wave(513), wave(513, speed=4), eps=0.5),
    ),
}
