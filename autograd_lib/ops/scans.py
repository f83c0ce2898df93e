"""Products, and results that run along a dimension. `cumsum` is in sums.py."""

from autograd_lib import dtypes
from autograd_lib.devices import Array
from autograd_lib.ops.casting import require_tensor
from autograd_lib.ops.extremes import ValuesAndIndices
from autograd_lib.ops.joining import cat
from autograd_lib.ops.op import Context, Op
from autograd_lib.ops.sums import summable
from autograd_lib.shapes import wrap_dim
from autograd_lib.tensors import Tensor, wrap


class Prod(Op):
    """The product along the first dimension."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.array.prod(axis=0, dtype=x.array.dtype)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """The slope is the product of all the others. Dividing it out would fail at a 0."""
        (x,) = ctx.saved_tensors
        return grad * _product_before(x) * _product_before(x.flip(0)).flip(0)


class Cumprod(Op):
    """The running product along the first dimension."""

    @staticmethod
    def forward(ctx: Context, x: Tensor) -> Array:
        ctx.save_for_backward(x)
        return x.array.cumprod(axis=0, dtype=x.array.dtype)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Solve `total[i] = grad[i] + x[i + 1] * total[i + 1]`, reaching twice as far each time."""
        (x,) = ctx.saved_tensors
        total, factors, reach = grad, x[1:], 1
        while reach < len(x):
            total = cat([total[:-reach] + factors * total[reach:], total[-reach:]])
            factors, reach = factors[:-reach] * factors[reach:], 2 * reach
        return total * _product_before(x)


def _product_before(x: Tensor) -> Tensor:
    return Cumprod.apply(cat([x.new_ones(x[:1].shape), x[:-1]]))


def prod(
    x: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
) -> Tensor:
    """Multiply all the elements, or those along `dim`. Bools and integers give int64."""
    x = summable(x, dtype)
    if dim is not None:
        dim = wrap_dim(dim, x.ndim)
    if dim is None or x.ndim == 0:
        result = Prod.apply(x.flatten())
        return result.view([1] * x.ndim) if keepdim else result
    result = Prod.apply(x.movedim(dim, 0))
    return result.unsqueeze(dim) if keepdim else result


def cumprod(x: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """Return the running product along `dim`."""
    if require_tensor(x).ndim == 0:
        return cumprod(x[None], dim, dtype=dtype).view(())
    return Cumprod.apply(summable(x, dtype).movedim(dim, 0)).movedim(0, dim).contiguous()


def cummax(x: Tensor, dim: int) -> ValuesAndIndices:
    """Return the largest element so far along `dim`, and the last index at which it stood."""
    return _best_so_far(x, dim, "greater_equal")


def cummin(x: Tensor, dim: int) -> ValuesAndIndices:
    """Return the smallest element so far along `dim`, and the last index at which it stood."""
    return _best_so_far(x, dim, "less_equal")


def _best_so_far(x: Tensor, dim: int, beats: str) -> ValuesAndIndices:
    """Each round, every place takes the better of its own best and that of one further back."""
    xp, best = x.xp, x.detach().movedim(dim, 0).array.copy()
    places, reach = xp.indices(best.shape or (1,))[0].reshape(best.shape).astype("int64"), 1
    while x.ndim and reach < len(best):
        stays = getattr(xp, beats)(best[reach:], best[:-reach]) | xp.isnan(best[reach:])
        for array in (best, places):
            array[reach:] = xp.where(stays, array[reach:], array[:-reach])
        reach *= 2
    indices = wrap(places).movedim(0, dim).contiguous()
    return ValuesAndIndices(x.gather(dim, indices), indices)


def diff(
    x: Tensor,
    n: int = 1,
    dim: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
) -> Tensor:
    """Return each element minus the one before it along `dim`, `n` times over."""
    if n < 0:
        raise RuntimeError(f"diff() needs n >= 0, but got {n}")
    x = cat([part for part in (prepend, x, append) if part is not None], dim).movedim(dim, 0)
    for _ in range(n):
        x = x[1:] != x[:-1] if x.dtype is dtypes.bool_ else x[1:] - x[:-1]
    return x.movedim(0, dim).contiguous()
