"""RMSprop: each weight's step is scaled by the size of its recent gradients."""

from autograd_lib import Tensor, zeros_like
from autograd_lib.dispatch import accelerated
from autograd_lib.optim._options import Group, Params, State, checked
from autograd_lib.optim.optimizer import Optimizer, gradient_to_descend
from autograd_lib.optim.sgd import add_weight_decay, apply_momentum, descend

_PLAIN_MOMENTUM = {"dampening": 0, "nesterov": False}


class RMSprop(Optimizer):
    """Divide each weight's gradient by the root of a moving average of its squares."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        defaults = checked(
            lr=lr,
            momentum=momentum,
            alpha=alpha,
            eps=eps,
            centered=centered,
            weight_decay=weight_decay,
            capturable=capturable,
            foreach=foreach,
            maximize=maximize,
            differentiable=differentiable,
        )
        super().__init__(params, defaults)

    def remember(self, grad: Tensor, state: State, group: Group) -> None:
        """Update `state["square_avg"]`, the moving average of the squared gradient.

        If the state has no "square_avg", it starts at zeros like `grad`. The old average keeps
        the fraction `group["alpha"]`. `grad` is left unchanged.
        """
        ### BEGIN SOLUTION
        if "square_avg" not in state:
            state["square_avg"] = zeros_like(grad)
        alpha = group["alpha"]
        state["square_avg"] = alpha * state["square_avg"] + (1 - alpha) * (grad * grad)
        ### END SOLUTION

    def direction(self, grad: Tensor, square_avg: Tensor, group: Group) -> Tensor:
        """Return the gradient, scaled by the root of `square_avg` and by `group["eps"]`.

        The learning rate is applied later. Both tensors are left unchanged.
        """
        ### BEGIN SOLUTION
        root = square_avg.sqrt()
        return grad / (root + group["eps"])
        ### END SOLUTION

    @accelerated
    def update(self, param: Tensor, group: Group) -> None:
        grad = add_weight_decay(gradient_to_descend(param, group), param, group["weight_decay"])
        state = self.state[param]
        self.remember(grad, state, group)
        state["step"] = state.get("step", 0) + 1
        spread = state["square_avg"]
        if group["centered"]:
            spread = spread - _mean_gradient(grad, state, group["alpha"]) ** 2
        descend(param, self.direction(grad, spread, group), state, group | _PLAIN_MOMENTUM)


def _mean_gradient(grad: Tensor, state: State, alpha: float) -> Tensor:
    # A moving average is a velocity that starts at zero and is damped as much as it decays.
    running = {"momentum_buffer": state["grad_avg"] if "grad_avg" in state else zeros_like(grad)}
    options = {"momentum": alpha, "dampening": alpha, "nesterov": False}
    state["grad_avg"] = apply_momentum(grad, running, options)
    return state["grad_avg"]
