"""A course folder of one lesson and one student, made for one run of `course grade`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearHiddenTests

from course import steps
from course.classroom import receipt
from course.classroom.converters import convert
from course.classroom.folder import EXCHANGE_FILES, Folder
from course.errors import CourseError
from course.grading import lesson
from course.marks.records import Record
from course.notebooks import cells, graded
from course.running import sandbox
from graders.report import RESULT_MIME

_STUDENT = "student"


@dataclass(frozen=True)
class Run:
    record: Record
    cells: list[graded.Cell]
    """The lesson's own, with the student's answers in them."""
    reports: dict[str, str]
    """What each exercise's check said, as text."""


@contextmanager
def opened(shipped: Path, hidden: bool) -> Iterator[tuple[Folder, lesson.Lesson]]:
    """`shipped` has a config and `source/LESSON/`. Only this account can enter the copy."""
    (source,) = (shipped / "source").iterdir()
    with TemporaryDirectory(prefix="gradescope-") as scratch:
        root = shutil.copytree(shipped, Path(scratch, "course"))
        with chdir(root):
            folder, name = Folder(root), source.name
            if not hidden:
                _clear_hidden_lines(folder.source(name))
            convert(GenerateAssignment, root, name, config=folder.config)
            with folder.gradebook() as gradebook:
                loaded = lesson.load(folder, gradebook, name)
            if not hidden and any(task.hidden for task in loaded.tasks):
                raise CourseError(f"The checks of {name} cannot run without their hidden cases.")
            yield folder, loaded


def grade(shipped: Path, submission: Path, hidden: bool, account: str | None) -> Run:
    if account:
        os.environ[sandbox.ACCOUNT] = account
    with opened(shipped, hidden) as (folder, loaded):
        place = folder.submitted(_STUDENT, loaded.name)
        if submission.is_dir():
            # These would come from the exchange or `course collect`, and never from a student.
            ours = shutil.ignore_patterns(*EXCHANGE_FILES, receipt.NAME)
            shutil.copytree(submission, place, symlinks=True, ignore=ours)
        place.mkdir(parents=True, exist_ok=True)
        _, (record,) = steps.grade(folder, loaded.name, _STUDENT, size=1)
        if record.score is None:
            return Run(record, [], {})
        path = folder.autograded(_STUDENT, loaded.name)
        work = {cell.id: cell for cell in graded.read(path) if cell.id}
        layout = [
            work.get(cell.id or "", cell) for cell in graded.read(folder.release(loaded.name))
        ]
        return Run(record, layout, _reports(path))


def _clear_hidden_lines(path: Path) -> None:
    notebook, clearer = nbformat.read(path, as_version=4), ClearHiddenTests(log=lesson.QUIET)
    checks = {cells.check_id(str(cells.grade_id(cell))) for cell in notebook.cells}
    for at, cell in enumerate(notebook.cells):
        if cells.grade_id(cell) in checks:
            clearer.preprocess_cell(cell, {}, at)
    nbformat.write(notebook, path)


def _reports(path: Path) -> dict[str, str]:
    checks = filter(lesson.is_test, nbformat.read(path, as_version=4).cells)
    results = [output.data[RESULT_MIME] for cell in checks for output in cell.outputs]
    return {result["id"]: result["message"] for result in results}
