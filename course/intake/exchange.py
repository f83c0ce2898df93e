"""Each student's submission in nbgrader's exchange, as nbgrader's own collector picks it."""

import logging
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.exchange.default import ExchangeCollect

from course import classroom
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


def inbound(root: Path, lesson: str) -> tuple[list[Delivery], list[str]]:
    """The deliveries, and a line for each folder that is refused."""
    if sys.platform == "win32":
        raise CourseError("nbgrader's exchange does not work on Windows. Name a zip instead.")
    config, course = classroom.settings(root), classroom.directory(root)
    if ExchangeFactory(config=config).collect is not ExchangeCollect:
        raise CourseError(f"This course has an exchange plug-in: use `nbgrader collect {lesson}`.")
    course.assignment_id = lesson
    collector = _Collector(coursedir=course, config=config, log=logging.Logger("nbgrader", 100))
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
        delivery.timestamp = f"{record['timestamp']:%Y-%m-%d %H:%M:%S.%f} UTC"
        if collector.check_owner and (owner := _owner(folder)) not in (login, None):
            delivery.warning = f"its folder in the exchange belongs to the account {owner}."
        try:
            for file in files.in_folder(folder):
                if file.refusal:
                    refused.append(f"{login}: {file.name} {file.refusal}.")
                elif file.name == "submission_secret.txt":
                    delivery.secret = file.read()
                elif file.name != "timestamp.txt":
                    delivery.uploads.append(Upload(file, file.name))
        except (CourseError, OSError) as error:
            refused.append(f"{login}: {error}")
        else:
            # As in nbgrader, the notebook that still has its name is the one that counts.
            released = [each for each in delivery.uploads if each.original == f"{lesson}.ipynb"]
            delivery.uploads = released or delivery.uploads
            deliveries.append(delivery)
    return deliveries, refused


def _owner(folder: Path) -> str | None:
    with suppress(KeyError):
        return folder.owner()
    return None
