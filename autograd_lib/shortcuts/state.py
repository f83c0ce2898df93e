"""What the optimizers' fast paths share: their state, as raw arrays."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from autograd_lib import dtypes, shapes
from autograd_lib.devices import Array
from autograd_lib.ops.inplace import write_in_place
from autograd_lib.optim import sgd
from autograd_lib.tensors import Tensor, wrap

Group: TypeAlias = dict[str, Any]
States: TypeAlias = dict[Tensor, dict[str, Any]]

BLOCK = 32768  # Elements. A block of each array stays in the cache through all of an update.
# What the formula of every update runs.
UPDATING = (sgd.add_weight_decay, write_in_place, shapes.broadcast_shapes, dtypes.promote_types)


def suits(param: Tensor, state: dict[str, Any]) -> bool:
    """Whether `param`, its gradient and its state are plain blocks of floats, all alike."""
    a = param.array
    for other in (param.grad, *state.values()):
        if isinstance(other, Tensor):
            b = other.array
            alike = other.xp is param.xp and a.shape == b.shape and a.dtype == b.dtype
            if not (alike and b.flags.c_contiguous):
                return False
    is_writable = param.xp is not np or a.flags.writeable
    return a.dtype.char in "fd" and a.flags.c_contiguous and is_writable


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


def blocks(*arrays: Array) -> Iterator[list[Array]]:
    flat = [array.reshape(-1) for array in arrays]
    for start in range(0, len(flat[0]), BLOCK):
        yield [each[start : start + BLOCK] for each in flat]
