"""The exercises of the project on CUDA kernels."""

from graders import Piece
from graders.exercises.cuda.adam import ADAM
from graders.exercises.cuda.launch import LAUNCH
from graders.exercises.cuda.silu import SILU, SILU_BACKWARD
from graders.exercises.cuda.total import SUM

PIECES: tuple[Piece, ...] = (LAUNCH, SILU, SILU_BACKWARD, SUM, ADAM)
