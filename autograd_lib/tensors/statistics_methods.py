# mypy: disable-error-code="misc"
"""Methods that multiply out, rank, count or sample."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import autograd_lib as lib
from autograd_lib import dtypes
from autograd_lib.keywords import pytorch_keywords
from autograd_lib.shapes import Dims

if TYPE_CHECKING:
    from autograd_lib.ops.sorting import ValuesAndIndices
    from autograd_lib.random import Generator
    from autograd_lib.tensors import Tensor


class StatisticsMethods:
    __slots__ = ()

    @pytorch_keywords
    def logsumexp(self: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
        return lib.ops.special.logsumexp(self, dim, keepdim)

    @pytorch_keywords
    def prod(
        self: Tensor,
        dim: int | None = None,
        keepdim: bool = False,
        *,
        dtype: dtypes.dtype | None = None,
    ) -> Tensor:
        return lib.ops.reductions.prod(self, dim, keepdim, dtype=dtype)

    @pytorch_keywords
    def cumprod(self: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
        return lib.ops.reductions.cumprod(self, dim, dtype=dtype)

    @pytorch_keywords
    def diff(
        self: Tensor,
        n: int = 1,
        dim: int = -1,
        prepend: Tensor | None = None,
        append: Tensor | None = None,
    ) -> Tensor:
        return lib.ops.reductions.diff(self, n, dim, prepend, append)

    @pytorch_keywords
    def kthvalue(self: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> ValuesAndIndices:
        return lib.ops.statistics.kthvalue(self, k, dim, keepdim)

    @pytorch_keywords
    def median(self: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
        return lib.ops.statistics.median(self, dim, keepdim)

    @pytorch_keywords
    def quantile(
        self: Tensor, q: float | Tensor, dim: int | None = None, keepdim: bool = False
    ) -> Tensor:
        return lib.ops.statistics.quantile(self, q, dim, keepdim)

    @pytorch_keywords
    def nansum(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.ops.statistics.nansum(self, dim, keepdim)

    @pytorch_keywords
    def nanmean(self: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
        return lib.ops.statistics.nanmean(self, dim, keepdim)

    def dist(self: Tensor, other: Tensor, p: float = 2) -> Tensor:
        return lib.ops.statistics.dist(self, other, p)

    @pytorch_keywords
    def count_nonzero(self: Tensor, dim: Dims = None) -> Tensor:
        return lib.ops.statistics.count_nonzero(self, dim)

    def argwhere(self: Tensor) -> Tensor:
        return lib.ops.statistics.argwhere(self)

    @pytorch_keywords
    def unique(
        self: Tensor,
        sorted: bool = True,
        return_inverse: bool = False,
        return_counts: bool = False,
        dim: int | None = None,
    ) -> Any:
        return lib.ops.statistics.unique(self, sorted, return_inverse, return_counts, dim)

    def bincount(self: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
        return lib.ops.statistics.bincount(self, weights, minlength)

    def multinomial(
        self: Tensor,
        num_samples: int,
        replacement: bool = False,
        *,
        generator: Generator | None = None,
    ) -> Tensor:
        return lib.sampling.multinomial(self, num_samples, replacement, generator=generator)

    @pytorch_keywords
    def cummax(self: Tensor, dim: int) -> ValuesAndIndices:
        return lib.ops.reductions.cummax(self, dim)

    @pytorch_keywords
    def cummin(self: Tensor, dim: int) -> ValuesAndIndices:
        return lib.ops.reductions.cummin(self, dim)

    @pytorch_keywords
    def mode(self: Tensor, dim: int = -1, keepdim: bool = False) -> ValuesAndIndices:
        return lib.ops.statistics.mode(self, dim, keepdim)

    def cov(self: Tensor, *, correction: int = 1) -> Tensor:
        return lib.ops.statistics.cov(self, correction=correction)

    def corrcoef(self: Tensor) -> Tensor:
        return lib.ops.statistics.corrcoef(self)

    def histc(self: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
        return lib.ops.statistics.histc(self, bins, min, max)
