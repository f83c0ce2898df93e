"""Samplers draw their indices as they are needed."""

from itertools import islice

import numpy as np
import pytest

import autograd_lib as lib
from autograd_lib.utils import data
from autograd_lib.utils.data.sampler import draw_seed

HUGE = 10**10


@pytest.mark.parametrize("batch_size", [4, None])
@pytest.mark.parametrize(
    "sampler",
    [
        data.RandomSampler(range(50), replacement=True, num_samples=HUGE),
        data.RandomSampler(range(50), num_samples=HUGE),
        data.WeightedRandomSampler([1] * 50, HUGE),
        data.SequentialSampler(range(HUGE)),
    ],
)
def test_the_first_batches_come_at_once(sampler, batch_size):
    loader = data.DataLoader(data.TensorDataset(lib.arange(50)), batch_size, sampler=sampler)
    assert len(list(islice(loader, 3))) == 3


def test_blocks_join_up():
    size, count = 997, 250_001
    lib.manual_seed(0)
    rounds = [lib.randperm(size) for _ in range(count // size + 1)]
    draws = lib.randint(size, (count,))
    weighted = np.random.default_rng(draw_seed(None)).choice(2, count, p=[0.25, 0.75])
    lib.manual_seed(0)
    assert list(data.RandomSampler(range(size), False, count)) == lib.cat(rounds)[:count].tolist()
    assert list(data.RandomSampler(range(size), True, count)) == draws.tolist()
    assert list(data.WeightedRandomSampler([1, 3], count)) == weighted.tolist()
    assert len(set(data.WeightedRandomSampler(lib.ones(count), count, False))) == count


@pytest.mark.parametrize("replacement", [False, True])
def test_draws_between_batches_leave_an_ordinary_epoch_alone(replacement):
    sampler = data.RandomSampler(range(10), replacement, 500)
    lib.manual_seed(0)
    undisturbed = list(sampler)
    lib.manual_seed(0)
    assert [index for index in sampler if lib.rand(1) < 1] == undisturbed
