"""The exercises of lesson 4, in notebook order."""

from graders import Piece
from graders.exercises.optim.adam import ADAM, ADAMW
from graders.exercises.optim.adaptive import ADAGRAD, RMSPROP
from graders.exercises.optim.clipping import CLIP
from graders.exercises.optim.descent import MOMENTUM, SGD
from graders.exercises.optim.loops import STEP, ZERO_GRAD
from graders.exercises.optim.schedule import COSINE

PIECES: tuple[Piece, ...] = (
    ZERO_GRAD,
    STEP,
    SGD,
    MOMENTUM,
    ADAGRAD,
    RMSPROP,
    ADAM,
    ADAMW,
    CLIP,
    COSINE,
)
