"""Large sums and means. NumPy adds up many short rows slowly: a product with ones is faster."""

import math
from typing import Any

import numpy as np

from autograd_lib import shapes
from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path
from autograd_lib.ops.op import Context, Op
from autograd_lib.ops.reductions import Mean, Sum, mean, reduce_sum
from autograd_lib.shapes import Dims, Shape
from autograd_lib.tensors import Tensor

_LARGE = 16384
_RUN = 4096  # A product that adds up more numbers than this is less exact than NumPy's sum.


class LargeSum(Sum):
    label = "SumBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape, keepdim: bool) -> Array:
        ctx.input_shape, ctx.dims, ctx.keepdim = x.array.shape, dims, keepdim
        return _total(x.array, dims, keepdim)


class LargeMean(Mean):
    label = "MeanBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape, keepdim: bool) -> Array:
        total = LargeSum.forward(ctx, x, dims=dims, keepdim=keepdim)
        ctx.count = x.array.size // total.size
        return total / ctx.count


def _reduced(
    op: type[Op], x: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: Any = None
) -> Any:
    if dim is None or dtype is not None or not isinstance(x, Tensor) or x.array.size < _LARGE:
        return NotImplemented
    array, dims = x.array, shapes.wrap_dims(dim, x.array.ndim)
    if x.xp is not np or array.dtype.char not in "fd" or not array.flags.c_contiguous:
        return NotImplemented
    leading, trailing = dims[-1] == len(dims) - 1, dims[0] == array.ndim - len(dims)
    if leading == trailing or (trailing and math.prod(array.shape[dims[0] :]) > _RUN):
        return NotImplemented
    return op.apply(x, dims=dims, keepdim=keepdim)


@fast_path(reduce_sum, bypasses=[Sum.forward])
def large_sum(*args: Any, **kwargs: Any) -> Any:
    return _reduced(LargeSum, *args, **kwargs)


@fast_path(mean, bypasses=[Mean.forward])
def large_mean(*args: Any, **kwargs: Any) -> Any:
    return _reduced(LargeMean, *args, **kwargs)


def _total(array: Array, dims: Shape, keepdim: bool) -> Array:
    count = math.prod(array.shape[dim] for dim in dims)
    if dims[0] == 0:
        total = _column_totals(array.reshape(count, -1))
    else:
        total = array.reshape(-1, count) @ np.ones(count, array.dtype)
    sizes = [1 if dim in dims else size for dim, size in enumerate(array.shape)]
    return total.reshape(sizes) if keepdim else total.reshape(sizes).squeeze(dims)


def _column_totals(rows: Array) -> Array:
    ones = np.ones(min(len(rows), _RUN), rows.dtype)
    total = ones @ rows[:_RUN]
    for start in range(_RUN, len(rows), _RUN):
        total += ones[: len(rows) - start] @ rows[start : start + _RUN]
    return total
