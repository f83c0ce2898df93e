"""Activation checkpointing."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case, normal
from graders.exercises.nn.models import error_says
from graders.exercises.systems import measuring

NOT_RECORDED = Mistake(
    "second-run-not-recorded",
    "No gradient comes out of the second run. Recording is off during a backward pass, so turn it "
    "on with `enable_grad()`. Each new leaf must require a gradient if its input did.",
)
NOT_DETACHED = Mistake(
    "inputs-not-detached",
    "The inner backward pass does not stop at the inputs, so a gradient reaches them twice. "
    "Give the second run new leaves, which are detached from the inputs.",
)
COUNT = Mistake(
    "gradient-count",
    "`backward` needs one result for each argument of `forward`. For `function` it is None.",
)
ALL_TRACKED = Mistake(
    "all-inputs-tracked",
    "An input of integers cannot require a gradient. Let each new leaf do as its input does.",
)
NOTHING_TRACKED = Mistake(
    "untracked-output",
    "Nothing that this function uses is tracked, so its result has no `backward`. Look at the "
    "result's `requires_grad` first.",
)
PARAMETERS = Mistake(
    "parameters-forgotten",
    "A parameter inside the function gets no gradient. `backward` reaches every leaf, but "
    "`autograd.grad` only those that it is given.",
)
OTHER_NOISE = Mistake(
    "other-random-numbers",
    "The second run draws other random numbers than the first, so the gradient belongs to another "
    "dropout mask. Take the state *before* the first run, and set it before the second.",
)
REWOUND = Mistake(
    "random-state-not-restored",
    "After the backward pass, the generator is not where it was, so later random numbers repeat "
    "earlier ones. Note its state when `backward` begins, and put that back after the second run.",
)
KEEPS = Mistake(
    "activations-kept",
    "The forward pass still holds the tensors that the function made. Run it with no recording, "
    "and keep only its inputs.",
)
RUNS = Mistake("run-count", "The function must run exactly twice: once in each pass.")
UNSEEN_CHANGE = Mistake(
    "not-saved-for-backward",
    "An input was changed in place, and the second run used the new numbers without a word. "
    "`ctx.save_for_backward` and `ctx.saved_tensors` notice that.",
)


def _all_missing(got: Any, **_: Any) -> bool:
    if isinstance(got, Exception):
        return "does not require grad" in str(got)
    return all(slope is None for slope in got.values())


_ERRORS = {
    NOT_RECORDED: cases.when(_all_missing),
    NOT_DETACHED: error_says("a second time"),
    COUNT: cases.when(lambda got, **_: getattr(got, "problem", None) == "count"),
    ALL_TRACKED: error_says("floating point"),
}


def gradient_case(kind: str, code: str, forward: Any, **inputs: Any) -> Case:
    """Hold the gradients against finite differences."""
    mistakes = _ERRORS | {
        PARAMETERS: cases.when(lambda got, **_: got["weight"] is None and got["x"] is not None),
    }
    return cases.gradient(kind, code, forward, mistakes=mistakes, **inputs)


def dropout_case(kind: str, p: float, parts: int, size: int) -> Case:
    """The same seed must give what it gives with no checkpoint, during the step and after it."""
    code = f"""
        def part(h):
            return F.dropout(h.sin(), {p})

        def step(call):
            torch.manual_seed(1)
            h = leaf = x.clone().requires_grad_()
            for _ in range({parts}):
                h = h + call(part, h)
            F.dropout(h, 0.1).sum().backward()
            return leaf.grad, torch.rand(3).tolist()

        grad, later = step(checkpoint)
        plain_grad, plain_later = step(lambda function, h: function(h))
        {{"same gradient": torch.allclose(grad, plain_grad), "same later": later == plain_later}}
        """
    mistakes = {
        OTHER_NOISE: cases.when(lambda got, **_: not got["same gradient"]),
        REWOUND: cases.when(lambda got, **_: got["same gradient"] and not got["same later"]),
    }
    expected = {"same gradient": True, "same later": True}
    return cases.value(kind, code, expected, mistakes=mistakes, x=normal(size))


def memory_case(kind: str, depth: int) -> Case:
    """Each tensor has 160,000 bytes, which hides Python's own small objects."""
    code = f"""
        {measuring.IMPORT}
        runs = []

        def deep(h):
            runs.append(1)
            for _ in range({depth}):
                h = h.sin()
            return h

        def measure():
            x = torch.ones(40_000, requires_grad=True)
            checkpoint(deep, x).sum().backward()
            return len(runs), memory_of(lambda: checkpoint(deep, x)).kept

        count, kept = measure()
        {{"runs": count, "tensors kept": kept // 160_000}}
        """
    mistakes = {
        KEEPS: cases.when(lambda got: got["tensors kept"] > 2),
        RUNS: cases.when(lambda got: got["tensors kept"] <= 2 and got["runs"] != 2),
    }
    return cases.holds(
        kind,
        code,
        lambda got: got["runs"] == 2 and got["tensors kept"] <= 2,
        "the function runs twice, and the forward pass keeps at most two tensors",
        mistakes=mistakes,
    )


CHECKPOINT = Piece(
    id="systems-checkpoint",
    title="Checkpointing",
    points=14,
    module="autograd_lib.utils.checkpoint",
    targets=("Checkpoint.forward", "Checkpoint.backward"),
    hints=(
        "Leave the random numbers for last. `forward` keeps the function and the inputs, and calls "
        "the function. `backward` builds a small graph of its own, and runs a backward pass on it.",
        "`x.detach().requires_grad_(x.requires_grad)` is a new leaf with the numbers of `x`. After "
        "`output.backward(grad)`, its `.grad` is what you return for `x`.",
        "There are two random states: the one from before the first run, and the one at the start "
        "of `backward`. Set the first, run the function, and then set the second.",
    ),
    cases=(
        cases.gradient(
            "one input",
            "checkpoint(torch.sin, x)",
            lambda x: np.sin(x),
            mistakes=_ERRORS | {NOT_DETACHED: lambda x, upstream: {"x": 2 * np.cos(x) * upstream}},
            x=normal(3),
        ),
        gradient_case(
            "two inputs with a history",
            "checkpoint(lambda a, b: a * b.sin(), x.exp(), x * y)",
            lambda x, y: np.exp(x) * np.sin(x * y),
            x=normal(2),
            y=normal(2),
        ),
        gradient_case(
            "a parameter inside the function",
            "checkpoint(lambda h: (h @ weight).tanh(), x)",
            lambda x, weight: np.tanh(x @ weight),
            x=normal(2, 3),
            weight=cases.parameter(normal(3, 2)),
        ),
        gradient_case(
            "an input of integers",
            "checkpoint(lambda h, rows: h[rows].sin(), x, rows)",
            lambda x, rows: np.sin(x[rows]),
            x=normal(3),
            rows=np.array([2, 0, 2]),
        ),
        cases.gradient(
            "a part that is frozen",
            "x * checkpoint(torch.sin, data)",
            lambda x, data: x * np.sin(data),
            mistakes={NOTHING_TRACKED: error_says("does not require grad")},
            x=normal(2),
            data=cases.constant(normal(2)),
        ),
        dropout_case("dropout", 0.5, parts=2, size=12),
        memory_case("memory", 8),
        cases.raises(
            "an input that is changed afterwards",
            """
            h = x.requires_grad_() + 1
            y = checkpoint(torch.sin, h)
            h.add_(1)
            y.sum().backward()
            """,
            RuntimeError,
            mistakes={UNSEEN_CHANGE: cases.when(lambda got, **_: got is None)},
            x=normal(2),
        ),
    ),
)
