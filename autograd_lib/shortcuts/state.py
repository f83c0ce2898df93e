"""What the updates on both devices share: an optimizer's state, as raw arrays."""

from typing import Any, TypeAlias

from autograd_lib.devices import Array
from autograd_lib.tensors import Tensor, wrap

Group: TypeAlias = dict[str, Any]
States: TypeAlias = dict[Tensor, dict[str, Any]]


def suits(param: Tensor, state: dict[str, Any]) -> bool:
    """Whether `param`, its gradient and its state are plain blocks of floats, all alike."""
    a = param.array
    for other in (param.grad, *state.values()):
        if isinstance(other, Tensor):
            b = other.array
            alike = other.xp is param.xp and a.shape == b.shape and a.dtype == b.dtype
            if not (alike and b.flags.c_contiguous):
                return False
    return a.dtype.char in "fd" and a.flags.c_contiguous


def arrays_to_update(param: Tensor, state: dict[str, Any], *names: str | None) -> list[Array]:
    """Return the arrays of `param`, its gradient and these parts of `state`, which start at 0.

    None stands for a part that the options leave out: the gradient fills its place, unused.
    """
    param._writes[0] += 1
    arrays = [param.array, param.grad.array]
    for name in names:
        if name is None:
            arrays.append(arrays[1])
            continue
        if name not in state:
            state[name] = wrap(param.xp.zeros_like(param.array))
        state[name]._writes[0] += 1
        arrays.append(state[name].array)
    return arrays


def count_step(state: dict[str, Any]) -> int:
    state["step"] = state.get("step", 0) + 1
    return int(state["step"])


def corrected_for_bias(state: dict[str, Any], group: Group) -> tuple[float, float]:
    """Count a step of Adam, and return its eps and its rate with both corrections in them."""
    step, (beta1, beta2) = count_step(state), map(float, group["betas"])
    correction = (1 - beta2**step) ** 0.5
    return float(group["eps"]) * correction, float(group["lr"]) * correction / (1 - beta1**step)
