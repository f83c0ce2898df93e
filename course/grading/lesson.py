"""The instructor's notebook of a lesson, as the frame that each student's answers are put into."""

import ast
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.api import Assignment, Gradebook, MissingEntry, Notebook, SourceCell
from sqlalchemy import select

from course import assignments
from course.classroom import applied
from course.classroom.folder import Folder, digest, files_digest
from course.errors import CourseError
from course.folders import files_beside_notebooks
from course.notebooks import agreeing, cells, graded, submission
from course.notebooks.cells import grade_id
from course.running import version
from course.running.jobs import Job, Limits, Task
from graders import catalog
from graders.editions import Edition
from graders.source import is_blank

QUIET = logging.Logger("nbgrader", logging.CRITICAL)


class OwnTests(CourseError):
    """The lesson has test code of the instructor's own, which only nbgrader runs."""


@dataclass(frozen=True)
class Lesson:
    name: str
    notebook: NotebookNode
    """As it was released, with no answer in it, but with the hidden lines of its checks."""
    tasks: tuple[Task, ...]
    model_answers: list[str]
    edition: Edition
    files: dict[str, bytes]
    limits: Limits
    private: tuple[str, ...]

    def job(self, tasks: Iterable[Task], code: str = "") -> Job:
        """Runs these tasks, with their answers, as grading does."""
        return Job(self.name, tuple(tasks), self.limits, True, self.private, code, files=self.files)


def load(folder: Folder, gradebook: Gradebook, name: str) -> Lesson:
    if not catalog.hidden_installed() or any(map(is_blank, catalog.all_pieces())):
        raise CourseError("A handout is installed here. Grading needs the full autograd-course.")
    applied.require(folder, name)
    path, notebook = folder.source(name), assignments.source(folder, name)
    stale = f"The gradebook does not match {path}. Run `course apply`."
    try:
        known = {cell.name for cell in gradebook.find_notebook(name, name).source_cells}
    except MissingEntry as error:
        raise CourseError(stale) from error
    marked = {cell.name for cell in gradebook.find_notebook(name, name).grade_cells}
    if not marked <= {grade_id(cell) for cell in notebook.cells} - {None} <= known:
        raise CourseError(stale)
    written = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    model_answers = [cell.source for cell in written if cells.is_answer(cell)]
    for step in ("ClearSolutions", "ClearOutput", "ClearMarkScheme", "OverwriteCells"):
        worker = getattr(preprocessors, step)(config=folder.config, log=QUIET)
        if step == "OverwriteCells":
            before = {
                grade_id(cell): cell.source for cell in notebook.cells if utils.is_grade(cell)
            }
        worker.preprocess(notebook, resources(folder, name))
    if any(before.get(grade_id(cell), cell.source) != cell.source for cell in notebook.cells):
        raise CourseError(stale)
    edition = agreeing.edition(notebook)
    tasks = [_task(cell, edition) for cell in notebook.cells if is_test(cell)]
    files = files_beside_notebooks(path.parent)
    private = str(folder.root), str(folder.config.Exchange.get("root") or folder.root)
    asked = tuple(filter(None, tasks))
    return Lesson(name, notebook, asked, model_answers, edition, files, limits(folder), private)


def resources(folder: Folder, lesson: str, student: str = "") -> dict[str, Any]:
    """What nbgrader's converters tell its preprocessors."""
    names = {"assignment": lesson, "notebook": lesson, "student": student}
    return {"nbgrader": names | {"db_url": folder.directory.db_url}}


def limits(folder: Folder) -> Limits:
    return Limits.from_settings(folder.config.get("CourseGrade", {}))


def checks_digest(folder: Folder, gradebook: Gradebook, name: str) -> str:
    """Changes with anything but the submission that could change its result."""
    checksums = gradebook.db.scalars(
        select(SourceCell.checksum)
        .join(SourceCell.notebook)
        .join(Notebook.assignment)
        .where(Assignment.name == name)
        .order_by(SourceCell.name)
    ).all()
    in_source = [
        (cell.id, cell.points, "" if cell.is_answer else cell.source)
        for cell in graded.read(folder.source(name))
        if cell.points is not None
    ]
    files = files_digest(files_beside_notebooks(folder.source(name).parent))
    return digest(repr((in_source, checksums, files, version.code_digest(name), limits(folder))))


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and utils.is_grade(cell) and not utils.is_solution(cell)


def _task(cell: NotebookNode, edition: Edition) -> Task | None:
    """A test cell that is not run would get full marks from nbgrader, so each must be known."""
    name, points = str(grade_id(cell)), float(cell.metadata.nbgrader.points)
    piece_id, lesson = name.removesuffix("-check"), edition.notebook
    if not points and (name == "setup" or edition.points.get(piece_id) == 0):
        return None
    for hidden in (True, False) if piece_id in edition.points else ():
        usual = cells.check_cell(piece_id, points, hidden_installed=hidden).source
        if (tree := submission.parse(cell.source)) and ast.dump(tree) == ast.dump(ast.parse(usual)):
            return Task(piece_id, None, points, hidden, edition.number, edition.pretend_gpu)
    raise OwnTests(
        f"The test cell {name} of {lesson} has code of your own, and `course grade` runs only the "
        f"course's checks. Use `nbgrader autograde {lesson}`."
    )
