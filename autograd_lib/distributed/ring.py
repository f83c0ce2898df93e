"""What the ranks compute together. A program calls each of these with `yield from`."""

from collections.abc import Generator, Iterable

from autograd_lib.creation import zeros_like
from autograd_lib.ops.joining import cat
from autograd_lib.tensors import Tensor


def ring_all_reduce(x: Tensor, rank: int, world_size: int) -> Generator[Tensor, Tensor, Tensor]:
    """Return the sum of the vectors `x` of all the ranks."""
    ### BEGIN SOLUTION
    chunks = list(x.tensor_split(world_size))
    at = rank
    for _ in range(world_size - 1):
        received = yield chunks[at]
        at = (at - 1) % world_size
        chunks[at] = chunks[at] + received
    for _ in range(world_size - 1):
        received = yield chunks[at]
        at = (at - 1) % world_size
        chunks[at] = received
    return cat(chunks)
    ### END SOLUTION


def average_gradients(
    parameters: Iterable[Tensor], rank: int, world_size: int
) -> Generator[Tensor, Tensor, None]:
    """Set the `.grad` of each parameter that is trained to its mean over all the ranks."""
    ### BEGIN SOLUTION
    trained = [param for param in parameters if param.requires_grad]
    grads = [zeros_like(param) if param.grad is None else param.grad for param in trained]
    bucket = cat([grad.flatten() for grad in grads])
    total = yield from ring_all_reduce(bucket, rank, world_size)
    parts = (total / world_size).split([param.numel() for param in trained])
    for param, part in zip(trained, parts, strict=True):
        param.grad = part.view(param.shape)
    ### END SOLUTION
