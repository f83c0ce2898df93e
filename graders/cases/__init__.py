"""The kinds of case that a check is made of, and their inputs."""

from graders.cases.base import Case, since, when
from graders.cases.gradients import gradient
from graders.cases.inputs import (
    array,
    code,
    constant,
    distinct,
    integers,
    normal,
    parameter,
    uniform,
)
from graders.cases.values import holds, raises, value

__all__ = [
    "Case",
    "array",
    "code",
    "constant",
    "distinct",
    "gradient",
    "holds",
    "integers",
    "normal",
    "parameter",
    "raises",
    "since",
    "uniform",
    "value",
    "when",
]
