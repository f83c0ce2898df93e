"""Automatic differentiation.

To follow `loss.backward()`, read `../ops/op.py` (an op is recorded), `running.py` (the pass
starts), `engine.py` (it visits the nodes) and `node.py` (a node passes its gradient on).
"""

from autograd_lib.autograd import errors, functional, node
from autograd_lib.autograd.anomaly import detect_anomaly, set_detect_anomaly
from autograd_lib.autograd.checking import gradcheck, gradgradcheck
from autograd_lib.autograd.function import Function
from autograd_lib.autograd.grad_mode import enable_grad, no_grad, set_grad_enabled
from autograd_lib.autograd.node import Node
from autograd_lib.autograd.running import backward, grad
from autograd_lib.autograd.variable import Variable

__all__ = [
    "Function", "Node", "Variable", "backward", "detect_anomaly", "enable_grad", "errors",
    "functional", "grad", "gradcheck", "gradgradcheck", "no_grad", "node", "set_detect_anomaly",
    "set_grad_enabled",
]  # fmt: skip
