"""How often each class comes up in several independent choices."""

import math
from collections.abc import Sequence

import numpy as np

from autograd_lib.distributions.categorical import Categorical
from autograd_lib.distributions.distribution import Distribution
from autograd_lib.random import default_generator
from autograd_lib.tensors import Tensor

_lgamma = np.vectorize(math.lgamma, otypes=[float])


class Multinomial(Distribution):
    """The count of each class among `total_count` draws from a `Categorical`."""

    def __init__(
        self,
        total_count: int = 1,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        if not isinstance(total_count, int):
            raise NotImplementedError("total_count must be one int for the whole batch")
        self.total_count, self._one_draw = total_count, Categorical(probs, logits, validate_args)
        super().__init__(self._one_draw.batch_shape, validate_args=validate_args)
        self.event_shape = self.probs.shape[-1:]

    @property
    def probs(self) -> Tensor:
        return self._one_draw.probs

    @property
    def logits(self) -> Tensor:
        return self._one_draw.logits

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        chances = self.probs.detach().double().cpu().numpy()
        chances = chances / chances.sum(-1, keepdims=True)  # NumPy wants 1 in float64.
        size = (*sample_shape, *self.batch_shape)
        return self.probs.new_tensor(
            default_generator.rng.multinomial(self.total_count, chances, size)
        )

    def log_prob(self, value: Tensor) -> Tensor:
        self._require_value(
            value,
            f"counts that add up to at most {self.total_count}",
            lambda x: (x >= 0).all(-1) & (x.sum(-1) <= self.total_count),
        )
        counts = value.detach().double().cpu().numpy()
        log_orderings = _lgamma(counts.sum(-1) + 1) - _lgamma(counts + 1).sum(-1)
        # An impossible class has a logit of -inf, and 0 times that would be NaN.
        logits = self.logits.where((value != 0) | self.logits.isfinite(), 0)
        return logits.new_tensor(log_orderings) + (logits * value).sum(-1)
