"""Losses that measure the distance from a target, and the reduction that all losses share."""

from __future__ import annotations

import warnings

from autograd_lib import _swaps
from autograd_lib.kernels.launching import has_kernels
from autograd_lib.shortcuts.gpu_losses import GpuMseLoss
from autograd_lib.shortcuts.losses import MseLoss, suits_mse
from autograd_lib.tensors import Tensor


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
    warnings.warn(
        f"Using a target size ({target.shape}) that is different to the input size "
        f"({input.shape}). This will likely lead to incorrect results due to broadcasting. "
        "Please ensure they have the same size.",
        stacklevel=4,
    )


def choose_reduction(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """Translate the two flags that older programs pass in place of `reduction`."""
    if size_average is None and reduce is None:
        return reduction
    if reduce is not None and not reduce:
        reduction = "none"
    else:
        reduction = "mean" if size_average is None or size_average else "sum"
    warnings.warn(
        f"size_average and reduce are deprecated, please use reduction='{reduction}' instead.",
        stacklevel=3,
    )
    return reduction


def reduce_weighted(losses: Tensor, weights: Tensor | None, reduction: str) -> Tensor:
    """Reduce losses that carry their weights already: a mean divides by the total weight."""
    if weights is not None and reduction == "mean":
        return reduce_loss(losses, reduction) / weights.to(losses.dtype).mean()
    return reduce_loss(losses, reduction)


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
    if not _swaps.swapped and weight is None and suits_mse(input, target, reduction):
        return (GpuMseLoss if has_kernels(input) else MseLoss).apply(
            input,
            target,
            mean=reduction == "mean",
            formula=lambda a, b: reduce_loss(squared_errors(a, b), reduction),
        )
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
