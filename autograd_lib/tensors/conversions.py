# mypy: disable-error-code="misc"
"""Methods that turn a tensor into another dtype, device or Python value."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

import autograd_lib as lib
from autograd_lib import devices, dtypes

if TYPE_CHECKING:
    from autograd_lib.creation import Options
    from autograd_lib.devices import DeviceLike
    from autograd_lib.tensors import Number, Tensor


class Conversions:
    __slots__ = ()

    def to(
        self: Tensor,
        *targets: Any,
        device: DeviceLike = None,
        dtype: dtypes.dtype | None = None,
        non_blocking: builtins.bool = False,
        copy: builtins.bool = False,
    ) -> Tensor:
        """Return this tensor on a device, in a dtype, or both. No change needed means no copy.

        `non_blocking` allows a copy to finish later. Here it has always finished on return.

        >>> torch.tensor([1, 2]).to(torch.float64)
        tensor([1., 2.], dtype=torch.float64)
        """
        return lib.ops.casting.to(self, *targets, device=device, dtype=dtype, copy=copy)

    def type(self: Tensor, dtype: Any = None) -> Any:
        """Convert to a dtype or to a type such as `LongTensor`. With no argument, name the type."""
        if dtype is None:
            return repr(lib.typed.TensorType(self.dtype, self.device.type))
        if isinstance(dtype, lib.typed.TensorType):
            return self.to(dtype.device, dtype.dtype)
        return self.to(dtype=dtype)

    def type_as(self: Tensor, other: Tensor) -> Tensor:
        """Return this tensor with the dtype and device of `other`."""
        return self.to(other)

    def cpu(self: Tensor) -> Tensor:
        """Return this tensor if it is on the CPU, and otherwise a copy that is."""
        return self.to("cpu")

    def cuda(
        self: Tensor, device: DeviceLike = None, non_blocking: builtins.bool = False
    ) -> Tensor:
        """Return this tensor if it is on the GPU, and otherwise a copy that is."""
        return self.to("cuda" if device is None else device, non_blocking=non_blocking)

    def is_floating_point(self: Tensor) -> builtins.bool:
        """Return whether the dtype is a float."""
        return self.dtype.is_floating_point

    def element_size(self: Tensor) -> builtins.int:
        """Return the number of bytes in one element."""
        return self.dtype.itemsize

    def item(self: Tensor) -> Any:
        """Return the only element as a Python number.

        >>> torch.tensor([2.5]).item()
        2.5
        """
        if self.array.size != 1:
            raise RuntimeError(f"a Tensor with {self.numel()} elements is not a single number")
        if self.xp is not np:
            devices.settle()
        return self.array.item()

    def tolist(self: Tensor) -> Any:
        """Return the elements as nested lists of Python numbers."""
        return devices.move(self.array, np).tolist()

    def numpy(self: Tensor, *, force: builtins.bool = False) -> np.ndarray:
        """Return a NumPy array that shares this tensor's memory. `force` detaches and moves it."""
        if force:
            return self.detach().cpu().numpy()
        if self.is_cuda:
            raise TypeError("can't convert cuda:0 device type tensor to numpy. Use .cpu() first.")
        if self.requires_grad and lib.is_grad_enabled():
            raise RuntimeError(
                "Can't call numpy() on Tensor that requires grad. Use .detach().numpy() instead."
            )
        return self.array.view()

    def __array__(self: Tensor, dtype: Any = None, copy: builtins.bool | None = None) -> np.ndarray:
        return np.array(self.numpy(), dtype=dtype, copy=copy)

    def __bool__(self: Tensor) -> builtins.bool:
        if self.array.size != 1:
            raise RuntimeError(f"Boolean value of Tensor with {self.numel()} values is ambiguous")
        return builtins.bool(self.item())

    def __float__(self: Tensor) -> builtins.float:
        if self.array.size != 1:
            raise ValueError("only one element tensors can be converted to Python scalars")
        return builtins.float(self.item())

    def __int__(self: Tensor) -> builtins.int:
        if self.array.size != 1:
            raise ValueError("only one element tensors can be converted to Python scalars")
        return builtins.int(self.item())

    def __index__(self: Tensor) -> builtins.int:
        if self.array.size != 1 or self.dtype.is_floating_point:
            raise TypeError("only integer tensors of a single element can be used as an index")
        return builtins.int(self.item())

    def __format__(self: Tensor, spec: str) -> str:
        return format(self.item(), spec) if self.ndim == 0 else object.__format__(self, spec)

    def new(self: Tensor, *args: Any) -> Tensor:
        """Like `FloatTensor(*args)`, but with this tensor's dtype and device."""
        return lib.typed.TensorType(self.dtype, self.device.type)(*args)

    def new_tensor(self: Tensor, data: Any, **options: Unpack[Options]) -> Tensor:
        """Copy `data` into a new tensor, with this tensor's dtype and device."""
        return lib.tensor(data, **lib.creation.like(self, options))

    def new_full(self: Tensor, size: Any, fill_value: Number, **options: Unpack[Options]) -> Tensor:
        """Return `fill_value` in the given shape, with this tensor's dtype and device."""
        return lib.full(size, fill_value, **lib.creation.like(self, options))

    def new_zeros(self: Tensor, *size: Any, **options: Unpack[Options]) -> Tensor:
        """Return zeros of the given shape, with this tensor's dtype and device."""
        return self.new_full(size, 0, **options)

    def new_ones(self: Tensor, *size: Any, **options: Unpack[Options]) -> Tensor:
        """Return ones of the given shape, with this tensor's dtype and device."""
        return self.new_full(size, 1, **options)

    def new_empty(self: Tensor, *size: Any, **options: Unpack[Options]) -> Tensor:
        """Return a tensor to be filled in, with this tensor's dtype and device."""
        return self.new_zeros(*size, **options)

    def bool(self: Tensor) -> Tensor:
        """Return this tensor as bool."""
        return lib.ops.casting.cast(self, dtypes.bool_)

    def byte(self: Tensor) -> Tensor:
        """Return this tensor as uint8."""
        return lib.ops.casting.cast(self, dtypes.uint8)

    def char(self: Tensor) -> Tensor:
        """Return this tensor as int8."""
        return lib.ops.casting.cast(self, dtypes.int8)

    def short(self: Tensor) -> Tensor:
        """Return this tensor as int16."""
        return lib.ops.casting.cast(self, dtypes.int16)

    def int(self: Tensor) -> Tensor:
        """Return this tensor as int32."""
        return lib.ops.casting.cast(self, dtypes.int32)

    def long(self: Tensor) -> Tensor:
        """Return this tensor as int64."""
        return lib.ops.casting.cast(self, dtypes.int64)

    def half(self: Tensor) -> Tensor:
        """Return this tensor as float16."""
        return lib.ops.casting.cast(self, dtypes.float16)

    def float(self: Tensor) -> Tensor:
        """Return this tensor as float32."""
        return lib.ops.casting.cast(self, dtypes.float32)

    def double(self: Tensor) -> Tensor:
        """Return this tensor as float64."""
        return lib.ops.casting.cast(self, dtypes.float64)
