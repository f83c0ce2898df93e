"""Turning what stands between square brackets into indices that NumPy and CuPy read alike."""

import operator
from typing import Any, TypeAlias

import numpy as np

from autograd_lib.creation import tensor
from autograd_lib.devices import move
from autograd_lib.kernels.ranges import require_in_range
from autograd_lib.tensors import Tensor

RawIndex: TypeAlias = tuple[Any, ...]
ALL = slice(None)


def parse_index(x: Tensor, index: Any) -> tuple[RawIndex | None, RawIndex | None]:
    """Split an index into a basic part, which gives a view, and an array part, which copies.

    The array part applies to the result of the basic part. Either is None if it does nothing.
    """
    if type(index) is int:
        return (index, ...), None
    items = [_item(x, item) for item in (index if isinstance(index, tuple) else (index,))]
    ellipses = [place for place, item in enumerate(items) if item is ...]
    if len(ellipses) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    array_types = np.ndarray, x.xp.ndarray
    if not any(isinstance(item, array_types) for item in items):
        # With an ellipsis, NumPy gives a view even of a single element.
        return tuple(items) if ellipses else (*items, ...), None

    spare = x.ndim - sum(map(_dims_used, items))
    if spare < 0:
        raise IndexError(f"too many indices for tensor of dimension {x.ndim}")
    if ellipses:
        items[ellipses[0] : ellipses[0] + 1] = [ALL] * spare
    basic: list[Any] = []
    arrays: list[Any] = []
    dim = 0
    for item in items:
        if not isinstance(item, array_types):
            basic.append(item)
            arrays += [] if isinstance(item, int) else [ALL]
        elif item.dtype.kind != "b":
            if x.is_cuda:  # NumPy checks this itself. CuPy would wrap around.
                require_in_range(item, -x.shape[dim], x.shape[dim], IndexError)
            basic.append(ALL)
            arrays.append(move(item, x.xp))  # Only now: on the host, the check fails at once.
        else:
            if item.shape != x.shape[dim : dim + item.ndim]:
                raise IndexError(f"a mask of shape {item.shape} does not match {x.shape}")
            basic += [ALL] * item.ndim or [None]
            arrays += x.xp.nonzero(move(item if item.ndim else item.reshape(1), x.xp))
        dim += _dims_used(item)
    _require_broadcastable([item.shape for item in arrays if item is not ALL])
    return None if all(item == ALL for item in basic) else (*basic, ...), tuple(arrays)


def _require_broadcastable(shapes: list[tuple[int, ...]]) -> None:
    if len(shapes) > 1:
        try:
            np.broadcast(*[np.empty(shape, dtype=[]) for shape in shapes])
        except ValueError:
            raise IndexError(f"index tensors of shapes {shapes} do not broadcast") from None


def _dims_used(item: Any) -> int:
    if item is None or item is ...:
        return 0
    return 1 if isinstance(item, (int, slice)) or item.dtype.kind != "b" else item.ndim


def _item(x: Tensor, item: Any) -> Any:
    """Return None, an ellipsis, an int, a slice, or a private array."""
    if item is None or item is ... or type(item) is int:
        return item
    if isinstance(item, slice):
        parts = (item.start, item.stop, item.step)
        start, stop, step = (None if part is None else operator.index(part) for part in parts)
        if step is not None and step <= 0:
            raise ValueError("step must be greater than zero. To reverse a tensor, use flip().")
        return slice(start, stop, step)
    if isinstance(item, (list, tuple, range)):
        item = tensor(item) if len(item) else np.zeros(0, np.int64)
    if isinstance(item, Tensor):
        if item.is_cuda and not x.is_cuda and item.ndim:
            raise RuntimeError("indices should be on the cpu, as the indexed tensor is")
        array = item.array
    else:
        array = np.asarray(item)
    if array.dtype.kind not in "biu":
        raise IndexError("only integers, slices, ..., None, and integer or bool tensors can index")
    is_mask = array.dtype.kind == "b" or (isinstance(item, Tensor) and array.dtype.kind == "u")
    if array.ndim == 0 and not is_mask:
        return int(move(array, np))
    array = array.astype(bool if is_mask else np.int64)
    return array if x.is_cuda else move(array, np)
