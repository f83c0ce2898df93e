"""Dropout as a module."""

from __future__ import annotations

from autograd_lib.nn import functional as F
from autograd_lib.nn.functional.regularization import check_probability
from autograd_lib.nn.module import Module
from autograd_lib.tensors import Tensor


class Dropout(Module):
    """In training mode, makes each entry 0 with probability `p` and scales up the others."""

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        check_probability(p)
        self.p, self.inplace = p, inplace

    def forward(self, input: Tensor) -> Tensor:
        return F.dropout(input, self.p, self.training, self.inplace)

    def extra_repr(self) -> str:
        return f"p={self.p}, inplace={self.inplace}"
