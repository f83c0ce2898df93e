"""The training loop."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import finite_differences
from graders.cases.base import Case
from graders.exercises.data.epochs import (
    AVERAGING_MISTAKES,
    CALLING_MISTAKES,
    FIRST_BATCH,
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

NO_UPDATE = Mistake(
    "no-update",
    "The weights do not move. Each batch needs a backward pass and then a step, with no "
    "`zero_grad` between the two.",
)
NO_STEP = Mistake(
    "no-step",
    "`optimizer.step()` never runs. Check that it is there, with its `()`, and not inside an `if`.",
)
NO_GRADIENT = Mistake(
    "no-gradient",
    "The step finds no gradient. `loss.backward()` must run before it, with its `()`, and with no "
    "`zero_grad` between the two.",
)
STEPS_TWICE = Mistake("steps-twice", "`optimizer.step()` runs more than once for one batch.")
OPTION_SKIPS_STEP = Mistake(
    "option-skips-step",
    "With this option, the weights do not move. Neither clipping nor the scheduler makes an "
    "update, so `optimizer.step()` must run as well.",
)
NOT_ZEROED = Mistake(
    "not-zeroed",
    "Each step also uses the gradients of the batches before it. Call `optimizer.zero_grad()`, "
    "with its `()`, for every batch.",
)
ONE_STEP = Mistake(
    "one-step", "There is one step for the whole epoch. The step belongs inside the loop."
)
SCALED_LOSS = Mistake(
    "scaled-loss",
    "The gradient is multiplied by the size of the batch. That weight is only for the number that "
    "you return: take the backward pass from the loss as `loss_fn` gives it.",
)
NOT_CLIPPED = Mistake(
    "not-clipped",
    "Clipping has no effect. It must use `max_norm`, after the backward pass and before the step.",
)
CLIPS_VALUES = Mistake(
    "clips-values", "Each entry of the gradient is cut on its own. Clip the norm of the whole."
)
CLIPS_EACH = Mistake(
    "clips-each",
    "Each parameter is clipped on its own, which turns the gradient in another direction. Give "
    "all the parameters to one call of `clip_grad_norm_`.",
)
CLIPS_ONCE = Mistake(
    "clips-once",
    "Only the first batch is clipped. What `model.parameters()` gives is used up by one loop, so "
    "call it again for each batch.",
)
ALWAYS_SCALED = Mistake(
    "always-scaled", "A small gradient is made larger. Clipping only shrinks one that is too large."
)
RATE_FIXED = Mistake(
    "rate-fixed",
    "The learning rate stays the same all epoch. Call `scheduler.step()`, with its `()`, for every "
    "batch, whether or not there is clipping.",
)
RATE_EARLY = Mistake(
    "rate-early", "The first learning rate is skipped. The scheduler steps after the optimizer."
)
MEASURED_LATE = Mistake(
    "measured-late", "The loss is computed again after the step. Use the one that gave the step."
)
MODE_NOT_SET = Mistake(
    "mode-not-set",
    "The model is not in training mode, so dropout would be off. Call `model.train()` first.",
)
_STEP_MISTAKES = (
    *(NOT_ZEROED, ONE_STEP, FIRST_BATCH, SCALED_LOSS, OWN_LOSS),
    *(NOT_CLIPPED, CLIPS_VALUES, CLIPS_EACH, CLIPS_ONCE, ALWAYS_SCALED, RATE_FIXED, RATE_EARLY),
)
_RATE = 0.5
# The same scores as one layer with the weights `w`, from two parameters.
_TWO_LAYERS = """\
class Halves(nn.ModuleList):
    def forward(self, x):
        return self[0](x[:, :1]) + self[1](x[:, 1:])
model = Halves([nn.Linear(1, 3, bias=False), nn.Linear(1, 3, bias=False)])
model[0].weight, model[1].weight = (nn.Parameter(w.detach()[:, [i]]) for i in (0, 1))"""


@dataclass(frozen=True)
class Epoch:
    """SGD on a linear layer: as a snippet, and in NumPy with finite differences."""

    count: int
    batch_size: int
    drop_last: bool = False
    factor: int = 1  # The loss is this many times the cross-entropy.
    max_norm: float | None = None
    halving: bool = False
    two_inputs: bool = False
    two_layers: bool = False
    from_cpu: bool = False

    def code(self, result: str) -> str:
        tensors = "3 * x, 2 * x, y" if self.two_inputs else "x, y"
        tensors = "x.cpu(), y.cpu()" if self.from_cpu else tensors
        options = f"batch_size={self.batch_size}" + ", drop_last=True" * self.drop_last
        layer = TWO_INPUTS if self.two_inputs else "model = nn.Linear(2, 3, bias=False)\n"
        lines = [
            _TWO_LAYERS if self.two_layers else f"{layer}model.weight = w",
            f"loader = DataLoader(TensorDataset({tensors}), {options})",
            f"optimizer = optim.SGD(model.parameters(), lr={_RATE})",
        ]
        loss_fn, extras = "F.cross_entropy", ""
        if self.factor != 1:
            loss_fn = "loss_fn"
            lines.append(f"loss_fn = lambda *pair: {self.factor} * F.cross_entropy(*pair)")
        if self.max_norm:
            extras += f", max_norm={self.max_norm}"
        if self.halving:
            extras += ", scheduler=halving"
            lines.append("halving = optim.lr_scheduler.ExponentialLR(optimizer, gamma=0.5)")
        call = f"loss = train_epoch(model, loader, {loss_fn}, optimizer, w.device{extras})"
        return "\n".join([*lines, call, result])

    def run(
        self, slip: Mistake | None, x: np.ndarray, y: np.ndarray, w: np.ndarray
    ) -> tuple[np.ndarray, list[float]]:
        """The last weights, and the loss of each batch."""
        factor = 1 if slip is OWN_LOSS else self.factor
        batches = slices(self.count, self.batch_size, self.drop_last)
        losses, summed = [], np.zeros_like(w)
        for step, batch in enumerate(batches[:1] if slip is FIRST_BATCH else batches):

            def loss(point: dict[str, np.ndarray], batch: slice = batch) -> float:
                return factor * cross_entropy(x[batch] @ point["w"].T, y[batch])

            before, gradient = w, finite_differences.gradients(loss, {"w": w})["w"]
            summed += gradient
            if slip is SCALED_LOSS:
                gradient *= len(y[batch])
            if slip not in (NO_UPDATE, ONE_STEP):
                gradient = self._clipped(slip, step, summed if slip is NOT_ZEROED else gradient)
                w = w - self._rate(slip, step) * gradient
            losses.append(loss({"w": w if slip is MEASURED_LATE else before}))
        return (w - _RATE * gradient if slip is ONE_STEP else w), losses

    def _clipped(self, slip: Mistake | None, step: int, gradient: np.ndarray) -> np.ndarray:
        if self.max_norm is None or slip is NOT_CLIPPED or (slip is CLIPS_ONCE and step > 0):
            return gradient
        if slip is CLIPS_VALUES:
            return gradient.clip(-self.max_norm, self.max_norm)
        axis = 0 if slip is CLIPS_EACH and self.two_layers else None
        scale = self.max_norm / np.linalg.norm(gradient, axis=axis)
        return gradient * (scale if slip is ALWAYS_SCALED else np.minimum(1, scale))

    def _rate(self, slip: Mistake | None, step: int) -> float:
        if not self.halving or slip is RATE_FIXED:
            return _RATE
        return _RATE * 0.5 ** (step + (slip is RATE_EARLY))

    def inputs(self) -> dict[str, Any]:
        return {
            "x": cases.normal(self.count, 2),
            "y": cases.integers(self.count, low=0, high=3),
            "w": cases.parameter(cases.uniform(3, 2, low=-0.5, high=0.5)),
        }


def weights_case(kind: str, epoch: Epoch) -> Case:
    def close_to(slip: Mistake | None, got: np.ndarray, **inputs: np.ndarray) -> bool:
        # Loose enough for clipping by hand, with or without the library's epsilon.
        return np.allclose(got, epoch.run(slip, **inputs)[0], rtol=0, atol=1e-5)

    def shows(slip: Mistake) -> cases.when:
        return cases.when(
            lambda got, **inputs: (
                close_to(slip, got, **inputs) and not close_to(None, got, **inputs)
            )
        )

    weights = "torch.cat(list(model.parameters()), dim=1)" if epoch.two_layers else "model.weight"
    return cases.holds(
        kind,
        epoch.code(weights),
        lambda got, **inputs: close_to(None, got, **inputs),
        "the weights are those of one SGD step for each batch, with gradients from finite "
        "differences",
        changes=["w"],
        mistakes={
            OPTION_SKIPS_STEP if epoch.max_norm or epoch.halving else NO_UPDATE: shows(NO_UPDATE),
            **{slip: shows(slip) for slip in _STEP_MISTAKES},
            **CALLING_MISTAKES,
            **({ONE_INPUT: error_says("too many values", "'second'")} if epoch.two_inputs else {}),
        },
        **epoch.inputs(),
    )


def loss_case(kind: str, epoch: Epoch) -> Case:
    def results(x: np.ndarray, y: np.ndarray, w: np.ndarray) -> dict[Mistake | None, Any]:
        sizes = [len(y[batch]) for batch in slices(epoch.count, epoch.batch_size, epoch.drop_last)]
        late = averages(epoch.run(MEASURED_LATE, x, y, w)[1], sizes, epoch.count)[None]
        return averages(epoch.run(None, x, y, w)[1], sizes, epoch.count) | {MEASURED_LATE: late}

    return cases.value(
        kind,
        epoch.code("loss"),
        lambda **inputs: results(**inputs)[None],
        changes=["w"],
        mistakes={
            GIVES_TENSOR: cases.when(lambda got, **_: isinstance(got, np.ndarray)),
            **predictions(results, [*AVERAGING_MISTAKES, MEASURED_LATE]),
        },
        **epoch.inputs(),
    )


TRAIN_EPOCH = Piece(
    id="data-train-epoch",
    title="The training loop",
    points=15,
    module="graders.programs.data",
    targets=("train_epoch",),
    needs=LOADER_PIECES,
    hints=(
        "Start with one batch of two parts, and no options. Which calls turn that batch into new "
        "weights? Put them in a loop over `loader`, and run the check to see what is missing.",
        "For each batch: move every part to the device, clear the old gradients, compute the "
        "loss, run the backward pass, and step. Clipping needs the new gradients, and must change "
        "them before the step uses them.",
        "`part.to(device)` returns a new tensor, so keep its result. For the mean, keep two "
        "running numbers: the samples so far, and the sum of their losses. A batch adds its mean "
        "loss times its size.",
    ),
    cases=(
        cases.value(
            "the optimizer steps, and has a gradient to use",
            """
            had_gradient = []
            class Watched(optim.SGD):
                def step(self):
                    had_gradient.append(w.grad is not None and bool(w.grad.any()))
            model = nn.Linear(2, 3, bias=False)
            model.weight = w
            loader = DataLoader(TensorDataset(x, y), batch_size=3)
            train_epoch(model, loader, F.cross_entropy, Watched([w], lr=0.5), w.device)
            had_gradient
            """,
            [True],
            changes=["w"],
            mistakes={
                NO_STEP: cases.when(lambda got, **_: got == []),
                NO_GRADIENT: cases.when(lambda got, **_: got == [False]),
                STEPS_TWICE: cases.when(lambda got, **_: len(got) > 1),
                **CALLING_MISTAKES,
            },
            **Epoch(3, 3).inputs(),
        ),
        weights_case("one batch gives one step", Epoch(3, 3)),
        weights_case("three batches give three steps", Epoch(5, 2)),
        loss_case("the mean loss, with equal batches", Epoch(6, 2)),
        loss_case("the mean loss, with a short last batch", Epoch(7, 3)),
        loss_case("the mean loss, with drop_last", Epoch(7, 3, drop_last=True)),
        cases.value(
            "the model is in training mode",
            """
            modes = []
            class Watched(nn.Linear):
                def forward(self, x):
                    modes.append((self.training, self.dropout.training))
                    return super().forward(x)
            model = Watched(2, 3)
            model.dropout = nn.Dropout()
            model.eval()
            loader = DataLoader(TensorDataset(x, y), batch_size=1)
            optimizer = optim.SGD(model.parameters(), lr=0.1)
            train_epoch(model, loader, F.cross_entropy, optimizer, x.device)
            sorted(set(modes))
            """,
            [(True, True)],
            x=cases.normal(2, 2, dtype=np.float32),
            y=cases.integers(2, low=0, high=3),
            mistakes={MODE_NOT_SET: cases.when(lambda got, **_: not all(map(all, got)))},
        ),
        weights_case("another loss function", Epoch(4, 2, factor=3)),
        weights_case("a model with two inputs", Epoch(4, 2, two_inputs=True)),
        weights_case("batches that start on the CPU", Epoch(4, 2, from_cpu=True)),
        weights_case("clipping", Epoch(4, 2, max_norm=0.05)),
        weights_case("clipping two parameters", Epoch(4, 2, max_norm=0.05, two_layers=True)),
        weights_case("a limit that the gradient does not reach", Epoch(4, 2, max_norm=8.0)),
        weights_case("a scheduler", Epoch(6, 2, halving=True)),
        weights_case("clipping and a scheduler", Epoch(5, 2, max_norm=0.1, halving=True)),
    ),
)
