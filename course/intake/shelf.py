"""Puts work into nbgrader's `submitted` folder, and keeps whatever it replaces."""

import hashlib
import itertools
import json
import shutil
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.utils import parse_utc

from course import classroom
from course.errors import CourseError
from course.intake.deliveries import Delivery, Upload

_RECORD = "course_submission.json"
_TIMESTAMP = "timestamp.txt"


class Shelf:
    def __init__(self, root: Path, lesson: str) -> None:
        self._root, self._lesson, self._course = root, lesson, classroom.directory(root)

    def folder(self, student: str) -> Path:
        course = self._course
        return Path(course.format_path(course.submitted_directory, student, self._lesson))

    def sender(self, student: str) -> str | None:
        """Who, in the LMS, sent the work that the student has here."""
        return _record(self.folder(student)).get("sender")

    def repeat_choice(self, student: str, delivery: Delivery) -> None:
        """The file that the instructor chose stays chosen until the student's files change."""
        old = _record(self.folder(student))
        if old.get("chosen_from") == delivery.file_names:
            delivery.keep_only(old["original_name"])

    def put(self, student: str, delivery: Delivery, upload: Upload, *, force: bool) -> str:
        """Store the notebook, and say whether it is new, updated or unchanged."""
        folder, data = self.folder(student), upload.file.read()
        notebook = folder / f"{self._lesson}.ipynb"
        old, old_time = _record(folder), _time(folder)
        new_time = parse_utc(delivery.timestamp)
        digest = hashlib.sha256(data).hexdigest()
        same = notebook.is_file() and (old.get("sha256") == digest or notebook.read_bytes() == data)
        if not force and delivery.system == "exchange" and old_time == new_time:
            return "unchanged"  # Even if the instructor has repaired the notebook since.
        if not force and self._is_older(student, delivery, upload, None if same else digest):
            if not same:
                raise CourseError("it is older than the work already collected, which stays.")
            if delivery.system != "moodle":  # A worksheet may be correcting its time zone.
                return "unchanged"

        beside: dict[str, bytes] = {}
        if delivery.timestamp:
            beside[_TIMESTAMP] = delivery.timestamp.encode()
        if delivery.secret is not None:
            beside["submission_secret.txt"] = delivery.secret
        if delivery.system != "exchange":
            late = upload.late if delivery.system == "canvas" else delivery.late
            record = {
                "format": 1,
                "original_name": upload.file.name,
                "late": bool(same and old.get("late")) if late is None else late,
                "sha256": digest,
                "sender": delivery.sender,
                "prefix": upload.prefix,
                "upload": upload.number,
            }
            if delivery.chosen_from:
                record["chosen_from"] = delivery.chosen_from
            beside[_RECORD] = json.dumps(record, indent=1).encode()
            if same and old:
                unchanged = record["late"] == old.get("late") and new_time in (None, old_time)
                self._amend(folder, beside)
                return "unchanged" if unchanged else "updated"
            if same and old_time and not new_time:
                beside[_TIMESTAMP] = (folder / _TIMESTAMP).read_bytes()
        return self._replace(student, {notebook.name: data, **beside})

    def retire(self, student: str) -> None:
        """Move the student's work to the next free folder under `replaced`."""
        kept = self._replaced(student)
        kept.mkdir(parents=True, exist_ok=True)
        places = (kept / str(number) for number in itertools.count(1))
        shutil.move(self.folder(student), next(place for place in places if not place.exists()))

    def _replaced(self, student: str) -> Path:
        return self._root / "replaced" / student / self._lesson

    def _is_older(
        self, student: str, delivery: Delivery, upload: Upload, digest: str | None
    ) -> bool:
        """By Canvas's file ids, by the time, or because this very work was replaced before."""
        folder, time = self.folder(student), parse_utc(delivery.timestamp)
        if not folder.exists():
            return False
        if upload.number and (number := _record(folder).get("upload")):
            return upload.number < number
        if time and (old_time := _time(folder)):
            return time < old_time
        for kept in self._replaced(student).glob("*"):
            record = _record(kept)
            is_same_file = (record.get("sha256"), record.get("upload")) == (digest, upload.number)
            if digest and (_time(kept) == time if time else is_same_file):
                return True
        return False

    def _replace(self, student: str, contents: dict[str, bytes]) -> str:
        folder = self.folder(student)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".collect-", dir=folder.parent) as scratch:
            draft = Path(scratch, folder.name)
            draft.mkdir()
            for name, data in contents.items():
                (draft / name).write_bytes(data)
            if existed := folder.exists():
                self.retire(student)
            draft.rename(folder)
        return "updated" if existed else "new"

    def _amend(self, folder: Path, contents: dict[str, bytes]) -> None:
        for name, data in contents.items():
            path, draft = folder / name, folder / f".{name}.new"
            if not path.is_file() or path.read_bytes() != data:
                draft.write_bytes(data)
                draft.replace(path)


def _record(folder: Path) -> dict:
    try:
        return dict(json.loads((folder / _RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _time(folder: Path) -> datetime | None:
    try:
        return parse_utc((folder / _TIMESTAMP).read_text(encoding="utf-8").strip())
    except (OSError, ValueError, OverflowError):
        return None
