"""The exercises of the project on convolution."""

from graders import Piece
from graders.exercises.convolution.add_patches import ADD_PATCHES
from graders.exercises.convolution.convolve import CONVOLVE
from graders.exercises.convolution.patches import PATCHES
from graders.exercises.convolution.pooling import MAX_POOL
from graders.exercises.convolution.stops import STOPS

PIECES: tuple[Piece, ...] = (STOPS, PATCHES, ADD_PATCHES, CONVOLVE, MAX_POOL)
