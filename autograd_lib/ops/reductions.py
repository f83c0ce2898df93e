"""Sums, means, products and norms, over whole dimensions or as running totals."""

import math

from autograd_lib import dtypes
from autograd_lib.devices import Array
from autograd_lib.dispatch import accelerated
from autograd_lib.ops.casting import cast, require_tensor
from autograd_lib.ops.joining import cat
from autograd_lib.ops.op import Context, Op
from autograd_lib.ops.sorting import ValuesAndIndices
from autograd_lib.shapes import Dims, Shape, wrap_dim, wrap_dims
from autograd_lib.tensors import Tensor, wrap


class Sum(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape, keepdim: bool) -> Array:
        ctx.input_shape, ctx.dims, ctx.keepdim = x.array.shape, dims, keepdim
        return x.array.sum(axis=dims, dtype=_sum_dtype(x), keepdims=keepdim).astype(
            x.array.dtype, copy=False
        )

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        """Return the gradient of `x`, given `grad`, the gradient of `x.sum(dims, keepdim)`.

        The result has `input_shape`, the shape of `x`. `dims` is a tuple of the dimensions that
        were summed, in rising order and none negative; for `x.sum()` it lists them all. With
        `keepdim` they are still in `grad`, with size 1. Without it they are gone.
        """
        input_shape, dims, keepdim = ctx.input_shape, ctx.dims, ctx.keepdim
        ### BEGIN SOLUTION
        if not keepdim:
            for dim in dims:
                grad = grad.unsqueeze(dim)
        return grad.expand(input_shape)
        ### END SOLUTION


class Mean(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dims: Shape, keepdim: bool) -> Array:
        ctx.input_shape, ctx.dims, ctx.keepdim = x.array.shape, dims, keepdim
        ctx.count = _count(x, dims)
        total = x.array.sum(axis=dims, dtype=_sum_dtype(x), keepdims=keepdim)
        return x.xp.asarray(total / ctx.count, x.array.dtype)

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return Sum.backward(ctx, grad / ctx.count)


class Cumsum(Op):
    @staticmethod
    def forward(ctx: Context, x: Tensor, *, dim: int) -> Array:
        ctx.dim = dim
        return x.array.cumsum(axis=dim, dtype=x.array.dtype) if x.ndim else x.array.copy()

    @staticmethod
    def backward(ctx: Context, grad: Tensor) -> Tensor:
        return grad.flip(ctx.dim).cumsum(ctx.dim).flip(ctx.dim)


@accelerated
def reduce_sum(
    x: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
) -> Tensor:
    """Add up all the elements, or those along `dim`. Bools and integers add up as int64.

    >>> torch.tensor([[1, 5], [4, 2]]).sum(dim=1)
    tensor([6, 6])
    """
    x = summable(x, dtype)
    return Sum.apply(x, dims=wrap_dims(dim, x.array.ndim), keepdim=keepdim)


def cumsum(x: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """Return the running total along `dim`."""
    return Cumsum.apply(summable(x, dtype), dim=wrap_dim(dim, x.ndim))


@accelerated
def mean(
    x: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
) -> Tensor:
    """Return the average of all the elements, or of those along `dim`.

    >>> torch.tensor([[1.0, 5.0], [4.0, 2.0]]).mean(dim=0)
    tensor([2.5000, 3.5000])
    """
    x = _floats("mean", x if dtype is None else x.to(dtype=dtype))
    return Mean.apply(x, dims=wrap_dims(dim, x.array.ndim), keepdim=keepdim)


def var(
    x: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """Return the variance: squared distances from the mean, summed, over `n - correction`.

    The correction is 1 unless you give another, or `unbiased=False` for 0.
    """
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    if correction is None:
        correction = 1 if unbiased is None else int(unbiased)
    elif unbiased is not None:
        raise TypeError("give either unbiased or correction, not both")
    distances = _floats("var", x) - mean(x, dim, keepdim=True)
    count = _count(x, wrap_dims(dim, x.ndim))
    return reduce_sum(distances * distances, dim, keepdim) / max(count - correction, 0)


def std(
    x: Tensor,
    dim: Dims = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """Return the standard deviation: the square root of `var`."""
    return _root(var(x, dim, unbiased, keepdim, correction=correction), 2)


def norm(
    x: Tensor,
    p: float | str | None = 2,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
) -> Tensor:
    """Return the length of `x` as one vector, or of its vectors along `dim`, in the p-norm."""
    order = 2 if p is None or p == "fro" else p
    if isinstance(order, str):
        raise RuntimeError(f"p must be a number or 'fro', not {p!r}")
    x = _floats("norm", x if dtype is None else x.to(dtype=dtype))
    if math.isinf(order):
        return x.abs().amax(dim, keepdim) if order > 0 else x.abs().amin(dim, keepdim)
    if order == 0:
        return reduce_sum(x != 0, dim, keepdim, dtype=x.dtype)
    return _root(reduce_sum((x if order == 2 else x.abs()) ** order, dim, keepdim), order)


def reduce_any(x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Return whether any element is non-zero: in all of `x`, or along `dim`."""
    return wrap(require_tensor(x).array.any(axis=wrap_dims(dim, x.ndim), keepdims=keepdim))


def reduce_all(x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Return whether every element is non-zero: in all of `x`, or along `dim`."""
    return wrap(require_tensor(x).array.all(axis=wrap_dims(dim, x.ndim), keepdims=keepdim))


def _root(x: Tensor, order: float) -> Tensor:
    """A root whose gradient at 0 is 0, where that of `sqrt` is infinite."""
    if not x.requires_grad:
        return x ** (1 / order)
    zero = x == 0
    return (x.masked_fill(zero, 1) ** (1 / order)).masked_fill(zero, 0)


def _count(x: Tensor, dims: Shape) -> int:
    return math.prod([x.array.shape[dim] for dim in dims])


def _sum_dtype(x: Tensor) -> str | None:
    """float16 is too coarse to add many numbers in."""
    return "float32" if x.array.dtype.char == "e" else None


def summable(x: Tensor, dtype: dtypes.dtype | None) -> Tensor:
    """Return `x` in the dtype in which it is added up or multiplied."""
    if require_tensor(x).array.dtype.kind == "f" and dtype is None:
        return x
    return cast(x, dtypes.checked_dtype(dtype, dtypes.int64))


def _floats(name: str, x: Tensor) -> Tensor:
    if require_tensor(x).array.dtype.kind != "f":
        raise RuntimeError(f"{name}() needs floats, but got {x.dtype}. Call .float() first.")
    return x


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
