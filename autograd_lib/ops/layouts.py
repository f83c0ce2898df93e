"""Memory formats: the order in which a tensor's dimensions are stored, whatever its shape says."""

from enum import Enum

from autograd_lib.ops import reshaping
from autograd_lib.tensors import Tensor


class MemoryFormat(Enum):
    contiguous_format = "row by row"
    channels_last = "images (N, C, H, W), stored as (N, H, W, C)"
    preserve_format = "as it is"

    def __repr__(self) -> str:
        return f"torch.{self.name}"

    __str__ = __repr__


contiguous_format, channels_last, preserve_format = MemoryFormat


def is_stored_as(x: Tensor, memory_format: MemoryFormat) -> bool:
    """Return whether `x` is stored in that order, without gaps."""
    if not isinstance(memory_format, MemoryFormat):
        raise TypeError(f"memory_format must be like torch.channels_last, not {memory_format!r}")
    if memory_format is channels_last:
        return x.ndim == 4 and reshaping.is_contiguous(x.movedim(1, -1))
    return reshaping.is_contiguous(x)


def store_as(x: Tensor, memory_format: MemoryFormat) -> Tensor:
    """Return `x` if it is stored in that order, and otherwise a copy that is."""
    if is_stored_as(x, memory_format):
        return x
    if memory_format is contiguous_format:
        return x.clone()
    if memory_format is preserve_format:
        raise RuntimeError("preserve memory format is unsupported by the contiguous operator")
    if x.ndim != 4:
        raise RuntimeError("required rank 4 tensor to use channels_last format")
    return x.movedim(1, -1).clone().movedim(-1, 1)
