"""Joining tensors, and splitting them."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate, pairwise

from autograd_lib.autograd.function import Function
from autograd_lib.autograd.grad_mode import mode
from autograd_lib.autograd.views import view_origin
from autograd_lib.devices import Array
from autograd_lib.dispatch import accelerated
from autograd_lib.dtypes import promote_types
from autograd_lib.ops.casting import cast, require_same_device
from autograd_lib.ops.indexing import RawIndex, Slice
from autograd_lib.ops.op import Context, Op
from autograd_lib.ops.reshaping import atleast_1d, atleast_2d, atleast_3d, meshgrid
from autograd_lib.shapes import wrap_dim
from autograd_lib.tensors import Tensor

Join = Callable[[Sequence[Tensor]], Tensor]


class Split(Function):
    """Views that share one node, so that their gradients are joined once.

    The gradient of a lone slice is as large as the whole. A loop over n time steps would add up n
    of those, in quadratic time.
    """

    label = "SplitBackward0"

    @staticmethod
    def forward(
        ctx: Context, x: Tensor, indices: Sequence[RawIndex], join: Join
    ) -> tuple[Tensor, ...]:
        ctx.join = join
        return tuple([Slice.apply(x, index=index) for index in indices])

    @staticmethod
    def backward(ctx: Context, *grads: Tensor) -> tuple[Tensor, None, None]:
        return ctx.join(grads), None, None


class Unbind(Split):
    """A `Split` whose parts lose the dimension that was cut."""

    label = "UnbindBackward0"


def cut(x: Tensor, op: type[Split], indices: Sequence[RawIndex], join: Join) -> tuple[Tensor, ...]:
    """Return the view `x[index]` for each of `indices`. `join` must put such parts together."""
    if not (mode.recording and x.requires_grad):
        return tuple([Slice.apply(x, index=index) for index in indices])
    parts = op.apply(x, indices, join)
    for part, index in zip(parts, indices, strict=True):
        part._origin = view_origin(x, Slice, {"index": index})
    return parts


class Cat(Op):
    @staticmethod
    def forward(ctx: Context, *tensors: Tensor, dim: int) -> Array:
        ctx.dim, ctx.sizes = dim, [x.array.shape[dim] for x in tensors]
        return tensors[0].xp.concatenate([x.array for x in tensors], axis=dim)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> tuple[Tensor, ...]:
        return split(grad, ctx.sizes, ctx.dim)


@accelerated
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors end to end along a dimension that they have. All other sizes must match.

    >>> torch.cat([torch.zeros(2, 3), torch.ones(1, 3)]).shape
    torch.Size([3, 3])
    """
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
    return Cat.apply(*parts, dim=dim)


@accelerated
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


def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join vectors end to end, or matrices side by side."""
    parts = [atleast_1d(x) for x in tensors]
    return cat(parts, 1 if parts and parts[0].ndim > 1 else 0)


def vstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join rows or matrices, one below the other."""
    return cat([atleast_2d(x) for x in tensors], 0)


def dstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join tensors along the third dimension, as the colours of a picture are."""
    return cat([atleast_3d(x) for x in tensors], 2)


def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    """Join matrices side by side. A vector counts as a column."""
    return cat([x if x.ndim > 1 else atleast_2d(x).t() for x in tensors], 1)


def tensor_split(
    x: Tensor, indices_or_sections: int | Sequence[int] | Tensor, dim: int = 0
) -> tuple[Tensor, ...]:
    """Cut `x` at the listed indices, or into that many views of nearly the same size."""
    cuts = indices_or_sections
    cuts = cuts.tolist() if isinstance(cuts, Tensor) else cuts
    if x.ndim == 0 or (isinstance(cuts, int) and cuts <= 0):
        raise RuntimeError(f"cannot cut a tensor of shape {x.shape} into {cuts} parts")
    if isinstance(cuts, int):
        size, longer = divmod(x.size(dim), cuts)
        cuts = [part * size + min(part, longer) for part in range(1, cuts)]
    before = (slice(None),) * wrap_dim(dim, x.ndim)
    return tuple(x[(*before, slice(*ends))] for ends in pairwise([0, *cuts, None]))


def hsplit(x: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """Undo `hstack`: cut at the listed columns, or into that many equal views."""
    return _split_evenly(x, indices_or_sections, 1 if x.ndim > 1 else 0)


def vsplit(x: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """Undo `vstack`: cut at the listed rows, or into that many equal views."""
    if x.ndim < 2:
        raise RuntimeError(f"vsplit() needs at least 2 dimensions, but got shape {x.shape}")
    return _split_evenly(x, indices_or_sections, 0)


def _split_evenly(x: Tensor, cuts: int | Sequence[int], dim: int) -> tuple[Tensor, ...]:
    parts = tensor_split(x, cuts, dim)
    if isinstance(cuts, int) and x.size(dim) % cuts:
        raise RuntimeError(f"a size of {x.size(dim)} is not divisible by {cuts}")
    return parts


def cartesian_prod(*tensors: Tensor) -> Tensor:
    """Return a row for each way to choose one element from every vector."""
    columns = [grid.flatten() for grid in meshgrid(*tensors)]
    return stack(columns, 1) if len(columns) > 1 else columns[0]
