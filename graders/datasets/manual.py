"""English text from Python's manual."""

from collections.abc import Iterator
from pathlib import Path

_LONGEST_SHARED = 31


def python_manual() -> tuple[str, str]:
    """Return a training text and a held-out text, of small letters, spaces, commas and full stops.

    The manual repeats itself, also with small changes. So every run of 32 characters in the
    held-out text is one that the training text does not have.
    """
    lines = Path(__file__).with_name("manual.txt").read_text(encoding="utf-8").splitlines()
    sentences = [f"{line} " for line in lines]
    # Neighbours have one subject, so they are held out together: ten of every hundred.
    training = "".join(each for at, each in enumerate(sentences) if at % 100 < 90)
    seen, held_out = set(_runs(training)), ""
    for sentence in (each for at, each in enumerate(sentences) if at % 100 >= 90):
        if seen.isdisjoint(_runs(held_out[-_LONGEST_SHARED:] + sentence)):
            held_out += sentence
    return training, held_out


def _runs(text: str) -> Iterator[str]:
    return (text[at : at + _LONGEST_SHARED + 1] for at in range(len(text) - _LONGEST_SHARED))
