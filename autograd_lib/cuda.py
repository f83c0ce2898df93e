"""Questions about the GPU, and constructors of tensors that live there."""

from autograd_lib import devices, dtypes
from autograd_lib.typed import TensorType

__all__ = [
    "BoolTensor",
    "ByteTensor",
    "DoubleTensor",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "device_count",
    "get_device_name",
    "is_available",
    "synchronize",
]


def is_available() -> bool:
    """Return whether CuPy, an NVIDIA driver and a GPU are all there."""
    return devices.find_cupy()[0] is not None


def device_count() -> int:
    """Return the number of GPUs. Tensors use the first."""
    return devices.require_cupy().cuda.runtime.getDeviceCount() if is_available() else 0


def get_device_name() -> str:
    """Return the name of the GPU."""
    return devices.require_cupy().cuda.runtime.getDeviceProperties(0)["name"].decode()


def synchronize() -> None:
    """Wait until the GPU has finished all the work that it was given."""
    devices.require_cupy().cuda.runtime.deviceSynchronize()


BoolTensor = TensorType(dtypes.bool_, "cuda")
ByteTensor = TensorType(dtypes.uint8, "cuda")
IntTensor = TensorType(dtypes.int32, "cuda")
LongTensor = TensorType(dtypes.int64, "cuda")
HalfTensor = TensorType(dtypes.float16, "cuda")
FloatTensor = TensorType(dtypes.float32, "cuda")
DoubleTensor = TensorType(dtypes.float64, "cuda")
