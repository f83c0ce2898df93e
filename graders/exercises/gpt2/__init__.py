"""The exercises of the project on GPT-2."""

from graders import Piece
from graders.exercises.gpt2.block import BLOCK
from graders.exercises.gpt2.cache import CACHE
from graders.exercises.gpt2.int8 import INT8
from graders.exercises.gpt2.lora import LORA
from graders.exercises.gpt2.repair import REPAIR
from graders.exercises.gpt2.sampling import SAMPLING
from graders.exercises.gpt2.weights import WEIGHTS

PIECES: tuple[Piece, ...] = (BLOCK, WEIGHTS, SAMPLING, CACHE, REPAIR, INT8, LORA)
