"""Log-softmax, forward and backward."""

from typing import Any

import numpy as np

from graders import Mistake, Piece, cases
from graders.cases import Case
from graders.exercises.nn.models import TENSOR_RETURNED, error_says, returned_a_tensor, variants

NO_SHIFT = Mistake("no-maximum", "`exp` overflows on large logits. Subtract the maximum first.")
GLOBAL_SHIFT = Mistake(
    "global-maximum",
    "You subtract the maximum of the whole tensor. A row far below it then becomes all zeros after "
    "`exp`. Each row needs its own maximum, along `dim`.",
)
MEAN_SHIFT = Mistake(
    "mean-for-maximum",
    "You subtract the mean, so a logit far above it still overflows. Subtract the maximum.",
)
LOG_LAST = Mistake(
    "log-of-softmax",
    "You compute the probabilities and then their logarithm. A tiny probability becomes 0 on the "
    "way. Take the logarithm of the sum only.",
)
NO_LOG = Mistake(
    "softmax-returned", "These are the probabilities. The result should be their logarithm."
)
HALF_SHIFTED = Mistake(
    "half-shifted", "The maximum is subtracted inside the sum, but not from the logit outside it."
)
LAST_DIM = Mistake("dim-ignored", "You always work along the last dimension. Use `dim`.")
WHOLE_SUM = Mistake(
    "sum-of-all", "The sum runs over the whole tensor. It should run along `dim` only."
)
DROPPED_DIM = Mistake(
    "dim-dropped",
    "A maximum or a sum loses its dimension, and then broadcasts the wrong way. Keep that "
    "dimension.",
)
SUM_UNSHIFTED = Mistake(
    "sum-not-shifted",
    "The maximum is subtracted from the logit outside the sum, but not from those inside it.",
)
SUM_WITHOUT_LOG = Mistake("sum-without-log", "You subtract the sum itself. Subtract its logarithm.")
PLAIN_SUM = Mistake(
    "sum-without-exp",
    "You add up the logits themselves. `exp` comes first, then the sum, and `log` last.",
)
TENSOR_WORDS = Mistake(
    "tensor-words-on-array",
    "A raw array is used as if it were a tensor. It takes `axis` and `keepdims`, and its "
    "functions are `xp.exp(a)` and `xp.log(a)`.",
)
DIAGONAL = Mistake(
    "diagonal-only",
    "Your gradient has only the term i = k. Each logit also changes all the other outputs "
    "of its row.",
)
NO_EXP = Mistake(
    "output-for-probability", "The rule needs the probabilities p, and the output is log p."
)
SOFTMAX_RULE = Mistake(
    "weighted-sum",
    "The probability p_k is the same in every term of the sum over i: it stands outside.",
)
BACKWARD_DIM = Mistake(
    "gradient-dim-ignored", "`backward` always sums along the last dimension. Use `dim`."
)
BACKWARD_SUM = Mistake(
    "gradient-sum-dim",
    "In `backward`, the upstream gradient must be summed along `dim`, keeping that dimension.",
)
BACKWARD_DROPPED = Mistake(
    "gradient-dim-dropped",
    "In `backward`, a sum loses its dimension, and then broadcasts the wrong way. Keep that "
    "dimension.",
)
OF_SOFTMAX = Mistake(
    "rule-of-softmax",
    "This is the backward rule of softmax. The slopes of log-softmax are 1 - p and -p.",
)
NO_TOTAL = Mistake(
    "upstream-not-summed",
    "You subtract p alone. In the chain rule, every term with p_k also has its own g_i.",
)
FIXED_DIM = Mistake(
    "gradient-dim-fixed",
    "`backward` asks for a dimension that this input does not have. Use `dim`.",
)
PLUS = Mistake(
    "gradient-term-sign", "The term with the probabilities has the wrong sign. Follow the minus."
)


def log_softmax(x: Any, dim: int, mistake: Mistake | None = None) -> Any:
    """Log-softmax in NumPy."""
    dim = -1 if mistake is LAST_DIM else dim
    keep = mistake is not DROPPED_DIM
    top = x.max() if mistake is GLOBAL_SHIFT else x.max(dim, keepdims=True)
    top = x.mean(dim, keepdims=True) if mistake is MEAN_SHIFT else top
    with np.errstate(all="ignore"):
        shifted = x if mistake is NO_SHIFT else x - top
        if mistake is PLAIN_SUM:
            return shifted - np.log(shifted.sum(dim, keepdims=True))
        powers = np.exp(x if mistake is SUM_UNSHIFTED else shifted)
        total = powers.sum(None if mistake is WHOLE_SUM else dim, keepdims=keep)
        if mistake is SUM_WITHOUT_LOG:
            return shifted - total
        if mistake in (NO_LOG, LOG_LAST):
            probabilities = powers / total
            return probabilities if mistake is NO_LOG else np.log(probabilities)
        return (x if mistake is HALF_SHIFTED else shifted) - np.log(total)


def forward_case(kind: str, x: Any, dim: int) -> Case:
    """Compare the forward pass."""
    listed = [GLOBAL_SHIFT, LOG_LAST, NO_LOG, HALF_SHIFTED, LAST_DIM, WHOLE_SUM]
    listed += [MEAN_SHIFT, SUM_UNSHIFTED, SUM_WITHOUT_LOG, PLAIN_SUM]
    mistakes = {mistake: log_softmax(x, dim, mistake) for mistake in listed}
    # With no shift, the order of the steps decides between inf and nan.
    broken = ~np.isfinite(log_softmax(x, dim, NO_SHIFT)) & np.isfinite(x)
    if broken.any():
        mistakes[NO_SHIFT] = cases.when(lambda got, x: not np.isfinite(got[broken]).any())
    if dim and x.shape[0] != x.shape[-1] and min(x.shape) > 1:
        mistakes[DROPPED_DIM] = cases.when(
            lambda got, x: "broadcast" in str(got) or "must match" in str(got)
        )
    mistakes[TENSOR_RETURNED] = cases.when(returned_a_tensor)
    mistakes[TENSOR_WORDS] = error_says(
        "keyword argument 'dim'", "keyword argument 'keepdim'", "'numpy.ndarray' object has no"
    )
    return cases.value(kind, f"x.log_softmax({dim})", log_softmax(x, dim), mistakes=mistakes, x=x)


def gradient_case(kind: str, x: Any, dim: int, order: int = 1) -> Case:
    """Hold the gradient against finite differences."""

    def wrong(x: Any, upstream: Any, mistake: Mistake) -> dict[str, Any]:
        y, total = log_softmax(x, dim), upstream.sum(dim, keepdims=True)
        p = np.exp(y)
        if mistake is BACKWARD_DROPPED:
            return {"x": upstream - p * upstream.sum(dim)}
        if mistake is OF_SOFTMAX:
            return {"x": p * (upstream - (p * upstream).sum(dim, keepdims=True))}
        taken = {
            NO_TOTAL: p,
            DIAGONAL: p * upstream,
            NO_EXP: y * total,
            PLUS: -p * total,
            SOFTMAX_RULE: (p * upstream).sum(dim, keepdims=True),
            BACKWARD_SUM: p * upstream.sum(),
            BACKWARD_DIM: p * upstream.sum(-1, keepdims=True),
        }
        return {"x": upstream - taken[mistake]}

    listed = (DIAGONAL, NO_EXP, PLUS, SOFTMAX_RULE, BACKWARD_SUM, BACKWARD_DIM, BACKWARD_DROPPED)
    mistakes = variants(wrong, *listed, OF_SOFTMAX, NO_TOTAL) if order == 1 else {}
    mistakes[FIXED_DIM] = error_says("Dimension out of range")
    code = f"x.log_softmax({dim})"
    return cases.gradient(
        kind, code, lambda x: log_softmax(x, dim), order=order, mistakes=mistakes, x=x
    )


LOG_SOFTMAX = Piece(
    id="nn-log-softmax",
    title="A stable log-softmax",
    points=9,
    module="autograd_lib.ops.activations",
    targets=("LogSoftmax.forward", "LogSoftmax.backward"),
    forbids=("autograd_lib.ops.special:logsumexp",),
    hints=(
        "Take the maximum and the sum along `dim`, and keep that dimension, so that they "
        "broadcast.",
        "The backward rule needs $p = e^y$. In the sum over $i$, the 1 appears "
        "only for $i = k$, and $-p_k$ appears in every term.",
        "$\\dfrac{\\partial L}{\\partial x_k} = g_k - p_k \\sum_i g_i$",
    ),
    cases=(
        forward_case("two rows", np.array([[1, 2, 3], [0, 0.5, -1]], np.float32), 1),
        forward_case("along dim 0", np.array([[1.0, 2], [4, 0.5], [0, 1]]), 0),
        forward_case("one row far above another", np.array([[0, 0, 1], [1000, 1000, 999.0]]), -1),
        forward_case("a tiny probability", np.array([[0, -1000]], np.float32), 1),
        cases.since(2, forward_case("a row far below 0", np.array([[-1000.0, -1002]]), 1)),
        cases.since(2, forward_case("a logit of -inf", np.array([[1, -np.inf, 0]]), 1)),
        gradient_case("the gradient of one row", cases.normal(3), 0),
        gradient_case("the gradient of a square batch", cases.normal(3, 3), 1),
        gradient_case("the gradient along dim 0", cases.normal(2, 3, dtype=np.float32), 0),
        cases.since(2, gradient_case("three dimensions", cases.normal(2, 3, 2), -2)),
        cases.since(2, gradient_case("huge logits have a gradient", np.array([[900.0, 899]]), 1)),
        cases.since(
            2,
            cases.gradient(
                "two calls, each with its own dim",
                "x.log_softmax(1) - y.log_softmax(0)",
                lambda x, y: log_softmax(x, 1) - log_softmax(y, 0),
                x=cases.normal(2, 2),
                y=cases.normal(2, 2),
            ),
        ),
        gradient_case("second derivative", cases.normal(2, 3), 1, order=2),
    ),
)
