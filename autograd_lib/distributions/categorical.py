"""The choice of one class out of several."""

import math
from collections.abc import Sequence
from functools import cached_property

from autograd_lib.autograd.grad_mode import enable_grad
from autograd_lib.distributions.distribution import Distribution, inside_0_and_1, is_number
from autograd_lib.dtypes import finfo
from autograd_lib.ops.reshaping import broadcast_shapes
from autograd_lib.sampling import multinomial
from autograd_lib.tensors import Tensor


class Categorical(Distribution):
    """An index into the last dimension, with chances in proportion to `probs` or `exp(logits)`."""

    _shown = ("probs", "logits")

    def __init__(
        self,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        given = logits if probs is None else probs
        if given is None or (probs is not None and logits is not None):
            raise ValueError("Either `probs` or `logits` must be specified, but not both.")
        if given.ndim < 1:
            raise ValueError("`probs` or `logits` must be at least one-dimensional.")
        super().__init__(given.shape[:-1], validate_args=validate_args)
        self._classes = given.shape[-1]
        if probs is None:
            self.logits = given.log_softmax(-1)
            self._require("logits", self.logits, "numbers", is_number)
        else:
            self.probs = given / given.sum(-1, keepdim=True)
            self._require("probs", self.probs, "shares of a whole", lambda x: x >= 0)

    @cached_property
    def probs(self) -> Tensor:
        with enable_grad():  # It is kept, and may first be asked for under no_grad.
            return self.logits.exp()

    @cached_property
    def logits(self) -> Tensor:
        with enable_grad():
            return inside_0_and_1(self.probs).log()

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        rows = self.probs.detach().reshape(-1, self._classes)
        draws = multinomial(rows, math.prod(sample_shape), replacement=True)
        return draws.t().reshape((*sample_shape, *self.batch_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        classes = self._classes
        self._require_value(
            value, f"a class below {classes}", lambda x: (x == x.long()) & (x >= 0) & (x < classes)
        )
        shape = broadcast_shapes(value.shape, self.batch_shape)
        index = value.long().expand(shape).unsqueeze(-1)
        return self.logits.expand(*shape, classes).gather(-1, index).squeeze(-1)

    def entropy(self) -> Tensor:
        # An impossible class has a logit of -inf, and 0 times that would be NaN.
        logits = self.logits.clamp(min=finfo(self.logits.dtype).min)
        return -(self.probs * logits).sum(-1)
