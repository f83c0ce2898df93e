"""The data of the last stage, which the notebook and the check split in the same way."""

import numpy as np

from graders import datasets

Examples = tuple[np.ndarray, np.ndarray]

_HELD_OUT = 450


def split_digits(seed: int = 0) -> tuple[Examples, Examples]:
    """Images and labels to train on, then held-out ones. An image is 64 numbers from 0 to 1."""
    pixels, labels = datasets.digits()
    images = pixels.reshape(-1, 64).astype(np.float64) / 16
    held, used = np.split(np.random.default_rng(seed).permutation(len(labels)), [_HELD_OUT])
    return (images[used], labels[used]), (images[held], labels[held])
