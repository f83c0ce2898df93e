# mypy: disable-error-code="misc"
"""Python's operators on tensors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

import autograd_lib as lib

if TYPE_CHECKING:
    from autograd_lib.tensors import Operand, Tensor


class Operators:
    __slots__ = ()

    # This makes `ndarray + tensor` call the tensor's `__radd__`, and not build an object array.
    __array_priority__ = 1000

    def __add__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.add(self, other)

    def __radd__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.add(other, self)

    def __iadd__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.arithmetic.add, other)

    def __sub__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.sub(self, other)

    def __rsub__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.sub(other, self)

    def __isub__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.arithmetic.sub, other)

    def __mul__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.mul(self, other)

    def __rmul__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.mul(other, self)

    def __imul__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.arithmetic.mul, other)

    def __truediv__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.div(self, other)

    def __rtruediv__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.div(other, self)

    def __itruediv__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.arithmetic.div, other)

    def __floordiv__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.rounding.floor_divide(self, other)

    def __rfloordiv__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.rounding.floor_divide(other, self)

    def __ifloordiv__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.rounding.floor_divide, other)

    def __mod__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.rounding.remainder(self, other)

    def __rmod__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.rounding.remainder(other, self)

    def __imod__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.rounding.remainder, other)

    def __pow__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.power(self, other)

    def __rpow__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.arithmetic.power(other, self)

    def __ipow__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.arithmetic.power, other)

    def __and__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.bitwise_and(self, other)

    def __rand__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.bitwise_and(other, self)

    def __iand__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.bitwise_and, other)

    def __or__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.bitwise_or(self, other)

    def __ror__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.bitwise_or(other, self)

    def __ior__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.bitwise_or, other)

    def __xor__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.bitwise_xor(self, other)

    def __rxor__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.bitwise_xor(other, self)

    def __ixor__(self: Tensor, other: Operand) -> Tensor:
        return self._in_place(lib.ops.comparisons.bitwise_xor, other)

    def __matmul__(self: Tensor, other: Tensor | np.ndarray) -> Tensor:
        return lib.ops.matmul.matmul(
            self, lib.tensor(other) if isinstance(other, np.ndarray) else other
        )

    def __rmatmul__(self: Tensor, other: np.ndarray) -> Tensor:
        return lib.ops.matmul.matmul(
            lib.tensor(other) if isinstance(other, np.ndarray) else other, self
        )

    def __pos__(self: Tensor) -> Tensor:
        return self

    def __neg__(self: Tensor) -> Tensor:
        return lib.ops.arithmetic.neg(self)

    def __abs__(self: Tensor) -> Tensor:
        return lib.ops.rounding.absolute(self)

    def __invert__(self: Tensor) -> Tensor:
        if self.dtype.is_floating_point:
            raise TypeError(f"~ needs bools or integers, not {self.dtype}")
        return lib.ops.comparisons.bitwise_not(self)

    def __lt__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.lt(self, other)

    def __le__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.le(self, other)

    def __gt__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.gt(self, other)

    def __ge__(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.ge(self, other)

    def __eq__(self: Tensor, other: object) -> Any:
        return lib.ops.comparisons.eq(self, other) if _is_operand(other) else NotImplemented

    def __ne__(self: Tensor, other: object) -> Any:
        return lib.ops.comparisons.ne(self, other) if _is_operand(other) else NotImplemented


def _is_operand(value: object) -> TypeGuard[Operand]:
    return isinstance(value, (Operators, int, float, np.ndarray, np.number, np.bool_))
