"""Loss functions: for regression, for classes, and for probabilities."""

from __future__ import annotations

import sys
import traceback
import warnings
from collections.abc import Callable

from autograd_lib.creation import arange
from autograd_lib.devices import Array
from autograd_lib.dispatch import accelerated
from autograd_lib.dtypes import int64, uint8
from autograd_lib.kernels.ranges import require_in_range
from autograd_lib.nn.functional.activations import logsigmoid
from autograd_lib.ops.activations import log_softmax
from autograd_lib.ops.broadcasting import require_expandable
from autograd_lib.ops.casting import require_same_device
from autograd_lib.ops.comparisons import where
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Tensor

BAD_LABEL = "Target {index} is out of bounds."


def squared_errors(input: Tensor, target: Tensor) -> Tensor:
    """Return the square of the difference, entry by entry.

    If the two shapes are not equal, call `warn_about_shapes(input, target)` and carry on.
    """
    ### BEGIN SOLUTION
    if input.shape != target.shape:
        warn_about_shapes(input, target)
    return (input - target) ** 2
    ### END SOLUTION


def reduce_loss(losses: Tensor, reduction: str) -> Tensor:
    """Return the "mean" or the "sum" of all the entries, or for "none" the losses as they are.

    Raise ValueError for any other `reduction`.
    """
    ### BEGIN SOLUTION
    if reduction == "mean":
        return losses.mean()
    if reduction == "sum":
        return losses.sum()
    if reduction == "none":
        return losses
    raise ValueError(f"{reduction} is not a valid value for reduction")
    ### END SOLUTION


def warn_about_shapes(input: Tensor, target: Tensor) -> None:
    """Tell the user that broadcasting may pair predictions with the wrong targets."""
    _warn(
        f"Using a target size ({target.shape}) that is different to the input size "
        f"({input.shape}). This will likely lead to incorrect results due to broadcasting. "
        "Please ensure they have the same size."
    )


def choose_reduction(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """Translate the two flags that older programs pass in place of `reduction`."""
    if size_average is None and reduce is None:
        return reduction
    if reduce is not None and not reduce:
        reduction = "none"
    else:
        reduction = "mean" if size_average is None or size_average else "sum"
    _warn(f"size_average and reduce are deprecated, please use reduction='{reduction}' instead.")
    return reduction


def _warn(message: str) -> None:
    """Blame the first line outside the library."""
    frames = enumerate(traceback.walk_stack(sys._getframe()), start=1)
    outside = (
        at for at, (frame, _) in frames if "autograd_lib" not in frame.f_globals.get("__name__", "")
    )
    warnings.warn(message, stacklevel=next(outside, 1))


def reduce_weighted(losses: Tensor, weights: Tensor | None, reduction: str) -> Tensor:
    """Reduce losses that carry their weights already: a mean divides by the total weight."""
    if weights is not None and reduction == "mean":
        return reduce_loss(losses, reduction) / weights.to(losses.dtype).mean()
    return reduce_loss(losses, reduction)


@accelerated
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The mean squared error. `weight` has one entry for each entry of `input`."""
    reduction = choose_reduction(size_average, reduce, reduction)
    return _weigh_and_reduce(squared_errors(input, target), weight, reduction)


def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The mean absolute error. `weight` has one entry for each entry of `input`."""
    errors = (input - target).abs()
    if input.shape != target.shape:
        warn_about_shapes(input, target)
    return _weigh_and_reduce(errors, weight, choose_reduction(size_average, reduce, reduction))


def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """The absolute error, with its corner rounded into a parabola for errors below `beta`."""
    if beta < 0:
        raise RuntimeError("smooth_l1_loss does not support negative values for beta.")
    reduction = choose_reduction(size_average, reduce, reduction)
    if beta == 0:
        return l1_loss(input, target, reduction=reduction)
    return reduce_loss(_huber_errors(input, target, beta) / beta, reduction)


def huber_loss(
    input: Tensor,
    target: Tensor,
    reduction: str = "mean",
    delta: float = 1.0,
    weight: Tensor | None = None,
) -> Tensor:
    """Half the squared error up to an error of `delta`, and a straight line beyond it."""
    if delta <= 0:
        raise RuntimeError("huber_loss does not support non-positive values for delta.")
    errors = _huber_errors(input, target, delta)
    if weight is not None and weight.shape != input.shape:
        raise ValueError("Weights and input must have the same size.")
    return reduce_loss(errors if weight is None else errors * weight, reduction)


def _huber_errors(input: Tensor, target: Tensor, delta: float) -> Tensor:
    if input.shape != target.shape:
        warn_about_shapes(input, target)
    difference = input - target
    slope = difference.clamp(-delta, delta)
    return slope * (difference - slope / 2)


def _weigh_and_reduce(errors: Tensor, weight: Tensor | None, reduction: str) -> Tensor:
    if weight is None:
        return reduce_loss(errors, reduction)
    if weight.shape != errors.shape:
        raise ValueError("Weights and input must have the same size.")
    return reduce_weighted(errors * weight, weight, reduction)


def nll_per_sample(log_probs: Tensor, labels: Tensor) -> Tensor:
    """Return minus the entry of each row of `log_probs` (N, C) that `labels` (N,) points at."""
    ### BEGIN SOLUTION
    rows = arange(len(labels), device=labels.device)
    picked = log_probs[rows, labels]
    return -picked
    ### END SOLUTION


@accelerated
def cross_entropy_per_sample(logits: Tensor, labels: Tensor) -> Tensor:
    """Return the loss of each row of `logits` (N, C): minus the log-probability of its label.

    The result has shape (N,), and is right for huge logits too.
    """
    ### BEGIN SOLUTION
    log_probs = log_softmax(logits, 1)
    return nll_per_sample(log_probs, labels)
    ### END SOLUTION


def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The negative log-likelihood of log-probabilities of shape (C,), (N, C) or (N, C, ...)."""
    reduction = choose_reduction(size_average, reduce, reduction)
    return _label_loss(nll_per_sample, input, target, weight, ignore_index, reduction, 0.0)


@accelerated
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Return the mean of `-log_softmax(input, 1)[sample, target[sample]]` over the samples.

    `input` holds logits of shape (C,), (N, C) or (N, C, ...). `target` holds class numbers, or
    probabilities in the shape of `input`.

    >>> F.cross_entropy(torch.zeros(1, 2), torch.tensor([0]))  # -log(1/2)
    tensor(0.6931)
    """
    reduction = choose_reduction(size_average, reduce, reduction)
    if not 0 <= label_smoothing <= 1:
        raise RuntimeError(f"label_smoothing must be between 0.0 and 1.0. Got: {label_smoothing}")
    options = weight, ignore_index, reduction, label_smoothing
    if target.shape == input.shape:
        return _probability_loss(input, target, *options)
    # `cross_entropy_per_sample` is `nll_per_sample(log_softmax(logits, 1), labels)`.
    return _label_loss(cross_entropy_per_sample, input, target, *options)


def _probability_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
) -> Tensor:
    if not target.is_floating_point():
        raise RuntimeError(
            f"Expected floating point type for target with class probabilities, got {target.dtype}"
        )
    if ignore_index >= 0:
        raise RuntimeError("ignore_index is not supported for floating point target")
    logits = _as_rows(input, weight)
    shares = _as_rows(target, None) * (1 - label_smoothing) + label_smoothing / logits.shape[1]
    losses = (shares * _every_class_loss(logits, weight)).sum(1)
    return reduce_loss(losses.reshape(_label_shape(input)), reduction)


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Add a last dimension that holds 1 at each class number and 0 elsewhere."""
    if tensor.dtype != int64:
        raise RuntimeError("one_hot is only applicable to index tensor of type LongTensor.")
    if tensor.numel():
        if tensor.min().item() < 0:
            raise RuntimeError("Class values must be non-negative.")
        needed = int(tensor.max().item()) + 1
        num_classes = needed if num_classes == -1 else num_classes
        if num_classes < needed:
            raise RuntimeError("Class values must be smaller than num_classes.")
    elif num_classes <= 0:
        raise RuntimeError("Can not infer total number of classes from empty tensor.")
    return (tensor.unsqueeze(-1) == arange(num_classes, device=tensor.device)).long()


def _label_loss(
    per_sample: Callable[[Tensor, Tensor], Tensor],
    input: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignore_index: int,
    reduction: str,
    smoothing: float,
) -> Tensor:
    """Put the options, and inputs of any shape, around a loss that is given for plain rows."""
    require_same_device((input, target))
    rows = _as_rows(input, weight)
    labels, counted = _checked_labels(input, target, rows.shape[1], ignore_index)
    losses = per_sample(rows, labels)
    weights = None
    if weight is not None:
        weights = weight[labels]
        losses = losses * weights
    if smoothing:
        losses = (1 - smoothing) * losses + smoothing * _every_class_loss(rows, weight).mean(1)
    if counted is not None:
        losses = where(counted, losses, 0.0)
        weights = counted if weights is None else weights * counted
    if target.ndim != 1:
        losses = losses.reshape(target.shape)
    return reduce_weighted(losses, weights, reduction)


def _every_class_loss(logits: Tensor, weight: Tensor | None) -> Tensor:
    losses = -log_softmax(logits, 1)
    return losses if weight is None else losses * weight


def _label_shape(input: Tensor) -> tuple[int, ...]:
    return () if input.ndim == 1 else (input.shape[0], *input.shape[2:])


def _as_rows(input: Tensor, weight: Tensor | None) -> Tensor:
    """Lay the input out as one row for each label, and see that `weight` fits the rows."""
    if input.ndim == 0:
        raise ValueError("Expected 1 or more dimensions (got 0)")
    classes = input.shape[min(input.ndim - 1, 1)]
    if weight is not None and weight.shape != (classes,):
        raise RuntimeError(
            f"weight tensor should be defined either for all {classes} classes or no classes "
            f"but got weight tensor of shape: {list(weight.shape)}"
        )
    if input.ndim > 2:
        input = input.permute(0, *range(2, input.ndim), 1)
    return input if input.ndim == 2 else input.reshape(-1, classes)


def _checked_labels(
    input: Tensor, target: Tensor, classes: int, ignore_index: int
) -> tuple[Tensor, Tensor | None]:
    """Return flat labels that are safe to index with, and which count (None if all do)."""
    if input.ndim > 1 and target.shape[:1] != input.shape[:1]:
        raise ValueError(
            f"Expected input batch_size ({input.shape[0]}) to match target batch_size "
            f"({target.shape[0] if target.ndim else 0})."
        )
    if target.shape != _label_shape(input):
        raise RuntimeError(
            f"Expected target size {list(_label_shape(input))}, got {list(target.shape)}"
        )
    if target.dtype not in (int64, uint8):
        raise RuntimeError(f"expected target dtype to be Long or Byte, but got {target.dtype}")
    labels = (target if target.ndim == 1 else target.reshape(-1)).long()
    counted = None
    if labels.is_cuda or (labels.array == ignore_index).any():  # A GPU is not asked: that waits.
        counted = labels != ignore_index
        labels = labels * counted
    # Indexing would not complain: negative numbers wrap around, and on a GPU large ones do too.
    require_in_range(labels.array, 0, classes, IndexError, BAD_LABEL)
    return labels, counted


class BinaryCrossEntropy(Op):
    """One op, so that the loss and its gradient stay finite at a probability of 0 or 1."""

    @staticmethod
    def forward(ctx: Context, p: Tensor, target: Tensor) -> Array:
        ctx.save_for_backward(p, target)
        log_yes = p.xp.maximum(p.xp.log(p.array), -100)
        log_no = p.xp.maximum(p.xp.log1p(-p.array), -100)
        return (target.array - 1) * log_no - target.array * log_yes

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor | None]:
        p, target = ctx.saved_tensors
        grad_p = grad * (p - target) / (p * (1 - p)).clamp(min=1e-12)
        return grad_p, grad * ((-p).log1p() - p.log()) if ctx.needs_input_grad[1] else None


def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Minus the log-probability of the right answer. `input` is the probability of a yes."""
    _require_same_shape(input, target)
    require_same_device((input, target))
    if target.dtype is not input.dtype or not input.is_floating_point():
        raise RuntimeError(f"expected floats of one dtype, but got {input.dtype}, {target.dtype}")
    for name, x in (("input", input), ("target", target)):
        text = f"all elements of {name} should be between 0 and 1"
        require_in_range((x.array >= 0) & (x.array <= 1), 1, 2, RuntimeError, text)
    losses = _weighted(BinaryCrossEntropy.apply(input, target), weight)
    return reduce_loss(losses, choose_reduction(size_average, reduce, reduction))


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """`binary_cross_entropy` of `sigmoid(input)`, accurate for huge scores too.

    `pos_weight` multiplies the loss of each yes.
    """
    _require_same_shape(input, target)
    if not target.is_floating_point():
        raise RuntimeError(f"the target must hold floats, not {target.dtype}. Call .float() first.")
    log_yes = logsigmoid(input)
    if pos_weight is not None:
        log_yes = _weighted(log_yes, 1 + (pos_weight - 1) * target)
    losses = _weighted((1 - target) * input - log_yes, weight).to(target.dtype)
    return reduce_loss(losses, choose_reduction(size_average, reduce, reduction))


def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """How far the log-probabilities `input` are from the probabilities `target`.

    The reduction "batchmean" gives the Kullback-Leibler divergence, averaged over the batch.
    """
    reduction = choose_reduction(size_average, reduce, reduction)
    if not (input.is_floating_point() and target.is_floating_point()):
        raise RuntimeError(f"kl_div needs floats, but got {input.dtype} and {target.dtype}")
    if log_target:
        losses = target.exp() * (target - input)
    else:
        losses = target * (target.masked_fill(target == 0, 1).log() - input)
    if reduction == "batchmean":
        return losses.sum() / (len(input) if input.ndim else 1)
    if reduction == "mean":
        warnings.warn(
            "reduction: 'mean' divides the total loss by both the batch size and the support "
            "size. 'batchmean' divides only by the batch size, as the KL divergence does.",
            stacklevel=2,
        )
    return reduce_loss(losses, reduction)


def _weighted(losses: Tensor, weight: Tensor | None) -> Tensor:
    if weight is None:
        return losses
    require_expandable(weight.array.shape, losses.array.shape)
    return (losses * weight).to(losses.dtype)


def _require_same_shape(input: Tensor, target: Tensor) -> None:
    if input.shape != target.shape:
        raise ValueError(
            f"Target size ({target.shape}) must be the same as input size ({input.shape})"
        )
