"""A multilayer perceptron. Where all sizes differ, a parameter's shape says which one it is."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says
from graders.exercises.nn.softmax import log_softmax
from graders.exercises.nn.whole_models import SLIPS, has_sound_size, is_centred, slopes_case

NOT_REGISTERED = Mistake(
    "not-registered",
    "The model has too few parameters. Layers in a plain list or a local variable are not "
    "registered, and nor are layers that `forward` creates. Make every layer in `__init__`, and "
    "keep it in a container that you assign to `self`.",
)
LAYER_MISSING = Mistake(
    "layer-missing",
    "One linear layer is missing. Each two neighbours in `sizes` need one, from the first pair to "
    "the last. Check the range of your loop.",
)
NO_BIAS = Mistake("no-bias", "Every linear layer needs a bias.")
SWAPPED = Mistake(
    "sizes-swapped", "A layer's sizes are swapped. `nn.Linear` takes its inputs, then its outputs."
)
NOT_CHAINED = Mistake(
    "inputs-not-chained",
    "A later linear layer takes `sizes[0]` inputs. Each must take the outputs of the one before.",
)
REUSED = Mistake(
    "layer-reused",
    "Layers of equal size are one and the same object. Each needs parameters of its own.",
)
NO_RELU = Mistake(
    "no-nonlinearity", "A hidden layer has no ReLU. Without one, two linear layers act as one."
)
OTHER_ACTIVATION = Mistake("other-nonlinearity", "The hidden layers use tanh. They need ReLU.")
RELU_LAST = Mistake(
    "relu-on-output",
    "The last layer has a ReLU too, so no logit can be negative. Nothing follows the last linear "
    "layer.",
)
RELU_FIRST = Mistake("relu-on-input", "ReLU runs on the input. It comes after each hidden layer.")
SOFTMAX_LAST = Mistake(
    "softmax-on-output", "The model ends in a softmax. Return the logits: the loss applies it."
)
NORM_IGNORED = Mistake(
    "batch-norm-unused",
    "`batch_norm` is true, but a hidden layer's `BatchNorm1d` is missing, not registered or never "
    "called.",
)
NORM_ALWAYS = Mistake(
    "batch-norm-unasked", "The model has batch normalisation although `batch_norm` is false."
)
NORM_LAST = Mistake(
    "batch-norm-on-output", "The logits are normalised too. Nothing follows the last linear layer."
)
NORM_LATE = Mistake(
    "batch-norm-after-relu", "Batch normalisation comes after ReLU. Here it belongs before it."
)
NORM_SIZE = Mistake(
    "batch-norm-size", "`BatchNorm1d` needs the number of outputs of the linear layer before it."
)
NOT_FLATTENED = Mistake(
    "not-flattened",
    "A sample with several dimensions must become one row first. Keep dimension 0, the batch, and "
    "join all the others.",
)
BATCH_FLATTENED = Mistake(
    "batch-flattened", "The whole batch becomes one row. Dimension 0 must stay as it is."
)
DROPOUT_UNASKED = Mistake(
    "dropout-unasked",
    "The result is random, although no dropout was asked for. `dropout` is 0 by default, but "
    "`nn.Dropout()` with no argument drops a half.",
)
NO_DROPOUT = Mistake(
    "dropout-unused", "Nothing is dropped in training, although `dropout` is not 0."
)
DROPOUT_RATE = Mistake(
    "dropout-rate", "Dropout does not use the probability `dropout`. Pass it to the layer."
)
DROPOUT_LAST = Mistake(
    "dropout-on-output", "Logits are dropped too. Nothing follows the last linear layer."
)
DROPOUT_PLACE = Mistake(
    "dropout-misplaced",
    "Dropout is not where it belongs: once in each hidden layer, as its last step, and not on the "
    "input.",
)
MODE_IGNORED = Mistake(
    "mode-ignored",
    "The model is still random after `eval()`, which reaches only registered modules. Create "
    "`nn.Dropout` in `__init__`, or give `F.dropout` the argument `training=self.training`.",
)
BAD_START = Mistake(
    "bad-start",
    "The weights do not start as random numbers around 0, of a size like 1 / sqrt(fan-in). "
    "`nn.Linear` does that for you.",
)
CHANGES_SIZES = Mistake(
    "sizes-changed", "The caller's list `sizes` is changed. Use slices, and not `pop`."
)
LAYER_EXTRA = Mistake(
    "layer-extra",
    "The last linear layer is made twice. Either your loop makes it too, or its line stands "
    "inside the loop.",
)
MISFIT = Mistake(
    "sizes-do-not-fit",
    "A linear layer gets another number of inputs than it was made for. Print the model: each "
    "layer must take the outputs of the one before, and `forward` must run them in that order.",
)
FIXED_WIDTH = Mistake(
    "width-fixed", "You flatten each sample to 64 numbers. A sample can have any size."
)
NO_DEFAULTS = Mistake(
    "no-defaults", "`dropout` and `batch_norm` need their default values in `__init__`."
)


def _count(sizes: Sequence[int], batch_norm: bool = False) -> int:
    linear = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
    return linear + 2 * sum(sizes[1:-1]) * batch_norm


def _call(sizes: Sequence[int], batch_norm: bool) -> str:
    return f"MLP({sizes}{', batch_norm=True' * batch_norm})"


def count_case(kind: str, sizes: list[int], batch_norm: bool = False) -> Case:
    """Compare how many numbers the model trains."""
    right = _count(sizes, batch_norm)
    counts = {
        NOT_REGISTERED: {0, _count(sizes[-2:]), _count(sizes[:2]) + _count(sizes[-2:])},
        LAYER_MISSING: {_count(sizes[:-1]), _count(sizes[1:]), _count(sizes[:-2] + sizes[-1:])},
        NO_BIAS: {right - sum(sizes[1:]), right - sum(sizes[1:-1]), right - sizes[-1]},
        SWAPPED: {_count(sizes[::-1], batch_norm)},
        NOT_CHAINED: {(sizes[0] + 1) * sum(sizes[1:]), right + (sizes[0] - sizes[-2]) * sizes[-1]},
        LAYER_EXTRA: {right + _count(sizes[-2:])},
        NORM_ALWAYS: {_count(sizes, True)},
    }
    if batch_norm:
        counts = {
            NORM_IGNORED: {_count(sizes)},
            NORM_LAST: {right + 2 * sizes[-1]},
            NORM_SIZE: {_count(sizes) + 2 * sum(sizes[:-2])},
        }
    if len(set(sizes[:-1])) == 1:
        counts = {REUSED: set(range(1, right))}
    mistakes = {mistake: cases.when(found.__contains__) for mistake, found in counts.items()}
    mistakes[NO_DEFAULTS] = error_says("MLP.__init__() missing")
    code = f"sum(parameter.numel() for parameter in {_call(sizes, batch_norm)}.parameters())"
    return cases.value(kind, code, right, mistakes=mistakes | SLIPS)


def _weight(parameters: Sequence[Any], inputs: int, outputs: int) -> Any:
    """That layer's weight with the shape (inputs, outputs), whichever way the model keeps it."""
    (found,) = (each for each in parameters if sorted(each.shape) == sorted((inputs, outputs)))
    return found if found.shape == (inputs, outputs) else found.T


def _normalized(x: Any) -> Any:
    return (x - x.mean(0)) / np.sqrt(x.var(0) + 1e-5)


def _forward(
    x: Any, parameters: Sequence[Any], sizes: list[int], norm: bool, mistake: Mistake | None = None
) -> Any:
    """A new model in training, in NumPy. A new BatchNorm1d only normalises, and cancels a bias."""
    x = x.reshape(len(x), -1)
    x = np.maximum(x, 0) if mistake is RELU_FIRST else x
    for inputs, outputs in pairwise(sizes):
        x = x @ _weight(parameters, inputs, outputs)
        x = x + next(each for each in parameters if each.shape == (outputs,))
        if outputs == sizes[-1]:
            break
        if norm and mistake not in (NORM_LATE, NORM_IGNORED):
            x = _normalized(x)
        if mistake is not NO_RELU:
            x = np.tanh(x) if mistake is OTHER_ACTIVATION else np.maximum(x, 0)
        if mistake is NORM_LATE:
            x = _normalized(x)
    return np.maximum(x, 0) if mistake is RELU_LAST else x


def _is_not_in_rows(got: Any, x: Any) -> bool:
    """Whether an error is about shapes, and the batch did not get as far as one row a sample."""
    about_shapes = isinstance(got, Exception) and ("shape" in str(got) or "size" in str(got))
    return about_shapes and not re.match(rf"shapes \({len(x)}, \d+\) ", str(got))


def output_case(
    kind: str, sizes: list[int], batch_norm: bool = False, sample: tuple[int, ...] = ()
) -> Case:
    """Compare the result with what the model's own parameters should give."""

    def predicted(got: Any, x: Any, mistake: Mistake | None = None) -> Any:
        return _forward(x, got["parameters"], sizes, batch_norm, mistake)

    def close(got: Any, wanted: Any) -> bool:
        return got["result"].shape == wanted.shape and np.allclose(got["result"], wanted, atol=1e-4)

    def sign(mistake: Mistake) -> cases.when:
        return cases.when(lambda got, x: close(got, predicted(got, x, mistake)))

    def ends_in_softmax(got: Any, x: Any) -> bool:
        log_probs = log_softmax(predicted(got, x), 1)
        return close(got, log_probs) or close(got, np.exp(log_probs))

    listed = [NO_RELU, OTHER_ACTIVATION, RELU_LAST, RELU_FIRST]
    listed += [NORM_LATE, NORM_IGNORED] * batch_norm
    mistakes = {mistake: sign(mistake) for mistake in listed}
    mistakes[SOFTMAX_LAST] = cases.when(ends_in_softmax)
    mistakes[DROPOUT_UNASKED] = cases.when(lambda got, x: not close(got, got["again"]))
    mistakes[BATCH_FLATTENED] = cases.when(lambda got, x: f"({x.size},)" in str(got))
    mistakes[FIXED_WIDTH] = error_says(", 64) is invalid")
    if sample:
        mistakes[NOT_FLATTENED] = cases.when(_is_not_in_rows)
    else:
        mistakes[MISFIT] = cases.when(
            lambda got, x: f"shapes ({len(x)}, " in str(got) and "multiplied" in str(got)
        )
    return cases.holds(
        kind,
        f"model = {_call(sizes, batch_norm)}.to(x.device)\n"
        '{"result": model(x), "again": model(x), "parameters": list(model.parameters())}',
        lambda got, x: close(got, predicted(got, x)),
        "the result is what the exercise's layers give with the model's own parameters",
        mistakes=mistakes | SLIPS,
        x=cases.normal(6, *(sample or sizes[:1]), dtype=np.float32),
    )


def _all_ones(sizes: list[int], options: str, x: str) -> str:
    """Lines that list the different results of a model whose parameters are all 1."""
    return f"""
        x = {x}
        model = MLP({sizes}, {options}).to(x.device)
        for parameter in model.parameters():
            nn.init.ones_(parameter)
        sorted({{round(result, 3) for result in model(x).view(-1).tolist()}})
    """


def dropout_case(kind: str, depth: int, p: float) -> Case:
    """With one neuron in each layer, each way to drop them gives a result that we can name."""

    def results(p: float) -> list[float]:
        sums = {2.0}
        for _ in range(depth):
            sums = {1.0} | {each / (1 - p) + 1 for each in sums}
        return sorted(round(each, 3) for each in sums)

    def is_misplaced(got: Any) -> bool:
        return len(got) > 1 and 0 not in got and got not in (results(0.5), results(1 - p))

    return cases.value(
        kind,
        _all_ones([1] * (depth + 2), f"dropout={p}", "torch.ones(300, 1)"),
        results(p),
        mistakes={
            NO_DROPOUT: cases.when(lambda got: got == [depth + 2]),
            DROPOUT_RATE: cases.when(lambda got: got in (results(0.5), results(1 - p))),
            DROPOUT_LAST: cases.when(lambda got: 0 in got),
            DROPOUT_PLACE: cases.when(is_misplaced),
        },
    )


def gradient_case(kind: str, sizes: list[int], batch_norm: bool = False) -> Case:
    """Hold the gradient of every parameter against finite differences."""
    setup = (
        f"x = torch.randn(8, {sizes[0]}).double()\n"
        f"model = {_call(sizes, batch_norm)}.to(x.device).double()\n"
        "for parameter in model.parameters():\n"
        "    nn.init.uniform_(parameter, -0.5, 1)"
    )
    return slopes_case(kind, setup, {})


def _starts_well(parameters: Sequence[Any]) -> bool:
    weights = {inputs: _weight(parameters, inputs, 40) for inputs in (100, 30)}
    return is_centred(weights[100]) and all(
        has_sound_size(weights[inputs], fan_in) for inputs, fan_in in ((100, 100), (30, 40))
    )


MLP = Piece(
    id="nn-mlp",
    title="A multilayer perceptron",
    points=12,
    module="graders.programs.nn",
    targets=("MLP",),
    needs=(
        *("nn-register", "nn-parameters", "nn-linear", "nn-init", "nn-relu", "nn-sequential"),
        *("nn-dropout", "nn-batchnorm"),
    ),
    hints=(
        "Write down the layers of `MLP([4, 8, 6, 3])` by hand. Which two sizes does each linear "
        "layer get? How is the last one different from the others?",
        "You need `__init__` and `forward`. Start `__init__` with `super().__init__()`. A plain "
        "list registers nothing, but `nn.Sequential` and `nn.ModuleList` both have `append`.",
        "Loop over the hidden sizes, `sizes[1:-1]`, and remember the size before each. Add the "
        "last linear layer after the loop. `x.flatten(1)` makes one row of each sample.",
    ),
    cases=(
        count_case("the parameters of two hidden layers", [4, 8, 6, 3]),
        output_case("one hidden layer", [3, 5, 2]),
        output_case("no hidden layer", [4, 3]),
        output_case("three hidden layers", [3, 8, 6, 7, 4]),
        count_case("layers of equal size", [3, 3, 3, 3, 3]),
        gradient_case("every parameter's gradient", [3, 6, 5, 2]),
        output_case("images are flattened", [6, 5, 4], sample=(2, 3)),
        output_case("images with more dimensions", [8, 5, 3], sample=(2, 2, 2)),
        count_case("the parameters with batch normalisation", [4, 8, 6, 3], True),
        count_case("batch normalisation in layers of equal size", [3, 3, 3, 2], True),
        output_case("batch normalisation", [3, 6, 5, 4], True),
        gradient_case("the gradients with batch normalisation", [3, 6, 5, 2], True),
        dropout_case("dropout in one hidden layer", 1, 0.2),
        dropout_case("dropout in two hidden layers", 2, 0.6),
        cases.value(
            "dropout comes after batch normalisation",
            _all_ones([1, 1, 1], "0.2, True", "torch.tensor([[-2.0], [4.0]] * 100)"),
            [1.0, 3.5],
            mistakes={DROPOUT_PLACE: cases.when(lambda got: len(got) > 2 and 0 not in got)},
        ),
        cases.value(
            "in evaluation, a sample's result depends on nothing else",
            """
            model = MLP([3, 20, 2], dropout=0.5, batch_norm=True).to(x.device).eval()
            first, second, alone = model(x), model(x), model(x[:1])
            {
                "the same twice": torch.equal(first, second),
                "the same alone": torch.allclose(first[:1], alone, atol=1e-5),
            }
            """,
            {"the same twice": True, "the same alone": True},
            mistakes={MODE_IGNORED: cases.when(lambda got, x: not got["the same twice"])},
            x=cases.normal(4, 3, dtype=np.float32),
        ),
        cases.holds(
            "the starting weights",
            "list(MLP([100, 40, 30]).parameters())",
            _starts_well,
            "the weights are random numbers around 0, of a size like 1 / sqrt(fan-in)",
            mistakes={BAD_START: cases.when(lambda got: not _starts_well(got))},
        ),
        cases.value(
            "the list of sizes is left alone",
            "sizes = [3, 5, 2]\nMLP(sizes)\nsizes",
            [3, 5, 2],
            mistakes={CHANGES_SIZES: cases.when(lambda got: isinstance(got, list))},
        ),
        cases.raises("only one size", "MLP([5])", ValueError),
    ),
)
