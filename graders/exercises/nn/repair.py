"""A model with three bugs. Each case needs one of them mended, whatever became of the others."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says
from graders.exercises.nn.softmax import log_softmax
from graders.exercises.nn.whole_models import SLIPS, has_sound_size, is_centred, slopes_case

DEAD = Mistake(
    "dead-neurons",
    "Most hidden neurons are dead from the start: their ReLU gives 0 for every image, so no "
    "gradient passes. Pixels are never negative. Print the smallest and the largest weight of a "
    "new model.",
)
ONE_SIDED = Mistake(
    "weights-not-centred",
    "The starting weights are mostly positive, so every ReLU is always on, and the signal grows in "
    "each layer. They should lie on both sides of 0.",
)
WRONG_SIZE = Mistake(
    "weights-wrong-size",
    "The starting weights are too large, too small or all equal. They should be random, and of a "
    "size like 1 / sqrt(fan-in).",
)
REDESIGNED = Mistake(
    "layers-changed",
    "The model's layers or their sizes are changed. They were not the bug: keep them as they were.",
)
SQUEEZED = Mistake(
    "softmax-twice",
    "The scores stay between 0 and 1, so the loss can never fall below 1.46. Cross-entropy applies "
    "a softmax itself. Look at what `forward` gives it.",
)
CLIPPED = Mistake(
    "logits-clipped", "No score is ever negative. Logits come straight from a linear layer."
)
RANDOM = Mistake(
    "eval-forgotten",
    "`predict` gives other answers each time. Which layer is random, and when should it not be? "
    "Does that layer know?",
)
LEFT_IN_EVAL = Mistake(
    "left-in-eval",
    "After `predict` the model stays in evaluation mode, so training would go on without dropout. "
    "Put the mode back.",
)
LEFT_IN_TRAINING = Mistake(
    "left-in-training",
    "`predict` always ends in training mode. Remember `self.training`, and put that mode back.",
)
ROOT_ONLY = Mistake(
    "mode-of-root-only",
    "After `predict`, the model and its layers are in different modes. `self.train(mode)` sets "
    "them all. An assignment to `training` changes only one module.",
)
NOT_A_MODE = Mistake(
    "mode-not-bool",
    "`train(mode)` gets something that is not True or False. The mode is `self.training`; "
    "`self.train` is the method that sets it.",
)
NO_DROPOUT = Mistake(
    "dropout-removed", "The model drops nothing in training. It needs its dropout there."
)
NOT_THE_BEST = Mistake(
    "not-the-largest-score",
    "`predict` should give each image the digit with the largest score in evaluation mode.",
)

_SHAPES = [(10,), (10, 32), (32,), (32, 48), (48,), (48, 64)]
# With new weights, a case does not depend on how the model starts.
_REFILLED = """
model = DigitReader().to(x.device)
for parameter in model.parameters():
    nn.init.normal_(parameter)"""


def _images(count: int, ink: float = 1.0) -> str:
    """Pixels as the digits have them: most are 0, and none is negative."""
    return f"x = {ink} * (torch.rand({count}, 64) < 0.3).float()"


def alive_case(kind: str, ink: float = 1.0) -> Case:
    """In each layer of a new model, count the neurons whose weights get a gradient."""
    code = f"""
        {_images(60, ink)}
        model = DigitReader().to(x.device).eval()
        (model(x) * torch.randn(60, 10)).sum().backward()
        weights = [each for each in model.parameters() if each.dim() == 2]
        [(each.grad != 0).any(1).float().mean().item() for each in weights]
    """
    return cases.holds(
        kind,
        code,
        lambda got: min(got) > 0.5,
        "in each layer, more than half of the neurons get a gradient",
        mistakes={DEAD: cases.when(lambda got: min(got) <= 0.5), **SLIPS},
    )


def _start_fault(parameters: Any) -> Mistake | None:
    if sorted(each.shape for each in parameters) != _SHAPES:
        return REDESIGNED
    for weight in (each for each in parameters if each.ndim == 2):
        if np.ptp(weight) and not is_centred(weight):
            return DEAD if weight.mean() < 0 else ONE_SIDED
        if not has_sound_size(weight, weight.shape[1]):
            return WRONG_SIZE
    return None


def _starts_with(fault: Mistake) -> cases.when:
    return cases.when(lambda got: _start_fault(got) is fault)


def logits_case(kind: str, count: int) -> Case:
    """Large weights must be able to make the model sure, and its loss small."""
    lines = [
        _images(count) + _REFILLED,
        "scores = model.eval()(x)",
        "loss = F.cross_entropy(scores, scores.argmax(1))",
        '{"loss": loss.item(), "lowest score": scores.min().item()}',
    ]
    return cases.holds(
        kind,
        "\n".join(lines),
        lambda got: got["loss"] < 1 and got["lowest score"] < 0,
        "the loss is below 1 where the labels are the model's own choices, and a score is negative",
        mistakes={
            SQUEEZED: cases.when(lambda got: got["loss"] > 1.46),
            CLIPPED: cases.when(lambda got: got["loss"] < 1 and got["lowest score"] >= 0),
            **SLIPS,
        },
    )


def predict_case(kind: str, count: int, modes: list[bool]) -> Case:
    """Call `predict` in each of these modes, and look at its answers and at the mode afterwards."""
    lines = [
        _images(count) + _REFILLED,
        "answers, modes_after = [], []",
        f"for training in {modes}:",
        "    answers.append(model.train(training).predict(x))",
        "    found = {each.training for each in model.modules()}",
        '    modes_after.append(found.pop() if len(found) == 1 else "mixed")',
        "{",
        '    "the same twice": torch.equal(*answers),',
        '    "training afterwards": modes_after,',
        '    "the largest score": torch.equal(answers[0], model.eval()(x).argmax(1)),',
        '    "random in training": not torch.equal(model.train()(x), model(x)),',
        "}",
    ]
    right = {
        "the same twice": True,
        "training afterwards": modes,
        "the largest score": True,
        "random in training": True,
    }

    def differs_in(changes: dict[str, Any]) -> cases.when:
        return cases.when(lambda got: got == right | changes)

    mistakes = {
        RANDOM: cases.when(lambda got: not got["the same twice"]),
        LEFT_IN_EVAL: differs_in({"training afterwards": [False, False]}),
        LEFT_IN_TRAINING: differs_in({"training afterwards": [True, True]}),
        ROOT_ONLY: cases.when(lambda got: "mixed" in got["training afterwards"]),
        NOT_A_MODE: error_says("expected to be boolean"),
        NOT_THE_BEST: differs_in({"the largest score": False}),
        NO_DROPOUT: differs_in({"random in training": False}),
    }
    return cases.value(kind, "\n".join(lines), right, mistakes=mistakes | SLIPS)


def _is_two_relus_deep(got: Any) -> bool:
    """Whether the scores are those of the three layers, up to a shift that no loss can see."""
    by_shape, x = {each.shape: each for each in got["parameters"]}, got["images"]
    for shape in ((48, 64), (32, 48), (10, 32)):
        x = np.maximum(x, 0) @ by_shape[shape].T + by_shape[shape[:1]]
    return np.allclose(log_softmax(got["scores"], 1), log_softmax(x, 1), rtol=1e-3, atol=1e-2)


REPAIR = Piece(
    id="nn-repair",
    title="Repair a digit reader",
    points=11,
    module="graders.programs.nn",
    targets=("DigitReader",),
    repair=True,
    needs=(
        *("nn-register", "nn-parameters", "nn-linear", "nn-init", "nn-relu", "nn-mse"),
        *("nn-log-softmax", "nn-cross-entropy", "nn-dropout"),
    ),
    hints=(
        "Take one symptom at a time, and begin with the neurons that get no gradient. Print "
        "`DigitReader().first.weight.min()` and `.max()`. What does a ReLU do with such a sum?",
        "Once the neurons are alive, the loss still stays above 1.4. What does `F.cross_entropy` "
        "expect, and what does it get?",
        "`rand_like` gives numbers from 0 to 1, and the weights need -1 to 1. `forward` should end "
        "with the last linear layer. `predict` needs `self.eval()`, and `self.train(mode)` after.",
    ),
    cases=(
        alive_case("every layer of a new model gets a gradient"),
        cases.holds(
            "the starting weights",
            "list(DigitReader().parameters())",
            lambda got: _start_fault(got) is None,
            "the three layers have random weights around 0, of a size like 1 / sqrt(fan-in)",
            mistakes={
                each: _starts_with(each) for each in (DEAD, ONE_SIDED, WRONG_SIZE, REDESIGNED)
            },
        ),
        slopes_case(
            "the gradients of a new model",
            f"{_images(4)}.double()\nmodel = DigitReader().to(x.device).double().eval()",
            {DEAD: cases.when(lambda got: got["finite differences"][0] == 0)},
        ),
        logits_case("the loss can become small", 20),
        cases.holds(
            "the scores come from the same layers as before",
            f"{_images(2)}{_REFILLED}\n"
            '{"scores": model.eval()(x), "images": x, "parameters": list(model.parameters())}',
            _is_two_relus_deep,
            "the scores are the logits of three linear layers with ReLU between them",
            mistakes={
                SQUEEZED: cases.when(
                    lambda got: 0 <= got["scores"].min() <= got["scores"].max() <= 1
                ),
                REDESIGNED: cases.when(lambda got: got["scores"].min() < 0),
            },
        ),
        predict_case("predictions during training", 60, [True, True]),
        predict_case("predictions in both modes", 60, [True, False]),
    ),
)
