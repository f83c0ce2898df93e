"""Changing a tensor in place: `mul_`, `+=`, `copy_`, `x[index] = value` and their kin."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.views import record_write
from autograd_lib.creation import tensor
from autograd_lib.devices import QUIET, Array, move, quietly
from autograd_lib.dispatch import accelerated
from autograd_lib.dtypes import dtype_of_number
from autograd_lib.ops.broadcasting import require_expandable, summed_to
from autograd_lib.ops.casting import cast, clone, constant, require_same_device
from autograd_lib.ops.indexing import parse_index, put_at, view_at
from autograd_lib.ops.op import Context, Op
from autograd_lib.tensors import Number, Operand, Tensor


def write_in_place(target: Tensor, result: Tensor) -> None:
    """Finish an in-place op: put the numbers of `result` into the memory that `target` has.

    `x.mul_(y)` computes `x * y` and then calls this, as do `add_`, `+=` and their kin.
    `target.array` must stay the same array, so that all views of it see the change.
    Raise RuntimeError, and change nothing, if the two shapes differ, or if the dtype of `result`
    has a higher `category` than that of `target` (floats do not fit into integers).
    """
    ### BEGIN SOLUTION
    if result.shape != target.shape:
        raise RuntimeError(f"a result of {result.shape} does not fit a tensor of {target.shape}")
    if result.dtype.category > target.dtype.category:
        raise RuntimeError(f"result type {result.dtype} can't be cast to {target.dtype}")
    target.array[...] = result.array
    ### END SOLUTION


@accelerated
def in_place(op: Callable[..., Tensor], target: Tensor, *args: Any, **options: Any) -> Tensor:
    """Compute `op(target, *args)`, store the result in `target`, and keep the graph right."""
    operands: Any = (target, *args)
    recorded = prepare_write(*operands)
    if recorded:
        # The op may save its operands for backward, so give it copies of what is about to change.
        operands = [
            clone(x) if isinstance(x, Tensor) and x._writes is target._writes else x
            for x in operands
        ]
    result = op(*operands, **options)
    if result.xp is not target.xp:
        require_same_device((target, result))
    QUIET.copy().run(write_in_place, target, result)
    target._writes[0] += 1
    if recorded:
        result = cast(result, target.dtype)
        # A comparison has no history, but it must still cut off that of the old values.
        record_write(target, result if result.requires_grad else Copy.apply(target, result))
    return target


class Copy(Op):
    label = "CopyBackwards"

    @staticmethod
    def forward(ctx: Context, target: Tensor, source: Tensor) -> Array:
        ctx.source_shape = source.array.shape
        return target.array

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, Tensor | None]:
        needs_source = ctx.needs_input_grad[1]
        grad_source = summed_to(grad, ctx.source_shape) if needs_source else None
        return grad.new_zeros(grad.shape), grad_source


def copy_(x: Tensor, src: Operand) -> Tensor:
    """Overwrite `x` with `src`, which is broadcast, cast and moved as needed."""
    source = _as_values(x, src)
    require_expandable(source.array.shape, x.array.shape)
    if prepare_write(x, source):
        record_write(x, Copy.apply(x, source.to(x)))
    quietly(_assign, x, ..., source)
    return x


def fill_(x: Tensor, value: Number | Tensor) -> Tensor:
    """Set every element of `x` to one number."""
    source = _as_values(x, value)
    require_expandable(source.array.shape, ())
    return copy_(x, source)


def reshape_in_place(op: Callable[..., Tensor], x: Tensor, *args: Any) -> Tensor:
    """Give `x` itself the shape of its view `op(x, *args)`, as `unsqueeze_` does."""
    recorded = x.requires_grad and prepare_write(x)
    view, is_view = op(x, *args), x._origin is not None
    x.array, x._accumulator = view.array, None
    x._origin = view._origin if is_view else None
    x._writes[0] += 1
    if recorded and view._grad_fn is not None:
        view._grad_fn._attach(x)
    return x


def setitem(x: Tensor, index: Any, value: Any) -> None:
    """Do `x[index] = value`."""
    basic, arrays = parse_index(x, index)
    target, values = view_at(x, basic), _as_values(x, value)
    shape = target.array.shape if arrays is None else target.array[arrays].shape
    while values.ndim > len(shape) and len(values) == 1:
        values = values[0]
    if arrays is None:
        copy_(target, values)
        return
    require_expandable(values.array.shape, shape)
    if prepare_write(target, values):
        record_write(target, put_at(target, arrays, values.to(target)))
    quietly(_assign, target, arrays, values)


def _assign(x: Tensor, index: Any, values: Tensor) -> None:
    # astype copies, which matters if the values overlap the places they go to.
    x.array[index] = move(values.array.astype(x.array.dtype), x.xp)
    x._writes[0] += 1


def _as_values(x: Tensor, value: Any) -> Tensor:
    if isinstance(value, Tensor):
        return value
    if isinstance(value, (np.ndarray, list, tuple)):
        return tensor(value, dtype=x.dtype, device="cpu")
    dtype_of_number(value)
    return constant(value, x.dtype, x.xp)


def prepare_write(target: Tensor, *sources: Any) -> bool:
    """Refuse a write that is not allowed. Return whether it has to be recorded in the graph."""
    array = target.array
    repeats = 0 in array.strides and any(
        step == 0 and size > 1 for step, size in zip(array.strides, array.shape, strict=True)
    )
    if array.size and (repeats or (target.xp is np and not array.flags.writeable)):
        raise RuntimeError("cannot write to an expanded or read-only tensor: clone() it first")
    if not mode.recording or array.dtype.kind != "f":
        return False
    base = target if target._origin is None else target._origin.base
    if base.requires_grad and base.is_leaf:
        raise RuntimeError(
            f"{'a' if base is target else 'a view of a'} leaf Variable that requires grad is being "
            "used in an in-place operation. To update a weight, do it under no_grad()."
        )
    return any(isinstance(x, Tensor) and x.requires_grad for x in (base, target, *sources))
