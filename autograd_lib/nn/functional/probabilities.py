"""Losses that compare probabilities: yes-or-no answers, and whole distributions."""

from __future__ import annotations

import warnings

from autograd_lib.devices import Array
from autograd_lib.kernels.ranges import require_in_range
from autograd_lib.nn.functional.activations import logsigmoid
from autograd_lib.nn.functional.regression import choose_reduction, reduce_loss
from autograd_lib.ops.broadcasting import require_expandable
from autograd_lib.ops.casting import require_same_device
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Tensor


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
