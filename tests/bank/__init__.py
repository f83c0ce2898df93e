"""Wrong and right answers to every piece, by topic. Their causes are model-labelled."""

from dataclasses import dataclass
from importlib import import_module
from textwrap import dedent

from graders import catalog
from graders.source import reference_answer

# The cause of a wrong answer for which the check should say that it cannot tell.
UNDIAGNOSED = "undiagnosed"


@dataclass(frozen=True)
class Edit:
    changes: tuple

    def applied_to(self, source):
        for old, new in self.changes:
            assert old in source, f"the reference no longer has {old!r}"
            source = source.replace(old, new)
        return source


@dataclass(frozen=True)
class Banked:
    piece_id: str
    cause: str | None
    text: str | Edit
    note: str

    @property
    def piece(self):
        return catalog.piece(self.piece_id)

    @property
    def source(self):
        if isinstance(self.text, Edit):
            return self.text.applied_to(reference_answer(self.piece))
        return dedent(self.text)

    def __str__(self):
        return f"{self.piece_id}: {self.note}"


def edit(*texts):
    """The reference, with each old text replaced by the new one after it."""
    return Edit(tuple(zip(texts[::2], texts[1::2], strict=True)))


def wrong(piece_id, cause, text, note):
    return Banked(piece_id, cause, text, note)


def right(piece_id, text, note):
    return Banked(piece_id, None, text, note)


def answers():
    modules = [f"tests.bank.{catalog.topic(lesson)}" for lesson in catalog.LESSONS]
    modules.append("tests.bank.devices")
    return [each for name in modules for each in import_module(name).ANSWERS]
