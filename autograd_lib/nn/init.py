"""Starting values for parameters. A function whose name ends in _ fills its tensor in place."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from autograd_lib.autograd.grad_mode import no_grad
from autograd_lib.creation import eye, from_numpy
from autograd_lib.dtypes import float64
from autograd_lib.random import Generator, rand, randn
from autograd_lib.tensors import Tensor

__all__ = [
    "calculate_gain",
    "constant_",
    "eye_",
    "kaiming_normal_",
    "kaiming_uniform_",
    "normal_",
    "ones_",
    "orthogonal_",
    "trunc_normal_",
    "uniform_",
    "xavier_normal_",
    "xavier_uniform_",
    "zeros_",
]

_PLAIN = ["linear", "sigmoid", *(f"conv{kind}{n}d" for kind in ("", "_transpose") for n in "123")]
_GAINS = dict.fromkeys(_PLAIN, 1.0) | {"tanh": 5 / 3, "relu": math.sqrt(2), "selu": 3 / 4}


def fans(shape: Sequence[int]) -> tuple[int, int]:
    """Return (fan_in, fan_out) for a weight of shape (outputs, inputs, *kernel).

    Both counts are multiplied by the number of entries in the kernel, if there is one.
    Raise ValueError if `shape` has fewer than two dimensions.
    """
    ### BEGIN SOLUTION
    if len(shape) < 2:
        raise ValueError("Fan in and fan out need a tensor with at least 2 dimensions")
    kernel = math.prod(shape[2:])
    return shape[1] * kernel, shape[0] * kernel
    ### END SOLUTION


def reset_layer_(weight: Tensor, bias: Tensor | None) -> None:
    """Fill `weight`, and `bias` unless it is None, in place with uniform random numbers.

    Both are drawn between -bound and bound, where bound is 1 / sqrt(the weight's fan-in).
    """
    ### BEGIN SOLUTION
    fan_in, _ = fans(weight.shape)
    bound = 1 / math.sqrt(fan_in)
    uniform_(weight, -bound, bound)
    if bias is not None:
        uniform_(bias, -bound, bound)
    ### END SOLUTION


def uniform_(
    tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Fill with numbers drawn evenly between `a` and `b`."""
    with no_grad():
        return tensor.uniform_(a, b, generator=generator)


def normal_(
    tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Fill with numbers drawn from a normal distribution."""
    with no_grad():
        return tensor.normal_(mean, std, generator=generator)


def trunc_normal_(
    tensor: Tensor,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    generator: Generator | None = None,
) -> Tensor:
    """Fill with numbers from the part of a normal distribution that lies between `a` and `b`."""
    if a > b:
        raise RuntimeError(f"trunc_normal_() needs a <= b, but got {a} and {b}")
    draws = randn(tensor.numel(), generator=generator, dtype=float64, device="cpu")
    values = draws.array * std + mean
    outside = (values < a) | (values > b)
    if outside.any():  # Draw these again, evenly from the chances that lead into the range.
        normal = NormalDist(mean, std)
        low, high = normal.cdf(a), normal.cdf(b)
        shares = rand(int(outside.sum()), generator=generator, dtype=float64, device="cpu").array
        chances = (low + shares * (high - low)).clip(1e-300, 1 - 1e-16)
        values[outside] = np.clip([normal.inv_cdf(chance) for chance in chances], a, b)
    with no_grad():
        return tensor.copy_(from_numpy(values.reshape(tensor.shape)))


def orthogonal_(tensor: Tensor, gain: float = 1, generator: Generator | None = None) -> Tensor:
    """Fill with perpendicular rows of length `gain`; or columns, if there are fewer of those."""
    if tensor.ndim < 2:
        raise ValueError("Only tensors with 2 or more dimensions are supported")
    rows, columns = len(tensor), math.prod(tensor.shape[1:])
    tall = randn(
        max(rows, columns), min(rows, columns), generator=generator, dtype=float64, device="cpu"
    )
    q, r = np.linalg.qr(tall.array)
    q *= gain * np.sign(r.diagonal())  # The signs make every direction equally likely.
    with no_grad():
        return tensor.copy_(from_numpy((q.T if rows < columns else q).reshape(tensor.shape)))


def eye_(tensor: Tensor) -> Tensor:
    """Fill a matrix with 1 on its diagonal and 0 elsewhere."""
    if tensor.ndim != 2:
        raise ValueError("Only tensors with 2 dimensions are supported")
    with no_grad():
        return tensor.copy_(eye(*tensor.shape))


def constant_(tensor: Tensor, val: float) -> Tensor:
    """Fill with `val`."""
    with no_grad():
        return tensor.fill_(val)


def zeros_(tensor: Tensor) -> Tensor:
    """Fill with 0."""
    return constant_(tensor, 0)


def ones_(tensor: Tensor) -> Tensor:
    """Fill with 1."""
    return constant_(tensor, 1)


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """How much larger weights should be to make up for the activation that follows them."""
    if nonlinearity == "leaky_relu":
        slope = 0.01 if param is None else param
        return math.sqrt(2 / (1 + slope**2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"Unsupported nonlinearity {nonlinearity}")
    return _GAINS[nonlinearity]


def xavier_uniform_(
    tensor: Tensor, gain: float = 1.0, generator: Generator | None = None
) -> Tensor:
    """Fill uniformly, with a variance of gain^2 * 2 / (fan_in + fan_out)."""
    return _uniform_with_std(tensor, _xavier_std(tensor, gain), generator)


def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Fill normally, with a variance of gain^2 * 2 / (fan_in + fan_out)."""
    return normal_(tensor, 0.0, _xavier_std(tensor, gain), generator)


def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """Fill uniformly, with a variance of gain^2 / fan. `a` is a leaky ReLU's slope."""
    return _uniform_with_std(tensor, _kaiming_std(tensor, a, mode, nonlinearity), generator)


def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """Fill normally, with a variance of gain^2 / fan. `a` is a leaky ReLU's slope."""
    return normal_(tensor, 0.0, _kaiming_std(tensor, a, mode, nonlinearity), generator)


def _uniform_with_std(tensor: Tensor, std: float, generator: Generator | None) -> Tensor:
    return uniform_(tensor, -math.sqrt(3) * std, math.sqrt(3) * std, generator)


# A fan of 0 means an empty tensor, for which any deviation will do.
def _xavier_std(tensor: Tensor, gain: float) -> float:
    return gain * math.sqrt(2 / max(sum(fans(tensor.shape)), 1))


def _kaiming_std(tensor: Tensor, slope: float, mode: str, nonlinearity: str) -> float:
    if mode.lower() not in ("fan_in", "fan_out"):
        raise ValueError(f"Mode {mode} not supported, please use one of ['fan_in', 'fan_out']")
    fan = fans(tensor.shape)[mode.lower() == "fan_out"]
    return calculate_gain(nonlinearity, slope) / math.sqrt(max(fan, 1))
