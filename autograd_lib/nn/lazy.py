"""Layers that take the size of their input from the first one that they see."""

from typing import Any

from autograd_lib.nn.batchnorm import BatchNorm1d, BatchNorm2d, _BatchNorm
from autograd_lib.nn.conv import Conv1d, Conv2d, _Conv
from autograd_lib.nn.linear import Linear
from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter, UninitializedParameter
from autograd_lib.shapes import Shape
from autograd_lib.tensors import Tensor


class _Lazy(Module):
    """Takes a layer's arguments without the first, and turns into that layer once it is known."""

    cls_to_become: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, *args, **kwargs)  # type: ignore[call-arg]
        for parameter in self.parameters():
            parameter.data = parameter.new_empty(0)
            parameter.__class__ = UninitializedParameter

    def reset_parameters(self) -> None:
        """There is nothing to draw yet."""

    def forward(self, input: Tensor) -> Tensor:
        self._size_from_input(input)
        return self.forward(input)  # By now it is the plain layer's.

    def _size_from_input(self, input: Tensor) -> None:
        raise NotImplementedError

    def _become(self, **shapes: Shape) -> None:
        """Each parameter stays the same object, since an optimizer may already hold it."""
        for name, shape in shapes.items():
            if (tensor := getattr(self, name)) is not None:
                tensor.data = tensor.new_empty(shape)
                if isinstance(tensor, UninitializedParameter):
                    tensor.__class__ = Parameter  # type: ignore[assignment]
        self.__class__ = self.cls_to_become
        self.reset_parameters()


class LazyLinear(_Lazy, Linear):
    """A `Linear` without `in_features`: `LazyLinear(out_features, ...)`."""

    cls_to_become = Linear

    def _size_from_input(self, input: Tensor) -> None:
        self.in_features = input.shape[-1]
        self._become(weight=(self.out_features, self.in_features), bias=(self.out_features,))

    def _size_from_saved(self, saved: Tensor) -> None:
        if saved.ndim == 2:
            self._size_from_input(saved)


class _LazyConv(_Lazy, _Conv):
    def _size_from_input(self, input: Tensor) -> None:
        if input.ndim - self._dims not in (1, 2):
            raise RuntimeError(f"{type(self).__name__} cannot take an input of shape {input.shape}")
        self._set_channels(input.shape[-self._dims - 1])

    def _size_from_saved(self, saved: Tensor) -> None:
        if saved.ndim == self._dims + 2:
            self._set_channels(saved.shape[1] * self.groups)

    def _set_channels(self, channels: int) -> None:
        if channels % self.groups:
            raise ValueError("in_channels must be divisible by groups")
        self.in_channels = channels
        shape = (self.out_channels, channels // self.groups, *self.kernel_size)
        self._become(weight=shape, bias=shape[:1])


class LazyConv1d(_LazyConv, Conv1d):
    """A `Conv1d` without `in_channels`: `LazyConv1d(out_channels, kernel_size, ...)`."""

    cls_to_become = Conv1d


class LazyConv2d(_LazyConv, Conv2d):
    """A `Conv2d` without `in_channels`: `LazyConv2d(out_channels, kernel_size, ...)`."""

    cls_to_become = Conv2d


class _LazyBatchNorm(_Lazy, _BatchNorm):
    def _size_from_input(self, input: Tensor) -> None:
        self.num_features = input.shape[1]
        shape = (self.num_features,)
        self._become(weight=shape, bias=shape, running_mean=shape, running_var=shape)

    def _size_from_saved(self, saved: Tensor) -> None:
        if saved.ndim == 1 and len(saved):
            self._size_from_input(saved[None])


class LazyBatchNorm1d(_LazyBatchNorm, BatchNorm1d):
    """A `BatchNorm1d` without `num_features`."""

    cls_to_become = BatchNorm1d


class LazyBatchNorm2d(_LazyBatchNorm, BatchNorm2d):
    """A `BatchNorm2d` without `num_features`."""

    cls_to_become = BatchNorm2d
