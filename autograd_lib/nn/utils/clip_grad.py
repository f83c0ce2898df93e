"""Gradient clipping: a limit on how far one bad batch can throw the weights."""

import math
from collections.abc import Iterable

from autograd_lib import Tensor, float16, no_grad, stack, tensor


def total_norm(grads: list[Tensor], p: float) -> Tensor:
    """Return the p-norm of all the entries of all the gradients, as a tensor of shape ().

    There is at least one gradient, and `p` is positive and finite. Nothing is changed.
    """
    ### BEGIN SOLUTION
    sums = [(grad.abs() ** p).sum() for grad in grads]
    total = stack(sums).sum()
    return total ** (1 / p)
    ### END SOLUTION


def shrink_to_norm(grads: list[Tensor], norm: Tensor, max_norm: float) -> None:
    """Scale all the gradients in place, by one factor, so that their norm is at most `max_norm`.

    `norm` is their total norm now, and is left unchanged. The factor is `max_norm` over
    `norm + 1e-6`, but never more than 1.
    """
    ### BEGIN SOLUTION
    factor = (max_norm / (norm + 1e-6)).clamp(max=1)
    for grad in grads:
        grad *= factor
    ### END SOLUTION


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float | str = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Shorten the gradients, seen as one long vector, to `max_norm`; return their norm before."""
    grads, p = _gradients(parameters, foreach), float(norm_type)
    if not p > 0:
        raise ValueError(f"norm_type must be positive, but got {norm_type}")
    if not grads:
        return tensor(0.0)
    with no_grad():
        if p == math.inf:
            norm = stack([grad.abs().max() for grad in grads]).max()
        else:
            # In float16, the square of an entry as small as 256 overflows.
            norm = total_norm([g.float() if g.dtype is float16 else g for g in grads], p)
        if error_if_nonfinite and not math.isfinite(norm.item()):
            raise RuntimeError(
                f"The total norm of order {p} for gradients from `parameters` is non-finite, "
                "so it cannot be clipped"
            )
        shrink_to_norm(grads, norm, float(max_norm))
    return norm


def clip_grad_value_(
    parameters: Tensor | Iterable[Tensor], clip_value: float, foreach: bool | None = None
) -> None:
    """Bring each entry of each gradient into [-clip_value, clip_value], in place."""
    with no_grad():
        for grad in _gradients(parameters, foreach):
            grad.clamp_(-float(clip_value), float(clip_value))


def _gradients(parameters: Tensor | Iterable[Tensor], foreach: bool | None) -> list[Tensor]:
    if foreach:
        raise NotImplementedError("foreach=True is not supported: leave this option out")
    tensors = [parameters] if isinstance(parameters, Tensor) else parameters
    return [param.grad for param in tensors if param.grad is not None]
