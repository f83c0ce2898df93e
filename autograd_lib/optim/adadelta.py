"""Adadelta: RMSprop whose steps are also scaled by the size of the recent steps."""

from autograd_lib import Tensor, zeros_like
from autograd_lib.dispatch import accelerated
from autograd_lib.optim._options import Group, Params, checked
from autograd_lib.optim.optimizer import Optimizer, gradient_to_descend
from autograd_lib.optim.sgd import add_weight_decay


class Adadelta(Optimizer):
    """Scale each weight's gradient by the size of its recent steps over that of its gradients."""

    def __init__(
        self,
        params: Params,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        if not 0 <= rho <= 1:
            raise ValueError(f"Invalid rho value: {rho}")
        defaults = checked(
            lr=lr,
            rho=rho,
            eps=eps,
            weight_decay=weight_decay,
            maximize=maximize,
            capturable=capturable,
            foreach=foreach,
            differentiable=differentiable,
        )
        super().__init__(params, defaults)

    @accelerated
    def update(self, param: Tensor, group: Group) -> None:
        grad = add_weight_decay(gradient_to_descend(param, group), param, group["weight_decay"])
        state = self.state[param]
        if not state:
            state.update(step=0, square_avg=zeros_like(param), acc_delta=zeros_like(param))
        share, eps = 1 - group["rho"], group["eps"]
        state["step"] += 1
        state["square_avg"] = state["square_avg"].lerp(grad.square(), share)
        delta = grad * ((state["acc_delta"] + eps) / (state["square_avg"] + eps)).sqrt()
        state["acc_delta"] = state["acc_delta"].lerp(delta.square(), share)
        param.sub_(delta, alpha=group["lr"])
