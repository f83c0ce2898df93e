"""The exercises of the project on attention."""

from graders import Piece
from graders.exercises.attention.embedding import EMBEDDING
from graders.exercises.attention.heads import HEADS
from graders.exercises.attention.layer_norm import LAYER_NORM
from graders.exercises.attention.layer_norm_backward import LAYER_NORM_BACKWARD
from graders.exercises.attention.masks import MASKS
from graders.exercises.attention.weights import WEIGHTS

PIECES: tuple[Piece, ...] = (EMBEDDING, WEIGHTS, MASKS, HEADS, LAYER_NORM, LAYER_NORM_BACKWARD)
