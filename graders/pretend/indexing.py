"""CuPy wraps an index array that is out of range, where NumPy raises."""

from typing import Any

import numpy as np


def is_mask(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.dtype.kind == "b"


def wrapped(items: list[Any], shape: tuple[int, ...]) -> tuple[Any, ...]:
    """The items of a NumPy index, with each array of positions brought into range."""
    used = [
        item.ndim if is_mask(item) else int(item is not None and item is not ...) for item in items
    ]
    result, dim = [], 0
    for item, count in zip(items, used, strict=True):
        if isinstance(item, np.ndarray) and not is_mask(item) and dim < len(shape) and shape[dim]:
            item = np.asarray(item.astype(np.int64, casting="same_kind") % shape[dim])
        result.append(item)
        dim += len(shape) - sum(used) if item is ... else count
    return tuple(result)
