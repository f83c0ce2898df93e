"""Layers and losses as plain functions: `import autograd_lib.nn.functional as F`."""

from autograd_lib.nn.functional.activations import log_softmax, relu, sigmoid, softmax, tanh
from autograd_lib.nn.functional.classification import cross_entropy, nll_loss, one_hot
from autograd_lib.nn.functional.dense import linear
from autograd_lib.nn.functional.normalization import batch_norm
from autograd_lib.nn.functional.regression import l1_loss, mse_loss
from autograd_lib.nn.functional.regularization import dropout

__all__ = [
    "batch_norm",
    "cross_entropy",
    "dropout",
    "l1_loss",
    "linear",
    "log_softmax",
    "mse_loss",
    "nll_loss",
    "one_hot",
    "relu",
    "sigmoid",
    "softmax",
    "tanh",
]
