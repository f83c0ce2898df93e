"""The stages of the project that starts from an empty file."""

from graders import Piece
from graders.exercises.scratch.adam import ADAM
from graders.exercises.scratch.elementwise import ELEMENTWISE
from graders.exercises.scratch.layers import LAYERS
from graders.exercises.scratch.loader import LOADER
from graders.exercises.scratch.loss import LOSS
from graders.exercises.scratch.shapes import SHAPES
from graders.exercises.scratch.tensor import TENSOR
from graders.exercises.scratch.training import TRAINING

PIECES: tuple[Piece, ...] = (TENSOR, ELEMENTWISE, SHAPES, LAYERS, LOSS, ADAM, LOADER, TRAINING)
