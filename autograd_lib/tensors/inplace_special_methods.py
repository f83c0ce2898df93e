# mypy: disable-error-code="misc"
"""The in-place forms of the less common ops."""

from __future__ import annotations

from typing import TYPE_CHECKING

import autograd_lib as lib
from autograd_lib import dtypes

if TYPE_CHECKING:
    from autograd_lib.tensors import Number, Operand, Tensor


class InPlaceSpecialMethods:
    __slots__ = ()

    def asin_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.asin)

    def acos_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.acos)

    def atan_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.atan)

    def sinh_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.sinh)

    def cosh_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.cosh)

    def asinh_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.asinh)

    def acosh_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.acosh)

    def atanh_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.atanh)

    def atan2_(self: Tensor, other: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.atan2, other)

    def hypot_(self: Tensor, other: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.hypot, other)

    def deg2rad_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.deg2rad)

    def rad2deg_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.rad2deg)

    def exp2_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.exp2)

    def trunc_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.rounding.trunc)

    def frac_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.rounding.frac)

    def fmod_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.rounding.fmod, other)

    def logical_xor_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.logical_xor, other)

    def clamp_min_(self: Tensor, min: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.clamp_min, min)

    def clamp_max_(self: Tensor, max: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.clamp_max, max)

    def erf_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.special.erf)

    def erfc_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.special.erfc)

    def logit_(self: Tensor, eps: float | None = None) -> Tensor:
        return self._in_place(lib.ops.special.logit, eps)

    def xlogy_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.special.xlogy, other)

    def nan_to_num_(
        self: Tensor,
        nan: float | None = 0.0,
        posinf: float | None = None,
        neginf: float | None = None,
    ) -> Tensor:
        return self._in_place(lib.ops.special.nan_to_num, nan, posinf, neginf)

    def tan_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.tan)

    def expm1_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.expm1)

    def log2_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.log2)

    def log10_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.log10)

    def cumsum_(self: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
        return self._in_place(lib.ops.reductions.cumsum, dim, dtype=dtype)

    def cumprod_(self: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
        return self._in_place(lib.ops.reductions.cumprod, dim, dtype=dtype)

    def addmm_(
        self: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1
    ) -> Tensor:
        return self._in_place(lib.ops.matmul.addmm, mat1, mat2, beta=beta, alpha=alpha)

    def addmv_(
        self: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1
    ) -> Tensor:
        return self._in_place(lib.ops.matmul.addmv, mat, vec, beta=beta, alpha=alpha)

    def baddbmm_(
        self: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1
    ) -> Tensor:
        return self._in_place(lib.ops.matmul.baddbmm, batch1, batch2, beta=beta, alpha=alpha)

    def masked_scatter_(self: Tensor, mask: Tensor, source: Tensor) -> Tensor:
        return self._in_place(lib.ops.indexing.masked_scatter, mask, source)

    def index_add_(
        self: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1
    ) -> Tensor:
        return self._in_place(lib.ops.indexing.index_add, dim, index, source, alpha=alpha)

    def index_copy_(self: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
        return self._in_place(lib.ops.indexing.index_copy, dim, index, source)

    def index_fill_(self: Tensor, dim: int, index: Tensor, value: Number | Tensor) -> Tensor:
        return self._in_place(lib.ops.indexing.index_fill, dim, index, value)

    def eq_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.eq, other)

    def ne_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.ne, other)

    def lt_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.lt, other)

    def le_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.le, other)

    def gt_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.gt, other)

    def ge_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.ge, other)

    def logical_and_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.logical_and, other)

    def logical_or_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.logical_or, other)

    def logical_not_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.comparisons.logical_not)

    def bitwise_and_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.bitwise_and, other)

    def bitwise_or_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.bitwise_or, other)

    def bitwise_xor_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.bitwise_xor, other)

    def bitwise_not_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.comparisons.bitwise_not)
