# mypy: disable-error-code="misc"
"""Methods that compute. Each calls the function of the same name, which has the docs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import autograd_lib as lib
from autograd_lib.keywords import pytorch_keywords

if TYPE_CHECKING:
    from autograd_lib.random import Generator
    from autograd_lib.tensors import Number, Operand, Tensor


class MathMethods:
    __slots__ = ()

    def add(self: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
        return lib.ops.arithmetic.add(self, other, alpha=alpha)

    def sub(self: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
        return lib.ops.arithmetic.sub(self, other, alpha=alpha)

    def mul(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.mul(self, other)

    def div(self: Tensor, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
        return lib.ops.arithmetic.div(self, other, rounding_mode=rounding_mode)

    def neg(self: Tensor) -> Tensor:
        return lib.ops.arithmetic.neg(self)

    def addcmul(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
        return lib.ops.arithmetic.addcmul(self, tensor1, tensor2, value=value)

    def addcdiv(self: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor:
        return lib.ops.arithmetic.addcdiv(self, tensor1, tensor2, value=value)

    def lerp(self: Tensor, end: Tensor, weight: Operand) -> Tensor:
        return lib.ops.arithmetic.lerp(self, end, weight)

    def pow(self: Tensor, exponent: Operand) -> Tensor:
        return lib.ops.arithmetic.power(self, exponent)

    def square(self: Tensor) -> Tensor:
        return lib.ops.arithmetic.square(self)

    def sqrt(self: Tensor) -> Tensor:
        return lib.ops.arithmetic.sqrt(self)

    def rsqrt(self: Tensor) -> Tensor:
        return lib.ops.arithmetic.rsqrt(self)

    def reciprocal(self: Tensor) -> Tensor:
        return lib.ops.arithmetic.reciprocal(self)

    def exp(self: Tensor) -> Tensor:
        return lib.ops.elementwise.exp(self)

    def expm1(self: Tensor) -> Tensor:
        return lib.ops.elementwise.expm1(self)

    def log(self: Tensor) -> Tensor:
        return lib.ops.elementwise.log(self)

    def log1p(self: Tensor) -> Tensor:
        return lib.ops.elementwise.log1p(self)

    def log2(self: Tensor) -> Tensor:
        return lib.ops.elementwise.log2(self)

    def log10(self: Tensor) -> Tensor:
        return lib.ops.elementwise.log10(self)

    def sin(self: Tensor) -> Tensor:
        return lib.ops.elementwise.sin(self)

    def cos(self: Tensor) -> Tensor:
        return lib.ops.elementwise.cos(self)

    def tan(self: Tensor) -> Tensor:
        return lib.ops.elementwise.tan(self)

    def relu(self: Tensor) -> Tensor:
        return lib.ops.activations.relu(self)

    def sigmoid(self: Tensor) -> Tensor:
        return lib.ops.activations.sigmoid(self)

    @pytorch_keywords
    def softmax(self: Tensor, dim: int, dtype: lib.dtype | None = None) -> Tensor:
        return lib.ops.activations.softmax(self, dim, dtype)

    @pytorch_keywords
    def log_softmax(self: Tensor, dim: int, dtype: lib.dtype | None = None) -> Tensor:
        return lib.ops.activations.log_softmax(self, dim, dtype)

    def tanh(self: Tensor) -> Tensor:
        return lib.ops.activations.tanh(self)

    def abs(self: Tensor) -> Tensor:
        return lib.ops.rounding.absolute(self)

    def sign(self: Tensor) -> Tensor:
        return lib.ops.rounding.sign(self)

    def floor(self: Tensor) -> Tensor:
        return lib.ops.rounding.floor(self)

    def ceil(self: Tensor) -> Tensor:
        return lib.ops.rounding.ceil(self)

    def round(self: Tensor, *, decimals: int = 0) -> Tensor:
        return lib.ops.rounding.rounded(self, decimals=decimals)

    def floor_divide(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.rounding.floor_divide(self, other)

    def remainder(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.rounding.remainder(self, other)

    def clamp(self: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
        return lib.ops.comparisons.clamp(self, min, max)

    def maximum(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.maximum(self, other)

    def minimum(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.minimum(self, other)

    def masked_fill(self: Tensor, mask: Tensor, value: Number | Tensor) -> Tensor:
        return lib.ops.comparisons.masked_fill(self, mask, value)

    def tril(self: Tensor, diagonal: int = 0) -> Tensor:
        return lib.ops.comparisons.tril(self, diagonal)

    def triu(self: Tensor, diagonal: int = 0) -> Tensor:
        return lib.ops.comparisons.triu(self, diagonal)

    def matmul(self: Tensor, other: Tensor) -> Tensor:
        return lib.ops.matmul.matmul(self, other)

    def dot(self: Tensor, other: Tensor) -> Tensor:
        return lib.ops.matmul.dot(self, other)

    def mv(self: Tensor, vec: Tensor) -> Tensor:
        return lib.ops.matmul.mv(self, vec)

    def mm(self: Tensor, mat2: Tensor) -> Tensor:
        return lib.ops.matmul.mm(self, mat2)

    def bmm(self: Tensor, mat2: Tensor) -> Tensor:
        return lib.ops.matmul.bmm(self, mat2)

    def outer(self: Tensor, vec2: Tensor) -> Tensor:
        return lib.ops.matmul.outer(self, vec2)

    def where(self: Tensor, condition: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.where(condition, self, other)

    def bernoulli(self: Tensor, *, generator: Generator | None = None) -> Tensor:
        return lib.bernoulli(self, generator=generator)

    clip, negative = clamp, neg
    subtract, multiply, divide, true_divide = sub, mul, div, div
