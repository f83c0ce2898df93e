"""The exercises of the project on systems."""

from graders import Piece
from graders.exercises.systems.accumulation import REPAIR
from graders.exercises.systems.averaging import AVERAGE
from graders.exercises.systems.blocks import BLOCKS
from graders.exercises.systems.blocks_backward import BLOCKS_BACKWARD
from graders.exercises.systems.checkpointing import CHECKPOINT
from graders.exercises.systems.cost import COST
from graders.exercises.systems.ring import RING
from graders.exercises.systems.scaling import SCALER

PIECES: tuple[Piece, ...] = (
    *(COST, CHECKPOINT, REPAIR, SCALER),
    *(BLOCKS, BLOCKS_BACKWARD, RING, AVERAGE),
)
