"""The Tensor class. `tensor.py` has its state; the other files have its methods, by topic.

Methods only pass their arguments on to the ops, and the ops make tensors. That is the library's
one import loop: these files say `import autograd_lib as lib` and look an op up when it is called.
"""

from autograd_lib.tensors.tensor import Number, Operand, Tensor, wrap

__all__ = ["Number", "Operand", "Tensor", "wrap"]
