"""Questions about the GPU, and constructors of tensors that live there."""

from autograd_lib import devices, dtypes, random
from autograd_lib.kernels.running import simulate_kernels
from autograd_lib.typed import TensorType

__all__ = [
    "BoolTensor",
    "ByteTensor",
    "DoubleTensor",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "current_device",
    "device_count",
    "empty_cache",
    "get_device_name",
    "is_available",
    "manual_seed",
    "manual_seed_all",
    "simulate_kernels",
    "synchronize",
]


def is_available() -> bool:
    """Return whether CuPy, an NVIDIA driver and a GPU are all there."""
    return devices.find_cupy()[0] is not None


def device_count() -> int:
    """Return the number of GPUs. Tensors use the first."""
    return devices.require_cupy().cuda.runtime.getDeviceCount() if is_available() else 0


def current_device() -> int:
    """Return the index of the GPU in use, which is always 0."""
    devices.require_cupy()
    return 0


def manual_seed(seed: int) -> None:
    """If there is a GPU, seed the default generator, which serves every device."""
    if is_available():
        random.manual_seed(seed)


manual_seed_all = manual_seed


def empty_cache() -> None:
    """Give the driver back the GPU memory that no tensor uses."""
    if is_available():
        devices.require_cupy().get_default_memory_pool().free_all_blocks()


def get_device_name(device: devices.DeviceLike = None) -> str:
    """Return the name of the GPU."""
    if device is not None and devices.array_module(device) is not devices.require_cupy():
        raise ValueError(f"Expected a cuda device, but got: {device}")
    return devices.require_cupy().cuda.runtime.getDeviceProperties(0)["name"].decode()


def synchronize() -> None:
    """Wait until the GPU has finished all the work that it was given."""
    devices.require_cupy().cuda.runtime.deviceSynchronize()
    devices.settle()


BoolTensor = TensorType(dtypes.bool_, "cuda")
ByteTensor = TensorType(dtypes.uint8, "cuda")
IntTensor = TensorType(dtypes.int32, "cuda")
LongTensor = TensorType(dtypes.int64, "cuda")
HalfTensor = TensorType(dtypes.float16, "cuda")
FloatTensor = TensorType(dtypes.float32, "cuda")
DoubleTensor = TensorType(dtypes.float64, "cuda")
