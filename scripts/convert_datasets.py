"""Rebuild the data files of `graders/datasets/` from two wheels, and from this Python's manual.

Usage:
    pip download --no-deps --dest WHEELS scikit-learn aeon
    python scripts/convert_datasets.py WHEELS
"""

import argparse
import gzip
import re
import zipfile
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import numpy as np

DESTINATION = Path(__file__).resolve().parents[1] / "graders" / "datasets"


def read_member(wheels: Path, pattern: str, member: str) -> bytes:
    found = sorted(wheels.glob(pattern))
    if not found:
        raise SystemExit(f"{wheels} has no wheel named {pattern}")
    with zipfile.ZipFile(found[-1]) as wheel:
        return wheel.read(member)


def convert_digits(wheels: Path) -> None:
    packed = read_member(wheels, "scikit_learn-*.whl", "sklearn/datasets/data/digits.csv.gz")
    table = np.loadtxt(gzip.decompress(packed).splitlines(), delimiter=",", dtype=np.uint8)
    images = table[:, :-1].reshape(-1, 8, 8)
    np.savez_compressed(DESTINATION / "digits.npz", images=images, labels=table[:, -1])


def convert_vowels(wheels: Path) -> None:
    arrays: dict[str, Any] = {}
    for split in ("train", "test"):
        member = f"aeon/datasets/data/JapaneseVowels/JapaneseVowels_{split.upper()}.ts"
        text = read_member(wheels, "aeon-*.whl", member).decode("utf-8")
        recordings, speakers = [], []
        # A line is one recording: twelve comma-separated series and the speaker, joined by colons.
        for line in text.partition("@data")[2].split():
            *series, speaker = line.split(":")
            recordings.append(np.loadtxt(series, delimiter=",").T)
            speakers.append(int(speaker))
        # The source has six decimals, so whole millionths lose nothing and compress well.
        arrays[f"{split}_millionths"] = np.rint(np.concatenate(recordings) * 1e6).astype(np.int32)
        arrays[f"{split}_lengths"] = np.array([len(frames) for frames in recordings], np.uint8)
        arrays[f"{split}_speakers"] = np.array(speakers, np.uint8)
    np.savez_compressed(DESTINATION / "vowels.npz", **arrays)


def convert_manual() -> None:
    """Keep the sentences that have no code, number or formula in them, each once."""
    sentences = []
    for _, text in sorted(topics.items()):
        for paragraph in text.split("\n\n"):
            unmarked = re.sub(r'["*]|\(\)', "", " ".join(paragraph.split())).replace("-", " ")
            for sentence in re.split(r"(?<=\.) ", unmarked):
                if re.fullmatch(r"[A-Z][a-zA-Z ,]{18,}\.", sentence):
                    sentences.append(" ".join(sentence.lower().split()) + "\n")
    (DESTINATION / "manual.txt").write_bytes("".join(dict.fromkeys(sentences)).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild the data files of graders/datasets.")
    parser.add_argument("wheels", type=Path, help="a folder with the scikit-learn and aeon wheels")
    folder = parser.parse_args().wheels
    convert_digits(folder)
    convert_vowels(folder)
    convert_manual()
