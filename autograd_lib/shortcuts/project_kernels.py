"""The ops that run the CUDA project's kernels in `kernels/sources.py`: a student's, maybe."""

from typing import Any

from autograd_lib.devices import Array
from autograd_lib.dispatch import fast_path, formula_of
from autograd_lib.kernels import running
from autograd_lib.nn.functional import activations
from autograd_lib.ops.op import Context
from autograd_lib.ops.reductions import Sum, reduce_sum, summable
from autograd_lib.optim._options import Group, State
from autograd_lib.optim.adam import Adam
from autograd_lib.optim.optimizer import gradient_to_descend
from autograd_lib.shapes import Dims, Shape
from autograd_lib.shortcuts.fused import Formula, Fused
from autograd_lib.tensors import Tensor, wrap

_AVERAGES = ("exp_avg", "exp_avg_sq")


@fast_path(activations._silu)
def silu_kernels(x: Tensor) -> Any:
    if running.takes_kernels(x, "silu", "silu_backward"):
        return Silu.apply(x, formula=formula_of(activations._silu))
    return NotImplemented


@fast_path(reduce_sum, bypasses=[Sum.forward])
def sum_kernel(x: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
    if dim is None and running.takes_kernels(x := summable(x, dtype), "sum_all"):
        return KernelSum.apply(x, dims=tuple(range(x.ndim)), keepdim=keepdim)
    return NotImplemented


@fast_path(Adam.update)
def adam_kernel(self: Adam, param: Tensor, group: Group) -> Any:
    """`Adam(fused=True)` asks for this in place of `remember` and `move`, whoever wrote them."""
    if not (group.get("fused") and _suits_kernel(param, self.state[param])):
        return NotImplemented
    grad = gradient_to_descend(param, group)
    if group["weight_decay"] != 0:
        grad = self.decay(param, grad, group)
    fused_step(param, grad, self.state[param], group)
    return None


def _suits_kernel(param: Tensor, state: State) -> bool:
    others = [param.grad, *(state[name] for name in _AVERAGES if state)]
    return running.takes_kernels(param, "adam_step") and all(
        each.xp is param.xp and each.dtype is param.dtype and each.shape == param.shape
        for each in others
    )


def fused_step(param: Tensor, grad: Tensor, state: State, group: Group) -> None:
    if not state:
        state.update({name: wrap(param.xp.zeros_like(param.array)) for name in _AVERAGES}, step=0)
    step, (beta1, beta2), n = int(state["step"]) + 1, group["betas"], param.array.size
    numbers = group["lr"], beta1, beta2, group["eps"], 1 - beta1**step, 1 - beta2**step
    changed = [param, *(state[name] for name in _AVERAGES)]
    weights, *averages = arrays = [running.flat(each.array) for each in changed]
    gradient = running.flat(grad.array)
    running.run("adam_step", n, weights, gradient, *averages, n, *map(float, numbers))
    state["step"] = step
    for tensor, array in zip(changed, arrays, strict=True):
        if array is not tensor.array:
            tensor.array[...] = array
        tensor._writes[0] += 1


class KernelSum(Sum):
    """The sum of all the elements, by the CUDA kernel in `kernels/sources.py`."""

    label = "SumBackward0"

    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape, keepdim: bool) -> Array:
        ctx.input_shape, ctx.dims, ctx.keepdim = x.array.shape, dims, keepdim
        # Blocks add to it in any order. In float64 that hardly changes a float32 result.
        total, n = x.xp.zeros((1,) * len(dims) if keepdim else (), "float64"), x.array.size
        running.run("sum_all", n, running.flat(x.array), total, n, full_blocks=True)
        return total.astype(x.array.dtype, copy=False)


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
