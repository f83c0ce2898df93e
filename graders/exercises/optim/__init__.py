"""The exercises of lesson 4, in notebook order."""

from graders import Piece
from graders.exercises.optim.adam import ADAM, ADAMW
from graders.exercises.optim.adaptive import ADAGRAD, RMSPROP
from graders.exercises.optim.clipping import CLIP
from graders.exercises.optim.descent import MOMENTUM, SGD
from graders.exercises.optim.lamb import LAMB
from graders.exercises.optim.loops import STEP, ZERO_GRAD
from graders.exercises.optim.repair import REPAIR
from graders.exercises.optim.schedule import COSINE
from graders.exercises.optim.search import SEARCH
from graders.exercises.optim.warmup import WARMUP

PIECES: tuple[Piece, ...] = (
    ZERO_GRAD,
    STEP,
    SGD,
    MOMENTUM,
    REPAIR,
    RMSPROP,
    ADAM,
    ADAMW,
    LAMB,
    CLIP,
    WARMUP,
    SEARCH,
    ADAGRAD,
    COSINE,
)
