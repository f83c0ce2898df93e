"""The rules about shapes. They work on plain tuples of ints and never see a tensor."""

import math
import operator
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

Shape: TypeAlias = tuple[int, ...]
Dims: TypeAlias = int | Sequence[int] | None


class Size(tuple[int, ...]):
    """The shape of a tensor: a tuple that prints its name."""

    __slots__ = ()

    def numel(self) -> int:
        """Return the number of elements in a tensor of this shape."""
        return math.prod(self)

    def __getitem__(self, index: Any) -> Any:
        item = tuple.__getitem__(self, index)
        return Size(item) if type(index) is slice else item

    def __add__(self, other: Any) -> Any:
        return Size(tuple.__add__(self, other))

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


def as_ints(arguments: Sequence[Any]) -> Shape:
    """Return the ints of a call that may be written `f(2, 3)` or `f((2, 3))`."""
    if len(arguments) == 1 and isinstance(arguments[0], (tuple, list)):
        arguments = arguments[0]
    return tuple(map(operator.index, arguments))


def wrap_dim(dim: int, ndim: int) -> int:
    """Return `dim` as a position from 0 to `ndim - 1`, where -1 means the last.

    Raise IndexError if it is out of range. With `ndim` 0, both 0 and -1 give 0.
    """
    count = ndim or 1
    if not -count <= operator.index(dim) < count:
        raise IndexError(
            f"Dimension out of range (expected to be in range of [{-count}, {count - 1}], "
            f"but got {dim})"
        )
    return operator.index(dim) % count


def wrap_dims(dim: Dims, ndim: int) -> Shape:
    """Return the dimensions that a reduction covers, in order. None and () mean all of them."""
    if dim is None:
        return tuple(range(ndim))
    if type(dim) is int and ndim:
        return (wrap_dim(dim, ndim),)
    listed = dim if isinstance(dim, (tuple, list)) else (dim,)
    dims = sorted([wrap_dim(each, ndim) for each in listed])
    if len(set(dims)) != len(dims):
        raise RuntimeError(f"a dimension appears more than once in {dim}")
    return tuple(dims if dims and ndim else range(ndim))


def broadcast_shapes(a: Shape, b: Shape) -> Shape:
    """Return the shape of the result when tensors of shapes `a` and `b` are combined.

    Line the shapes up at their right ends; a missing size counts as 1. Two sizes fit if they
    are equal, or if one of them is 1, and then the result has the other. Raise RuntimeError
    if any two do not fit.

    >>> broadcast_shapes((2, 1, 4), (3, 1))
    (2, 3, 4)
    """
    ### BEGIN SOLUTION
    padded_a = (1,) * (len(b) - len(a)) + a
    padded_b = (1,) * (len(a) - len(b)) + b
    shape = []
    for size_a, size_b in zip(padded_a, padded_b, strict=True):
        if size_a != size_b and 1 not in (size_a, size_b):
            raise RuntimeError(f"shapes {a} and {b} do not broadcast: {size_a} is not {size_b}")
        shape.append(size_b if size_a == 1 else size_a)
    return tuple(shape)
    ### END SOLUTION


def contiguous_strides(shape: Shape) -> Shape:
    """Return the strides of a tensor of this shape that is stored row by row, without gaps.

    The stride of a dimension is how many elements you move in memory when the index in that
    dimension grows by 1. Every size is at least 1. The shape () has the strides ().

    >>> contiguous_strides((2, 3, 4))
    (12, 4, 1)
    """
    ### BEGIN SOLUTION
    strides = []
    step = 1
    for size in reversed(shape):
        strides.append(step)
        step *= size
    return tuple(reversed(strides))
    ### END SOLUTION


def view_shape(numel: int, shape: Shape) -> Shape:
    """Return `shape` with its -1, if it has one, replaced so that it holds `numel` elements.

    Raise RuntimeError if there is more than one -1, if a size is below -1, if the shape cannot
    hold exactly `numel` elements, or if the -1 stands beside a 0 (it could then be anything).

    >>> view_shape(24, (2, -1, 4))
    (2, 3, 4)
    """
    ### BEGIN SOLUTION
    if shape.count(-1) > 1 or any(size < -1 for size in shape):
        raise RuntimeError(f"shape {shape} may have one -1, and no other negative size")
    known = math.prod(size for size in shape if size != -1)
    if -1 not in shape and known == numel:
        return shape
    if -1 not in shape or known == 0 or numel % known != 0:
        raise RuntimeError(f"shape {shape} is invalid for input of size {numel}")
    return tuple(numel // known if size == -1 else size for size in shape)
    ### END SOLUTION


def squeeze_shape(shape: Shape, dim: int | None) -> Shape:
    """Return `shape` without dimension `dim` if its size is 1, and unchanged if it is not.

    With `dim` None, drop every size of 1. A negative `dim` counts from the end, and one out of
    range raises IndexError: `wrap_dim(dim, ndim)` does both.

    >>> squeeze_shape((1, 3, 1), -1)
    (1, 3)
    """
    ### BEGIN SOLUTION
    if dim is None:
        return tuple(size for size in shape if size != 1)
    dim = wrap_dim(dim, len(shape))
    return tuple(size for position, size in enumerate(shape) if position != dim or size != 1)
    ### END SOLUTION


def unsqueeze_shape(shape: Shape, dim: int) -> Shape:
    """Return `shape` with a new size of 1, which is dimension `dim` of the result.

    A negative `dim` counts from the end of the result. One out of range raises IndexError.

    >>> unsqueeze_shape((2, 3), -1)
    (2, 3, 1)
    """
    ### BEGIN SOLUTION
    dim = wrap_dim(dim, len(shape) + 1)
    before, after = shape[:dim], shape[dim:]
    return (*before, 1, *after)
    ### END SOLUTION


def matmul_shape(a: Shape, b: Shape) -> Shape:
    """Return the shape of the matrix product of tensors of shapes `a` and `b`.

    The last two dimensions are the matrices: (n, k) times (k, m) gives (n, m). Any dimensions
    before them are batches, which broadcast. A vector on the left acts as one row, a vector on
    the right as one column, and that row or column does not appear in the result.
    Raise RuntimeError if a shape is (), if the two k differ, or if the batches do not broadcast.

    >>> matmul_shape((5, 2, 3), (3,))
    (5, 2)
    """
    ### BEGIN SOLUTION
    if not a or not b:
        raise RuntimeError("both arguments to matmul need at least one dimension")
    inner = b[-2] if len(b) > 1 else b[0]
    if a[-1] != inner:
        raise RuntimeError(f"shapes {a} and {b} cannot be multiplied: {a[-1]} is not {inner}")
    rows = a[-2:-1]
    columns = b[-1:] if len(b) > 1 else ()
    return broadcast_shapes(a[:-2], b[:-2]) + rows + columns
    ### END SOLUTION


def can_view(shape: Shape, strides: Shape, new_shape: Shape) -> bool:
    """Return whether memory laid out with `strides` can be read as `new_shape` without a copy."""
    if 0 in shape:
        return True
    # Wherever the memory has a jump, the new shape must begin a new dimension too.
    starts = {math.prod(new_shape[:dim]) for dim in range(len(new_shape))}
    dims = [dim for dim, size in enumerate(shape) if size > 1]
    return all(
        strides[outer] == strides[inner] * shape[inner] or math.prod(shape[:inner]) in starts
        for outer, inner in pairwise(dims)
    )
