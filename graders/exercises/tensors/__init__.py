"""The exercises of lesson 1."""

from graders.exercises.tensors.broadcasting import BROADCAST_SHAPE
from graders.exercises.tensors.inplace import INPLACE
from graders.exercises.tensors.matmul import MATMUL_SHAPE
from graders.exercises.tensors.maximum import MAX
from graders.exercises.tensors.numerical import NUMERICAL_GRADIENT
from graders.exercises.tensors.promotion import PROMOTE_TYPES
from graders.exercises.tensors.squeezing import SQUEEZE
from graders.exercises.tensors.stacking import STACK
from graders.exercises.tensors.strides import STRIDES
from graders.exercises.tensors.views import VIEW_SHAPE

PIECES = (
    BROADCAST_SHAPE,
    PROMOTE_TYPES,
    STRIDES,
    VIEW_SHAPE,
    SQUEEZE,
    STACK,
    MAX,
    MATMUL_SHAPE,
    INPLACE,
    NUMERICAL_GRADIENT,
)
