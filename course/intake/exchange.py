"""Each student's submission in nbgrader's exchange, as nbgrader's own collector picks it."""

import io
import logging
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.exchange.default import ExchangeCollect

from course.classroom.folder import SECRET, TIMESTAMP, Folder
from course.errors import CourseError
from course.intake import files
from course.intake.deliveries import Delivery, Upload


class _Collector(ExchangeCollect):
    def _path_to_record(self, path: str) -> dict:
        """Students name these folders, and one bad name must not stop the rest."""
        try:
            return super()._path_to_record(path)
        except (ExchangeError, ValueError, OverflowError):
            name = Path(path).name
            return {"username": name, "filename": name, "timestamp": datetime.min}


def has_plugin(course: Folder) -> bool:
    return ExchangeFactory(config=course.config).collect is not ExchangeCollect


def inbound(course: Folder, lesson: str) -> tuple[list[Delivery], list[str]]:
    """The deliveries, and a line for each folder that is refused."""
    if sys.platform == "win32":
        raise CourseError("nbgrader's exchange does not work on Windows. Name a zip instead.")
    if has_plugin(course):
        raise CourseError(f"This course has an exchange plug-in: use `nbgrader collect {lesson}`.")
    directory = CourseDirectory(root=str(course.root), assignment_id=lesson, config=course.config)
    quiet = logging.Logger("nbgrader", 100)
    collector = _Collector(coursedir=directory, config=course.config, log=quiet)
    try:
        collector.init_src()
    except ExchangeError as error:
        raise CourseError(
            f"The exchange cannot be read ({error}). Name a zip from your LMS, or release the"
            f" lesson first with `nbgrader release_assignment {lesson}`."
        ) from error
    deliveries, refused = [], []
    for record in sorted(collector.src_records, key=lambda record: record["username"]):
        folder, login = Path(collector.inbound_path, record["filename"]), record["username"]
        if record["timestamp"] == datetime.min or folder.is_symlink() or not folder.is_dir():
            refused.append(f"{folder.name!r} is not a folder that `nbgrader submit` made.")
            continue
        delivery = Delivery("exchange", login, login, login)
        # As it was written: nbgrader's reading of it drops a zone such as CEST.
        delivery.timestamp = folder.name.rsplit("+", 3)[2]
        if collector.check_owner and (owner := _owner(folder)) not in (login, None):
            delivery.account = owner
        try:
            for file in files.in_folder(folder):
                if file.name == SECRET:
                    delivery.secret = file.read()
                elif file.name != TIMESTAMP:
                    delivery.uploads.append(Upload(file, file.name))
        except (CourseError, OSError) as error:
            unread = files.File(f"{lesson}.ipynb", 0, io.BytesIO, f"cannot be reached ({error})")
            delivery.uploads = [Upload(unread, unread.name)]
        deliveries.append(delivery)
    return deliveries, refused


def _owner(folder: Path) -> str | None:
    with suppress(KeyError):
        return folder.owner()
    return None
