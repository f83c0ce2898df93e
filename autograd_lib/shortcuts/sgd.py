"""Plain SGD's update of one parameter, in place on the CPU."""

from typing import Any

import numpy as np

from autograd_lib.devices import QUIET, Array
from autograd_lib.dispatch import fast_path
from autograd_lib.optim.sgd import SGD, descend
from autograd_lib.shortcuts.state import (
    BLOCK,
    UPDATING,
    Group,
    arrays_to_update,
    blocks,
    suits,
)
from autograd_lib.tensors import Tensor


@fast_path(SGD.update, bypasses=[descend, *UPDATING])
def descend_in_place(self: SGD, param: Tensor, group: Group) -> Any:
    if param.xp is not np or group["momentum"] or group["weight_decay"] or not suits(param, {}):
        return NotImplemented
    rate = float(-group["lr"] if group["maximize"] else group["lr"])
    weights, grad = arrays_to_update(param, {})
    return QUIET.copy().run(_descend, weights, grad, rate)


def _descend(weights: Array, grad: Array, rate: float) -> None:
    for block, slope in blocks(weights, grad) if weights.size > 4 * BLOCK else [(weights, grad)]:
        block -= rate * slope
