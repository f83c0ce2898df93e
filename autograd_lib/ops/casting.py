"""Copies, changes of dtype and device, and bringing two operands to a common dtype."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from autograd_lib import devices, dtypes
from autograd_lib.creation import tensor
from autograd_lib.devices import QUIET, Array, quietly
from autograd_lib.dispatch import memoize
from autograd_lib.dtypes import DIMENSIONED, NUMBER, ZERO_DIM, common_dtype, dtype_of_number
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Operand, Tensor, wrap


class Clone(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        return x.array.copy()

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return grad


class ToCopy(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dtype: dtypes.dtype, xp: Any) -> Array:
        ctx.dtype, ctx.xp = x.dtype, x.xp
        return devices.move(x.array.astype(dtype.numpy, order="C", copy=xp is x.xp), xp)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return ToCopy.apply(grad, dtype=ctx.dtype, xp=ctx.xp)


def clone(x: Tensor) -> Tensor:
    """Return a contiguous copy of `x`, through which gradients flow back to `x`."""
    return Clone.apply(x)


def cast(x: Tensor, dtype: dtypes.dtype) -> Tensor:
    """Return `x` in `dtype`: `x` itself if it has that dtype already."""
    return x if x.array.dtype == dtype.numpy else ToCopy.apply(x, dtype=dtype, xp=x.xp)


def to(
    x: Tensor,
    *targets: Any,
    device: devices.DeviceLike = None,
    dtype: dtypes.dtype | None = None,
    copy: bool = False,
) -> Tensor:
    """Convert `x`. Each target is a device, a dtype, or a tensor whose device and dtype to take."""
    for target in targets:
        if isinstance(target, Tensor) and device is None and dtype is None:
            device, dtype = target.device, target.dtype
        elif isinstance(target, (dtypes.dtype, type)) and dtype is None:
            dtype = dtypes.checked_dtype(target, x.dtype)
        elif device is None and dtype is None:
            device = None if target is None else devices.device(target)
        else:
            raise TypeError(f"to() takes one device and then one dtype, but also got {target!r}")
    dtype = dtypes.checked_dtype(dtype, x.dtype)
    xp = x.xp if device is None else devices.array_module(device)
    if dtype is x.dtype and xp is x.xp and not copy:
        return x
    return ToCopy.apply(x, dtype=dtype, xp=xp)


def floating(x: Tensor) -> Tensor:
    """Return `x` if it holds floats, and otherwise `x` in the default dtype."""
    return x if require_tensor(x).array.dtype.kind == "f" else cast(x, dtypes.get_default_dtype())


def require_tensor(value: Any) -> Tensor:
    """Return `value`, which must be a tensor."""
    if not isinstance(value, Tensor):
        raise TypeError(f"expected a Tensor, but got {type(value).__name__}")
    return value


def require_same_device(tensors: Sequence[Tensor]) -> None:
    """Refuse to compute with tensors of which some are on the CPU and some on the GPU."""
    for x in tensors:
        if not isinstance(x, Tensor) or x.xp is not tensors[0].xp:
            require_tensor(x)
            raise RuntimeError(
                "Expected all tensors to be on the same device, but found at least two devices, "
                "cuda:0 and cpu! Move one with .to(device)."
            )


def constant(number: Any, dtype: dtypes.dtype, xp: Any) -> Tensor:
    """Return a number as a tensor of shape (). An int that is too large wraps around."""
    if dtype.is_floating_point:
        array = QUIET.copy().run(np.array, number, dtype.numpy)
    else:
        array = quietly(np.array(number).astype, dtype.numpy)
    return wrap(array if xp is np else xp.full((), array.item(), dtype.numpy))


# Making a tensor of a number costs as much as a small op. No right op writes to its operands.
_shared_constant = memoize(constant, typed=True)


def operand(number: Any, dtype: dtypes.dtype, xp: Any) -> Tensor:
    """A `constant` that is only to be read. 0.0 is not cached, since it equals -0.0."""
    return (_shared_constant if number or type(number) is int else constant)(number, dtype, xp)


def promote(a: Operand, b: Operand, at_least_float: bool = False) -> tuple[Tensor, Tensor]:
    """Return two operands as tensors of one dtype on one device, so that no op has to cast."""
    if not isinstance(a, Tensor):
        if isinstance(b, Tensor):
            return promote(b, a, at_least_float)[::-1]
        a = tensor(a) if isinstance(a, np.ndarray) else constant(a, dtype_of_number(a), np)
    left = a.array
    # The commonest case: floats keep their dtype beside any plain number.
    if type(b) in (float, int) and b and left.dtype.kind == "f":
        return a, _shared_constant(b, dtypes.BY_NUMPY[left.dtype], a.xp)
    left_say = DIMENSIONED if left.ndim else ZERO_DIM
    if isinstance(b, Tensor):
        right = b.array
        dtype = common_dtype(
            left.dtype, left_say, right.dtype, DIMENSIONED if right.ndim else ZERO_DIM
        )
        if at_least_float and not dtype.is_floating_point:
            dtype = dtypes.get_default_dtype()
        if a.xp is not b.xp:
            a, b = single_number_to(a, b), single_number_to(b, a)
            require_same_device((a, b))
        if right.dtype is not dtype.numpy:
            b = cast(b, dtype)
    elif not isinstance(b, np.ndarray):
        dtype = common_dtype(left.dtype, left_say, dtype_of_number(b).numpy, NUMBER)
        if at_least_float and not dtype.is_floating_point:
            dtype = dtypes.get_default_dtype()
        b = operand(b, dtype, a.xp)
    else:
        return promote(a, tensor(b, device="cpu"), at_least_float)
    return a if left.dtype is dtype.numpy else cast(a, dtype), b


def single_number_to(x: Tensor, other: Tensor) -> Tensor:
    """Move a CPU tensor of shape () to the device of `other`: it may mix, as a number does."""
    return x.cuda() if other.is_cuda and x.ndim == 0 else x
