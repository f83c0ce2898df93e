"""Reverse-mode automatic differentiation. Read `node.py` first, then `engine.py`."""

from autograd_lib.autograd import errors, functional, node
from autograd_lib.autograd.anomaly import detect_anomaly, set_detect_anomaly
from autograd_lib.autograd.checking import gradcheck, gradgradcheck
from autograd_lib.autograd.function import Function
from autograd_lib.autograd.node import Node
from autograd_lib.autograd.running import backward, grad

__all__ = [
    "Function",
    "Node",
    "backward",
    "detect_anomaly",
    "errors",
    "functional",
    "grad",
    "gradcheck",
    "gradgradcheck",
    "node",
    "set_detect_anomaly",
]
