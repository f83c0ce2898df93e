"""Activation functions, with the options that `nn.functional` adds to the tensor methods."""

from __future__ import annotations

import warnings
from typing import Any

from autograd_lib.tensors import Tensor


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Keep the positive entries and make the others 0."""
    return input.relu_() if inplace else input.relu()


def tanh(input: Tensor) -> Tensor:
    """Squeeze each entry into (-1, 1)."""
    return input.tanh()


def sigmoid(input: Tensor) -> Tensor:
    """Squeeze each entry into (0, 1)."""
    return input.sigmoid()


def softmax(input: Tensor, dim: int | None = None, *, dtype: Any = None) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `dim`."""
    return input.softmax(_guess_dim(input) if dim is None else dim, dtype)


def log_softmax(input: Tensor, dim: int | None = None, *, dtype: Any = None) -> Tensor:
    """The logarithm of `softmax`, computed without overflow."""
    return input.log_softmax(_guess_dim(input) if dim is None else dim, dtype)


def _guess_dim(input: Tensor) -> int:
    dim = 0 if input.ndim in (0, 1, 3) else 1
    warnings.warn(
        f"Implicit dimension choice for softmax is deprecated. Pass dim={dim} to keep this result.",
        stacklevel=3,
    )
    return dim
