"""Dropout as a module."""

from __future__ import annotations

from autograd_lib.nn import functional as F
from autograd_lib.nn.functional.dropouts import check_probability
from autograd_lib.nn.module import Module
from autograd_lib.tensors import Tensor


class _Dropout(Module):
    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        check_probability(p)
        self.p, self.inplace = p, inplace

    def extra_repr(self) -> str:
        return f"p={self.p}, inplace={self.inplace}"


class Dropout(_Dropout):
    """In training mode, makes each entry 0 with probability `p` and scales up the others."""

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout(input, self.p, self.training, self.inplace)


class Dropout2d(_Dropout):
    """Dropout of whole channels of an (N, C, H, W) batch."""

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout2d(input, self.p, self.training, self.inplace)
