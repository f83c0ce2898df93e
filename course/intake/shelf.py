"""Puts work into nbgrader's `submitted` folder, and keeps whatever it replaces."""

import hashlib
import itertools
import shutil
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from course.classroom import notes, receipt, times
from course.classroom.folder import SECRET, TIMESTAMP, Folder, file_digest
from course.classroom.receipt import Receipt
from course.errors import CourseError
from course.intake.choosing import Choice
from course.intake.deliveries import Delivery
from course.notebooks import submission

Change = Literal["new", "replaced", "amended", "unchanged"]
_NO_RECEIPT = Receipt(late=False)
_NOT_THEIRS = "not_theirs.txt"


class Older(CourseError):
    def __init__(self, is_certain: bool) -> None:
        super().__init__("it is older than the work already collected, which stays.")
        self.is_certain = is_certain


class Shelf:
    def __init__(self, folder: Folder, lesson: str) -> None:
        self._folder, self.lesson = folder, lesson

    def place(self, student: str) -> Path:
        return self._folder.submitted(student, self.lesson)

    def holders(self, delivery: Delivery) -> list[str]:
        """The students who had this sender's work when the shelf was first asked."""
        found = []
        for student, held, secret in self._held:
            is_same = held.sender == delivery.sender
            if delivery.system == "moodle":  # The number is another's in another assignment.
                is_same &= held.prefix.startswith(delivery.label)
            elif delivery.system == "file" and is_same:  # A name does not tell who sent a file.
                is_zipped = any(each.is_zip for each in delivery.uploads)
                is_same = held.sha256 in delivery.digests or (is_zipped and delivery.user[0] != "/")
            # Work that nbgrader itself collected has no receipt, but has its secret.
            if is_same if held.sender else secret == delivery.secret:
                found.append(student)
        return found

    def repeat_choice(self, student: str, delivery: Delivery) -> None:
        """The file that the instructor chose stays chosen until the student's files change."""
        old = _receipt(self.place(student))
        if old.chosen_from == delivery.file_names:
            delivery.keep_only(old.original_name)

    def put(
        self, student: str, delivery: Delivery, choice: Choice, *, force: bool
    ) -> tuple[Change, Receipt]:
        place, upload = self.place(student), choice.best.upload
        notebook, data = place / f"{self.lesson}.ipynb", upload.file.read()
        old, old_time, time = _receipt(place), _time_in(place), _time(delivery.timestamp)
        digest = hashlib.sha256(data).hexdigest()
        # By the receipt too, since the instructor may have repaired the notebook.
        same = notebook.is_file() and digest in (old.sha256, file_digest(notebook))
        held = None if same else self._work(student)
        order = self.order(student, delivery, upload.number)
        if not force and (held is None or held.lesson == self.lesson):
            if delivery.system == "exchange" and receipt.timestamp(place) == delivery.timestamp:
                return "unchanged", old
            # A worksheet may be correcting its time zone.
            if same and delivery.system != "moodle" and order < 0:
                return "unchanged", old
            if not same and order < 0:
                raise Older(is_certain=True)
            if not (same or order) and self._was_replaced(student, delivery, digest, upload.number):
                raise Older(is_certain=False)

        late = delivery.late
        noted = [*choice.noted(notes.Taken), *delivery.notes]
        if same:
            # What this download cannot tell stays as it was.
            kinds = (notes.UnknownOrder, notes.Emptied, *([notes.Draft] if late is None else []))
            noted += [note for note in old.notes if isinstance(note, kinds)]
        elif place.exists():
            if held and held.attempted and choice.best.work and not choice.best.answers:
                noted.append(notes.Emptied())
            # One sender's downloads are taken to be collected in their order.
            is_in_turn = old.sender == delivery.sender and not (time and time == old_time)
            if not (force or is_in_turn or order):
                noted.append(notes.UnknownOrder())
        new = Receipt(
            late=(same and old.late) if late is None else late,
            original_name=upload.file.name,
            sha256=digest,
            sender=delivery.sender,
            prefix=upload.prefix,
            upload=upload.number,
            chosen_from=delivery.chosen_from,
            notes=list(dict.fromkeys(noted)),
        )
        beside = {receipt.NAME: new.encoded()}
        if delivery.timestamp:
            beside[TIMESTAMP] = delivery.timestamp.encode()
        if delivery.secret is not None:
            beside[SECRET] = delivery.secret
        if not same:
            return self._replace(student, {notebook.name: data, **beside}), new
        self._amend(place, beside)
        is_as_before = new.late == old.late and time in (None, old_time)
        return "unchanged" if is_as_before else "amended", new

    def order(self, student: str, delivery: Delivery, number: int | None) -> int:
        """1 if it came after what the student has here, -1 if before, and 0 if nothing tells."""
        place = self.place(student)
        old = _receipt(place)
        if number and old.upload and old.sender.startswith(f"{delivery.system}:"):
            return (number > old.upload) - (number < old.upload)
        if (time := _time(delivery.timestamp)) and (old_time := _time_in(place)):
            return (time > old_time) - (time < old_time)
        return 0

    def had_other_work(self, student: str) -> bool:
        """Whether what the student has now took the place of another sender's work."""
        sender = _receipt(self.place(student)).sender
        return any(_receipt(kept).sender != sender for kept in self._kept(student))

    def give_up(self, student: str) -> None:
        """Take away work that is not this student's, so that it counts for nothing of theirs."""
        text = "This work was first collected for this student, and then found to be another's.\n"
        (self._retire(student) / _NOT_THEIRS).write_text(text, encoding="utf-8")

    @cached_property
    def _held(self) -> list[tuple[str, Receipt, bytes]]:
        found = []
        for student in self._folder.students(self.lesson):
            secret = self.place(student) / SECRET
            known = secret.read_bytes() if secret.is_file() else b""
            found.append((student, _receipt(secret.parent), known))
        return found

    def _work(self, student: str) -> submission.Submission | None:
        with suppress(CourseError):
            return submission.read(self.place(student) / f"{self.lesson}.ipynb")
        return None

    def _kept(self, student: str) -> list[Path]:
        kept = self._folder.replaced(student, self.lesson).glob("*/")
        return [each for each in kept if not (each / _NOT_THEIRS).exists()]

    def _was_replaced(
        self, student: str, delivery: Delivery, digest: str, number: int | None
    ) -> bool:
        if not self.place(student).exists():
            return False
        time, file = _time(delivery.timestamp), (digest, number)
        return any(
            _time_in(kept) == time
            if time
            else file == (_receipt(kept).sha256, _receipt(kept).upload)
            for kept in self._kept(student)
        )

    def _retire(self, student: str) -> Path:
        """Move the student's work to the next free folder under `replaced`."""
        kept = self._folder.replaced(student, self.lesson)
        kept.mkdir(parents=True, exist_ok=True)
        places = (kept / str(number) for number in itertools.count(1))
        free = next(place for place in places if not place.exists())
        shutil.move(self.place(student), free)
        return free

    def _replace(self, student: str, contents: dict[str, bytes]) -> Change:
        place = self.place(student)
        place.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".collect-", dir=place.parent) as scratch:
            draft = Path(scratch, place.name)
            draft.mkdir()
            for name, data in contents.items():
                (draft / name).write_bytes(data)
            if existed := place.exists():
                self._retire(student)
            draft.rename(place)
        return "replaced" if existed else "new"

    def _amend(self, place: Path, contents: dict[str, bytes]) -> None:
        for name, data in contents.items():
            path, draft = place / name, place / f".{name}.new"
            if not path.is_file() or path.read_bytes() != data:
                draft.write_bytes(data)
                draft.replace(path)


def _receipt(place: Path) -> Receipt:
    return receipt.read(place) or _NO_RECEIPT


def _time_in(place: Path) -> datetime | None:
    return _time(receipt.timestamp(place))


def _time(text: str | None) -> datetime | None:
    with suppress(ValueError):
        return times.read(text or "")
    return None
