"""`Adam(fused=True)`: both averages and the move, in one launch of a CUDA kernel."""

from autograd_lib import Tensor
from autograd_lib.kernels import running
from autograd_lib.optim._options import Group, State
from autograd_lib.tensors import wrap

_AVERAGES = ("exp_avg", "exp_avg_sq")


def fused_step(param: Tensor, grad: Tensor, state: State, group: Group) -> bool:
    """Return whether the kernel took the step. Where no kernel runs, tensor ops must."""
    others = [grad, *(state[name] for name in _AVERAGES if state)]
    alike = all(
        each.xp is param.xp and each.dtype is param.dtype and each.shape == param.shape
        for each in others
    )
    if not (alike and running.takes_kernels(param, "adam_step")):
        return False
    if not state:
        state.update({name: wrap(param.xp.zeros_like(param.array)) for name in _AVERAGES}, step=0)
    step, (beta1, beta2), n = int(state["step"]) + 1, group["betas"], param.array.size
    numbers = group["lr"], beta1, beta2, group["eps"], 1 - beta1**step, 1 - beta2**step
    changed = [param, *(state[name] for name in _AVERAGES)]
    weights, *averages = arrays = [running.flat(each.array) for each in changed]
    gradient = running.flat(grad.array)
    running.run("adam_step", n, weights, gradient, *averages, n, *map(float, numbers))
    state["step"] = step
    for tensor, array in zip(changed, arrays, strict=True):
        if array is not tensor.array:
            tensor.array[...] = array
        tensor._writes[0] += 1
    return True
