"""What each sender handed in."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from course.classroom.notes import LaterAttempt, Note
from course.errors import CourseError
from course.intake.files import File

_SUFFIXES = r"\.ipynb(\.json|\.txt)?$"


class Account(NamedTuple):
    """Either may be empty."""

    login: str
    name: str


@dataclass(frozen=True)
class Upload:
    file: File
    original: str
    """The name that the student gave the file."""
    prefix: str = ""
    late: bool | None = None
    """None if the LMS does not mark files."""
    number: int | None = None
    """Higher for a later upload: Canvas's id of the file, or the digits of its time."""
    clock: str = ""
    """When it came, as the LMS wrote it."""
    timestamp: str | None = None
    doubt: Note | None = None
    """About that time."""

    @property
    def is_notebook(self) -> bool:
        return bool(re.search(_SUFFIXES, self.original, re.IGNORECASE))

    @property
    def is_zip(self) -> bool:
        return self.original.lower().endswith(".zip")

    @property
    def name(self) -> str:
        return PurePosixPath(self.original).name

    @property
    def stem(self) -> str:
        return re.sub(_SUFFIXES, "", self.name, flags=re.IGNORECASE)


@dataclass
class Delivery:
    system: str
    """That of a layout, or exchange, or file for a zip that somebody made by hand."""
    user: str
    """The sender's number or name in that system."""
    label: str
    """What the instructor is shown, and types after --assign."""
    name: str = ""
    accounts: list[Account] = field(default_factory=list)
    """Each way to read who the sender is, where the LMS gives no id that a roster has."""
    uploads: list[Upload] = field(default_factory=list)
    zones: set[str] = field(default_factory=set)
    """The time zones that the LMS's receipts name."""
    timestamp: str | None = None
    late: bool | None = None
    secret: bytes | None = None
    """What nbgrader's exchange needs in order to return feedback."""
    account: str | None = None
    """The account that owns its folder in the exchange, if that is not the sender's."""
    notes: list[Note] = field(default_factory=list)
    owner: str | None = None
    """The student that a Moodle worksheet says it is from."""
    stranger: str | None = None
    """Who a worksheet says it is from, if that is nobody on the roster."""
    chosen_from: list[str] | None = None
    """The names of all its files, if the instructor chose one of them."""

    @property
    def sender(self) -> str:
        return f"{self.system}:{self.user}"

    @cached_property
    def digests(self) -> list[str]:
        """Of each file that is or may hold a notebook. Empty for one that cannot be read."""
        found = []
        for upload in (each for each in self.uploads if each.is_notebook or each.is_zip):
            found.append("")
            with suppress(CourseError):
                found[-1] = hashlib.sha256(upload.file.read()).hexdigest()
        return found

    @cached_property
    def key(self) -> str:
        """What stands for this sender within one lesson. A file's name alone stands for nobody."""
        if self.system == "file":
            return ":".join([self.sender, *self.digests])
        return f"moodle:{self.label}" if self.system == "moodle" else self.sender

    @property
    def file_names(self) -> list[str]:
        return sorted(upload.file.name for upload in self.uploads)

    def keep_only(self, file_name: str) -> None:
        if file_name in self.file_names:
            self.chosen_from = self.file_names
            self.uploads = [each for each in self.uploads if each.file.name == file_name]

    def settle_on(self, chosen: Upload) -> None:
        """The file that counts decides when the work came."""
        self.timestamp = chosen.timestamp or self.timestamp
        self.late = self.late if chosen.late is None else chosen.late
        if chosen.doubt:
            self.notes.append(chosen.doubt)
        last = max(self.uploads, key=lambda each: each.number or 0)
        if all(each.timestamp for each in self.uploads) and last.number != chosen.number:
            self.notes.append(LaterAttempt(last.clock))
