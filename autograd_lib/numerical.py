"""Gradients measured by nudging each input, with no calculus and no graph."""

from collections.abc import Callable

import numpy as np

from autograd_lib.creation import zeros_like
from autograd_lib.tensors import Tensor


def numerical_gradient(f: Callable[[Tensor], Tensor], x: Tensor, eps: float = 1e-6) -> Tensor:
    """Return the gradient of `f` at `x`, measured by central differences.

    `f` takes a tensor like `x` and returns a tensor that holds one number. Each element of the
    result is (f(above) - f(below)) / (2 * eps), where `above` and `below` are `x` with that one
    element moved up and down by `eps`. The result has the shape, dtype and device of `x`, and
    `x` is unchanged afterwards. `np.ndindex(x.shape)` gives every index of `x` in turn.
    """
    ### BEGIN SOLUTION
    gradient = zeros_like(x)
    for index in np.ndindex(x.shape):
        step = zeros_like(x)
        step[index] = eps
        gradient[index] = (f(x + step).item() - f(x - step).item()) / (2 * eps)
    return gradient
    ### END SOLUTION
