"""For programs from the time when only a `Variable` could have a gradient."""

from autograd_lib.tensors import Tensor


def Variable(data: Tensor, requires_grad: bool = False) -> Tensor:
    """Return a new leaf that shares the memory of `data`. New code uses `requires_grad_()`."""
    if not isinstance(data, Tensor):
        raise TypeError(f"Variable data has to be a tensor, but got {type(data).__name__}")
    return data.detach().requires_grad_(requires_grad)
