"""What went out to a lesson's markers. A sheet holds only a code for each row, which leads here."""

import hmac
import json
import re
import secrets
from dataclasses import astuple, dataclass, field
from pathlib import Path

from course.classroom.folder import Folder, digest
from course.errors import CourseError
from graders.workspace import write_atomically

FORMAT = 1
# No spreadsheet takes consonants for a number, a date or a word to correct.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_ROW_LETTERS, _NAME_LETTERS = 10, 7
_CODE = re.compile(f"[{_LETTERS}]{{{_ROW_LETTERS}}}")


@dataclass(frozen=True)
class Sent:
    """An answer as it stood when it was exported."""

    student: str
    question: str
    answer: str
    """Its digest."""
    opening: str
    points: float
    mark: float | None
    comment: str


@dataclass(frozen=True)
class Imported:
    """A mark or a comment that came from a sheet."""

    code: str
    file: str
    value: float | str


@dataclass
class Log:
    key: str = field(default_factory=secrets.token_hex)
    """Without it, nobody can work out whose a code is by trying the roster."""
    sent: dict[str, Sent] = field(default_factory=dict)
    imported: dict[str, Imported] = field(default_factory=dict)
    """The last one for each `slot`."""
    teams: list[dict[str, list[str]]] = field(default_factory=list)
    """Each marker's students, for each set of markers. The latest is last."""

    def alias(self, name: str) -> str:
        return self._letters(name, _NAME_LETTERS)

    def send(self, row: Sent) -> str:
        code = self._letters(ascii(astuple(row)), _ROW_LETTERS)
        self.sent[code] = row
        return code

    def _letters(self, text: str, length: int) -> str:
        mixed = hmac.digest(self.key.encode(), text.encode(), "sha256")
        return "".join(_LETTERS[byte % len(_LETTERS)] for byte in mixed[:length])


def slot(student: str, question: str, kind: str) -> str:
    return f"{student}/{question}/{kind}"


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text))


def opening(shown: str) -> str:
    """A digest of how an answer's cell begins, by what any spreadsheet and encoding keep of it."""
    letters = re.sub("[^A-Za-z]", "", shown)[:200]
    return digest(letters)[:12] if letters else ""


def load(folder: Folder, lesson: str) -> Log:
    path = _path(folder, lesson)
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise CourseError(f"{path} was written by a later version of the course.")
        return Log(
            stored["key"],
            {code: Sent(**row) for code, row in stored["sent"].items()},
            {name: Imported(**each) for name, each in stored["imported"].items()},
            list(map(dict, stored["teams"])),
        )
    except FileNotFoundError:
        return Log()
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged. Restore it, or delete it and export again. The sheets that are "
            "out cannot be imported without it."
        ) from error


def save(folder: Folder, lesson: str, log: Log) -> None:
    text = json.dumps({"format": FORMAT, **vars(log)}, indent=1, default=vars)
    write_atomically(_path(folder, lesson), text)


def _path(folder: Folder, lesson: str) -> Path:
    return folder.grading / f"{lesson}.marking.json"
