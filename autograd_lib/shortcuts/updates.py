"""SGD's and Adam's update of one parameter, in place. Each returns whether it could do it."""

from collections.abc import Iterator

import numpy as np

from autograd_lib.devices import QUIET, Array
from autograd_lib.shortcuts import gpu_updates
from autograd_lib.shortcuts.state import Group, States, arrays_to_update, corrected_for_bias, suits
from autograd_lib.tensors import Tensor

_BLOCK = 32768  # Elements. A block of each array stays in the cache through all of Adam's passes.


def sgd(param: Tensor, states: States, group: Group) -> bool:
    if param.xp is not np:
        return gpu_updates.sgd(param, states, group)
    if group["momentum"] or group["weight_decay"] or not _suits(param, {}):
        return False
    rate = float(-group["lr"] if group["maximize"] else group["lr"])
    weights, grad = arrays_to_update(param, {})
    QUIET.copy().run(_descend, weights, grad, rate)
    return True


def _descend(weights: Array, grad: Array, rate: float) -> None:
    if weights.size <= 4 * _BLOCK:
        weights -= rate * grad
        return
    for block, slope in _blocks(weights, grad):
        block -= rate * slope


def adam(param: Tensor, states: States, group: Group) -> bool:
    done = (_adam if param.xp is np else gpu_updates.adam)(param, states, group)
    if done and states[param]["step"] % 64 == 0:  # As the formula does, drop denormal numbers.
        average = states[param]["exp_avg"].array
        QUIET.copy().run(average.__imul__, abs(average) >= np.finfo(average.dtype).tiny)
    return done


def _adam(param: Tensor, states: States, group: Group) -> bool:
    decay, state = group["weight_decay"], states[param]
    coupled = decay and not group["decoupled_weight_decay"]
    if coupled or group["amsgrad"] or group["maximize"] or not _suits(param, state):
        return False
    numbers = 1 - group["lr"] * decay, *group["betas"], *corrected_for_bias(state, group)
    arrays = arrays_to_update(param, state, "exp_avg", "exp_avg_sq")
    for block in _blocks(*arrays):
        QUIET.copy().run(_adam_block, *block, *map(float, numbers))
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


def _blocks(*arrays: Array) -> Iterator[list[Array]]:
    flat = [array.reshape(-1) for array in arrays]
    for start in range(0, len(flat[0]), _BLOCK):
        yield [each[start : start + _BLOCK] for each in flat]


def _suits(param: Tensor, state: dict) -> bool:
    return param.array.flags.writeable and suits(param, state)
