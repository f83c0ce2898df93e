"""Dividing a dataset into parts, for training and validation."""

import math
import operator
import warnings
from collections.abc import Sequence
from typing import Any

import autograd_lib as torch
from autograd_lib.random import Generator
from autograd_lib.utils.data.dataset import Subset


def random_split(
    dataset: Any, lengths: Sequence[float], generator: Generator | None = None
) -> list[Subset[Any]]:
    """Return a list with one `Subset` of `dataset` for each entry of `lengths`.

    Every sample is in exactly one subset, chosen at random with `generator`. The `indices` of a
    subset are a list of Python ints. No sample is read. `lengths` are counts, or fractions that
    add up to 1.
    """
    sizes = split_sizes(len(dataset), lengths)
    ### BEGIN SOLUTION
    order = torch.randperm(len(dataset), generator=generator).tolist()
    subsets = []
    start = 0
    for size in sizes:
        subsets.append(Subset(dataset, order[start : start + size]))
        start += size
    return subsets
    ### END SOLUTION


def split_sizes(total: int, lengths: Sequence[Any]) -> list[int]:
    """Turn counts or fractions into counts that add up to `total`."""
    if any(length < 0 for length in lengths):
        raise ValueError(f"lengths cannot be negative, but got {list(lengths)}")
    if math.isclose(sum(lengths), 1):
        sizes = [math.floor(total * fraction) for fraction in lengths]
        # Rounding down leaves a few samples over; they are dealt out like cards.
        for extra in range(total - sum(sizes)):
            sizes[extra % len(sizes)] += 1
        if 0 in sizes:
            warnings.warn(f"Length of split at index {sizes.index(0)} is 0", stacklevel=3)
        return sizes
    if sum(lengths) != total:
        raise ValueError(
            "Sum of input lengths does not equal the length of the input dataset: "
            f"{list(lengths)} must add up to {total}, or to 1 if they are fractions"
        )
    return [operator.index(length) for length in lengths]
