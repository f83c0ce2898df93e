"""English text from the manual that comes with Python. It differs a little between versions."""

import re
from collections.abc import Iterator

_SENTENCE = re.compile(r"[A-Z][a-zA-Z ,]{18,}\.")
_LONGEST_SHARED = 31


def python_manual() -> tuple[str, str]:
    """Return a training text and a held-out text, of small letters, spaces, commas and full stops.

    The manual repeats itself, also with small changes. So every run of 32 characters in the
    held-out text is one that the training text does not have.
    """
    sentences = list(dict.fromkeys(_plain_sentences()))
    # Neighbours have one subject, so they are held out together: ten of every hundred.
    training = "".join(each for at, each in enumerate(sentences) if at % 100 < 90)
    seen, held_out = set(_runs(training)), ""
    for sentence in (each for at, each in enumerate(sentences) if at % 100 >= 90):
        if seen.isdisjoint(_runs(held_out[-_LONGEST_SHARED:] + sentence)):
            held_out += sentence
    return training, held_out


def _plain_sentences() -> Iterator[str]:
    """The sentences that have no code, number or formula in them, each with a space after it."""
    from pydoc_data.topics import topics  # Half a megabyte that only one project reads.

    for _, text in sorted(topics.items()):
        for paragraph in text.split("\n\n"):
            unmarked = re.sub(r'["*]|\(\)', "", " ".join(paragraph.split())).replace("-", " ")
            for sentence in re.split(r"(?<=\.) ", unmarked):
                if _SENTENCE.fullmatch(sentence):
                    yield " ".join(sentence.lower().split()) + " "


def _runs(text: str) -> Iterator[str]:
    return (text[at : at + _LONGEST_SHARED + 1] for at in range(len(text) - _LONGEST_SHARED))
