"""Adam's update of one parameter: in place on the CPU, or as one kernel."""

from pathlib import Path
from typing import Any

import numpy as np

from autograd_lib.devices import QUIET, Array
from autograd_lib.dispatch import fast_path
from autograd_lib.kernels.launching import Kernel, has_kernels
from autograd_lib.kernels.sources import adam_source
from autograd_lib.optim.adam import Adam, AdamW
from autograd_lib.shortcuts.state import (
    UPDATING,
    Group,
    arrays_to_update,
    blocks,
    count_step,
    suits,
)
from autograd_lib.tensors import Tensor

_kernel = Kernel(Path(__file__).with_suffix(".cu"), "adam")


@fast_path(Adam.update, bypasses=[Adam.decay, Adam.remember, Adam.move, adam_source, *UPDATING])
def adam_in_place(self: Adam, param: Tensor, group: Group) -> Any:
    state = self.state[param]
    # A subclass may have its own `move`, and `fused` asks for the CUDA project's kernel.
    if type(self) not in (Adam, AdamW) or group.get("fused") or not suits(param, state):
        return NotImplemented
    coupled = 0 if group["decoupled_weight_decay"] else group["weight_decay"]
    shrink = 1 - group["lr"] * (group["weight_decay"] - coupled)
    (beta1, beta2), most = group["betas"], "max_exp_avg_sq" if group["amsgrad"] else None
    if has_kernels(param):
        numbers = coupled, shrink, 1 - beta1, 1 - beta2, *_corrected_for_bias(state, group)
        arrays = arrays_to_update(param, state, "exp_avg", "exp_avg_sq", most)
        sign = -1.0 if group["maximize"] else 1.0
        _kernel.for_each(param.array.size, *arrays, sign, *map(float, numbers), bool(most))
    elif param.xp is np and not (coupled or most or group["maximize"]):
        settings = shrink, beta1, beta2, *_corrected_for_bias(state, group)
        for block in blocks(*arrays_to_update(param, state, "exp_avg", "exp_avg_sq")):
            QUIET.copy().run(_adam_block, *block, *map(float, settings))
    else:
        return NotImplemented
    if state["step"] % 64 == 0:  # As the formula does, drop denormal numbers.
        average = state["exp_avg"].array
        QUIET.copy().run(average.__imul__, abs(average) >= np.finfo(average.dtype).tiny)
    return None


def _corrected_for_bias(state: dict[str, Any], group: Group) -> tuple[float, float]:
    """Count a step of Adam, and return its eps and its rate with both corrections in them."""
    step, (beta1, beta2) = count_step(state), map(float, group["betas"])
    correction = (1 - beta2**step) ** 0.5
    return float(group["eps"]) * correction, float(group["lr"]) * correction / (1 - beta1**step)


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
