"""What `course collect` leaves beside a notebook: who sent it, and what was known of it."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path

from course.classroom import notes
from course.classroom.folder import TIMESTAMP
from course.classroom.notes import Note

NAME = "course_submission.json"


@dataclass(frozen=True)
class Receipt:
    late: bool
    original_name: str = ""
    sha256: str = ""
    sender: str = ""
    prefix: str = ""
    """What the LMS put before the file's own name."""
    upload: int | None = None
    chosen_from: list[str] | None = None
    """The names of all the sender's files, if the instructor chose this one."""
    notes: list[Note] = field(default_factory=list)

    def encoded(self) -> bytes:
        return json.dumps({"format": 1, **vars(self)}, indent=1, default=Note.stored).encode()


def read(submitted: Path) -> Receipt | None:
    """None if the work came some other way."""
    try:
        stored = json.loads((submitted / NAME).read_bytes())
        stored["notes"] = list(map(notes.load, stored.get("notes", ())))
        return Receipt(
            **{key.name: stored[key.name] for key in fields(Receipt) if key.name in stored}
        )
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return Receipt(late=True)  # One that cannot be read is for a person to look at.


def timestamp(submitted: Path) -> str:
    """The text of nbgrader's file for when it came, which may be empty."""
    path = submitted / TIMESTAMP
    if not path.is_file() or path.is_symlink():
        return ""
    return path.read_text(encoding="utf-8-sig", errors="replace").strip()
