"""Stacking the samples of a batch. They need no view each: NumPy copies them all at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from autograd_lib import shapes
from autograd_lib.autograd.views import is_data
from autograd_lib.dispatch import fast_path
from autograd_lib.ops.joining import cat, stack
from autograd_lib.ops.reshaping import unsqueeze
from autograd_lib.tensors import Tensor, wrap


@fast_path(stack, bypasses=[cat, unsqueeze, shapes.unsqueeze_shape])
def stack_samples(tensors: Sequence[Tensor], dim: int = 0) -> Any:
    if type(dim) is int and dim == 0 and _are_samples(tensors):
        return wrap(np.array([x.array for x in tensors], order="C"))
    return NotImplemented


@fast_path(cat)
def cat_samples(tensors: Sequence[Tensor], dim: int = 0) -> Any:
    if type(dim) is int and dim == 0 and _are_samples(tensors) and tensors[0].array.ndim:
        return wrap(np.ascontiguousarray(np.concatenate([x.array for x in tensors])))
    return NotImplemented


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
