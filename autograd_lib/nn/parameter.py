"""The kind of tensor that a module trains."""

from __future__ import annotations

from autograd_lib.creation import empty
from autograd_lib.shapes import Size
from autograd_lib.tensors import Tensor


class Parameter(Tensor):
    """A leaf tensor that a Module registers when it is assigned as an attribute."""

    def __init__(self, data: Tensor | None = None, requires_grad: bool = True) -> None:
        if not isinstance(data, Tensor | None):
            raise TypeError(f"a Parameter is made from a Tensor, not {type(data).__name__}")
        super().__init__(empty(0) if data is None else data)
        self.requires_grad = requires_grad

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


class UninitializedParameter(Parameter):
    """A parameter of a lazy layer that has seen no input: it has a dtype and a device, no shape."""

    @property
    def shape(self) -> Size:
        raise RuntimeError("this parameter has no shape yet: call its lazy layer on an input first")

    @property
    def data(self) -> Tensor:
        return self

    @data.setter
    def data(self, value: Tensor) -> None:
        Parameter.__init__(self, value, self.requires_grad)

    def __repr__(self) -> str:
        return "<UninitializedParameter>"
