"""The exercises of lesson 5."""

from graders.exercises.data.batches import BATCH_SAMPLER
from graders.exercises.data.collate import COLLATE
from graders.exercises.data.compose import COMPOSE
from graders.exercises.data.evaluation import EVALUATE
from graders.exercises.data.fitting import FIT
from graders.exercises.data.folder import FOLDER_DATASET
from graders.exercises.data.leakage import MAKE_SETS
from graders.exercises.data.loader import LOADER
from graders.exercises.data.pad_collate import PAD_COLLATE
from graders.exercises.data.padding import PAD_SEQUENCE
from graders.exercises.data.samplers import RANDOM_SAMPLER
from graders.exercises.data.split import RANDOM_SPLIT
from graders.exercises.data.statistics import STATISTICS
from graders.exercises.data.tensor_dataset import TENSOR_DATASET
from graders.exercises.data.training import TRAIN_EPOCH
from graders.piece import Piece

PIECES: tuple[Piece, ...] = (
    TENSOR_DATASET,
    RANDOM_SAMPLER,
    BATCH_SAMPLER,
    COLLATE,
    LOADER,
    STATISTICS,
    TRAIN_EPOCH,
    EVALUATE,
    MAKE_SETS,
    FIT,
    FOLDER_DATASET,
    RANDOM_SPLIT,
    COMPOSE,
    PAD_SEQUENCE,
    PAD_COLLATE,
)
