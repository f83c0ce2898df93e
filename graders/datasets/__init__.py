"""The real data of the lessons. README.md in this folder gives origins, licences and credit."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graders.datasets.manual import python_manual

__all__ = ["digits", "python_manual", "unpack_vowels"]

_HERE = Path(__file__).parent


def digits() -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Return 1,797 handwritten digits: images of shape (1797, 8, 8) in 0..16, and their labels."""
    with np.load(_HERE / "digits.npz") as stored:
        return stored["images"].astype(np.float32), stored["labels"].astype(np.int64)


def unpack_vowels(folder: str | os.PathLike[str]) -> Path:
    """Write 640 recordings of nine speakers into `folder`, and return it as a Path.

    The files are `train/speaker1/000.txt` and so on: 270 under `train`, 370 under `test`. Each has
    one line of 12 numbers for each of its 7 to 29 frames. A file that exists is left as it is.
    """
    root = Path(folder)
    with np.load(_HERE / "vowels.npz") as stored:
        for split in ("train", "test"):
            ends = np.cumsum(stored[f"{split}_lengths"], dtype=np.int64)
            recordings = np.split(stored[f"{split}_millionths"] / 1e6, ends[:-1])
            speakers = stored[f"{split}_speakers"]
            for speaker in np.unique(speakers):
                directory = root / split / f"speaker{speaker}"
                directory.mkdir(parents=True, exist_ok=True)
                for number, position in enumerate(np.flatnonzero(speakers == speaker)):
                    path = directory / f"{number:03}.txt"
                    if not path.exists():
                        np.savetxt(path, recordings[position], fmt="%.6f", encoding="utf-8")
    return root
