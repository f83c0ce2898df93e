# mypy: disable-error-code="misc"
"""Methods for trigonometry, special functions and linear algebra."""

from __future__ import annotations

from typing import TYPE_CHECKING

import autograd_lib as lib
from autograd_lib.keywords import pytorch_keywords

if TYPE_CHECKING:
    from autograd_lib.tensors import Number, Operand, Tensor


class SpecialMethods:
    __slots__ = ()

    def asin(self: Tensor) -> Tensor:
        return lib.ops.elementwise.asin(self)

    def acos(self: Tensor) -> Tensor:
        return lib.ops.elementwise.acos(self)

    def atan(self: Tensor) -> Tensor:
        return lib.ops.elementwise.atan(self)

    def sinh(self: Tensor) -> Tensor:
        return lib.ops.elementwise.sinh(self)

    def cosh(self: Tensor) -> Tensor:
        return lib.ops.elementwise.cosh(self)

    def asinh(self: Tensor) -> Tensor:
        return lib.ops.elementwise.asinh(self)

    def acosh(self: Tensor) -> Tensor:
        return lib.ops.elementwise.acosh(self)

    def atanh(self: Tensor) -> Tensor:
        return lib.ops.elementwise.atanh(self)

    def atan2(self: Tensor, other: Tensor) -> Tensor:
        return lib.ops.elementwise.atan2(self, other)

    def hypot(self: Tensor, other: Tensor) -> Tensor:
        return lib.ops.elementwise.hypot(self, other)

    def deg2rad(self: Tensor) -> Tensor:
        return lib.ops.elementwise.deg2rad(self)

    def rad2deg(self: Tensor) -> Tensor:
        return lib.ops.elementwise.rad2deg(self)

    def exp2(self: Tensor) -> Tensor:
        return lib.ops.elementwise.exp2(self)

    def trunc(self: Tensor) -> Tensor:
        return lib.ops.rounding.trunc(self)

    def frac(self: Tensor) -> Tensor:
        return lib.ops.rounding.frac(self)

    def fmod(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.rounding.fmod(self, other)

    def logical_xor(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.comparisons.logical_xor(self, other)

    def clamp_min(self: Tensor, min: Operand) -> Tensor:
        return lib.ops.comparisons.clamp_min(self, min)

    def clamp_max(self: Tensor, max: Operand) -> Tensor:
        return lib.ops.comparisons.clamp_max(self, max)

    def erf(self: Tensor) -> Tensor:
        return lib.ops.special.erf(self)

    def erfc(self: Tensor) -> Tensor:
        return lib.ops.special.erfc(self)

    def logit(self: Tensor, eps: float | None = None) -> Tensor:
        return lib.ops.special.logit(self, eps)

    def xlogy(self: Tensor, other: Operand) -> Tensor:
        return lib.ops.special.xlogy(self, other)

    def nan_to_num(
        self: Tensor,
        nan: float | None = 0.0,
        posinf: float | None = None,
        neginf: float | None = None,
    ) -> Tensor:
        return lib.ops.special.nan_to_num(self, nan, posinf, neginf)

    def logaddexp(self: Tensor, other: Tensor) -> Tensor:
        return lib.ops.special.logaddexp(self, other)

    def addmm(
        self: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1
    ) -> Tensor:
        return lib.ops.matmul.addmm(self, mat1, mat2, beta=beta, alpha=alpha)

    def addmv(
        self: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1
    ) -> Tensor:
        return lib.ops.matmul.addmv(self, mat, vec, beta=beta, alpha=alpha)

    def baddbmm(
        self: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1
    ) -> Tensor:
        return lib.ops.matmul.baddbmm(self, batch1, batch2, beta=beta, alpha=alpha)

    def inner(self: Tensor, other: Tensor) -> Tensor:
        return lib.ops.matmul.inner(self, other)

    def kron(self: Tensor, other: Tensor) -> Tensor:
        return lib.ops.matmul.kron(self, other)

    @pytorch_keywords
    def cross(self: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
        return lib.ops.matmul.cross(self, other, dim)

    def inverse(self: Tensor) -> Tensor:
        return lib.ops.linalg.inverse(self)

    def det(self: Tensor) -> Tensor:
        return lib.ops.linalg.det(self)

    def trace(self: Tensor) -> Tensor:
        return lib.ops.linalg.trace(self)

    arcsin, arccos, arctan, arctan2 = asin, acos, atan, atan2
