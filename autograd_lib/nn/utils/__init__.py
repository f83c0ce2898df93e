"""Tools that work on a network's parameters and inputs."""

from autograd_lib.nn.utils import rnn
from autograd_lib.nn.utils.clip_grad import clip_grad_norm_, clip_grad_value_
from autograd_lib.nn.utils.init import skip_init
from autograd_lib.nn.utils.vectors import parameters_to_vector, vector_to_parameters

__all__ = [
    "clip_grad_norm_",
    "clip_grad_value_",
    "parameters_to_vector",
    "rnn",
    "skip_init",
    "vector_to_parameters",
]
