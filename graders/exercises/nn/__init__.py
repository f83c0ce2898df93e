"""The exercises of the lesson on layers, losses and models."""

from graders import Piece
from graders.exercises.nn.batchnorm import BATCHNORM
from graders.exercises.nn.containers import SEQUENTIAL
from graders.exercises.nn.cross_entropy import CROSS_ENTROPY
from graders.exercises.nn.dropout import DROPOUT
from graders.exercises.nn.initialisation import INIT
from graders.exercises.nn.layers import LINEAR, RELU
from graders.exercises.nn.mlp import MLP
from graders.exercises.nn.mse import MSE
from graders.exercises.nn.parameters import PARAMETERS
from graders.exercises.nn.registering import REGISTER
from graders.exercises.nn.repair import REPAIR
from graders.exercises.nn.softmax import LOG_SOFTMAX

PIECES: tuple[Piece, ...] = (
    REGISTER,
    PARAMETERS,
    LINEAR,
    INIT,
    RELU,
    SEQUENTIAL,
    MSE,
    LOG_SOFTMAX,
    CROSS_ENTROPY,
    DROPOUT,
    BATCHNORM,
    REPAIR,
    MLP,
)
