"""Max pooling whose windows tile the image, with no copy of the patches."""

import math
from functools import partial
from typing import Any

import numpy as np

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.nn.functional import pooling
from autograd_lib.ops import windows
from autograd_lib.ops.op import Context
from autograd_lib.ops.windows import Window
from autograd_lib.shortcuts.fused import SLIDING, Formula, Fused
from autograd_lib.tensors import Tensor


@fast_path(pooling._window_maxima, bypasses=[windows.LargestCell, *SLIDING])
def tiled_max_pool(x: Tensor, window: Window) -> Any:
    if not suits_tiles(x, window):
        return NotImplemented
    formula = partial(formula_of(pooling._window_maxima), window=window)
    return TiledMaxPool.apply(x, window=window, formula=formula)


def suits_tiles(x: Tensor, window: Window) -> bool:
    sizes = x.array.shape[-len(window.kernel) :]
    return (
        x.xp is np
        and x.array.dtype.kind == "f"
        and x.array.size > 0
        and window.kernel == window.stride == window.span
        and all(2 <= k <= 4 and size % k == 0 for size, k in zip(sizes, window.kernel, strict=True))
    )


class TiledMaxPool(Fused):
    """It pools one dimension at a time, the last first, so that a tie goes to the first cell."""

    label = "MaxPoolBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, window: Window, formula: Formula) -> Array:
        ctx._saved, ctx.formula, ctx.work = (x,), formula, []
        best, shape = x.array, list(x.array.shape)
        for dim in range(-1, -len(window.kernel) - 1, -1):
            cells = best.reshape(-1, window.kernel[dim], math.prod(shape[dim:][1:]))
            shape[dim] //= window.kernel[dim]
            best, takeovers = cells[:, 0].copy(), []  # NumPy compares contiguous arrays faster.
            for cell in range(1, cells.shape[1]):
                larger = cells[:, cell].copy()
                np.maximum(best, larger, out=larger)
                takeovers.append(larger != best)
                best = larger
            ctx.work.append(takeovers)
        return best.reshape(shape)

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array]:
        # Products of the bits, unlike those of the numbers, turn inf and NaN into 0 too.
        bits = grad.view(f"i{grad.itemsize}")
        for takeovers in reversed(ctx.work):
            rest = bits.reshape(takeovers[0].shape)
            bits = np.empty((len(rest), len(takeovers) + 1, rest.shape[1]), rest.dtype)
            for cell in range(len(takeovers), 0, -1):
                bits[:, cell] = won = rest * takeovers[cell - 1]
                rest = np.subtract(rest, won, out=won)
            bits[:, 0] = rest
        return (bits.view(grad.dtype).reshape(ctx._saved[0].array.shape),)
