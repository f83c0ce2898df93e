"""Adagrad: each weight's step shrinks with the sum of its squared gradients."""

from autograd_lib import Tensor, full_like, zeros_like
from autograd_lib.dispatch import accelerated
from autograd_lib.optim._options import Group, Params, State, checked
from autograd_lib.optim.optimizer import Optimizer, gradient_to_descend
from autograd_lib.optim.sgd import add_weight_decay


class Adagrad(Optimizer):
    """Divide each weight's gradient by the root of the sum of all its squared gradients."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        defaults = checked(
            lr=lr,
            lr_decay=lr_decay,
            eps=eps,
            weight_decay=weight_decay,
            initial_accumulator_value=initial_accumulator_value,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
            fused=fused,
        )
        super().__init__(params, defaults)

    def move(self, param: Tensor, grad: Tensor, state: State, group: Group) -> None:
        """Add the squared gradient to `state["sum"]`, then move `param` in place.

        If the state has no "sum", it starts at zeros like `param`. The step uses the group's
        "lr" and "eps". `grad` is left unchanged.
        """
        ### BEGIN SOLUTION
        if "sum" not in state:
            state["sum"] = zeros_like(param)
        state["sum"] = state["sum"] + grad * grad
        param -= group["lr"] * (grad / (state["sum"].sqrt() + group["eps"]))
        ### END SOLUTION

    @accelerated
    def update(self, param: Tensor, group: Group) -> None:
        grad = add_weight_decay(gradient_to_descend(param, group), param, group["weight_decay"])
        state = self.state[param]
        if group["initial_accumulator_value"] and not state:
            state["sum"] = full_like(param, group["initial_accumulator_value"])
        taken = state.get("step", 0)
        if group["lr_decay"]:
            group = group | {"lr": group["lr"] / (1 + taken * group["lr_decay"])}
        self.move(param, grad, state, group)
        state["step"] = taken + 1
