"""Functions that make new tensors."""

import math
import sys
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import numpy as np

from autograd_lib import dtypes
from autograd_lib.devices import Array, DeviceLike, array_module, get_default_device, move, quietly
from autograd_lib.shapes import Shape, as_ints
from autograd_lib.tensors import Number, Tensor, wrap


class Options(TypedDict, total=False):
    """The keyword arguments that every constructor takes."""

    dtype: dtypes.dtype | None
    device: DeviceLike
    requires_grad: bool


def new_leaf(
    array: Array,
    default: dtypes.dtype,
    *,
    dtype: dtypes.dtype | None = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
) -> Tensor:
    """Make a tensor from an array that nothing else uses, with the caller's options."""
    array = quietly(array.astype, dtypes.checked_dtype(dtype, default).numpy, order="C", copy=False)
    return wrap(move(array, _module_for(device))).requires_grad_(requires_grad)


def _module_for(device: DeviceLike) -> Any:
    return array_module(get_default_device() if device is None else device)


def checked_size(size: Sequence[Any]) -> Shape:
    """Return the shape that a constructor was asked for."""
    shape = as_ints(size)
    if shape and min(shape) < 0:
        raise RuntimeError(f"Trying to create a tensor with a negative dimension: {shape}")
    return shape


def like(x: Tensor, options: Options) -> Options:
    """Return `options`, with the dtype and device of `x` where they name none."""
    dtype, device = options.get("dtype"), options.get("device")
    return {**options, "dtype": dtype or x.dtype, "device": x.device if device is None else device}


def tensor(data: Any, **options: Unpack[Options]) -> Tensor:
    """Copy a number, nested lists, an array or a tensor into a new tensor.

    Python floats become float32, ints int64. An array or a tensor keeps its dtype and device.
    """
    if _is_cupy_array(data):
        data = _sharing(data.copy())
    if isinstance(data, Tensor):
        return new_leaf(data.array.copy(), data.dtype, **like(data, options))
    found: set[np.dtype] = set()
    array = np.array(_host_data(data, found))
    kinds = {each.kind for each in found}
    if not kinds <= set("biuf") or array.dtype.kind not in "biuf":
        raise TypeError(f"a tensor holds real numbers, but the data has dtype {array.dtype}")
    default = options.get("dtype")
    if default is None:
        floats = [each for each in found if each.kind == "f"]
        default = dtypes.from_numpy_dtype(
            np.result_type(*(floats or found or [dtypes.get_default_dtype().numpy]))
        )
    elif not isinstance(data, (np.ndarray, np.generic)) and array.size:
        _require_fit(array.min().item(), array.max().item(), dtypes.checked_dtype(default, default))
    return new_leaf(array, default, **options)


def _require_fit(smallest: Number, largest: Number, dtype: dtypes.dtype) -> None:
    """Refuse numbers written for an integer dtype that cannot hold them. uint8 takes -1 as 255."""
    if dtype.category == dtypes.INTEGER:
        limit = np.iinfo(dtype.numpy).max + 1
        if not (-limit <= smallest and largest < limit):
            raise RuntimeError(f"value cannot be converted to type {dtype} without overflow")


def _host_data(data: Any, found: set[np.dtype]) -> Any:
    """Return nested `data` as NumPy can read it, and add the dtypes of its numbers to `found`."""
    if isinstance(data, (list, tuple, range)):
        samples = {type(item): item for item in data}
        if samples.keys() <= {bool, int, float}:
            found.update(dtypes.dtype_of_number(item).numpy for item in samples.values())
            return data
        return [_host_data(item, found) for item in data]
    if isinstance(data, Tensor):
        data = move(data.array, np)
    elif _is_cupy_array(data):
        data = move(data, np)
    is_numpy = isinstance(data, (np.ndarray, np.generic))
    found.add(data.dtype if is_numpy else dtypes.dtype_of_number(data).numpy)
    return data


def from_numpy(array: np.ndarray) -> Tensor:
    """Return a tensor that shares the memory of `array`: a change to one shows in the other."""
    if not isinstance(array, np.ndarray):
        raise TypeError(f"expected np.ndarray (got {type(array).__name__})")
    return _sharing(array.view(np.ndarray))


def _is_cupy_array(data: Any) -> bool:
    """There can be none before CuPy is imported, so this never imports it."""
    return isinstance(data, getattr(sys.modules.get("cupy"), "ndarray", ()))


def _sharing(array: Array) -> Tensor:
    dtypes.from_numpy_dtype(array.dtype)
    if any(stride < 0 for stride in array.strides):
        raise ValueError("a tensor cannot share an array with negative strides: use array.copy()")
    return wrap(array)


def as_tensor(data: Any, dtype: dtypes.dtype | None = None, device: DeviceLike = None) -> Tensor:
    """Like `tensor`, but without a copy if `data` is a suitable array or tensor already."""
    if device is None and get_default_device().type != "cpu":
        device = get_default_device()
    if isinstance(data, np.ndarray):
        data = from_numpy(data)
    elif _is_cupy_array(data):
        data = _sharing(data.view())
    if isinstance(data, Tensor):
        return data.to(device=device, dtype=dtype)
    return tensor(data, dtype=dtype, device=device)


def is_tensor(value: object) -> bool:
    """Return whether `value` is a tensor."""
    return isinstance(value, Tensor)


def is_floating_point(x: Tensor) -> bool:
    """Return whether `x` holds floats."""
    return x.dtype.is_floating_point


def numel(x: Tensor) -> int:
    """Return the number of elements."""
    return x.array.size


def full(size: Sequence[int], fill_value: Number | Tensor, **options: Unpack[Options]) -> Tensor:
    """Return a tensor of shape `size` in which every element is `fill_value`."""
    value = fill_value.item() if isinstance(fill_value, Tensor) else fill_value
    dtype = dtypes.checked_dtype(options.get("dtype"), dtypes.dtype_of_number(value))
    xp = _module_for(options.get("device"))
    _require_fit(value, value, dtype)
    if dtype is dtypes.uint8:
        value %= 256
    return new_leaf(quietly(xp.full, checked_size(size), value, dtype.numpy), dtype, **options)


def zeros(*size: Any, **options: Unpack[Options]) -> Tensor:
    """Return a tensor of zeros: `zeros(2, 3)` or `zeros((2, 3))`."""
    return full(size, 0.0, **options)


def ones(*size: Any, **options: Unpack[Options]) -> Tensor:
    """Return a tensor of ones."""
    return full(size, 1.0, **options)


def empty(*size: Any, **options: Unpack[Options]) -> Tensor:
    """Return a tensor that is meant to be filled later. Do not rely on its values."""
    dtype = dtypes.checked_dtype(options.get("dtype"), dtypes.get_default_dtype())
    # The system supplies the pages of `zeros` only when they are used, which `full` does at once.
    array = _module_for(options.get("device")).zeros(checked_size(size), dtype.numpy)
    return new_leaf(array, dtype, **options)


def full_like(x: Tensor, fill_value: Number | Tensor, **options: Unpack[Options]) -> Tensor:
    """Return a tensor with the shape, dtype and device of `x`, filled with `fill_value`."""
    return full(x.array.shape, fill_value, **like(x, options))


def zeros_like(x: Tensor, **options: Unpack[Options]) -> Tensor:
    """Return zeros with the shape, dtype and device of `x`."""
    return full_like(x, 0, **options)


def ones_like(x: Tensor, **options: Unpack[Options]) -> Tensor:
    """Return ones with the shape, dtype and device of `x`."""
    return full_like(x, 1, **options)


def empty_like(x: Tensor, **options: Unpack[Options]) -> Tensor:
    """Return a tensor like `x` that is meant to be filled later."""
    return zeros_like(x, **options)


def arange(
    start: Number = 0, end: Number | None = None, step: Number = 1, **options: Unpack[Options]
) -> Tensor:
    """Return start, start + step, ... up to but without `end`. `arange(n)` starts at 0."""
    bounds = (0, start, step) if end is None else (start, end, step)
    start, end, step = (each.item() if isinstance(each, Tensor) else each for each in bounds)
    if step == 0 or (end - start) * step < 0:
        raise RuntimeError(f"a step of {step} does not lead from {start} to {end}")
    xp = _module_for(options.get("device"))
    values = start + step * xp.arange(math.ceil((end - start) / step))
    return new_leaf(values, dtypes.dtype_of_number(start + end + step), **options)


def linspace(start: Number, end: Number, steps: int, **options: Unpack[Options]) -> Tensor:
    """Return `steps` evenly spaced numbers from `start` to `end`, both included."""
    (steps,) = checked_size([steps])
    return new_leaf(
        np.linspace(float(start), float(end), steps), dtypes.get_default_dtype(), **options
    )


def logspace(
    start: Number, end: Number, steps: int, base: float = 10.0, **options: Unpack[Options]
) -> Tensor:
    """Return `base` to the power of each of `steps` evenly spaced numbers."""
    exponents = linspace(start, end, steps, dtype=dtypes.float64).array
    return new_leaf(quietly(np.power, base, exponents), dtypes.get_default_dtype(), **options)


def eye(n: int, m: int | None = None, **options: Unpack[Options]) -> Tensor:
    """Return an n by m matrix with ones on the diagonal and zeros elsewhere."""
    rows, columns = checked_size([n, n if m is None else m])
    xp = _module_for(options.get("device"))
    return new_leaf(xp.eye(rows, columns), dtypes.get_default_dtype(), **options)
