# mypy: disable-error-code="misc"
"""Methods that summarise or compare. Each calls the function of the same name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import autograd_lib as lib
from autograd_lib import dtypes
from autograd_lib.shapes import Dims

if TYPE_CHECKING:
    from autograd_lib.ops.extremes import ValuesAndIndices
    from autograd_lib.tensors import Operand, Tensor


class ReductionMethods:
    __slots__ = ()

    def sum(
        self: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        return lib.sum(self, dim, keepdim, dtype=dtype)

    def cumsum(self: Tensor, dim: int) -> Tensor:
        return lib.cumsum(self, dim)

    def mean(
        self: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None
    ) -> Tensor:
        return lib.mean(self, dim, keepdim, dtype=dtype)

    def var(
        self: Tensor,
        dim: Dims = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Tensor:
        return lib.var(self, dim, unbiased, keepdim, correction=correction)

    def std(
        self: Tensor,
        dim: Dims = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Tensor:
        return lib.std(self, dim, unbiased, keepdim, correction=correction)

    def norm(self: Tensor, p: float | str = 2, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.norm(self, p, dim, keepdim)

    def any(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.any(self, dim, keepdim)

    def all(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.all(self, dim, keepdim)

    def max(self: Tensor, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
        return lib.max(self, dim, keepdim)

    def min(self: Tensor, dim: int | Tensor | None = None, keepdim: bool = False) -> Any:
        return lib.min(self, dim, keepdim)

    def amax(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.amax(self, dim, keepdim)

    def amin(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.amin(self, dim, keepdim)

    def argmax(self: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
        return lib.argmax(self, dim, keepdim)

    def argmin(self: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
        return lib.argmin(self, dim, keepdim)

    def argsort(self: Tensor, dim: int = -1, descending: bool = False) -> Tensor:
        return lib.argsort(self, dim, descending)

    def sort(self: Tensor, dim: int = -1, descending: bool = False) -> ValuesAndIndices:
        return lib.sort(self, dim, descending)

    def topk(self: Tensor, k: int, dim: int = -1, largest: bool = True) -> ValuesAndIndices:
        return lib.topk(self, k, dim, largest)

    def eq(self: Tensor, other: Operand) -> Tensor:
        return lib.eq(self, other)

    def ne(self: Tensor, other: Operand) -> Tensor:
        return lib.ne(self, other)

    def lt(self: Tensor, other: Operand) -> Tensor:
        return lib.lt(self, other)

    def le(self: Tensor, other: Operand) -> Tensor:
        return lib.le(self, other)

    def gt(self: Tensor, other: Operand) -> Tensor:
        return lib.gt(self, other)

    def ge(self: Tensor, other: Operand) -> Tensor:
        return lib.ge(self, other)

    def logical_and(self: Tensor, other: Operand) -> Tensor:
        return lib.logical_and(self, other)

    def logical_or(self: Tensor, other: Operand) -> Tensor:
        return lib.logical_or(self, other)

    def logical_not(self: Tensor) -> Tensor:
        return lib.logical_not(self)

    def bitwise_and(self: Tensor, other: Operand) -> Tensor:
        return lib.bitwise_and(self, other)

    def bitwise_or(self: Tensor, other: Operand) -> Tensor:
        return lib.bitwise_or(self, other)

    def bitwise_xor(self: Tensor, other: Operand) -> Tensor:
        return lib.bitwise_xor(self, other)

    def bitwise_not(self: Tensor) -> Tensor:
        return lib.bitwise_not(self)

    def isnan(self: Tensor) -> Tensor:
        return lib.isnan(self)

    def isinf(self: Tensor) -> Tensor:
        return lib.isinf(self)

    def isfinite(self: Tensor) -> Tensor:
        return lib.isfinite(self)

    def isclose(
        self: Tensor,
        other: Tensor,
        rtol: float = 1e-05,
        atol: float = 1e-08,
        equal_nan: bool = False,
    ) -> Tensor:
        return lib.isclose(self, other, rtol, atol, equal_nan)

    def allclose(
        self: Tensor,
        other: Tensor,
        rtol: float = 1e-05,
        atol: float = 1e-08,
        equal_nan: bool = False,
    ) -> bool:
        return lib.allclose(self, other, rtol, atol, equal_nan)

    def equal(self: Tensor, other: Tensor) -> bool:
        return lib.equal(self, other)
