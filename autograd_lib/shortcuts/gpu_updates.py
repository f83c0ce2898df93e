"""The other optimizers' update of one parameter, as one kernel each."""

from pathlib import Path
from typing import Any

from autograd_lib.dispatch import fast_path
from autograd_lib.kernels.launching import Kernel, has_kernels
from autograd_lib.optim import SGD, Adadelta, Adagrad, Optimizer, RMSprop
from autograd_lib.optim.sgd import apply_momentum, descend
from autograd_lib.shortcuts.state import (
    UPDATING,
    Group,
    arrays_to_update,
    count_step,
    suits,
)
from autograd_lib.tensors import Tensor

_KERNELS = {
    name: Kernel(Path(__file__).with_suffix(".cu"), name)
    for name in ("sgd", "adagrad", "rmsprop", "adadelta")
}


@fast_path(SGD.update, bypasses=[descend, apply_momentum, *UPDATING])
def sgd(self: SGD, param: Tensor, group: Group) -> Any:
    if not _suits(self, param):
        return NotImplemented
    state, velocity = (self.state[param], "momentum_buffer") if group["momentum"] else ({}, None)
    flags = velocity not in state, bool(group["nesterov"])
    numbers = group["weight_decay"], group["lr"], group["momentum"], 1 - group["dampening"]
    return _launch("sgd", arrays_to_update(param, state, velocity), group, numbers, flags)


@fast_path(Adagrad.update, bypasses=[Adagrad.move, *UPDATING])
def adagrad(self: Adagrad, param: Tensor, group: Group) -> Any:
    if not (_suits(self, param) and self.state[param]):  # The formula sets the starting sum.
        return NotImplemented
    lr = group["lr"] / (1 + (count_step(self.state[param]) - 1) * group["lr_decay"])
    arrays = arrays_to_update(param, self.state[param], "sum")
    return _launch("adagrad", arrays, group, (group["weight_decay"], lr, group["eps"]))


@fast_path(
    RMSprop.update,
    bypasses=[RMSprop.remember, RMSprop.direction, descend, apply_momentum, *UPDATING],
)
def rmsprop(self: RMSprop, param: Tensor, group: Group) -> Any:
    if not _suits(self, param):
        return NotImplemented
    average = "grad_avg" if group["centered"] else None
    velocity = "momentum_buffer" if group["momentum"] else None
    arrays = arrays_to_update(param, self.state[param], "square_avg", average, velocity)
    count_step(self.state[param])
    numbers = group["weight_decay"], group["lr"], group["eps"], 1 - group["alpha"]
    return _launch("rmsprop", arrays, group, (*numbers, group["momentum"]), (bool(average),))


@fast_path(Adadelta.update, bypasses=[*UPDATING])
def adadelta(self: Adadelta, param: Tensor, group: Group) -> Any:
    if not _suits(self, param):
        return NotImplemented
    count_step(self.state[param])
    arrays = arrays_to_update(param, self.state[param], "square_avg", "acc_delta")
    numbers = group["weight_decay"], group["lr"], group["eps"], 1 - group["rho"]
    return _launch("adadelta", arrays, group, numbers)


def _suits(optimizer: Optimizer, param: Tensor) -> bool:
    """A subclass may have steps of its own."""
    if not has_kernels(param) or type(optimizer) not in (SGD, Adagrad, RMSprop, Adadelta):
        return False
    return suits(param, optimizer.state.get(param, {}))


def _launch(name: str, arrays: list, group: Group, numbers: tuple, flags: tuple = ()) -> None:
    sign = -1.0 if group["maximize"] else 1.0
    _KERNELS[name].for_each(arrays[0].size, *arrays, sign, *map(float, numbers), *flags)
