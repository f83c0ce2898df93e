"""A lesson's open ends: work that was not collected, marks with no work, and reviews accepted."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from course.classroom import notes
from course.classroom.folder import Folder
from course.classroom.notes import Note
from course.errors import CourseError
from graders.workspace import write_atomically

FORMAT = 1


@dataclass(frozen=True)
class Unmatched:
    """Work that was given to nobody. `students` are those that it may belong to."""

    label: str
    doubt: str
    students: list[str]
    digests: list[str]


@dataclass(frozen=True)
class HeldMark:
    """What a person gave to one cell of work that then left the student who had it.

    It goes to whoever gets the work of `sender`. With no sender, it waits for `student`'s own.
    """

    student: str
    sender: str
    cell: str
    answer: str
    score: float | None
    extra_credit: float | None
    comment: str | None


@dataclass
class Ledger:
    uncollected: dict[str, Note] = field(default_factory=dict)
    """By student: why their last work is not the one in `submitted/`."""
    unmatched: dict[str, Unmatched] = field(default_factory=dict)
    marks: list[HeldMark] = field(default_factory=list)
    accepted: dict[str, tuple[str, list[Note]]] = field(default_factory=dict)
    """By student: the digest of their work, and the notes on it that a person has accepted."""

    def accept(self, student: str, work: str, doubts: list[Note]) -> None:
        if doubts:
            self.accepted[student] = work, [*self.accepted_for(student, work), *doubts]

    def accepted_for(self, student: str, work: str) -> list[Note]:
        """Acceptance ends when other work comes in."""
        accepted_work, doubts = self.accepted.get(student, ("", []))
        return doubts if work == accepted_work else []

    def notes_for(self, student: str) -> list[Note]:
        found = [self.uncollected[student]] if student in self.uncollected else []
        strays = (each for each in self.unmatched.values() if student in each.students)
        return [*found, *(notes.MaybeTheirs(each.label) for each in strays)]


def load(folder: Folder, lesson: str) -> Ledger:
    path = _path(folder, lesson)
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise CourseError(f"{path} was written by a later version of the course.")
        return Ledger(
            {student: notes.load(note) for student, note in stored["uncollected"].items()},
            {sender: Unmatched(**each) for sender, each in stored["unmatched"].items()},
            [HeldMark(**each) for each in stored["marks"]],
            {
                student: (work, list(map(notes.load, noted)))
                for student, (work, noted) in stored["accepted"].items()
            },
        )
    except FileNotFoundError:
        return Ledger()
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged. Restore it, or delete it and collect {lesson} again."
        ) from error


@contextmanager
def changing(folder: Folder, lesson: str) -> Iterator[Ledger]:
    """The ledger is saved even if the block is cut off, since it tells of what was done."""
    ledger = load(folder, lesson)
    before = _text(ledger)
    try:
        yield ledger
    finally:
        if (text := _text(ledger)) != before:
            write_atomically(_path(folder, lesson), text)


def _text(ledger: Ledger) -> str:
    def plain(value: Any) -> dict[str, Any]:
        return value.stored() if isinstance(value, Note) else vars(value)

    return json.dumps({"format": FORMAT, **vars(ledger)}, indent=1, default=plain)


def _path(folder: Folder, lesson: str) -> Path:
    return folder.grading / f"{lesson}.json"
