# mypy: disable-error-code="misc"
"""Methods that change a tensor and return it. Their names end in an underscore."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import autograd_lib as lib

if TYPE_CHECKING:
    from autograd_lib.autograd.node import Node
    from autograd_lib.random import Generator
    from autograd_lib.shapes import Dims
    from autograd_lib.tensors import Number, Operand, Tensor


class InPlaceMethods:
    __slots__ = ()
    _grad_fn: Node | None

    def _in_place(self: Tensor, op: Callable[..., Tensor], *args: Any, **options: Any) -> Tensor:
        return lib.ops.inplace.in_place(op, self, *args, **options)

    def zero_(self: Tensor) -> Tensor:
        return self.fill_(0)

    def copy_(self: Tensor, src: Operand) -> Tensor:
        return lib.ops.inplace.copy_(self, src)

    def fill_(self: Tensor, value: Number | Tensor) -> Tensor:
        return lib.ops.inplace.fill_(self, value)

    def uniform_(
        self: Tensor, a: float = 0.0, b: float = 1.0, *, generator: Generator | None = None
    ) -> Tensor:
        return lib.random.uniform_(self, a, b, generator=generator)

    def normal_(
        self: Tensor, mean: float = 0.0, std: float = 1.0, *, generator: Generator | None = None
    ) -> Tensor:
        return lib.random.normal_(self, mean, std, generator=generator)

    def bernoulli_(
        self: Tensor, p: float | Tensor = 0.5, *, generator: Generator | None = None
    ) -> Tensor:
        return lib.random.bernoulli_(self, p, generator=generator)

    def exponential_(
        self: Tensor, lambd: float = 1.0, *, generator: Generator | None = None
    ) -> Tensor:
        return lib.sampling.exponential_(self, lambd, generator=generator)

    def random_(
        self: Tensor, low: int, to: int | None = None, *, generator: Generator | None = None
    ) -> Tensor:
        return lib.sampling.random_(self, low, to, generator=generator)

    def fill_diagonal_(self: Tensor, fill_value: Number) -> Tensor:
        return lib.ops.linalg.fill_diagonal_(self, fill_value)

    def squeeze_(self: Tensor, dim: Dims = None) -> Tensor:
        return lib.ops.inplace.reshape_in_place(lib.ops.reshaping.squeeze, self, dim)

    def unsqueeze_(self: Tensor, dim: int) -> Tensor:
        return lib.ops.inplace.reshape_in_place(lib.ops.reshaping.unsqueeze, self, dim)

    def transpose_(self: Tensor, dim0: int, dim1: int) -> Tensor:
        if self.requires_grad and lib.is_grad_enabled():
            raise RuntimeError("a tracked tensor cannot be transposed in place: use transpose()")
        return lib.ops.inplace.reshape_in_place(lib.ops.reshaping.transpose, self, dim0, dim1)

    def t_(self: Tensor) -> Tensor:
        if self.ndim > 2:
            raise RuntimeError(f"t_() expects a tensor with <= 2 dimensions, not {self.ndim}")
        return self.transpose_(0, -1)

    def detach_(self: Tensor) -> Tensor:
        """Forget this tensor's history."""
        if self._origin is not None:
            raise RuntimeError("Can't detach views in-place. Use detach() instead.")
        self._grad_fn, self._requires_grad = None, False
        return self

    def add_(self: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
        return self._in_place(lib.ops.arithmetic.add, other, alpha=alpha)

    def sub_(self: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
        return self._in_place(lib.ops.arithmetic.sub, other, alpha=alpha)

    def mul_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.arithmetic.mul, other)

    def div_(self: Tensor, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
        return self._in_place(lib.ops.arithmetic.div, other, rounding_mode=rounding_mode)

    def neg_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.arithmetic.neg)

    def addcmul_(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
        return self._in_place(lib.ops.arithmetic.addcmul, tensor1, tensor2, value=value)

    def addcdiv_(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
        return self._in_place(lib.ops.arithmetic.addcdiv, tensor1, tensor2, value=value)

    def lerp_(self: Tensor, end: Tensor, weight: Operand) -> Tensor:
        return self._in_place(lib.ops.arithmetic.lerp, end, weight)

    def pow_(self: Tensor, exponent: Operand) -> Tensor:
        return self._in_place(lib.ops.arithmetic.power, exponent)

    def square_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.arithmetic.square)

    def sqrt_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.arithmetic.sqrt)

    def rsqrt_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.arithmetic.rsqrt)

    def reciprocal_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.arithmetic.reciprocal)

    def exp_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.exp)

    def log_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.log)

    def log1p_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.log1p)

    def sin_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.sin)

    def cos_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.elementwise.cos)

    def relu_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.activations.relu)

    def sigmoid_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.activations.sigmoid)

    def tanh_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.activations.tanh)

    def abs_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.rounding.absolute)

    def sign_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.rounding.sign)

    def floor_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.rounding.floor)

    def ceil_(self: Tensor) -> Tensor:
        return self._in_place(lib.ops.rounding.ceil)

    def round_(self: Tensor, *, decimals: int = 0) -> Tensor:
        return self._in_place(lib.ops.rounding.rounded, decimals=decimals)

    def floor_divide_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.rounding.floor_divide, other)

    def remainder_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.rounding.remainder, other)

    def clamp_(self: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
        return self._in_place(lib.ops.comparisons.clamp, min, max)

    clip_ = clamp_

    def masked_fill_(self: Tensor, mask: Tensor, value: Number | Tensor) -> Tensor:
        return self._in_place(lib.ops.comparisons.masked_fill, mask, value)

    def tril_(self: Tensor, diagonal: int = 0) -> Tensor:
        return self._in_place(lib.ops.comparisons.tril, diagonal)

    def triu_(self: Tensor, diagonal: int = 0) -> Tensor:
        return self._in_place(lib.ops.comparisons.triu, diagonal)

    def scatter_(
        self: Tensor,
        dim: int,
        index: Tensor,
        src: Tensor | Number | None = None,
        *,
        value: Number | None = None,
        reduce: str | None = None,
    ) -> Tensor:
        return self._in_place(lib.ops.indexing.scatter, dim, index, src, value=value, reduce=reduce)

    def scatter_add_(self: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
        return self._in_place(lib.ops.indexing.scatter_add, dim, index, src)

    def index_put_(
        self: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False
    ) -> Tensor:
        return self._in_place(lib.ops.indexing.index_put, indices, values, accumulate)
