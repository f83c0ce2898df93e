"""The last stage: a training loop, and a network that reads digits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from graders import Mistake, cases
from graders.cases import Case, normal
from graders.errors import Endless
from graders.exercises.scratch.adam import ADAM, PlainAdam
from graders.exercises.scratch.common import error_says, gives, stage
from graders.exercises.scratch.elementwise import ELEMENTWISE
from graders.exercises.scratch.layers import LAYERS, OTHER_RANDOMNESS
from graders.exercises.scratch.loader import LOADER
from graders.exercises.scratch.loss import LOSS, losses
from graders.exercises.scratch.shapes import SHAPES
from graders.exercises.scratch.tensor import TENSOR

NOT_CLEARED = Mistake(
    "no-zero-grad", "The gradients of earlier batches are still there. Clear them for each batch."
)
NO_UPDATE = Mistake(
    "no-update",
    "The model does not change. Each batch needs `backward` and then `step`, with no `zero_grad` "
    "between the two.",
)
MEAN_OF_MEANS = Mistake(
    "mean-of-means",
    "A small batch counts as much as a full one. Weigh each batch's loss by its size.",
)
LAST_BATCH = Mistake("last-batch-only", "An epoch's loss is only that of its last batch.")
RUNNING = Mistake(
    "totals-not-reset", "An epoch's loss includes the epochs before it. Start each one from 0."
)
PER_BATCH = Mistake(
    "divided-by-batches",
    "You divide the examples' total loss by the number of batches. `len(loader)` counts batches.",
)
UNWEIGHTED = Mistake(
    "mean-divided-again",
    "A batch's loss is a mean already. Multiply it by the batch's size before you add it up.",
)
ONE_EPOCH = Mistake(
    "one-epoch-only", "`fit` stops after one epoch. Is there a loop, and is `return` after it?"
)
NOT_A_MODEL = Mistake(
    "losses-for-model", "`train_digits` returns a list. It must return the network itself."
)
EACH_BATCH = Mistake("loss-for-each-batch", "You return a loss for each batch, not for each epoch.")
NOT_NUMBERS = Mistake(
    "losses-not-numbers",
    "The list holds tensors or arrays. Use `float(loss.data)` to get a number.",
)
NOT_TEN = Mistake("not-ten-logits", "The last layer needs one output for each of the ten digits.")
GUESSING = Mistake(
    "not-learning",
    "The network is little better than guessing. Print what `fit` returns. If the loss stays, is "
    "the optimizer given this model's parameters? If it grows or jumps, lower the learning rate.",
)
NOT_ENOUGH = Mistake(
    "not-accurate-enough",
    "The network learns, but not well enough. Print what `fit` returns. If the loss is still "
    "falling, use more epochs or a higher learning rate. If it jumps about, lower the rate. If it "
    "is flat, try a wider hidden layer, with `relu` after it.",
)
SQUASHED = Mistake(
    "activation-on-logits",
    "No output of the network is negative, and it reads too few digits. The last layer gives the "
    "logits, so put no `relu` or softmax after it.",
)
TOO_SLOW = Mistake(
    "too-slow", "Training must end within two seconds. Use fewer epochs, or larger batches."
)

_STOPPED = {TOO_SLOW: cases.when(lambda got: isinstance(got, Endless))}
_DIGITS = "from graders.exercises.scratch.digits import split_digits"


def fit_case(kind: str, labels: list[int], size: int, epochs: int) -> Case:
    code = f"""
        model = Linear(2, 3, np.random.default_rng(0))
        model.weight.data[...] = weight
        optimizer = Adam(model.parameters(), lr=0.1)
        history = fit(model, Loader(inputs, labels, {size}), optimizer, {epochs})
        history, model.weight.data
        """
    batches = [slice(start, start + size) for start in range(0, len(labels), size)]

    def outcome(mistake: Mistake | None) -> Callable[..., Any]:
        def run(weight: np.ndarray, inputs: np.ndarray, labels: np.ndarray) -> Any:
            adam = PlainAdam(lr=0 if mistake is NO_UPDATE else 0.1)
            values, grads = [weight, np.zeros(3)], [0 * weight, np.zeros(3)]
            seen: list[np.ndarray] = []
            for batch in batches * (1 if mistake is ONE_EPOCH else epochs):
                x, y = inputs[batch], labels[batch]
                logits = x @ values[0] + values[1]
                seen.append(losses(logits, y))
                chances = np.exp(logits - np.logaddexp.reduce(logits, 1, keepdims=True))
                slope, kept = (chances - np.eye(3)[y]) / len(y), mistake is NOT_CLEARED
                grads = [x.T @ slope + kept * grads[0], slope.sum(0) + kept * grads[1]]
                values = adam.moved(values, grads)
            return _history(seen, len(batches), mistake), cases.array(values[0])

        return run

    modelled = (
        NOT_CLEARED,
        NO_UPDATE,
        MEAN_OF_MEANS,
        LAST_BATCH,
        RUNNING,
        EACH_BATCH,
        PER_BATCH,
        UNWEIGHTED,
        ONE_EPOCH,
    )
    mistakes: dict[Mistake, Any] = {mistake: outcome(mistake) for mistake in modelled}
    # The network and its settings are blamed only if `fit` is right.
    mistakes |= dict.fromkeys((GUESSING, NOT_ENOUGH), outcome(None))
    mistakes[NOT_NUMBERS] = cases.when(
        lambda got, **inputs: not isinstance(got[0][0], float | list)
    )
    return cases.value(
        kind,
        code,
        outcome(None),
        mistakes=mistakes,
        weight=cases.array(normal(2, 3)),
        inputs=cases.array(normal(len(labels), 2)),
        labels=cases.array(np.array(labels)),
    )


def _history(seen: list[np.ndarray], batches: int, mistake: Mistake | None) -> list[float]:
    """`seen` has the examples' losses, batch by batch."""
    step = 1 if mistake is EACH_BATCH else batches
    history = []
    for end in range(step, len(seen) + 1, step):
        start = {RUNNING: 0, LAST_BATCH: end - 1, None: end - step}.get(mistake, end - step)
        parts, of_means = seen[start:end], mistake in (MEAN_OF_MEANS, UNWEIGHTED)
        total = sum(each.mean() if of_means else each.sum() for each in parts)
        count = len(parts) if mistake in (MEAN_OF_MEANS, PER_BATCH) else sum(map(len, parts))
        history.append(float(total / count))
    return history


def accuracy_case(kind: str, above: float, seed: int = 0, labels: str = "{}") -> Case:
    """`labels` is a formula that renames the classes."""
    code = f"""
        {_DIGITS}

        (images, labels), (held_images, held_labels) = split_digits({seed})
        model = train_digits(images, {labels.format("labels")}, np.random.default_rng({seed}))
        logits = model(Tensor(held_images)).data
        accuracy = np.mean(logits.argmax(axis=1) == {labels.format("held_labels")})
        float(accuracy), float(logits.min())
        """
    return cases.holds(
        kind,
        code,
        lambda got: got[0] > above,
        f"the first number, the accuracy on held-out digits, is above {above}",
        mistakes={
            SQUASHED: cases.when(lambda got: got[1] >= 0),
            GUESSING: cases.when(lambda got: got[0] < 0.3),
            NOT_ENOUGH: cases.when(lambda got: 0.3 <= got[0] <= above),
            **_STOPPED,
        },
    )


TRAINING = stage(
    "training",
    "Training",
    11,
    after=(TENSOR, ELEMENTWISE, SHAPES, LAYERS, LOSS, ADAM, LOADER),
    targets=("fit", "train_digits"),
    hints=(
        "For each batch: make a tensor of the inputs, run the model, compute the loss, clear the "
        "gradients, call `backward`, and take a step.",
        "A batch's loss is a mean. Multiply it by the size of the batch, add these up, and divide "
        "by the number of examples when the epoch ends.",
        "Write a subclass of `Module` with two `Linear` layers and `relu` between them. Try about "
        "64 hidden neurons, batches of 64, a learning rate of 0.01, and 20 epochs.",
    ),
    cases=(
        fit_case("one epoch of one batch", [0, 2, 1], 3, 1),
        fit_case("three epochs of two batches", [0, 2, 1, 1], 2, 3),
        fit_case("a smaller last batch", [2, 0, 1, 1, 0], 3, 2),
        cases.value(
            "ten logits for each image",
            """
            model = train_digits(np.eye(200, 64), np.arange(200) % 10, np.random.default_rng(0))
            model(Tensor(np.zeros((3, 64)))).data.shape
            """,
            (3, 10),
            mistakes={
                NOT_TEN: cases.when(lambda got: len(got) == 2 and got[1] != 10),
                NOT_A_MODEL: error_says("'list' object is not callable"),
                **_STOPPED,
            },
        ),
        accuracy_case("held-out digits", 0.95),
        cases.value(
            "the same network from the same seed",
            f"""
            {_DIGITS}

            (images, labels), _ = split_digits()
            first = train_digits(images[:200], labels[:200], np.random.default_rng(1))
            second = train_digits(images[:200], labels[:200], np.random.default_rng(1))
            np.allclose(first(Tensor(images[:5])).data, second(Tensor(images[:5])).data)
            """,
            True,
            mistakes={OTHER_RANDOMNESS: gives(False)},
        ),
    ),
)
