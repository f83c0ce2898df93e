"""The evaluation loop."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.cases.compare import same_numbers
from graders.exercises.data.epochs import (
    AVERAGING_MISTAKES,
    CALLING_MISTAKES,
    GIVES_TENSOR,
    LOADER_PIECES,
    ONE_INPUT,
    OWN_LOSS,
    TWO_INPUTS,
    averages,
    cross_entropy,
    predictions,
    slices,
)
from graders.exercises.data.errors import error_says

SWAPPED = Mistake("results-swapped", "The two results are swapped. The loss comes first.")
PERCENT = Mistake("percent", "The accuracy is in percent. It must be a fraction, from 0 to 1.")
ERROR_RATE = Mistake(
    "error-rate", "This counts the wrong predictions. The accuracy counts the right ones."
)
WRONG_DIMENSION = Mistake(
    "wrong-dimension",
    "The largest score is looked for along the wrong dimension. The scores of one sample are a "
    "row, so the classes lie along dimension 1.",
)
NO_DIMENSION = Mistake(
    "no-dimension",
    "`argmax()` gives one position for the whole batch. Each sample needs its own: pass `dim=1`.",
)
NONE_RIGHT = Mistake(
    "none-right",
    "The accuracy is 0. Compare each label with the class that `argmax(dim=1)` gives, not with "
    "the score that `max` gives. Then divide with `/`, not `//`.",
)
SCORES_COMPARED = Mistake(
    "scores-compared",
    "The scores are compared with the labels. First find the class with the largest score.",
)
ALL_PAIRS = Mistake(
    "all-pairs",
    "Every prediction is compared with every label: shapes `(n, 1)` and `(n,)` broadcast to "
    "`(n, n)`. Both must be `(n,)`.",
)
PROBABILITIES = Mistake(
    "probabilities", "`loss_fn` gets probabilities. It needs the scores as the model gives them."
)
STILL_TRAINING = Mistake(
    "still-training",
    "The model runs in training mode, so dropout is on, and batch norm learns from these samples. "
    "Call `model.eval()`, with its `()`, before the loop, and change back only after it.",
)
RECORDS_GRAPH = Mistake(
    "records-graph",
    "A graph is recorded, which costs time and memory. `model.eval()` does not stop that: the "
    "model must run inside the indented block of a `with torch.no_grad():`.",
)
RECORDING_LEFT_OFF = Mistake(
    "recording-left-off",
    "Recording stays off afterwards, so training would fail. A `with` block turns it on again.",
)
MODE_LOST = Mistake(
    "mode-lost",
    "The model does not end in the mode that it came in. Read `model.training` before you change "
    "it, and pass it to `model.train` at the end.",
)
OUTER_MODE = Mistake(
    "outer-mode",
    "The model has its old mode again, but the layers inside it do not. Setting `model.training` "
    "changes one module. `model.train(mode)` changes them all.",
)

_MODEL = "model = nn.Linear(2, 3, bias=False)\n"
_WEIGHTS = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, -1.0]])
_WATCHED = """\
seen = []
class Watched(nn.Linear):
    def forward(self, x):
        seen.append({})
        return super().forward(x)
model = Watched(2, 3)
model.dropout = nn.Dropout()
loader = DataLoader(TensorDataset(x, y), batch_size=1)
"""


def score_case(
    kind: str,
    part: str,
    marks: str,
    batch_size: int,
    drop_last: bool = False,
    factor: int = 1,
    tensors: str = "x, y",
) -> Case:
    """`part` is "loss" or "accuracy". `marks` has + for each sample that the model gets right."""
    directions = np.array([[2.0, 0.0], [0.0, 2.0], [-2.0, -2.0]])
    predicted = np.arange(len(marks)) * 2 % 3
    labels = (predicted + [mark != "+" for mark in marks]).astype(np.int64) % 3
    batches = slices(len(marks), batch_size, drop_last)
    sizes = [len(labels[batch]) for batch in batches]

    def results(x: np.ndarray, y: np.ndarray, w: np.ndarray) -> dict[Mistake | None, Any]:
        def mean(measure: Any) -> dict[Mistake | None, Any]:
            means = [float(measure(x[batch] @ w.T, y[batch])) for batch in batches]
            return averages(means, sizes, len(y))

        losses = mean(lambda scores, y: factor * cross_entropy(scores, y))
        right = mean(lambda scores, y: np.mean(scores.argmax(1) == y))
        if part == "loss":
            return losses | {
                SWAPPED: right[None],
                OWN_LOSS: losses[None] / factor,
                PROBABILITIES: mean(lambda scores, y: cross_entropy(_softmax(scores), y))[None],
            }
        return right | {
            SWAPPED: losses[None],
            PERCENT: 100 * right[None],
            NONE_RIGHT: 0.0,
            NO_DIMENSION: mean(lambda scores, y: np.mean(scores.argmax() == y))[None],
            ERROR_RATE: 1 - right[None],
            ALL_PAIRS: mean(lambda s, y: np.sum(s.argmax(1)[:, None] == y) / len(y))[None],
        }

    two_inputs = tensors.count(",") == 2
    loss_fn = "F.cross_entropy" if factor == 1 else "loss_fn"
    own = [
        SWAPPED,
        OWN_LOSS,
        PROBABILITIES,
        PERCENT,
        ERROR_RATE,
        ALL_PAIRS,
        NONE_RIGHT,
        NO_DIMENSION,
    ]
    return cases.value(
        kind,
        (TWO_INPUTS if two_inputs else _MODEL)
        + "model.weight = w\n"
        + f"loss_fn = lambda *pair: {factor} * F.cross_entropy(*pair)\n" * (factor != 1)
        + f"loader = DataLoader(TensorDataset({tensors}), batch_size={batch_size}"
        + ", drop_last=True" * drop_last
        + f")\nloss, accuracy = evaluate(model, loader, {loss_fn}, w.device)\n{part}",
        lambda **inputs: results(**inputs)[None],
        x=lambda rng: directions[predicted] + rng.uniform(-0.5, 0.5, (len(marks), 2)).round(2),
        y=labels,
        w=cases.parameter(_WEIGHTS),
        mistakes={
            GIVES_TENSOR: cases.when(
                lambda got, **inputs: (
                    isinstance(got, np.ndarray) and same_numbers(got, results(**inputs)[None])
                )
            ),
            **predictions(results, [*AVERAGING_MISTAKES, *own]),
            **CALLING_MISTAKES,
            WRONG_DIMENSION: error_says("(3,) and (4,) do not", "(4,) and (3,) do not"),
            SCORES_COMPARED: error_says("(4, 3) and (4,) do not", "(4,) and (4, 3) do not"),
            **({ONE_INPUT: error_says("too many values", "'second'")} if two_inputs else {}),
        },
    )


def _softmax(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


def watched_case(kind: str, seen: str, lines: str, expected: Any, mistakes: Any) -> Case:
    """The model adds the value of `seen` to a list, each time that it runs."""
    return cases.value(
        kind,
        _WATCHED.format(seen) + lines,
        expected,
        x=cases.normal(2, 2, dtype=np.float32),
        y=cases.integers(2, low=0, high=3),
        mistakes=mistakes,
    )


_CALL = "evaluate(model, loader, F.cross_entropy, x.device)\n"

EVALUATE = Piece(
    id="data-evaluate",
    title="The evaluation loop",
    points=11,
    module="graders.programs.data",
    targets=("evaluate",),
    needs=LOADER_PIECES,
    hints=(
        "Begin from your training loop, and take out everything that changes the model. Then you "
        "need three running numbers: the samples, the sum of their losses, and the right answers.",
        "`scores.argmax(dim=1)` gives the predicted class of each sample. Compare it with the "
        "labels, and sum the result to count the right ones.",
        "There are two switches. `model.eval()` changes what the layers do, and "
        "`with torch.no_grad():` stops the recording. `model.train(mode)` sets either mode.",
    ),
    cases=(
        score_case("the loss, with equal batches", "loss", "+-++-++-", 4),
        score_case("the accuracy, with equal batches", "accuracy", "+-+++--+", 4),
        score_case("the loss, with a short last batch", "loss", "++-+++-+--", 4),
        score_case("the accuracy, with a short last batch", "accuracy", "++-++++++-", 4),
        watched_case(
            "the model is in evaluation mode",
            "(self.training, self.dropout.training)",
            f"{_CALL}sorted(set(seen))",
            [(False, False)],
            {STILL_TRAINING: cases.when(lambda got, **_: any(map(any, got)))},
        ),
        watched_case(
            "recording is off, and then on again",
            "torch.is_grad_enabled()",
            f"{_CALL}sorted(set(seen)), torch.is_grad_enabled()",
            ([False], True),
            {
                RECORDS_GRAPH: cases.when(lambda got, **_: any(got[0])),
                RECORDING_LEFT_OFF: cases.when(lambda got, **_: not got[1]),
            },
        ),
        watched_case(
            "the model ends in the mode that it came in",
            "len(x)",
            f"modes = []\nfor mode in (True, False):\n    model.train(mode)\n    {_CALL}"
            "    modes += [model.training, model.dropout.training]\nmodes, sum(seen) > 0",
            ([True, True, False, False], True),
            {
                OUTER_MODE: cases.when(lambda got, **_: got[0] == [True, False, False, False]),
                MODE_LOST: cases.when(lambda got, **_: got[0] != [True, True, False, False]),
            },
        ),
        score_case("the loss, with drop_last", "loss", "+-+++-+", 2, drop_last=True),
        score_case("the accuracy, with drop_last", "accuracy", "+-+++-+", 2, drop_last=True),
        score_case("another loss function", "loss", "+-++", 2, factor=3),
        score_case("a model with two inputs", "loss", "+-++", 2, tensors="3 * x, 2 * x, y"),
        score_case("batches that start on the CPU", "loss", "+-++", 2, tensors="x.cpu(), y.cpu()"),
    ),
)
