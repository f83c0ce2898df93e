"""Probability distributions: draw from them, and differentiate the log-probability of a draw."""

from autograd_lib.distributions.bernoulli import Bernoulli
from autograd_lib.distributions.categorical import Categorical
from autograd_lib.distributions.distribution import Distribution
from autograd_lib.distributions.multinomial import Multinomial
from autograd_lib.distributions.normal import Normal

__all__ = ["Bernoulli", "Categorical", "Distribution", "Multinomial", "Normal"]
