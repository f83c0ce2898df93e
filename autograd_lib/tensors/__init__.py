"""The Tensor class. Its ops, such as `x.sum()`, are given to it by `autograd_lib/methods.py`.

Ops are written with tensors, so these files cannot import them. The few methods here that need one
say `import autograd_lib as lib`, and look it up when they are called.
"""

from autograd_lib.tensors.tensor import Number, Operand, Tensor, wrap

__all__ = ["Number", "Operand", "Tensor", "wrap"]
