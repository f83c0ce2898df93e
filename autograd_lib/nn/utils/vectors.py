"""All the parameters of a network as one long vector, and back."""

from collections.abc import Iterable

from autograd_lib.ops.joining import cat
from autograd_lib.tensors import Tensor


def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """Return the elements of all `parameters`, end to end."""
    return cat([param.reshape(-1) for param in parameters])


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Make each of `parameters` use its part of `vec` as its memory."""
    params = list(parameters)
    parts = vec.detach().split([param.numel() for param in params])
    for param, part in zip(params, parts, strict=True):
        param.data = part.view_as(param)
