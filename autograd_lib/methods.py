# mypy: disable-error-code="misc"
"""The table that makes ops into methods: `x.sum(0)` is `reduce_sum(x, 0)`.

Ops are written with `Tensor`, so `Tensor` cannot import them. The loop at the end gives it these.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import Any, TypeGuard, TypeVar, cast

import numpy as np

from autograd_lib import random, sampling
from autograd_lib.autograd.grad_mode import is_grad_enabled
from autograd_lib.creation import tensor
from autograd_lib.keywords import pytorch_keywords
from autograd_lib.ops import (
    activations,
    arithmetic,
    broadcasting,
    casting,
    comparisons,
    elementwise,
    indexing,
    inplace,
    joining,
    linalg,
    reductions,
    reshaping,
    rounding,
    sorting,
    special,
    statistics,
)
from autograd_lib.ops import matmul as products
from autograd_lib.ops.reshaping import MemoryFormat
from autograd_lib.shapes import Dims
from autograd_lib.tensors import Operand, Tensor

F = TypeVar("F", bound=Callable[..., Tensor])
Operator = Callable[[Any, Operand], Tensor]


def with_in_place(op: F) -> tuple[F, F]:
    """Return `op`, and the form of it that stores the result in its first argument."""

    @wraps(op)
    def in_place(x: Tensor, *args: Any, **options: Any) -> Tensor:
        return inplace.in_place(op, x, *args, **options)

    summary = str(op.__doc__).partition("\n")[0]
    in_place.__doc__ = f"{summary}\n\nThis form works in place: it overwrites `x`, and returns it."
    return op, cast(F, in_place)


def operators(op: Callable[[Operand, Operand], Tensor]) -> tuple[Operator, Operator, Operator]:
    """Return the three forms of an operator, such as `x - other`, `other - x` and `x -= other`."""
    return (
        lambda x, other: op(x, other),
        lambda x, other: op(other, x),
        lambda x, other: inplace.in_place(op, x, other),
    )


class Methods:
    __add__, __radd__, __iadd__ = operators(arithmetic.add)
    __sub__, __rsub__, __isub__ = operators(arithmetic.sub)
    __mul__, __rmul__, __imul__ = operators(arithmetic.mul)
    __truediv__, __rtruediv__, __itruediv__ = operators(arithmetic.div)
    __pow__, __rpow__, __ipow__ = operators(arithmetic.power)
    __floordiv__, __rfloordiv__, __ifloordiv__ = operators(rounding.floor_divide)
    __mod__, __rmod__, __imod__ = operators(rounding.remainder)
    __and__, __rand__, __iand__ = operators(comparisons.bitwise_and)
    __or__, __ror__, __ior__ = operators(comparisons.bitwise_or)
    __xor__, __rxor__, __ixor__ = operators(comparisons.bitwise_xor)
    __lt__, __le__ = comparisons.lt, comparisons.le
    __gt__, __ge__ = comparisons.gt, comparisons.ge
    __neg__, __abs__ = arithmetic.neg, rounding.absolute

    add, add_ = with_in_place(arithmetic.add)
    addcdiv, addcdiv_ = with_in_place(arithmetic.addcdiv)
    addcmul, addcmul_ = with_in_place(arithmetic.addcmul)
    div, div_ = with_in_place(arithmetic.div)
    lerp, lerp_ = with_in_place(arithmetic.lerp)
    mul, mul_ = with_in_place(arithmetic.mul)
    neg, neg_ = with_in_place(arithmetic.neg)
    pow, pow_ = with_in_place(arithmetic.power)
    reciprocal, reciprocal_ = with_in_place(arithmetic.reciprocal)
    rsqrt, rsqrt_ = with_in_place(arithmetic.rsqrt)
    sqrt, sqrt_ = with_in_place(arithmetic.sqrt)
    square, square_ = with_in_place(arithmetic.square)
    sub, sub_ = with_in_place(arithmetic.sub)

    acos, acos_ = with_in_place(elementwise.acos)
    acosh, acosh_ = with_in_place(elementwise.acosh)
    asin, asin_ = with_in_place(elementwise.asin)
    asinh, asinh_ = with_in_place(elementwise.asinh)
    atan, atan_ = with_in_place(elementwise.atan)
    atan2, atan2_ = with_in_place(elementwise.atan2)
    atanh, atanh_ = with_in_place(elementwise.atanh)
    cos, cos_ = with_in_place(elementwise.cos)
    cosh, cosh_ = with_in_place(elementwise.cosh)
    deg2rad, deg2rad_ = with_in_place(elementwise.deg2rad)
    exp, exp_ = with_in_place(elementwise.exp)
    exp2, exp2_ = with_in_place(elementwise.exp2)
    expm1, expm1_ = with_in_place(elementwise.expm1)
    hypot, hypot_ = with_in_place(elementwise.hypot)
    log, log_ = with_in_place(elementwise.log)
    log10, log10_ = with_in_place(elementwise.log10)
    log1p, log1p_ = with_in_place(elementwise.log1p)
    log2, log2_ = with_in_place(elementwise.log2)
    rad2deg, rad2deg_ = with_in_place(elementwise.rad2deg)
    sin, sin_ = with_in_place(elementwise.sin)
    sinh, sinh_ = with_in_place(elementwise.sinh)
    tan, tan_ = with_in_place(elementwise.tan)

    log_softmax = activations.log_softmax
    relu, relu_ = with_in_place(activations.relu)
    sigmoid, sigmoid_ = with_in_place(activations.sigmoid)
    softmax = activations.softmax
    tanh, tanh_ = with_in_place(activations.tanh)

    erf, erf_ = with_in_place(special.erf)
    erfc, erfc_ = with_in_place(special.erfc)
    logaddexp = special.logaddexp
    logit, logit_ = with_in_place(special.logit)
    logsumexp = special.logsumexp
    nan_to_num, nan_to_num_ = with_in_place(special.nan_to_num)
    xlogy, xlogy_ = with_in_place(special.xlogy)

    abs, abs_ = with_in_place(rounding.absolute)
    ceil, ceil_ = with_in_place(rounding.ceil)
    floor, floor_ = with_in_place(rounding.floor)
    floor_divide, floor_divide_ = with_in_place(rounding.floor_divide)
    fmod, fmod_ = with_in_place(rounding.fmod)
    frac, frac_ = with_in_place(rounding.frac)
    remainder, remainder_ = with_in_place(rounding.remainder)
    round, round_ = with_in_place(rounding.rounded)
    sign, sign_ = with_in_place(rounding.sign)
    trunc, trunc_ = with_in_place(rounding.trunc)

    allclose = comparisons.allclose
    bitwise_and, bitwise_and_ = with_in_place(comparisons.bitwise_and)
    bitwise_not, bitwise_not_ = with_in_place(comparisons.bitwise_not)
    bitwise_or, bitwise_or_ = with_in_place(comparisons.bitwise_or)
    bitwise_xor, bitwise_xor_ = with_in_place(comparisons.bitwise_xor)
    clamp, clamp_ = with_in_place(comparisons.clamp)
    clamp_max, clamp_max_ = with_in_place(comparisons.clamp_max)
    clamp_min, clamp_min_ = with_in_place(comparisons.clamp_min)
    eq, eq_ = with_in_place(comparisons.eq)
    equal = comparisons.equal
    ge, ge_ = with_in_place(comparisons.ge)
    gt, gt_ = with_in_place(comparisons.gt)
    isclose = comparisons.isclose
    isfinite = comparisons.isfinite
    isinf = comparisons.isinf
    isnan = comparisons.isnan
    le, le_ = with_in_place(comparisons.le)
    logical_and, logical_and_ = with_in_place(comparisons.logical_and)
    logical_not, logical_not_ = with_in_place(comparisons.logical_not)
    logical_or, logical_or_ = with_in_place(comparisons.logical_or)
    logical_xor, logical_xor_ = with_in_place(comparisons.logical_xor)
    lt, lt_ = with_in_place(comparisons.lt)
    masked_fill, masked_fill_ = with_in_place(comparisons.masked_fill)
    maximum = comparisons.maximum
    minimum = comparisons.minimum
    ne, ne_ = with_in_place(comparisons.ne)
    tril, tril_ = with_in_place(comparisons.tril)
    triu, triu_ = with_in_place(comparisons.triu)

    addmm, addmm_ = with_in_place(products.addmm)
    addmv, addmv_ = with_in_place(products.addmv)
    baddbmm, baddbmm_ = with_in_place(products.baddbmm)
    bmm = products.bmm
    cross = products.cross
    dot = products.dot
    inner = products.inner
    kron = products.kron
    matmul = products.matmul
    mm = products.mm
    mv = products.mv
    outer = products.outer

    det = linalg.det
    diag = linalg.diag
    diag_embed = linalg.diag_embed
    diagonal = linalg.diagonal
    fill_diagonal_ = linalg.fill_diagonal_
    inverse = linalg.inverse
    trace = linalg.trace

    all = reductions.reduce_all
    any = reductions.reduce_any
    cummax = reductions.cummax
    cummin = reductions.cummin
    cumprod, cumprod_ = with_in_place(reductions.cumprod)
    cumsum, cumsum_ = with_in_place(reductions.cumsum)
    diff = reductions.diff
    mean = reductions.mean
    norm = reductions.norm
    prod = reductions.prod
    std = reductions.std
    sum = reductions.reduce_sum
    var = reductions.var

    amax = sorting.amax
    amin = sorting.amin
    aminmax = sorting.aminmax
    argmax = sorting.argmax
    argmin = sorting.argmin
    argsort = sorting.argsort
    max = sorting.reduce_max
    min = sorting.reduce_min
    sort = sorting.sort
    topk = sorting.topk

    argwhere = statistics.argwhere
    bincount = statistics.bincount
    corrcoef = statistics.corrcoef
    count_nonzero = statistics.count_nonzero
    cov = statistics.cov
    dist = statistics.dist
    histogram = statistics.histogram
    histc = statistics.histc
    kthvalue = statistics.kthvalue
    median = statistics.median
    mode = statistics.mode
    nanmean = statistics.nanmean
    nansum = statistics.nansum
    quantile = statistics.quantile
    unique = statistics.unique

    flatten = reshaping.flatten
    flip = reshaping.flip
    fliplr = reshaping.fliplr
    flipud = reshaping.flipud
    movedim = reshaping.movedim
    permute = reshaping.permute
    ravel = reshaping.ravel
    repeat = reshaping.repeat
    repeat_interleave = reshaping.repeat_interleave
    reshape = reshaping.reshape
    roll = reshaping.roll
    rot90 = reshaping.rot90
    squeeze = reshaping.squeeze
    stride = reshaping.stride
    t = reshaping.t
    tile = reshaping.tile
    transpose = reshaping.transpose
    unflatten = reshaping.unflatten
    unfold = reshaping.unfold
    unsqueeze = reshaping.unsqueeze
    view = reshaping.view

    broadcast_to = broadcasting.broadcast_to
    expand = broadcasting.expand
    sum_to_size = broadcasting.sum_to_size

    clone = casting.clone

    chunk = joining.chunk
    hsplit = joining.hsplit
    narrow = joining.narrow
    tensor_split = joining.tensor_split
    unbind = joining.unbind
    vsplit = joining.vsplit

    __getitem__ = indexing.getitem
    gather = indexing.gather
    index_add, index_add_ = with_in_place(indexing.index_add)
    index_copy, index_copy_ = with_in_place(indexing.index_copy)
    index_fill, index_fill_ = with_in_place(indexing.index_fill)
    index_put, index_put_ = with_in_place(indexing.index_put)
    index_select = indexing.index_select
    masked_scatter, masked_scatter_ = with_in_place(indexing.masked_scatter)
    masked_select = indexing.masked_select
    nonzero = indexing.nonzero
    scatter, scatter_ = with_in_place(indexing.scatter)
    scatter_add, scatter_add_ = with_in_place(indexing.scatter_add)
    select = indexing.select
    take = indexing.take
    take_along_dim = indexing.take_along_dim

    __setitem__ = inplace.setitem
    copy_ = inplace.copy_
    fill_ = inplace.fill_

    bernoulli = random.bernoulli
    bernoulli_ = random.bernoulli_
    normal_ = random.normal_
    uniform_ = random.uniform_

    exponential_ = sampling.exponential_
    multinomial = sampling.multinomial
    random_ = sampling.random_

    # NumPy's names, which PyTorch has too.
    clip, clip_, swapaxes, moveaxis = clamp, clamp_, transpose, movedim
    subtract, multiply, divide, true_divide, negative = sub, mul, div, div, neg
    arcsin, arccos, arctan, arctan2 = asin, acos, atan, atan2
    greater, less, greater_equal, less_equal, not_equal = gt, lt, ge, le, ne

    # The rest are not simply an op with the tensor as its first argument.

    def __matmul__(self: Tensor, other: Tensor | np.ndarray) -> Tensor:
        return products.matmul(self, tensor(other) if isinstance(other, np.ndarray) else other)

    def __rmatmul__(self: Tensor, other: np.ndarray) -> Tensor:
        return products.matmul(tensor(other) if isinstance(other, np.ndarray) else other, self)

    def __pos__(self: Tensor) -> Tensor:
        return self

    def __invert__(self: Tensor) -> Tensor:
        if self.dtype.is_floating_point:
            raise TypeError(f"~ needs bools or integers, not {self.dtype}")
        return comparisons.bitwise_not(self)

    def __eq__(self: Tensor, other: object) -> Any:
        return comparisons.eq(self, other) if _is_operand(other) else NotImplemented

    def __ne__(self: Tensor, other: object) -> Any:
        return comparisons.ne(self, other) if _is_operand(other) else NotImplemented

    def __iter__(self: Tensor) -> Iterator[Tensor]:
        if self.array.ndim == 0:
            raise TypeError("iteration over a 0-d tensor")
        if self.requires_grad:
            return iter(self.unbind())
        return (self[row] for row in range(len(self)))

    def __reversed__(self: Tensor) -> Tensor:
        return self.flip(0)

    def __contains__(self: Tensor, value: Operand) -> bool:
        return bool(comparisons.eq(self, value).any())

    def where(self: Tensor, condition: Tensor, other: Operand) -> Tensor:
        """Return this tensor's elements where `condition` holds, and `other` elsewhere."""
        return comparisons.where(condition, self, other)

    def split(self: Tensor, split_size: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
        """Return views that cut this tensor into parts of that size, or of those sizes."""
        return joining.split(self, split_size, dim)

    def is_contiguous(self: Tensor, *, memory_format: MemoryFormat | None = None) -> bool:
        """Return whether this tensor is stored without gaps: by default, row by row."""
        if memory_format is None:
            return reshaping.is_contiguous(self)
        return reshaping.is_stored_as(self, memory_format)

    def contiguous(self: Tensor, *, memory_format: MemoryFormat | None = None) -> Tensor:
        """Return this tensor if it is contiguous, and otherwise a copy that is."""
        if memory_format is None:
            return reshaping.contiguous(self)
        return reshaping.store_as(self, memory_format)

    def view_as(self: Tensor, other: Tensor) -> Tensor:
        """Return `self.view(other.shape)`."""
        return self.view(other.shape)

    def reshape_as(self: Tensor, other: Tensor) -> Tensor:
        """Return `self.reshape(other.shape)`."""
        return self.reshape(other.shape)

    def expand_as(self: Tensor, other: Tensor) -> Tensor:
        """Return `self.expand(other.shape)`."""
        return self.expand(other.shape)

    def zero_(self: Tensor) -> Tensor:
        """Set every element to 0, and return this tensor."""
        return self.fill_(0)

    def squeeze_(self: Tensor, dim: Dims = None) -> Tensor:
        """Remove dimensions of size 1 from this tensor itself, and return it."""
        return inplace.reshape_in_place(reshaping.squeeze, self, dim)

    def unsqueeze_(self: Tensor, dim: int) -> Tensor:
        """Give this tensor itself a new dimension of size 1, and return it."""
        return inplace.reshape_in_place(reshaping.unsqueeze, self, dim)

    def transpose_(self: Tensor, dim0: int, dim1: int) -> Tensor:
        """Swap two dimensions of this tensor itself, and return it."""
        if self.requires_grad and is_grad_enabled():
            raise RuntimeError("a tracked tensor cannot be transposed in place: use transpose()")
        return inplace.reshape_in_place(reshaping.transpose, self, dim0, dim1)

    def t_(self: Tensor) -> Tensor:
        """Transpose this matrix itself, and return it."""
        if self.ndim > 2:
            raise RuntimeError(f"t_() expects a tensor with <= 2 dimensions, not {self.ndim}")
        return self.transpose_(0, -1)


def _is_operand(value: object) -> TypeGuard[Operand]:
    return isinstance(value, (Tensor, int, float, np.ndarray, np.number, np.bool_))


for _name, _method in vars(Methods).items():
    if callable(_method):
        # Python calls an operator by position, so it needs no other keywords.
        setattr(
            Tensor,
            _name,
            _method if _name[0] == "_" else pytorch_keywords(_method, f"Tensor.{_name}"),
        )
