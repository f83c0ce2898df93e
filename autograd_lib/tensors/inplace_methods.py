# mypy: disable-error-code="misc"
"""Methods that change a tensor and return it. Their names end in an underscore."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import autograd_lib as lib

if TYPE_CHECKING:
    from autograd_lib.random import Generator
    from autograd_lib.tensors import Number, Operand, Tensor


class InPlaceMethods:
    __slots__ = ()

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

    def add_(self: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
        return self._in_place(lib.add, other, alpha=alpha)

    def sub_(self: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
        return self._in_place(lib.sub, other, alpha=alpha)

    def mul_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.mul, other)

    def div_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.div, other)

    def neg_(self: Tensor) -> Tensor:
        return self._in_place(lib.neg)

    def addcmul_(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
        return self._in_place(lib.addcmul, tensor1, tensor2, value=value)

    def addcdiv_(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
        return self._in_place(lib.addcdiv, tensor1, tensor2, value=value)

    def lerp_(self: Tensor, end: Tensor, weight: Operand) -> Tensor:
        return self._in_place(lib.lerp, end, weight)

    def pow_(self: Tensor, exponent: Operand) -> Tensor:
        return self._in_place(lib.pow, exponent)

    def square_(self: Tensor) -> Tensor:
        return self._in_place(lib.square)

    def sqrt_(self: Tensor) -> Tensor:
        return self._in_place(lib.sqrt)

    def rsqrt_(self: Tensor) -> Tensor:
        return self._in_place(lib.rsqrt)

    def reciprocal_(self: Tensor) -> Tensor:
        return self._in_place(lib.reciprocal)

    def exp_(self: Tensor) -> Tensor:
        return self._in_place(lib.exp)

    def log_(self: Tensor) -> Tensor:
        return self._in_place(lib.log)

    def log1p_(self: Tensor) -> Tensor:
        return self._in_place(lib.log1p)

    def sin_(self: Tensor) -> Tensor:
        return self._in_place(lib.sin)

    def cos_(self: Tensor) -> Tensor:
        return self._in_place(lib.cos)

    def relu_(self: Tensor) -> Tensor:
        return self._in_place(lib.relu)

    def sigmoid_(self: Tensor) -> Tensor:
        return self._in_place(lib.sigmoid)

    def tanh_(self: Tensor) -> Tensor:
        return self._in_place(lib.tanh)

    def abs_(self: Tensor) -> Tensor:
        return self._in_place(lib.abs)

    def sign_(self: Tensor) -> Tensor:
        return self._in_place(lib.sign)

    def floor_(self: Tensor) -> Tensor:
        return self._in_place(lib.floor)

    def ceil_(self: Tensor) -> Tensor:
        return self._in_place(lib.ceil)

    def round_(self: Tensor, *, decimals: int = 0) -> Tensor:
        return self._in_place(lib.round, decimals=decimals)

    def floor_divide_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.floor_divide, other)

    def remainder_(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.remainder, other)

    def clamp_(self: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
        return self._in_place(lib.clamp, min, max)

    def masked_fill_(self: Tensor, mask: Tensor, value: Number | Tensor) -> Tensor:
        return self._in_place(lib.masked_fill, mask, value)

    def tril_(self: Tensor, diagonal: int = 0) -> Tensor:
        return self._in_place(lib.tril, diagonal)

    def triu_(self: Tensor, diagonal: int = 0) -> Tensor:
        return self._in_place(lib.triu, diagonal)

    def scatter_(self: Tensor, dim: int, index: Tensor, src: Tensor | Number) -> Tensor:
        return self._in_place(lib.scatter, dim, index, src)

    def scatter_add_(self: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
        return self._in_place(lib.scatter_add, dim, index, src)

    def index_put_(
        self: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False
    ) -> Tensor:
        return self._in_place(lib.index_put, indices, values, accumulate)
