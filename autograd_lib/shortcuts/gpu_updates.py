"""Each optimizer's update of one parameter as one kernel. Each returns whether it could do it."""

from pathlib import Path

from autograd_lib.kernels.launching import Kernel, has_kernels
from autograd_lib.shortcuts.state import (
    Group,
    States,
    arrays_to_update,
    corrected_for_bias,
    count_step,
    suits,
)
from autograd_lib.tensors import Tensor

_KERNELS = {
    name: Kernel(Path(__file__).with_name("updates.cu"), name)
    for name in ("sgd", "adam", "adagrad", "rmsprop", "adadelta")
}


def sgd(param: Tensor, states: States, group: Group) -> bool:
    if not _suits(param, states):
        return False
    state, velocity = (states[param], "momentum_buffer") if group["momentum"] else ({}, None)
    flags = velocity not in state, bool(group["nesterov"])
    numbers = group["weight_decay"], group["lr"], group["momentum"], 1 - group["dampening"]
    return _launch("sgd", arrays_to_update(param, state, velocity), group, numbers, flags)


def adam(param: Tensor, states: States, group: Group) -> bool:
    if not _suits(param, states):
        return False
    state, decay, (beta1, beta2) = states[param], group["weight_decay"], group["betas"]
    decays = (0, 1 - group["lr"] * decay) if group["decoupled_weight_decay"] else (decay, 1)
    numbers = *decays, 1 - beta1, 1 - beta2, *corrected_for_bias(state, group)
    most = "max_exp_avg_sq" if group["amsgrad"] else None
    arrays = arrays_to_update(param, state, "exp_avg", "exp_avg_sq", most)
    return _launch("adam", arrays, group, numbers, (bool(most),))


def adagrad(param: Tensor, states: States, group: Group) -> bool:
    if not (_suits(param, states) and states[param]):  # The formula sets the starting sum.
        return False
    lr = group["lr"] / (1 + (count_step(states[param]) - 1) * group["lr_decay"])
    arrays = arrays_to_update(param, states[param], "sum")
    return _launch("adagrad", arrays, group, (group["weight_decay"], lr, group["eps"]))


def rmsprop(param: Tensor, states: States, group: Group) -> bool:
    if not _suits(param, states):
        return False
    average = "grad_avg" if group["centered"] else None
    velocity = "momentum_buffer" if group["momentum"] else None
    arrays = arrays_to_update(param, states[param], "square_avg", average, velocity)
    count_step(states[param])
    numbers = group["weight_decay"], group["lr"], group["eps"], 1 - group["alpha"]
    return _launch("rmsprop", arrays, group, (*numbers, group["momentum"]), (bool(average),))


def adadelta(param: Tensor, states: States, group: Group) -> bool:
    if not _suits(param, states):
        return False
    count_step(states[param])
    arrays = arrays_to_update(param, states[param], "square_avg", "acc_delta")
    numbers = group["weight_decay"], group["lr"], group["eps"], 1 - group["rho"]
    return _launch("adadelta", arrays, group, numbers)


def _suits(param: Tensor, states: States) -> bool:
    return has_kernels(param) and suits(param, states.get(param, {}))


def _launch(name: str, arrays: list, group: Group, numbers: tuple, flags: tuple = ()) -> bool:
    sign = -1.0 if group["maximize"] else 1.0
    _KERNELS[name].for_each(arrays[0].size, *arrays, sign, *map(float, numbers), *flags)
    return True
