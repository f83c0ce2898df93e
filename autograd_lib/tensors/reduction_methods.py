# mypy: disable-error-code="misc"
"""Methods that summarise or compare. Each calls the function of the same name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import autograd_lib as lib
from autograd_lib import dtypes
from autograd_lib.keywords import pytorch_keywords
from autograd_lib.shapes import Dims

if TYPE_CHECKING:
    from autograd_lib.ops.sorting import MinAndMax, ValuesAndIndices
    from autograd_lib.tensors import Operand, Tensor


class ReductionMethods:
    __slots__ = ()

    @pytorch_keywords
    def sum(
        self: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        return lib.ops.reductions.reduce_sum(self, dim, keepdim, dtype=dtype)

    @pytorch_keywords
    def cumsum(self: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
        return lib.ops.reductions.cumsum(self, dim, dtype=dtype)

    @pytorch_keywords
    def mean(
        self: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        return lib.ops.reductions.mean(self, dim, keepdim, dtype=dtype)

    @pytorch_keywords
    def var(
        self: Tensor,
        dim: Dims = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Tensor:
        return lib.ops.reductions.var(self, dim, unbiased, keepdim, correction=correction)

    @pytorch_keywords
    def std(
        self: Tensor,
        dim: Dims = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Tensor:
        return lib.ops.reductions.std(self, dim, unbiased, keepdim, correction=correction)

    @pytorch_keywords
    def norm(
        self: Tensor,
        p: float | str | None = 2,
        dim: Dims = None,
        keepdim: bool = False,
        *,
        dtype: dtypes.dtype | None = None,
    ) -> Tensor:
        return lib.ops.reductions.norm(self, p, dim, keepdim, dtype=dtype)

    @pytorch_keywords
    def any(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.ops.reductions.reduce_any(self, dim, keepdim)

    @pytorch_keywords
    def all(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.ops.reductions.reduce_all(self, dim, keepdim)

    @pytorch_keywords
    def max(self: Tensor, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
        return lib.ops.sorting.reduce_max(self, dim, keepdim)

    @pytorch_keywords
    def min(self: Tensor, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
        return lib.ops.sorting.reduce_min(self, dim, keepdim)

    @pytorch_keywords
    def amax(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.ops.sorting.amax(self, dim, keepdim)

    @pytorch_keywords
    def amin(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.ops.sorting.amin(self, dim, keepdim)

    @pytorch_keywords
    def aminmax(self: Tensor, *, dim: int | None = None, keepdim: bool = False) -> MinAndMax:
        return lib.ops.sorting.aminmax(self, dim=dim, keepdim=keepdim)

    @pytorch_keywords
    def argmax(self: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
        return lib.ops.sorting.argmax(self, dim, keepdim)

    @pytorch_keywords
    def argmin(self: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
        return lib.ops.sorting.argmin(self, dim, keepdim)

    @pytorch_keywords
    def argsort(
        self: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False
    ) -> Tensor:
        return lib.ops.sorting.argsort(self, dim, descending, stable=stable)

    @pytorch_keywords
    def sort(
        self: Tensor, dim: int = -1, descending: bool = False, *, stable: bool = False
    ) -> ValuesAndIndices:
        return lib.ops.sorting.sort(self, dim, descending, stable=stable)

    @pytorch_keywords
    def topk(
        self: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
    ) -> ValuesAndIndices:
        return lib.ops.sorting.topk(self, k, dim, largest, sorted)

    def eq(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.eq(self, other)

    def ne(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.ne(self, other)

    def lt(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.lt(self, other)

    def le(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.le(self, other)

    def gt(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.gt(self, other)

    def ge(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.ge(self, other)

    def logical_and(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.logical_and(self, other)

    def logical_or(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.logical_or(self, other)

    def logical_not(self: Tensor) -> Tensor:
        return lib.ops.comparisons.logical_not(self)

    def bitwise_and(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.bitwise_and(self, other)

    def bitwise_or(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.bitwise_or(self, other)

    def bitwise_xor(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.bitwise_xor(self, other)

    def bitwise_not(self: Tensor) -> Tensor:
        return lib.ops.comparisons.bitwise_not(self)

    def isnan(self: Tensor) -> Tensor:
        return lib.ops.comparisons.isnan(self)

    def isinf(self: Tensor) -> Tensor:
        return lib.ops.comparisons.isinf(self)

    def isfinite(self: Tensor) -> Tensor:
        return lib.ops.comparisons.isfinite(self)

    def isclose(
        self: Tensor,
        other: Tensor,
        rtol: float = 1e-05,
        atol: float = 1e-08,
        equal_nan: bool = False,
    ) -> Tensor:
        return lib.ops.comparisons.isclose(self, other, rtol, atol, equal_nan)

    def allclose(
        self: Tensor,
        other: Tensor,
        rtol: float = 1e-05,
        atol: float = 1e-08,
        equal_nan: bool = False,
    ) -> bool:
        return lib.ops.comparisons.allclose(self, other, rtol, atol, equal_nan)

    def equal(self: Tensor, other: Tensor) -> bool:
        return lib.ops.comparisons.equal(self, other)

    greater, less, greater_equal, less_equal, not_equal = gt, lt, ge, le, ne
