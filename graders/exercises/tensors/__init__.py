"""The exercises of lesson 1."""

from graders.exercises.tensors.broadcasting import BROADCAST_SHAPE
from graders.exercises.tensors.centroids import NEAREST_CENTROID
from graders.exercises.tensors.distances import DISTANCES
from graders.exercises.tensors.inplace import INPLACE
from graders.exercises.tensors.matmul import MATMUL_SHAPE
from graders.exercises.tensors.maximum import MAX
from graders.exercises.tensors.mean_error import MEAN_ERROR
from graders.exercises.tensors.numerical import NUMERICAL_GRADIENT
from graders.exercises.tensors.promotion import PROMOTE_TYPES
from graders.exercises.tensors.squeezing import SQUEEZE
from graders.exercises.tensors.stacking import STACK
from graders.exercises.tensors.standardizing import STANDARDIZER
from graders.exercises.tensors.strides import STRIDES
from graders.exercises.tensors.views import VIEW_SHAPE

PIECES = (
    BROADCAST_SHAPE,
    PROMOTE_TYPES,
    STRIDES,
    SQUEEZE,
    STACK,
    MAX,
    DISTANCES,
    STANDARDIZER,
    MEAN_ERROR,
    INPLACE,
    NUMERICAL_GRADIENT,
    NEAREST_CENTROID,
    VIEW_SHAPE,
    MATMUL_SHAPE,
)
