"""Optimizers, which move parameters against their gradients, and learning-rate schedules."""

from autograd_lib.optim import lr_scheduler
from autograd_lib.optim.adadelta import Adadelta
from autograd_lib.optim.adagrad import Adagrad
from autograd_lib.optim.adam import Adam, AdamW
from autograd_lib.optim.optimizer import Optimizer
from autograd_lib.optim.rmsprop import RMSprop
from autograd_lib.optim.sgd import SGD

__all__ = ["SGD", "Adadelta", "Adagrad", "Adam", "AdamW", "Optimizer", "RMSprop", "lr_scheduler"]
