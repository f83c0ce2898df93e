"""`FloatTensor`, `LongTensor` and their kin: constructors with a fixed dtype and device."""

from typing import Any

from autograd_lib import creation, dtypes
from autograd_lib.shapes import Size
from autograd_lib.tensors import Tensor

_PREFIXES = {
    "bool": "Bool",
    "uint8": "Byte",
    "int8": "Char",
    "int16": "Short",
    "int32": "Int",
    "int64": "Long",
    "float16": "Half",
    "float32": "Float",
    "float64": "Double",
}


class TensorType:
    """Called with data, it copies the data. Called with sizes, it makes a tensor of that shape."""

    def __init__(self, dtype: dtypes.dtype, device: str) -> None:
        self.dtype = dtype
        self.device = device

    def __call__(self, *args: Any) -> Tensor:
        if len(args) == 1 and not hasattr(args[0], "__len__"):
            return creation.zeros(args, dtype=self.dtype, device=self.device)
        if len(args) == 1 and not isinstance(args[0], Size):
            return creation.tensor(args[0], dtype=self.dtype, device=self.device)
        return creation.zeros(*(args or (0,)), dtype=self.dtype, device=self.device)

    def __instancecheck__(self, x: object) -> bool:
        return isinstance(x, Tensor) and x.dtype is self.dtype and x.device.type == self.device

    def __repr__(self) -> str:
        module = "autograd_lib.cuda" if self.device == "cuda" else "autograd_lib"
        return f"{module}.{_PREFIXES[self.dtype.name]}Tensor"


BoolTensor = TensorType(dtypes.bool_, "cpu")
ByteTensor = TensorType(dtypes.uint8, "cpu")
CharTensor = TensorType(dtypes.int8, "cpu")
ShortTensor = TensorType(dtypes.int16, "cpu")
IntTensor = TensorType(dtypes.int32, "cpu")
LongTensor = TensorType(dtypes.int64, "cpu")
HalfTensor = TensorType(dtypes.float16, "cpu")
FloatTensor = TensorType(dtypes.float32, "cpu")
DoubleTensor = TensorType(dtypes.float64, "cpu")
