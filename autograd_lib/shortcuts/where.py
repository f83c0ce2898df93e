"""A large `where` on the CPU, with no branch at each element."""

from typing import Any

import numpy as np

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path
from autograd_lib.ops import comparisons
from autograd_lib.ops.broadcasting import result_shape
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Tensor


class WhereByBits(comparisons.Where):
    label = "WhereBackward0"

    @staticmethod
    def forward(ctx: Context, condition: Tensor, a: Tensor, b: Tensor) -> Array:
        ctx.save_for_backward(condition)
        ctx.shapes = a.array.shape, b.array.shape
        result_shape(condition.array.shape, result_shape(*ctx.shapes))
        return _choose_bits(condition.array, a.array, b.array)


@fast_path(comparisons._choose, bypasses=[comparisons.Where.forward])
def large_where(condition: Tensor, a: Tensor, b: Tensor) -> Any:
    if condition.array.size > 4096 and a.xp is np and a.array.dtype.kind == "f":
        return WhereByBits.apply(condition, a, b)
    return NotImplemented


def _choose_bits(condition: Array, a: Array, b: Array) -> Array:
    """NumPy's `where` branches at each element, which is slow on a mask as random as ReLU's.

    This works on the numbers' bits instead: `b ^ (a ^ b)` is `a`, and `b ^ 0` is `b`.
    """
    a_bits, b_bits = a.view(f"i{a.itemsize}"), b.view(f"i{b.itemsize}")
    if a.ndim == 0 and a_bits == 0:
        return (b_bits * ~condition).view(a.dtype)
    if b.ndim == 0 and b_bits == 0:
        return (a_bits * condition).view(a.dtype)
    chosen = (a_bits ^ b_bits) * condition
    chosen ^= b_bits
    return chosen.view(a.dtype)
