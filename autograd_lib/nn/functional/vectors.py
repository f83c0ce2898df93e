"""The lengths and directions of vectors."""

from __future__ import annotations

from autograd_lib.ops.broadcasting import result_shape
from autograd_lib.shapes import Dims
from autograd_lib.tensors import Tensor


def normalize(input: Tensor, p: float = 2.0, dim: Dims = 1, eps: float = 1e-12) -> Tensor:
    """Divide each vector along `dim` by its length in the p-norm, or by `eps` if that is more."""
    return input / input.norm(p, dim, keepdim=True).clamp(min=eps)


def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `dim`: 1 if they point the same way."""
    if x1.shape != x2.shape:
        shape = result_shape(x1.array.shape, x2.array.shape)
        x1, x2 = x1.expand(shape), x2.expand(shape)
    return (normalize(x1, 2, dim, eps) * normalize(x2, 2, dim, eps)).sum(dim)
