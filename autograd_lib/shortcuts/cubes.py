"""`x ** 3`, for which NumPy's general power is a hundred times slower than two products."""

from typing import Any

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path
from autograd_lib.ops.arithmetic import Pow, power
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Number, Operand, Tensor


class Cube(Pow):
    label = "PowBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, exponent: Number) -> Array:
        ctx.save_for_backward(x)
        ctx.exponent = exponent
        return x.array * x.array * x.array


@fast_path(power, bypasses=[Pow.forward])
def cube(x: Operand, exponent: Operand) -> Any:
    if (
        type(exponent) in (int, float)
        and exponent == 3
        and isinstance(x, Tensor)
        and x.array.dtype.kind == "f"
    ):
        return Cube.apply(x, exponent=3.0)
    return NotImplemented
