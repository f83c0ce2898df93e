"""SiLU as one op, with a CUDA kernel for each direction. `kernels/sources.py` has both."""

from autograd_lib.devices import Array
from autograd_lib.kernels import running
from autograd_lib.ops.fused import Formula, Fused
from autograd_lib.ops.op import Context
from autograd_lib.tensors import Tensor


class Silu(Fused):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, formula: Formula) -> Array:
        ctx.save_for_backward(x)
        ctx.formula = formula
        result, n = running.unwritten_like(x), x.array.size
        running.run("silu", n, running.flat(x.array), result, n)
        return result

    @staticmethod
    def raw_backward(ctx: Context, grad: Array) -> tuple[Array]:
        (x,) = ctx.saved_tensors
        result, n = running.unwritten_like(x), x.array.size
        running.run("silu_backward", n, running.flat(x.array), running.flat(grad), result, n)
        return (result,)
