"""An optimizer's update of one parameter, in place. Each returns whether it could do it."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from autograd_lib.devices import QUIET, Array
from autograd_lib.tensors import Tensor, wrap

Group: TypeAlias = dict[str, Any]
States: TypeAlias = dict[Tensor, dict[str, Any]]

_BLOCK = 32768  # Elements. A block of each array stays in the cache through all of Adam's passes.


def sgd(param: Tensor, states: States, group: Group) -> bool:
    if group["momentum"] or group["weight_decay"] or not _suits(param, param.grad):
        return False
    rate = float(-group["lr"] if group["maximize"] else group["lr"])
    QUIET.copy().run(_descend, param.array, param.grad.array, rate)
    param._writes[0] += 1
    return True


def _descend(weights: Array, grad: Array, rate: float) -> None:
    if weights.size <= _BLOCK:
        weights -= rate * grad
        return
    for block, slope in _blocks(weights, grad):
        block -= rate * slope


def adam(param: Tensor, states: States, group: Group) -> bool:
    decay, state = float(group["weight_decay"]), states[param]
    if group["amsgrad"] or group["maximize"] or (decay and not group["decoupled_weight_decay"]):
        return False
    if not _suits(param, param.grad, *_remembered(state, "exp_avg", "exp_avg_sq")):
        return False
    arrays = _begin_step(param, state, "exp_avg", "exp_avg_sq")
    step, lr, (beta1, beta2) = int(state["step"]), float(group["lr"]), map(float, group["betas"])
    correction = (1 - beta2**step) ** 0.5
    rate, eps = lr * correction / (1 - beta1**step), float(group["eps"]) * correction
    for block in _blocks(*arrays):
        QUIET.copy().run(_adam_block, *block, 1 - lr * decay, beta1, beta2, eps, rate)
    if step % 64 == 0:  # A dead unit's average ends among the denormal numbers, which are slow.
        average = arrays[2]
        average[np.abs(average) < np.finfo(average.dtype).tiny] = 0
    return True


def _adam_block(weights: Array, grad: Array, average: Array, squares: Array, *rest: float) -> None:
    shrink, beta1, beta2, eps, rate = rest
    if shrink != 1:
        weights *= shrink
    work = grad * (1 - beta1)
    average *= beta1
    average += work
    np.square(grad, work)
    work *= 1 - beta2
    squares *= beta2
    squares += work
    np.sqrt(squares, work)
    work += eps
    np.divide(average, work, work)
    work *= rate
    weights -= work


def _remembered(state: dict[str, Any], *names: str) -> list[Tensor]:
    return [state[name] for name in names if name in state]


def _begin_step(param: Tensor, state: dict[str, Any], *names: str) -> list[Array]:
    """Count the step. Return the arrays of `param`, its gradient, and these parts of `state`."""
    state["step"] = state.get("step", 0) + 1
    param._writes[0] += 1
    arrays = [param.array, param.grad.array]
    for name in names:
        if name not in state:
            state[name] = wrap(param.xp.zeros_like(param.array))
        state[name]._writes[0] += 1
        arrays.append(state[name].array)
    return arrays


def _blocks(*arrays: Array) -> Iterator[list[Array]]:
    flat = [array.reshape(-1) for array in arrays]
    for start in range(0, len(flat[0]), _BLOCK):
        yield [each[start : start + _BLOCK] for each in flat]


def _suits(param: Tensor, *others: Tensor) -> bool:
    """Whether all are plain blocks of floats, alike in every way."""
    a = param.array
    for other in others:
        b = other.array
        alike = other.xp is param.xp and a.shape == b.shape and a.dtype == b.dtype
        if not (alike and b.flags.c_contiguous):
            return False
    return param.xp is np and a.dtype.char in "fd" and a.flags.carray
