"""`course return`: gives the feedback back, through nbgrader's exchange or as a zip."""

import logging
import shutil
import tempfile
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory

from course.classroom import receipt
from course.classroom.folder import EXCHANGE_FILES, Folder, refuse_to_replace
from course.classroom.notes import Effect
from course.errors import CourseError
from course.intake import exchange, layouts
from course.marks import records
from course.marks.records import Record
from course.pages import feedback
from course.pages.rendering import replacing


@dataclass
class Delivery:
    """`left_out` has the ids of the students who got nothing, by the reason."""

    where: str
    sent: list[Record] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    for_lms: Counter[layouts.Layout] = field(default_factory=Counter)

    def leave_out(self, record: Record, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(record.student_id)


def through_exchange(course: Folder, lesson: str, student: str | None = None) -> Delivery:
    delivery = Delivery(f"the exchange. Students get it with `nbgrader fetch_feedback {lesson}`.")
    config, renamed = course.config, _names_in_exchange(course, lesson)
    with tempfile.TemporaryDirectory() as scratch:
        # nbgrader stops at the first page that it cannot address, so it is shown only the others.
        staged = CourseDirectory(root=scratch, assignment_id=lesson, config=config)
        for record in _refreshed(course, lesson, delivery, student):
            page = course.feedback(record.student_id, lesson)
            if record.student_id in staged.student_id_exclude.split(","):
                delivery.leave_out(record, "nbgrader's student_id_exclude names them")
            elif not (secret := _secret_beside(page)):
                reason = "their work did not come through the exchange, so it cannot reach them"
                delivery.leave_out(record, f"{reason}. Use `course return {lesson} feedback.zip`")
            else:
                folder = staged.format_path(staged.feedback_directory, record.student_id, lesson)
                # `nbgrader fetch_feedback` asks by the name that the student gave the notebook.
                submitted = course.submitted(record.student_id, lesson)
                names = {lesson, *(path.stem for path in submitted.glob("*.ipynb"))}
                _stage(page, Path(folder), names | renamed.get(secret, set()))
                delivery.sent.append(record)
        if delivery.sent:
            quiet = logging.Logger("nbgrader", logging.CRITICAL + 1)
            try:
                ExchangeFactory(config=config).ReleaseFeedback(
                    coursedir=staged, authenticator=Authenticator(config=config), log=quiet
                ).start()
            except ExchangeError as error:
                advice = f"`course return {lesson} feedback.zip` needs no exchange."
                raise CourseError(f"The exchange did not take it ({error}). {advice}") from error
    return delivery


def as_zip(course: Folder, lesson: str, target: Path) -> Delivery:
    label = f"autograd-course feedback, format 1: {lesson}".encode()
    if target.suffix.lower() != ".zip":
        raise CourseError(f"{target} does not end in .zip. Name the zip file to write.")
    if not target.parent.is_dir():
        raise CourseError(f"There is no folder {target.parent}.")
    if target.exists() and _label_of(target) != label:
        raise CourseError(f"{target} exists, and is not this lesson's feedback. Use another name.")
    refuse_to_replace(target)
    delivery = Delivery(str(target.resolve()))
    delivery.sent = _refreshed(course, lesson, delivery)
    if not delivery.sent:
        return delivery
    with replacing(target) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as out:
        out.comment = label
        for record in delivery.sent:
            folder = record.student_id
            came = receipt.read(course.submitted(record.student_id, lesson))
            if came and (way := layouts.way_back(came)):
                layout, folder = way
                delivery.for_lms[layout] += 1
            out.write(course.feedback(record.student_id, lesson), f"{folder}/{lesson}.html")
    return delivery


def _refreshed(
    course: Folder, lesson: str, delivery: Delivery, student: str | None = None
) -> list[Record]:
    """The students whose page is ready, with the marks and comments of this moment."""
    handed_in = [
        each
        for each in records.read(course, lesson)
        if each.handed_in and student in (None, each.student_id)
    ]
    if not handed_in:
        raise CourseError(f"Nobody has handed in {lesson}, so there is no feedback to return.")
    ready = []
    for record in handed_in:
        if record.having(Effect.WAITING):
            delivery.leave_out(record, f"their work waits for `course grade {lesson}`")
        else:
            ready.append(record)
    feedback.write(course, lesson, handed_in)
    return ready


def _secret_beside(page: Path) -> bytes | None:
    """None unless nbgrader can address the page, for which it needs the time too."""
    time, secret = (page.with_name(name) for name in EXCHANGE_FILES)
    if all(file.is_file() and file.read_bytes().isascii() for file in (time, secret)):
        return secret.read_bytes()
    return None


def _stage(page: Path, folder: Path, names: set[str]) -> None:
    folder.mkdir(parents=True)
    for name in EXCHANGE_FILES:
        shutil.copyfile(page.with_name(name), folder / name)
    for name in names:
        # The copy keeps this mode in the exchange, where the student must be able to read it.
        shutil.copyfile(page, folder / f"{name}.html").chmod(0o644)


def _names_in_exchange(course: Folder, lesson: str) -> dict[bytes | None, set[str]]:
    """What each submission's notebooks were called before `course collect`, by its secret."""
    try:
        deliveries, _ = exchange.inbound(course, lesson)
    except CourseError:
        return {}  # If the exchange is at fault, releasing says so.
    return {
        each.secret: {upload.stem for upload in each.uploads if upload.is_notebook}
        for each in deliveries
    }


def _label_of(path: Path) -> bytes | None:
    if not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        return archive.comment
