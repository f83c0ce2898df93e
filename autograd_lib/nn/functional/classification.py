"""Losses for choosing one class out of C."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from autograd_lib import _swaps
from autograd_lib.creation import arange
from autograd_lib.dtypes import int64, uint8
from autograd_lib.kernels.launching import has_kernels
from autograd_lib.kernels.ranges import checks_later, require_in_range
from autograd_lib.nn.functional.regression import choose_reduction, reduce_loss, reduce_weighted
from autograd_lib.ops.casting import require_same_device
from autograd_lib.ops.choosing import where
from autograd_lib.ops.softmax import log_softmax
from autograd_lib.shortcuts.gpu_losses import BAD_LABEL, GpuCrossEntropy
from autograd_lib.shortcuts.losses import CrossEntropy
from autograd_lib.tensors import Tensor


def nll_per_sample(log_probs: Tensor, labels: Tensor) -> Tensor:
    """Return minus the entry of each row of `log_probs` (N, C) that `labels` (N,) points at."""
    ### BEGIN SOLUTION
    rows = arange(len(labels), device=labels.device)
    picked = log_probs[rows, labels]
    return -picked
    ### END SOLUTION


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
    """The cross-entropy of logits of shape (C,), (N, C) or (N, C, ...).

    `target` holds class numbers, or probabilities in the shape of `input`.
    """
    reduction = choose_reduction(size_average, reduce, reduction)
    if not 0 <= label_smoothing <= 1:
        raise RuntimeError(f"label_smoothing must be between 0.0 and 1.0. Got: {label_smoothing}")
    if target.shape != input.shape:
        formula = partial(
            _label_loss,
            _fastest_cross_entropy,
            weight=weight,
            ignore_index=ignore_index,
            reduction=reduction,
            smoothing=label_smoothing,
        )
        plain = weight is None and not label_smoothing and reduction in ("mean", "sum")
        if plain and _suits_kernels(input, target):
            ignored, mean = int(ignore_index), reduction == "mean"
            return GpuCrossEntropy.apply(input, target, ignored=ignored, mean=mean, formula=formula)
        return formula(input, target)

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


def _suits_kernels(logits: Tensor, labels: Tensor) -> bool:
    return (
        has_kernels(logits)
        and not _swaps.swapped
        and checks_later(labels.xp)
        and (logits.ndim, labels.dtype, labels.array.shape) == (2, int64, logits.array.shape[:1])
    )


def _fastest_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    if not _swaps.swapped and logits.array.dtype.char in "fd" and logits.array.size:
        return CrossEntropy.apply(logits, labels, formula=cross_entropy_per_sample)
    return cross_entropy_per_sample(logits, labels)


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
