"""The bell curve."""

import math
from collections.abc import Sequence

from autograd_lib.distributions.distribution import Distribution, as_parameters, is_number
from autograd_lib.random import randn
from autograd_lib.tensors import Tensor

_LOG_SQRT_2PI = math.log(2 * math.pi) / 2


class Normal(Distribution):
    """Real numbers with mean `loc` and standard deviation `scale`."""

    has_rsample = True
    _shown = ("loc", "scale")

    def __init__(
        self, loc: Tensor | float, scale: Tensor | float, validate_args: bool | None = None
    ) -> None:
        self.loc, self.scale = as_parameters(loc, scale)
        super().__init__(self.loc.shape, validate_args=validate_args)
        self._require("loc", self.loc, "a number", is_number)
        self._require("scale", self.scale, "positive", lambda x: x > 0)

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def stddev(self) -> Tensor:
        return self.scale

    @property
    def variance(self) -> Tensor:
        return self.scale**2

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        shape = (*sample_shape, *self.batch_shape)
        return self.loc + self.scale * randn(shape, dtype=self.loc.dtype, device=self.loc.device)

    def log_prob(self, value: Tensor) -> Tensor:
        self._require_value(value, "a number", is_number)
        distance = (value - self.loc) / self.scale
        return -(distance**2) / 2 - self.scale.log() - _LOG_SQRT_2PI

    def entropy(self) -> Tensor:
        return self.scale.log() + (0.5 + _LOG_SQRT_2PI)
