"""Runs nbgrader's own converters on a course folder, in this process."""

import logging
import warnings
from logging.handlers import BufferingHandler
from pathlib import Path

from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import SAWarning
from traitlets.config import Config

from course.errors import CourseError


def convert(
    converter: type[BaseConverter],
    root: Path,
    lesson: str,
    *,
    student: str = "*",
    config: Config | None = None,
) -> None:
    """Run one step, such as `GenerateAssignment`, quietly; a failure becomes a CourseError."""
    errors = BufferingHandler(capacity=1000)
    log = logging.Logger("nbgrader", logging.ERROR)
    log.addHandler(errors)
    config = config or Config()
    directory = CourseDirectory(
        root=str(root.resolve()), assignment_id=lesson, student_id=student, config=config
    )
    try:
        # SQLAlchemy warns of harmless habits in nbgrader's gradebook code.
        with warnings.catch_warnings(action="ignore", category=SAWarning):
            converter(coursedir=directory, config=config, log=log).start()
    except NbGraderException as error:
        # nbgrader logs the cause as a traceback, and raises only "see above".
        messages = [record.getMessage().strip() for record in errors.buffer]
        causes = [text.splitlines()[-1] for text in messages if text.startswith("Traceback")]
        cause = causes[0] if causes else " ".join(str(error).split())
        raise CourseError(f"nbgrader's {converter.__name__} failed on {lesson}: {cause}") from error
