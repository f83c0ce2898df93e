# mypy: disable-error-code="misc"
"""Methods that compute. Each calls the function of the same name, which has the docs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import autograd_lib as lib

if TYPE_CHECKING:
    from autograd_lib.random import Generator
    from autograd_lib.tensors import Number, Operand, Tensor


class MathMethods:
    __slots__ = ()

    def add(self: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
        return lib.add(self, other, alpha=alpha)

    def sub(self: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
        return lib.sub(self, other, alpha=alpha)

    def mul(self: Tensor, other: Operand) -> Tensor:
        return lib.mul(self, other)

    def div(self: Tensor, other: Operand) -> Tensor:
        return lib.div(self, other)

    def neg(self: Tensor) -> Tensor:
        return lib.neg(self)

    def addcmul(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
        return lib.addcmul(self, tensor1, tensor2, value=value)

    def addcdiv(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
        return lib.addcdiv(self, tensor1, tensor2, value=value)

    def lerp(self: Tensor, end: Tensor, weight: Operand) -> Tensor:
        return lib.lerp(self, end, weight)

    def pow(self: Tensor, exponent: Operand) -> Tensor:
        return lib.pow(self, exponent)

    def square(self: Tensor) -> Tensor:
        return lib.square(self)

    def sqrt(self: Tensor) -> Tensor:
        return lib.sqrt(self)

    def rsqrt(self: Tensor) -> Tensor:
        return lib.rsqrt(self)

    def reciprocal(self: Tensor) -> Tensor:
        return lib.reciprocal(self)

    def exp(self: Tensor) -> Tensor:
        return lib.exp(self)

    def expm1(self: Tensor) -> Tensor:
        return lib.expm1(self)

    def log(self: Tensor) -> Tensor:
        return lib.log(self)

    def log1p(self: Tensor) -> Tensor:
        return lib.log1p(self)

    def log2(self: Tensor) -> Tensor:
        return lib.log2(self)

    def log10(self: Tensor) -> Tensor:
        return lib.log10(self)

    def sin(self: Tensor) -> Tensor:
        return lib.sin(self)

    def cos(self: Tensor) -> Tensor:
        return lib.cos(self)

    def tan(self: Tensor) -> Tensor:
        return lib.tan(self)

    def relu(self: Tensor) -> Tensor:
        return lib.relu(self)

    def sigmoid(self: Tensor) -> Tensor:
        return lib.sigmoid(self)

    def softmax(self: Tensor, dim: int, dtype: lib.dtype | None = None) -> Tensor:
        return lib.softmax(self, dim, dtype)

    def log_softmax(self: Tensor, dim: int, dtype: lib.dtype | None = None) -> Tensor:
        return lib.log_softmax(self, dim, dtype)

    def tanh(self: Tensor) -> Tensor:
        return lib.tanh(self)

    def abs(self: Tensor) -> Tensor:
        return lib.abs(self)

    def sign(self: Tensor) -> Tensor:
        return lib.sign(self)

    def floor(self: Tensor) -> Tensor:
        return lib.floor(self)

    def ceil(self: Tensor) -> Tensor:
        return lib.ceil(self)

    def round(self: Tensor, *, decimals: int = 0) -> Tensor:
        return lib.round(self, decimals=decimals)

    def floor_divide(self: Tensor, other: Operand) -> Tensor:
        return lib.floor_divide(self, other)

    def remainder(self: Tensor, other: Operand) -> Tensor:
        return lib.remainder(self, other)

    def clamp(self: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
        return lib.clamp(self, min, max)

    def maximum(self: Tensor, other: Operand) -> Tensor:
        return lib.maximum(self, other)

    def minimum(self: Tensor, other: Operand) -> Tensor:
        return lib.minimum(self, other)

    def masked_fill(self: Tensor, mask: Tensor, value: Number | Tensor) -> Tensor:
        return lib.masked_fill(self, mask, value)

    def tril(self: Tensor, diagonal: int = 0) -> Tensor:
        return lib.tril(self, diagonal)

    def triu(self: Tensor, diagonal: int = 0) -> Tensor:
        return lib.triu(self, diagonal)

    def matmul(self: Tensor, other: Tensor) -> Tensor:
        return lib.matmul(self, other)

    def dot(self: Tensor, other: Tensor) -> Tensor:
        return lib.dot(self, other)

    def mv(self: Tensor, vec: Tensor) -> Tensor:
        return lib.mv(self, vec)

    def mm(self: Tensor, mat2: Tensor) -> Tensor:
        return lib.mm(self, mat2)

    def bmm(self: Tensor, mat2: Tensor) -> Tensor:
        return lib.bmm(self, mat2)

    def outer(self: Tensor, vec2: Tensor) -> Tensor:
        return lib.outer(self, vec2)

    def where(self: Tensor, condition: Tensor, other: Operand) -> Tensor:
        return lib.where(condition, self, other)

    def bernoulli(self: Tensor, *, generator: Generator | None = None) -> Tensor:
        return lib.bernoulli(self, generator=generator)
