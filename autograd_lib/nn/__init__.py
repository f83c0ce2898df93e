"""Layers, losses and the Module class that models are built from."""

from autograd_lib.nn import functional, init, utils
from autograd_lib.nn.activation import LogSoftmax, ReLU, Sigmoid, Softmax, Tanh
from autograd_lib.nn.batchnorm import BatchNorm1d
from autograd_lib.nn.containers import ModuleList, Sequential
from autograd_lib.nn.dropout import Dropout
from autograd_lib.nn.linear import Flatten, Identity, Linear
from autograd_lib.nn.loss import CrossEntropyLoss, L1Loss, MSELoss, NLLLoss
from autograd_lib.nn.module import Module
from autograd_lib.nn.parameter import Parameter

__all__ = [
    "BatchNorm1d",
    "CrossEntropyLoss",
    "Dropout",
    "Flatten",
    "Identity",
    "L1Loss",
    "Linear",
    "LogSoftmax",
    "MSELoss",
    "Module",
    "ModuleList",
    "NLLLoss",
    "Parameter",
    "ReLU",
    "Sequential",
    "Sigmoid",
    "Softmax",
    "Tanh",
    "functional",
    "init",
    "utils",
]
