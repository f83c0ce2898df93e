"""A sampler that is asked for more indices than fit in memory draws them a block at a time."""

from itertools import chain
from typing import Any

from autograd_lib.dispatch import fast_path
from autograd_lib.utils.data.sampler import BLOCK, RandomSampler


@fast_path(RandomSampler.__iter__)
def in_blocks(self: RandomSampler) -> Any:
    size, total = len(self.data_source), self.num_samples
    block = size * (BLOCK // max(size, 1) + 1)  # Whole permutations, so that the blocks join up.
    if total <= block or not size:
        return NotImplemented
    return chain.from_iterable(
        RandomSampler(self.data_source, self.replacement, min(block, total - start), self.generator)
        for start in range(0, total, block)
    )
