# mypy: disable-error-code="misc"
"""Methods about a tensor's shape, and about picking parts of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import autograd_lib as lib
from autograd_lib.keywords import pytorch_keywords
from autograd_lib.shapes import Dims, Shape, wrap_dim

if TYPE_CHECKING:
    from autograd_lib.ops.reshaping import MemoryFormat
    from autograd_lib.tensors import Number, Operand, Tensor


class ShapeMethods:
    __slots__ = ()

    def dim(self: Tensor) -> int:
        """Return the number of dimensions."""
        return self.array.ndim

    def numel(self: Tensor) -> int:
        """Return the number of elements."""
        return self.array.size

    ndimension, nelement = dim, numel

    def size(self: Tensor, dim: int | None = None) -> Any:
        """Return the shape, or the size of one dimension."""
        return self.shape if dim is None else self.array.shape[wrap_dim(dim, self.array.ndim)]

    def __len__(self: Tensor) -> int:
        if self.array.ndim == 0:
            raise TypeError("len() of a 0-d tensor")
        return self.array.shape[0]

    def __iter__(self: Tensor) -> Iterator[Tensor]:
        if self.array.ndim == 0:
            raise TypeError("iteration over a 0-d tensor")
        if self.requires_grad:
            return iter(self.unbind())
        return (self[row] for row in range(len(self)))

    def __reversed__(self: Tensor) -> Tensor:
        return self.flip(0)

    def __contains__(self: Tensor, value: Operand) -> bool:
        return bool(lib.ops.comparisons.eq(self, value).any())

    def __getitem__(self: Tensor, index: Any) -> Tensor:
        return lib.ops.indexing.getitem(self, index)

    def __setitem__(self: Tensor, index: Any, value: Any) -> None:
        lib.ops.inplace.setitem(self, index, value)

    def stride(self: Tensor, dim: int | None = None) -> Any:
        return lib.ops.reshaping.stride(self, dim)

    def data_ptr(self: Tensor) -> int:
        """Return the address of the first element. A view that starts there has the same."""
        return self.array.data.ptr if self.is_cuda else self.array.ctypes.data

    def is_contiguous(self: Tensor, *, memory_format: MemoryFormat | None = None) -> bool:
        if memory_format is None:
            return lib.ops.reshaping.is_contiguous(self)
        return lib.ops.reshaping.is_stored_as(self, memory_format)

    def contiguous(self: Tensor, *, memory_format: MemoryFormat | None = None) -> Tensor:
        if memory_format is None:
            return lib.ops.reshaping.contiguous(self)
        return lib.ops.reshaping.store_as(self, memory_format)

    def view(self: Tensor, *shape: Any) -> Tensor:
        return lib.ops.reshaping.view(self, *shape)

    @pytorch_keywords
    def repeat(self: Tensor, *repeats: Any) -> Tensor:
        return lib.ops.reshaping.repeat(self, *repeats)

    @pytorch_keywords
    def expand(self: Tensor, *size: Any) -> Tensor:
        return lib.ops.broadcasting.expand(self, *size)

    def sum_to_size(self: Tensor, *sizes: Any) -> Tensor:
        return lib.ops.broadcasting.sum_to_size(self, *sizes)

    def view_as(self: Tensor, other: Tensor) -> Tensor:
        return self.view(other.shape)

    def reshape_as(self: Tensor, other: Tensor) -> Tensor:
        return self.reshape(other.shape)

    def expand_as(self: Tensor, other: Tensor) -> Tensor:
        return self.expand(other.shape)

    def clone(self: Tensor) -> Tensor:
        return lib.ops.casting.clone(self)

    def broadcast_to(self: Tensor, size: Shape) -> Tensor:
        return lib.ops.broadcasting.broadcast_to(self, size)

    @pytorch_keywords
    def reshape(self: Tensor, *shape: Any) -> Tensor:
        return lib.ops.reshaping.reshape(self, *shape)

    def flatten(self: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
        return lib.ops.reshaping.flatten(self, start_dim, end_dim)

    @pytorch_keywords
    def squeeze(self: Tensor, dim: Dims = None) -> Tensor:
        return lib.ops.reshaping.squeeze(self, dim)

    @pytorch_keywords
    def unsqueeze(self: Tensor, dim: int) -> Tensor:
        return lib.ops.reshaping.unsqueeze(self, dim)

    @pytorch_keywords
    def permute(self: Tensor, *dims: Any) -> Tensor:
        return lib.ops.reshaping.permute(self, *dims)

    def transpose(self: Tensor, dim0: int, dim1: int) -> Tensor:
        return lib.ops.reshaping.transpose(self, dim0, dim1)

    def t(self: Tensor) -> Tensor:
        return lib.ops.reshaping.t(self)

    @pytorch_keywords
    def flip(self: Tensor, *dims: Any) -> Tensor:
        return lib.ops.reshaping.flip(self, *dims)

    def narrow(self: Tensor, dim: int, start: int, length: int) -> Tensor:
        return lib.ops.joining.narrow(self, dim, start, length)

    @pytorch_keywords
    def split(self: Tensor, split_size: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
        return lib.ops.joining.split(self, split_size, dim)

    @pytorch_keywords
    def chunk(self: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
        return lib.ops.joining.chunk(self, chunks, dim)

    @pytorch_keywords
    def unbind(self: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
        return lib.ops.joining.unbind(self, dim)

    def gather(self: Tensor, dim: int, index: Tensor) -> Tensor:
        return lib.ops.indexing.gather(self, dim, index)

    def scatter(
        self: Tensor,
        dim: int,
        index: Tensor,
        src: Tensor | Number | None = None,
        *,
        value: Number | None = None,
        reduce: str | None = None,
    ) -> Tensor:
        return lib.ops.indexing.scatter(self, dim, index, src, value=value, reduce=reduce)

    def scatter_add(self: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
        return lib.ops.indexing.scatter_add(self, dim, index, src)

    def index_select(self: Tensor, dim: int, index: Tensor) -> Tensor:
        return lib.ops.indexing.index_select(self, dim, index)

    def index_put(
        self: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False
    ) -> Tensor:
        return lib.ops.indexing.index_put(self, indices, values, accumulate)

    def nonzero(self: Tensor, *, as_tuple: bool = False) -> Any:
        return lib.ops.indexing.nonzero(self, as_tuple=as_tuple)

    swapaxes = transpose
