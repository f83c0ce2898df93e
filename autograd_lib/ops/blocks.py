"""NumPy's ways of joining and cutting, made of `cat` and slices."""

from collections.abc import Sequence
from itertools import pairwise

from autograd_lib.ops.arranging import atleast_1d, atleast_2d, atleast_3d
from autograd_lib.ops.joining import cat
from autograd_lib.shapes import wrap_dim
from autograd_lib.tensors import Tensor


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
