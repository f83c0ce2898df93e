"""GELU as one op, for float32 on the CPU. `nn/functional/activations.py` has the formula."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograd_lib import dtypes
from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.nn.functional import activations
from autograd_lib.ops.op import Context
from autograd_lib.shortcuts.fused import Formula, Fused
from autograd_lib.tensors import Tensor

_BLOCK = 32768  # So many elements stay in the processor's cache from one pass to the next.

# Abramowitz and Stegun, 7.1.26: for z >= 0 and t = 1 / (1 + P * z), erfc(z) is within 1.5e-7 of
# exp(-z * z) times a polynomial in t. Unlike `Erf`, this shares its slow `exp` with the gradient.
_P = 0.3275911
_POLYNOMIAL = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


class Gelu(Fused):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, formula: Formula) -> Array:
        """The result is `x * chance`, and its slope is `chance + x * bell / sqrt(2 * pi)`."""
        ctx.save_for_backward(x)
        result, slopes = np.empty(x.shape, np.float32), np.empty(x.shape, np.float32)
        for values, output, slope in _blocks(x.array, result, slopes):
            bell = np.square(values)
            bell *= -0.5
            np.exp(bell, out=bell)
            chance = _chance_below(values, bell)
            np.multiply(values, chance, out=output)
            bell *= values
            bell *= 1 / math.sqrt(2 * math.pi)
            np.add(chance, bell, out=slope)
        ctx.formula, ctx.work = formula, slopes
        return result

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array]:
        return (grad * ctx.work,)


@fast_path(activations._exact_gelu)
def fused_gelu(x: Tensor) -> Any:
    if x.dtype is dtypes.float32 and x.xp is np:
        return Gelu.apply(x, formula=formula_of(activations._exact_gelu))
    return NotImplemented


def _chance_below(values: Array, bell: Array) -> Array:
    """Return the chance that a standard normal number is below each value."""
    t = np.abs(values)
    t += math.sqrt(2) / _P
    np.divide(math.sqrt(2) / _P, t, out=t)
    tail = t * (_POLYNOMIAL[0] / 2)
    for coefficient in _POLYNOMIAL[1:]:
        tail += coefficient / 2
        tail *= t
    tail *= bell
    tail -= values > 0  # Right of 0, the chance is 1 - tail.
    return np.abs(tail, out=tail)


def _blocks(*arrays: Array) -> Iterator[list[Array]]:
    flat = [array.reshape(-1) for array in arrays]
    for start in range(0, flat[0].size, _BLOCK):
        yield [array[start : start + _BLOCK] for array in flat]
