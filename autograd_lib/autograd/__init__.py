"""Reverse-mode automatic differentiation. Read `node.py` first, then `engine.py`."""

from autograd_lib.autograd import errors, node
from autograd_lib.autograd.checking import gradcheck, gradgradcheck
from autograd_lib.autograd.function import Function
from autograd_lib.autograd.node import Node
from autograd_lib.autograd.running import backward, grad

__all__ = ["Function", "Node", "backward", "errors", "grad", "gradcheck", "gradgradcheck", "node"]
