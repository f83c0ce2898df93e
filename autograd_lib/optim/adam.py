"""Adam, which joins momentum to RMSprop, and AdamW, which decays the weights apart from both."""

from autograd_lib import Tensor, finfo, float32, maximum, zeros_like
from autograd_lib.dispatch import accelerated
from autograd_lib.optim._options import Group, Params, State, checked
from autograd_lib.optim.optimizer import Optimizer, gradient_to_descend
from autograd_lib.optim.sgd import add_weight_decay


class Adam(Optimizer):
    """Step along the average gradient, divided by the root of the average squared gradient."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        if len(betas) != 2:
            raise ValueError(f"betas must be two numbers, but got {betas}")
        defaults = checked(
            lr=lr,
            betas=tuple(map(float, betas)),
            eps=eps,
            weight_decay=weight_decay,
            amsgrad=amsgrad,
            maximize=maximize,
            foreach=foreach,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=decoupled_weight_decay,
        )
        super().__init__(params, defaults)

    def remember(self, grad: Tensor, state: State, group: Group) -> None:
        """Count this step and update the two moving averages, with `group["betas"]`.

        `state` is empty at a parameter's first step. Afterwards it holds "step" (an int: how many
        steps this parameter has taken, this one included), "exp_avg" and "exp_avg_sq". The
        averages start at zeros like `grad`, and are stored without bias correction.
        `grad` is left unchanged.
        """
        ### BEGIN SOLUTION
        if not state:
            state.update(step=0, exp_avg=zeros_like(grad), exp_avg_sq=zeros_like(grad))
        beta1, beta2 = group["betas"]
        state["step"] += 1
        state["exp_avg"] = beta1 * state["exp_avg"] + (1 - beta1) * grad
        state["exp_avg_sq"] = beta2 * state["exp_avg_sq"] + (1 - beta2) * (grad * grad)
        ### END SOLUTION

    def move(
        self, param: Tensor, exp_avg: Tensor, exp_avg_sq: Tensor, step: int, group: Group
    ) -> None:
        """Move `param` in place, with both averages corrected for their bias after `step` steps.

        Uses the group's "lr", "betas" and "eps". The two averages are left unchanged.
        """
        ### BEGIN SOLUTION
        beta1, beta2 = group["betas"]
        m_hat = exp_avg / (1 - beta1**step)
        v_hat = exp_avg_sq / (1 - beta2**step)
        param -= group["lr"] * m_hat / (v_hat.sqrt() + group["eps"])
        ### END SOLUTION

    def decay(self, param: Tensor, grad: Tensor, group: Group) -> Tensor:
        """Apply `group["weight_decay"]`, and return the gradient that the averages will see.

        If `group["decoupled_weight_decay"]` is true (AdamW), shrink `param` in place and keep the
        decay out of the gradient. If not (Adam), leave `param` alone and put the decay into the
        gradient, as SGD does. `grad` is left unchanged.
        """
        ### BEGIN SOLUTION
        if group["decoupled_weight_decay"]:
            param *= 1 - group["lr"] * group["weight_decay"]
            return grad
        return add_weight_decay(grad, param, group["weight_decay"])
        ### END SOLUTION

    @accelerated
    def update(self, param: Tensor, group: Group) -> None:
        """Take one step of Kingma and Ba's Algorithm 1, for the gradient g at step t.

        remember:  m = beta1 * m + (1 - beta1) * g,   v = beta2 * v + (1 - beta2) * g**2
        move:      m_hat = m / (1 - beta1**t),        v_hat = v / (1 - beta2**t)
                   param -= lr * m_hat / (sqrt(v_hat) + eps)
        """
        grad = gradient_to_descend(param, group)
        if group["weight_decay"] != 0:
            grad = self.decay(param, grad, group)
        state = self.state[param]
        self.remember(grad, state, group)
        squares: Tensor = state["exp_avg_sq"]
        if group["amsgrad"]:
            squares = maximum(state.get("max_exp_avg_sq", squares), squares)
            state["max_exp_avg_sq"] = squares
        self.move(param, state["exp_avg"], squares, state["step"], group)
        if state["step"] % 64 == 0 and param.dtype is float32:
            # A dead unit's average ends among the denormal numbers, on which a CPU is slow.
            average = state["exp_avg"]
            state["exp_avg"] = average.masked_fill(average.abs() < finfo(float32).tiny, 0)


class AdamW(Adam):
    """Adam whose weight decay shrinks the weights directly, at the same rate for each."""

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(
            params,
            lr,
            betas,
            eps,
            weight_decay,
            amsgrad,
            foreach=foreach,
            maximize=maximize,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=True,
        )

    def load_state_dict(self, state_dict: State) -> None:
        """Load a saved state. The decay stays decoupled, even if a plain Adam saved it."""
        super().load_state_dict(state_dict)
        for group in self.param_groups:
            group["decoupled_weight_decay"] = True
