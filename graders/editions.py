"""What one notebook asks for. It says so in its first cell, so it scores the same for ever."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from graders import catalog
from graders.errors import CourseError
from graders.piece import Piece

LATEST = 2
PRETEND_GPU = ("graded", "advisory")
UNASKED = Path(__file__).with_name("unasked.txt")
"""In a handout: the ids of the pieces that its class does not grade."""

# A notebook of the first edition names only its lesson.
_FIRST: dict[str, dict[str, float]] = {
    "01_tensors": {
        "broadcast-shape": 10, "promote-types": 8, "strides": 8, "view-shape": 10, "squeeze": 9,
        "stack": 7, "max": 8, "matmul-shape": 10, "inplace": 8, "numerical-gradient": 12,
    },
    "02_autograd": {
        "order": 12, "backward": 12, "unbroadcast": 10, "mul": 10, "pow": 7, "elementwise": 7,
        "sum": 9, "matmul": 12, "clamp": 5, "index": 6,
    },
    "03_nn": {
        "parameters": 9, "linear": 7, "init": 9, "relu": 8, "sequential": 6, "mse": 8,
        "log-softmax": 12, "cross-entropy": 9, "dropout": 9, "batchnorm": 13,
    },
    "04_optim": {
        "zero-grad": 7, "step": 8, "sgd": 9, "momentum": 10, "adagrad": 9, "rmsprop": 9, "adam": 14,
        "adamw": 7, "clip": 10, "cosine": 7,
    },
    "05_data": {
        "tensor-dataset": 8, "folder-dataset": 12, "random-split": 9, "compose": 6,
        "random-sampler": 8, "batch-sampler": 10, "collate": 12, "loader": 9, "pad-sequence": 9,
        "pad-collate": 7,
    },
    "06_cuda": {
        "launch": 10, "silu": 18, "silu-backward": 18, "sum": 24, "adam": 20,
    },
    "07_convolution": {
        "stops": 15, "patches": 15, "add-patches": 20, "convolve": 20, "max-pool": 20,
    },
    "08_recurrence": {
        "rnn": 10, "unroll": 12, "bptt": 22, "lstm": 16, "pack": 12, "ragged": 18,
    },
    "09_attention": {
        "embedding": 12, "weights": 18, "masks": 12, "heads": 16, "layer-norm": 12,
        "layer-norm-backward": 20,
    },
}  # fmt: skip


@dataclass(frozen=True)
class Edition:
    """`number` chooses the cases. `points` has the exercises in order, and 0 for practice.

    A part of a lesson has a `name` of its own. So has an instructor's assignment, whose `lesson` is
    the one that it follows.
    """

    lesson: str
    number: int
    points: Mapping[str, float]
    name: str | None = None
    pretend_gpu: str = "graded"

    @property
    def notebook(self) -> str:
        return self.name or self.lesson

    @property
    def graded_ids(self) -> list[str]:
        return [name for name, points in self.points.items() if points]

    @property
    def graded(self) -> list[Piece]:
        return list(map(catalog.piece, self.graded_ids))

    @property
    def has_own_exercises(self) -> bool:
        return not all(map(catalog.lesson_of, self.points))


def latest(lesson: str) -> Edition:
    pieces = catalog.lesson_pieces(lesson)
    return Edition(
        lesson, LATEST, {each.id: 0 if each.practice else each.points for each in pieces}
    )


def declared(
    lesson: str,
    edition: int = 1,
    points: Mapping[str, float] | None = None,
    name: str | None = None,
    pretend_gpu: str = "graded",
) -> Edition:
    """The edition that `graders.start` means by these arguments."""
    if edition > LATEST:
        raise CourseError("This notebook is from a newer version of the course. Install that one.")
    if pretend_gpu not in PRETEND_GPU:
        raise CourseError(f'pretend_gpu must be "graded" or "advisory", not {pretend_gpu!r}.')
    if points is None and lesson in _FIRST:
        edition = 1
        points = {f"{catalog.topic(lesson)}-{key}": each for key, each in _FIRST[lesson].items()}
    found = latest(lesson) if points is None else Edition(lesson, edition, dict(points))
    return replace(found, name=name and str(name), pretend_gpu=pretend_gpu)


def is_optional(piece: Piece) -> bool:
    """Whether no notebook that came with this copy of the course grades it."""
    unasked = _unasked()
    return piece.practice if unasked is None else piece.id in unasked


@cache
def _unasked() -> list[str] | None:
    return UNASKED.read_text(encoding="utf-8").split() if UNASKED.is_file() else None
