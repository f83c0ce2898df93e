# mypy: disable-error-code="misc"
"""Methods that move, repeat, cut or pick elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import autograd_lib as lib
from autograd_lib.keywords import pytorch_keywords
from autograd_lib.shapes import Dims

if TYPE_CHECKING:
    from autograd_lib.tensors import Number, Tensor


class ArrangingMethods:
    __slots__ = ()

    def roll(self: Tensor, shifts: int | Sequence[int], dims: Dims = None) -> Tensor:
        return lib.ops.reshaping.roll(self, shifts, dims)

    def movedim(
        self: Tensor, source: int | Sequence[int], destination: int | Sequence[int]
    ) -> Tensor:
        return lib.ops.reshaping.movedim(self, source, destination)

    @pytorch_keywords
    def unflatten(self: Tensor, dim: int, sizes: Sequence[int]) -> Tensor:
        return lib.ops.reshaping.unflatten(self, dim, sizes)

    def ravel(self: Tensor) -> Tensor:
        return lib.ops.reshaping.ravel(self)

    def fliplr(self: Tensor) -> Tensor:
        return lib.ops.reshaping.fliplr(self)

    def flipud(self: Tensor) -> Tensor:
        return lib.ops.reshaping.flipud(self)

    def rot90(self: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
        return lib.ops.reshaping.rot90(self, k, dims)

    @pytorch_keywords
    def tile(self: Tensor, *dims: Any) -> Tensor:
        return lib.ops.reshaping.tile(self, *dims)

    @pytorch_keywords
    def repeat_interleave(self: Tensor, repeats: int | Tensor, dim: int | None = None) -> Tensor:
        return lib.ops.reshaping.repeat_interleave(self, repeats, dim)

    def unfold(self: Tensor, dimension: int, size: int, step: int) -> Tensor:
        return lib.ops.reshaping.unfold(self, dimension, size, step)

    @pytorch_keywords
    def tensor_split(
        self: Tensor, indices_or_sections: int | Sequence[int] | Tensor, dim: int = 0
    ) -> tuple[Tensor, ...]:
        return lib.ops.joining.tensor_split(self, indices_or_sections, dim)

    def hsplit(self: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
        return lib.ops.joining.hsplit(self, indices_or_sections)

    def vsplit(self: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
        return lib.ops.joining.vsplit(self, indices_or_sections)

    def diagonal(self: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
        return lib.ops.linalg.diagonal(self, offset, dim1, dim2)

    def diag(self: Tensor, diagonal: int = 0) -> Tensor:
        return lib.ops.linalg.diag(self, diagonal)

    def diag_embed(self: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
        return lib.ops.linalg.diag_embed(self, offset, dim1, dim2)

    @pytorch_keywords
    def select(self: Tensor, dim: int, index: int) -> Tensor:
        return lib.ops.indexing.select(self, dim, index)

    def take(self: Tensor, index: Tensor) -> Tensor:
        return lib.ops.indexing.take(self, index)

    @pytorch_keywords
    def take_along_dim(self: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
        return lib.ops.indexing.take_along_dim(self, indices, dim)

    def masked_select(self: Tensor, mask: Tensor) -> Tensor:
        return lib.ops.indexing.masked_select(self, mask)

    def masked_scatter(self: Tensor, mask: Tensor, source: Tensor) -> Tensor:
        return lib.ops.indexing.masked_scatter(self, mask, source)

    @pytorch_keywords
    def index_add(
        self: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1
    ) -> Tensor:
        return lib.ops.indexing.index_add(self, dim, index, source, alpha=alpha)

    @pytorch_keywords
    def index_copy(self: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
        return lib.ops.indexing.index_copy(self, dim, index, source)

    @pytorch_keywords
    def index_fill(self: Tensor, dim: int, index: Tensor, value: Number | Tensor) -> Tensor:
        return lib.ops.indexing.index_fill(self, dim, index, value)

    moveaxis = movedim
