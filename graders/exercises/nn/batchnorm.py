"""Batch normalisation: the output, its gradient and the running statistics."""

from dataclasses import replace
from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import error_says, variants

UNBIASED_OUTPUT = Mistake(
    "unbiased-in-output",
    "The batch is normalised with the variance that divides by N - 1, as `var` does by default. "
    "Only the running variance uses that one.",
)
BIASED_RUNNING = Mistake(
    "biased-running-variance", "The running variance lacks the factor N / (N - 1)."
)
WRONG_CORRECTION = Mistake(
    "wrong-correction",
    "The batch's variance enters the running variance with the wrong factor. Compare it with the "
    "formula, where N is the number of rows.",
)
EVAL_SPREAD = Mistake(
    "evaluation-denominator",
    "In evaluation, the square root or `eps` is missing or misplaced. The formula is the same as "
    "in training.",
)
ADDED_WHOLE = Mistake(
    "new-value-added",
    "The whole new running value is added to the old one. It should replace it.",
)
EPS_OUTSIDE = Mistake("eps-outside-root", "`eps` belongs inside the square root.")
NO_EPS = Mistake(
    "eps-missing", "`eps` is not used. A column of equal values would be divided by 0."
)
NO_ROOT = Mistake("no-square-root", "You divide by the variance. Divide by its square root.")
BY_ROW = Mistake(
    "wrong-dim", "The statistics must be those of each column, taken over the N samples."
)
MOMENTUM_SWAPPED = Mistake(
    "momentum-swapped",
    "`momentum` is the weight of the new batch. You gave that weight to the old value.",
)
NO_DECAY = Mistake(
    "old-value-kept", "The old running value must shrink by 1 - momentum as the new one is added."
)
NOT_UPDATED = Mistake(
    "not-in-place",
    "A running statistic did not change. `name = ...` only changes a local name: update "
    "it in place.",
)
MODE_IGNORED = Mistake(
    "batch-statistics-in-eval",
    "In evaluation you use the batch's statistics. Use the running ones.",
)
RUNNING_IN_TRAINING = Mistake(
    "running-statistics-in-training",
    "In training you normalise with the running statistics. Use the batch's own.",
)
UPDATED_IN_EVAL = Mistake(
    "updated-in-eval", "The running statistics must not change in evaluation."
)
IN_GRAPH = Mistake(
    "statistics-in-graph",
    "The running statistics became part of the graph. Update them under `no_grad()`.",
)
FROZEN = Mistake(
    "statistics-detached",
    "Your gradient treats the mean or the variance as a constant. Both depend on the input: "
    "compute them outside `no_grad()`, and do not detach them.",
)
NOT_CENTRED = Mistake(
    "not-centred",
    "The columns of the result do not have mean 0. Take each column's mean over dimension 0, and "
    "subtract it before you divide.",
)
WRONG_VARIANCE = Mistake(
    "wrong-variance",
    "The columns are centred, but then divided by the wrong number. The variance is the mean, "
    "over dimension 0, of the squares of the centred entries.",
)
KEPT_DIM = Mistake(
    "dim-kept",
    "A statistic of shape (1, C) does not fit into a running tensor of shape (C,). Leave out "
    "`keepdim`: a shape (C,) broadcasts over the rows by itself.",
)
EPS_IN_RUNNING = Mistake(
    "eps-in-running-variance",
    "`eps` has gone into the running variance. It belongs only under the square root.",
)
ALL_CORRECTED = Mistake(
    "old-value-corrected",
    "The factor N / (N - 1) multiplies the old running variance too. It belongs only to the "
    "batch's.",
)
WRONG_MEAN_UPDATE = Mistake(
    "running-mean-wrong",
    "The running variance is right, but the running mean is not. Compare that one update with its "
    "formula.",
)
WRONG_VARIANCE_UPDATE = Mistake(
    "running-variance-wrong",
    "The running mean is right, but the running variance is not. Compare that one update with its "
    "formula.",
)

_RUNNING = ("running mean", "running variance")


def output(
    x: Any, mean: Any, var: Any, training: bool, eps: float, mistake: Mistake | None = None
) -> Any:
    """The normalised batch in NumPy."""
    if training or mistake is MODE_IGNORED:
        axis = 1 if mistake is BY_ROW else 0
        mean = x.mean(axis, keepdims=True)
        var = x.var(axis, keepdims=True, ddof=int(mistake is UNBIASED_OUTPUT))
    spreads: dict[Mistake | None, Any] = {
        EPS_OUTSIDE: np.sqrt(var) + eps,
        NO_EPS: np.sqrt(var),
        NO_ROOT: var + eps,
    }
    with np.errstate(all="ignore"):
        return (x - mean) / spreads.get(mistake, np.sqrt(var + eps))


def _close(got: Any, predicted: Any) -> bool:
    return np.allclose(got, predicted, rtol=1e-4, atol=1e-6)


def _is_off_centre(got: Any, x: Any, **_: Any) -> bool:
    return got.shape == x.shape and np.isfinite(got).all() and np.abs(got.mean(0)).max() > 1e-4


def statistics(shape: tuple[int, int], dtype: Any) -> dict[str, Any]:
    """A batch, with running statistics that are far from its own."""
    columns = shape[1]
    return {
        "x": cases.normal(*shape, dtype=dtype),
        "mean": cases.uniform(columns, low=2, high=3, dtype=dtype),
        "var": cases.uniform(columns, low=4, high=6, dtype=dtype),
    }


def output_case(
    kind: str, shape: tuple[int, int], training: bool, eps: float, dtype: Any = np.float64
) -> Case:
    """Compare the normalised batch."""

    def model(x: Any, mean: Any, var: Any, mistake: Mistake | None = None) -> Any:
        return output(x, mean, var, training, eps, mistake)

    def by_running(got: Any, x: Any, mean: Any, var: Any) -> bool:
        """Whether the running statistics were used, before their update or after it."""
        updated = (0.9 * mean + 0.1 * x.mean(0), 0.9 * var + 0.1 * x.var(0, ddof=1))
        return any(_close(got, output(x, *each, False, eps)) for each in [(mean, var), updated])

    def by_wrong_spread(got: Any, **inputs: Any) -> bool:
        return any(_close(got, model(**inputs, mistake=each)) for each in spreads)

    def wrongly_scaled(got: Any, x: Any, mean: Any, var: Any) -> bool:
        """Whether each centred column is off by a positive factor of its own."""
        factors = got / model(x, mean, var)
        return _close(factors, factors[0]) and factors.min() > 0 and not _close(factors, 1)

    spreads = (EPS_OUTSIDE, NO_EPS, NO_ROOT)
    if training:
        mistakes = variants(model, UNBIASED_OUTPUT, *spreads)
        mistakes[RUNNING_IN_TRAINING] = cases.when(by_running)
        if shape[0] == shape[1]:
            mistakes |= variants(model, BY_ROW)
            # These say less than the others, so they come last, and explain only this case.
            mistakes[NOT_CENTRED] = cases.when(_is_off_centre)
            mistakes[WRONG_VARIANCE] = cases.when(wrongly_scaled)
            mistakes[KEPT_DIM] = error_says("does not fit a tensor")
    else:
        mistakes = variants(model, MODE_IGNORED)
        mistakes[EVAL_SPREAD] = cases.when(by_wrong_spread)
    return cases.value(
        kind,
        f"normalize_batch(x, mean, var, {training}, 0.1, {eps})",
        lambda x, mean, var: model(x, mean, var),
        changes=("mean", "var"),
        mistakes=mistakes,
        **statistics(shape, dtype),
    )


def running_case(
    kind: str, shape: tuple[int, int], training: bool, momentum: float, calls: int = 1
) -> Case:
    """Compare the running statistics after some calls."""
    eps = 0.01

    def model(x: Any, mean: Any, var: Any, mistake: Mistake | None = None) -> Any:
        new = 1 - momentum if mistake is MOMENTUM_SWAPPED else momentum
        old = 1 if mistake is NO_DECAY else 2 - new if mistake is ADDED_WHOLE else 1 - new
        updates = training or mistake is UPDATED_IN_EVAL
        for _ in range(calls * updates):
            mean = old * mean + new * x.mean(0)
            var = old * var + new * x.var(
                0, ddof=int(mistake not in (BIASED_RUNNING, ALL_CORRECTED))
            )
            if mistake is ALL_CORRECTED:
                var *= len(x) / (len(x) - 1)
            elif mistake is EPS_IN_RUNNING:
                var += new * eps * len(x) / (len(x) - 1)
        return {"running mean": mean, "running variance": var, "output shape": x.shape}

    def not_updated(got: Any, x: Any, mean: Any, var: Any) -> bool:
        return _close(got["running mean"], mean) or _close(got["running variance"], var)

    def wrongly_corrected(got: Any, x: Any, mean: Any, var: Any) -> bool:
        """Whether every column's variance came in with one factor, which is not the right one."""
        old = (1 - momentum) ** calls
        factors = (got["running variance"] - old * var) / ((1 - old) * x.var(0))
        return _close(factors, factors[0]) and not _close(factors, len(x) / (len(x) - 1))

    def only_in(name: str, mistake: Mistake) -> Any:
        return lambda **inputs: model(**inputs) | {name: model(**inputs, mistake=mistake)[name]}

    def only_wrong(name: str) -> cases.when:
        def test(got: Any, **inputs: Any) -> bool:
            right = model(**inputs)
            return [each for each in _RUNNING if not _close(got[each], right[each])] == [name]

        return cases.when(test)

    of_either = (MOMENTUM_SWAPPED, NO_DECAY, ADDED_WHOLE)
    of_variance = (BIASED_RUNNING, ALL_CORRECTED, EPS_IN_RUNNING)
    mistakes = variants(model, *of_variance, *of_either, UPDATED_IN_EVAL)
    if training:
        for name in _RUNNING:
            for each in of_either:
                mistakes[replace(each, text=f"Look at the {name}. {each.text}")] = only_in(
                    name, each
                )
        mistakes[NOT_UPDATED] = cases.when(not_updated)
        mistakes[WRONG_CORRECTION] = cases.when(wrongly_corrected)
        mistakes[WRONG_MEAN_UPDATE] = only_wrong("running mean")
        mistakes[WRONG_VARIANCE_UPDATE] = only_wrong("running variance")
    call = f"y = normalize_batch(x, mean, var, {training}, {momentum}, {eps})\n"
    return cases.value(
        kind,
        call * calls + '{"running mean": mean, "running variance": var, "output shape": y.shape}',
        lambda x, mean, var: model(x, mean, var),
        changes=("mean", "var"),
        mistakes=mistakes,
        **statistics(shape, np.float64),
    )


def gradient_case(kind: str, shape: tuple[int, int], training: bool, order: int = 1) -> Case:
    """Hold the gradient in the input against finite differences."""
    eps = 0.1

    def frozen(got: Any, x: Any, upstream: Any) -> bool:
        """Whether the path through the mean, through the variance, or through both is missing."""
        normalized, spread = output(x, None, None, True, eps), np.sqrt(x.var(0) + eps)
        by_mean, by_variance = upstream.mean(0), normalized * (upstream * normalized).mean(0)
        kept_paths = (0, by_mean, by_variance)
        return any(np.allclose(got["x"], (upstream - path) / spread) for path in kept_paths)

    return cases.gradient(
        kind,
        f"""
        mean, var = torch.ones({shape[1]}).double(), 4 * torch.ones({shape[1]}).double()
        normalize_batch(x, mean, var, {training}, 0.1, {eps})
        """,
        lambda x: output(x, 1.0, 4.0, training, eps),
        order=order,
        mistakes={FROZEN: cases.when(frozen)} if training and order == 1 else {},
        x=cases.normal(*shape),
    )


BATCHNORM = Piece(
    id="nn-batchnorm",
    title="Batch normalisation",
    points=9,
    module="autograd_lib.nn.functional.normalization",
    targets=("normalize_batch",),
    forbids=("autograd_lib.nn.functional.normalization:batch_norm",),
    hints=(
        "Start with evaluation: it is one formula. In training, the statistics of the columns are "
        "means over dimension 0.",
        "Compute $\\mu$ and $\\sigma^2$ before the `no_grad()` block, and only the two "
        "updates inside it.",
        "`a = ...` makes a new tensor, and the layer never sees it. `a += ...`, `a *= ...` and "
        "`a.copy_(...)` change the layer's own tensor.",
    ),
    cases=(
        output_case("a square batch in training", (3, 3), True, 0.5),
        output_case("a float32 batch in training", (4, 2), True, 0.01, np.float32),
        output_case("evaluation", (3, 2), False, 0.5),
        cases.since(2, output_case("one sample in evaluation", (1, 2), False, 0.1)),
        running_case("the running statistics move", (4, 2), True, 0.1),
        cases.since(2, running_case("two updates with momentum 0.4", (3, 4), True, 0.4, calls=2)),
        running_case("the running statistics rest in evaluation", (3, 2), False, 0.1),
        cases.value(
            "the running statistics stay outside the graph",
            """
            x = torch.tensor([[1.0], [5.0]], requires_grad=True)
            mean, var = torch.zeros(1), torch.ones(1)
            y = normalize_batch(x, mean, var, True, 0.1, 0.01)
            y.requires_grad, mean.requires_grad or var.requires_grad
            """,
            (True, False),
            mistakes={IN_GRAPH: (True, True)},
        ),
        gradient_case("the gradient in training", (4, 2), True),
        cases.since(2, gradient_case("evaluation has a gradient too", (3, 2), False)),
    ),
)
