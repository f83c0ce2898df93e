"""Stochastic gradient descent, with momentum and weight decay."""

from autograd_lib import Tensor
from autograd_lib.dispatch import accelerated
from autograd_lib.optim._options import Group, Params, State, checked
from autograd_lib.optim.optimizer import Optimizer, gradient_to_descend


def add_weight_decay(grad: Tensor, param: Tensor, weight_decay: float) -> Tensor:
    """Return the gradient with weight decay added, leaving `grad` and `param` unchanged.

    When `weight_decay` is 0, return `grad` itself and do no arithmetic.
    """
    ### BEGIN SOLUTION
    if weight_decay == 0:
        return grad
    return grad + weight_decay * param
    ### END SOLUTION


def descend(param: Tensor, grad: Tensor, state: State, group: Group) -> None:
    """Move `param` in place against `grad`, at the rate `group["lr"]`. `grad` is left unchanged.

    With momentum, the given lines first put another direction in the place of `grad`.
    """
    if group["momentum"] != 0:
        grad = apply_momentum(grad, state, group)
    ### BEGIN SOLUTION
    param -= group["lr"] * grad
    ### END SOLUTION


def apply_momentum(grad: Tensor, state: State, group: Group) -> Tensor:
    """Update the velocity in `state["momentum_buffer"]`, and return the direction to move in.

    The first velocity is a copy of `grad`. Later ones use the group's "momentum" and
    "dampening". The direction is the velocity, or the look-ahead direction if the group's
    "nesterov" is true. `grad` is left unchanged.
    """
    ### BEGIN SOLUTION
    if "momentum_buffer" in state:
        kept = group["momentum"] * state["momentum_buffer"]
        velocity = kept.add(grad, alpha=1 - group["dampening"])
    else:
        velocity = grad.clone()
    state["momentum_buffer"] = velocity
    if group["nesterov"]:
        return grad + group["momentum"] * velocity
    return velocity
    ### END SOLUTION


class SGD(Optimizer):
    """Step against the gradient, or against a running sum of gradients if there is momentum."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        defaults = checked(
            lr=lr,
            momentum=momentum,
            dampening=dampening,
            weight_decay=weight_decay,
            nesterov=nesterov,
            maximize=maximize,
            foreach=foreach,
            differentiable=differentiable,
            fused=fused,
        )
        if nesterov and (momentum == 0 or dampening != 0):
            raise ValueError("Nesterov momentum requires a momentum and zero dampening")
        super().__init__(params, defaults)

    @accelerated
    def update(self, param: Tensor, group: Group) -> None:
        grad = add_weight_decay(gradient_to_descend(param, group), param, group["weight_decay"])
        descend(param, grad, self.state[param], group)
