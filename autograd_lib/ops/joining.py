"""Joining tensors, and cutting them apart."""

import operator
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise

import numpy as np

from autograd_lib._swaps import references_run
from autograd_lib.autograd.views import is_data
from autograd_lib.devices import Array
from autograd_lib.dtypes import promote_types
from autograd_lib.ops.casting import cast, require_same_device
from autograd_lib.ops.cutting import Split, Unbind, cut
from autograd_lib.ops.op import Context, Op
from autograd_lib.shapes import wrap_dim
from autograd_lib.tensors import Tensor, wrap

_STACK_PIECES = frozenset(["tensors-stack", "tensors-squeeze"])


class Cat(Op):
    @staticmethod
    def forward(ctx: Context, *tensors: Tensor, dim: int) -> Array:
        ctx.dim, ctx.sizes = dim, [x.array.shape[dim] for x in tensors]
        return tensors[0].xp.concatenate([x.array for x in tensors], axis=dim)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, ...]:
        return split(grad, ctx.sizes, ctx.dim)


def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors end to end along a dimension that they have. All other sizes must match."""
    if not isinstance(tensors, (tuple, list)):
        raise TypeError(f"cat() needs a list or tuple of tensors, not {type(tensors).__name__}")
    if not tensors:
        raise ValueError("cat() needs at least one tensor")
    require_same_device(tensors)
    # As in PyTorch, an empty vector joins anything: loops often start from `tensor([])`.
    parts = [x for x in tensors if x.array.shape != (0,)] or [tensors[0]]
    if len({x.array.dtype for x in tensors}) > 1:
        dtype = reduce(promote_types, {x.dtype for x in tensors})
        parts = [cast(x, dtype) for x in parts]
    shapes = list({x.array.shape: None for x in parts})
    if () in shapes:
        raise RuntimeError("zero-dimensional tensors cannot be concatenated: use stack()")
    dim = wrap_dim(dim, len(shapes[0]))
    if len({(len(shape), shape[:dim], shape[dim + 1 :]) for shape in shapes}) > 1:
        raise RuntimeError(f"Sizes of tensors must match except in dimension {dim}: got {shapes}")
    if not all(map(is_data, parts)):
        return Cat.apply(*parts, dim=dim)
    xp = parts[0].xp
    return wrap(xp.ascontiguousarray(xp.concatenate([x.array for x in parts], axis=dim)))


def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors of one shape along a new dimension, which is dimension `dim` of the result.

    `dim` may be negative. Raise RuntimeError if there are no tensors, or if their shapes differ.
    Build it from `cat` and `unsqueeze`.
    """
    ### BEGIN SOLUTION
    shapes = {tuple(x.shape) for x in tensors}
    if len(shapes) != 1:
        raise RuntimeError(f"stack() needs tensors of one shape, but got shapes {sorted(shapes)}")
    return cat([x.unsqueeze(dim) for x in tensors], dim)
    ### END SOLUTION


def stack_or_copy(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors of one shape along a new dimension, which is dimension `dim` of the result."""
    # This is `torch.stack`. Samples need no view each: NumPy copies them all at once.
    if type(dim) is int and dim == 0 and references_run(_STACK_PIECES) and _are_samples(tensors):
        return wrap(np.array([x.array for x in tensors], order="C"))
    return stack(tensors, dim)


def _are_samples(tensors: Sequence[Tensor]) -> bool:
    """Whether this is a list or tuple of untracked CPU tensors, all of one shape and dtype."""
    if type(tensors) not in (list, tuple) or not tensors or type(tensors[0]) is not Tensor:
        return False
    shape, dtype = tensors[0].array.shape, tensors[0].array.dtype
    for x in tensors:
        if type(x) is not Tensor or x.xp is not np or not is_data(x):
            return False
        array = x.array
        if array.shape != shape or array.dtype is not dtype:
            return False
    return True


def narrow(x: Tensor, dim: int, start: int, length: int) -> Tensor:
    """Return a view of `length` elements along `dim`, from `start` on."""
    size = _length(x, dim)
    if not -size <= start <= size:
        raise IndexError(f"start {start} is out of range for a dimension of size {size}")
    start = start + size if start < 0 else start
    if not 0 <= length <= size - start:
        raise RuntimeError(f"cannot take {length} elements from {start} on, out of {size}")
    return x[(slice(None),) * wrap_dim(dim, x.ndim) + (slice(start, start + length),)]


def split(
    x: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0
) -> tuple[Tensor, ...]:
    """Cut `x` into views along `dim`: of the listed sizes, or of one size with a shorter last."""
    total = _length(x, dim)
    if isinstance(split_size_or_sections, Sequence):
        sizes = list(split_size_or_sections)
        if sum(sizes) != total or min(sizes, default=0) < 0:
            raise RuntimeError(f"the sizes {sizes} must add up to {total}, and none be negative")
    else:
        size = operator.index(split_size_or_sections)
        if size <= 0 < total:
            raise RuntimeError(f"the size of a part must be positive, but got {size}")
        sizes = [min(size, total - start) for start in range(0, total, size or 1)] or [0]
    before = (slice(None),) * wrap_dim(dim, x.ndim)
    indices = [(*before, slice(*span)) for span in pairwise(accumulate(sizes, initial=0))]
    return cut(x, Split, indices, lambda parts: Cat.apply(*parts, dim=len(before)))


def chunk(x: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut `x` into at most `chunks` views along `dim`, all of one size but for the last."""
    if chunks <= 0:
        raise RuntimeError(f"the number of chunks must be positive, but got {chunks}")
    total = _length(x, dim)
    return split(x, -(-total // chunks) if total else [0] * chunks, dim)


def unbind(x: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """Return a view for each index along `dim`, without that dimension."""
    before = (slice(None),) * wrap_dim(dim, x.ndim)
    indices = [(*before, index, ...) for index in range(x.size(dim))]
    return cut(x, Unbind, indices, lambda parts: stack(parts, dim))


def _length(x: Tensor, dim: int) -> int:
    if x.ndim == 0:
        raise RuntimeError("a zero-dimensional tensor cannot be cut")
    return x.size(dim)
