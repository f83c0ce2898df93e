"""What each sender handed in, told from the names that Canvas and Moodle give to files."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from course.classroom.notes import Note
from course.errors import CourseError
from course.intake.files import File

# name_LATE_user_file_original, and name_user_text.html for an answer typed into Canvas.
_CANVAS = re.compile(
    r"(?P<prefix>(?P<name>[^\s.]*?)(?:(?:^|_)(?P<late>LATE|(?<=_)late))?"
    r"(?:_|^(?=anon_))(?P<user>[1-9]\d*|anon_[A-Za-z0-9]{5})"
    r"_(?:(?P<upload>[1-9]\d{0,19})(?=_)|(?=(?:text|link)\.html$)))_?(?P<original>.+)"
)
# A folder for each student, or the same words before each file's name.
_MOODLE = re.compile(
    r"(?:^|/)(?P<prefix>(?P<name>[^/]*)_(?P<user>\d+)_assignsubmission_[a-z]+)_?/?(?P<original>.+)"
)
_SUFFIXES = r"\.ipynb(\.json|\.txt)?$"


@dataclass(frozen=True)
class Upload:
    file: File
    original: str
    """The name that the student gave the file."""
    prefix: str = ""
    late: bool = False
    number: int | None = None
    """Canvas's id of the file, which is higher for a later upload."""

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
    """canvas, moodle, exchange, or file for a zip that somebody made by hand."""
    user: str
    """The sender's number or name in that system."""
    label: str
    """What the instructor is shown, and types after --assign."""
    name: str = ""
    uploads: list[Upload] = field(default_factory=list)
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


def sort_out(files: list[File], lesson: str, handles: set[str]) -> list[Delivery]:
    """Group the files by sender. `handles` are the ids and addresses on the roster."""
    deliveries: dict[str, Delivery] = {}
    for file in files:
        delivery, upload = _from_lms(file, handles) or _by_hand(file, lesson, handles)
        deliveries.setdefault(delivery.sender, delivery).uploads.append(upload)
    return list(deliveries.values())


def _from_lms(file: File, handles: set[str]) -> tuple[Delivery, Upload] | None:
    if found := _MOODLE.search(file.name):
        system, upload = "moodle", Upload(file, found["original"], found["prefix"])
    elif handles.intersection(file.name.casefold().split("/")[:-1]):
        return None
    elif found := _CANVAS.fullmatch(PurePosixPath(file.name).name):
        number = int(found["upload"]) if found["upload"] else None
        system = "canvas"
        upload = Upload(file, found["original"], found["prefix"], bool(found["late"]), number)
    else:
        return None
    name, user = found["name"], found["user"]
    return Delivery(system, user, f"{name}_{user}".lstrip("_"), name), upload


def _by_hand(file: File, lesson: str, handles: set[str]) -> tuple[Delivery, Upload]:
    """student01/any.ipynb, student01.ipynb, or student01_LESSON.ipynb."""
    upload = Upload(file, file.name)
    folders = list(PurePosixPath(file.name).parts[:-1])
    stem = re.sub(rf"[-_ ]*{lesson}[-_ ]*|\.zip$", "", upload.stem, flags=re.IGNORECASE)
    known = {part for part in (*folders, stem) if part.casefold() in handles}
    if len(known) == 1:
        return Delivery("file", min(known), min(known), min(known)), upload
    name = "" if known else stem or (folders[-1] if folders else "")
    return Delivery("file", f"/{file.name}", file.name, name), upload
