"""The toss of a bent coin."""

from collections.abc import Sequence
from functools import cached_property

from autograd_lib.autograd.grad_mode import enable_grad
from autograd_lib.distributions.distribution import (
    Distribution,
    as_parameters,
    inside_0_and_1,
    is_number,
)
from autograd_lib.nn.functional import binary_cross_entropy_with_logits
from autograd_lib.ops.reshaping import broadcast_tensors
from autograd_lib.random import rand
from autograd_lib.tensors import Tensor


class Bernoulli(Distribution):
    """1 with probability `probs`, or `sigmoid(logits)`, and otherwise 0."""

    _shown = ("probs", "logits")

    def __init__(
        self,
        probs: Tensor | float | None = None,
        logits: Tensor | float | None = None,
        validate_args: bool | None = None,
    ) -> None:
        chosen = logits if probs is None else probs
        if chosen is None or (probs is not None and logits is not None):
            raise ValueError("Either `probs` or `logits` must be specified, but not both.")
        (given,) = as_parameters(chosen)
        super().__init__(given.shape, validate_args=validate_args)
        if probs is None:
            self._require("logits", given, "numbers", is_number)
            self.logits = given
        else:
            self._require("probs", given, "between 0 and 1", lambda x: (x >= 0) & (x <= 1))
            self.probs = given

    @cached_property
    def probs(self) -> Tensor:
        with enable_grad():  # It is kept, and may first be asked for under no_grad.
            return self.logits.sigmoid()

    @cached_property
    def logits(self) -> Tensor:
        with enable_grad():
            return inside_0_and_1(self.probs).logit()

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        probs = self.probs
        draws = rand((*sample_shape, *self.batch_shape), dtype=probs.dtype, device=probs.device)
        return (draws < probs).to(probs.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        self._require_value(value, "0 or 1", lambda x: (x == 0) | (x == 1))
        logits, value = broadcast_tensors(self.logits, value)
        return -binary_cross_entropy_with_logits(logits, value, reduction="none")

    def entropy(self) -> Tensor:
        return binary_cross_entropy_with_logits(self.logits, self.probs, reduction="none")
