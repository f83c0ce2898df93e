"""What grading keeps of one submission, where the gradebook has no column for it."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from course.classroom import notes
from course.classroom.folder import Folder
from course.classroom.notes import Note
from course.errors import CourseError
from graders.workspace import write_atomically

FORMAT = 2
Kind = TypeVar("Kind", bound=Note)


@dataclass(frozen=True)
class State:
    """It is written last, and so says that all else is saved."""

    work: str = ""
    """The digest of what was handed in. Empty while a result is being saved."""
    checks: str = ""
    notebook: str = ""
    failure: Note | None = None
    notes: list[Note] = field(default_factory=list)
    causes: dict[str, str | None] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    """The digest of the answer that each graded cell was last graded on."""
    points: dict[str, float] = field(default_factory=dict)
    """What each graded cell was then worth."""

    def noted(self, kind: type[Kind]) -> list[Kind]:
        return [note for note in self.notes if isinstance(note, kind)]


def path_of(folder: Folder, student: str, lesson: str) -> Path:
    return folder.grading / lesson / f"{student}.json"


def load(folder: Folder, student: str, lesson: str) -> State | None:
    """A damaged file counts as one whose saving was cut off."""
    path = path_of(folder, student, lesson)
    try:
        stored = json.loads(path.read_bytes())
        version = stored.pop("format")
        if version > FORMAT:
            raise CourseError(f"{path} was written by a later version of the course.")
        if version == 1:
            return _from_format_1(stored)
        failure, noted = stored.pop("failure"), list(map(notes.load, stored.pop("notes")))
        return State(**stored, failure=failure and notes.load(failure), notes=noted)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError):
        return State()


def save(folder: Folder, student: str, lesson: str, state: State) -> None:
    text = json.dumps({"format": FORMAT, **vars(state)}, indent=1, default=Note.stored)
    write_atomically(path_of(folder, student, lesson), text)


def _from_format_1(stored: dict[str, Any]) -> State:
    """Format 1 kept its notes as sentences."""
    noted: list[Note] = [notes.Tampering(sign) for sign in stored.pop("findings")]
    for text in stored.pop("notes"):
        if found := re.fullmatch(r"Of (\d+) notebooks, (.*) was graded\.", text):
            noted.append(notes.Chosen(int(found[1]), found[2]))
        elif found := re.fullmatch(r"There is no answer cell for (.*)\.", text):
            noted.append(notes.NoAnswerCell(found[1]))
        elif found := re.match(r"The cell of (\S+) is gone: ", text):
            noted.append(notes.AnswerElsewhere(found[1]))
        else:
            noted.append(notes.Remark(text))
    noted += map(notes.EarlierAnswer, stored.pop("outdated"))
    text, failure = stored.pop("failure"), None
    fault = re.fullmatch(r"(?s)It could not be run: (.*)\. Run `course grade (\S+)` again\.", text)
    if text:
        failure = notes.MachineFault(fault[2], fault[1]) if fault else notes.Unreadable(text)
    return State(**stored, failure=failure, notes=noted)
