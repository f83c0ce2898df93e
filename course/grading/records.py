"""Where each student stands in each lesson: the gradebook, and whether it is up to date."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import nbformat
from nbgrader import api

from course import cells, submission
from course.check import published_result
from course.errors import CourseError
from course.grading.folder import Folder, State, file_digest
from course.marks import lateness
from graders import catalog


@dataclass(frozen=True)
class Exercise:
    id: str
    score: float
    max_score: float
    cause: str | None


@dataclass(frozen=True)
class Record:
    """Work that has no grade as it now stands is `failed`, and `note` says why."""

    student_id: str
    last_name: str
    first_name: str
    lesson: str
    status: Literal["graded", "review", "failed", "missing"]
    score: float | None
    max_score: float
    note: str = ""
    exercises: tuple[Exercise, ...] = ()
    unmarked: bool = False
    to_mark_again: bool = False  # A manual grade was given to an earlier answer.
    late: bool = False

    @property
    def awaits_grading(self) -> bool:
        """Whether its note asks for `course grade`: there is no grade, or it is out of date."""
        return f"`course grade {self.lesson}`" in self.note


def read(root: Path, lesson: str | None = None) -> list[Record]:
    """One record for each lesson and each student who is on the roster or has handed work in.

    A project is optional, so one that nobody has handed in is left out, unless it is asked for.
    """
    folder, late, found = Folder(root), lateness.apply(root, lesson), []
    with folder.gradebook() as gradebook:
        query = gradebook.db.query
        totals = {
            row.name: row.max_score for row in query(api.Assignment.name, api.Assignment.max_score)
        }
        if lesson is not None and lesson not in totals:
            raise CourseError(f"The gradebook has no assignment {lesson!r}.")
        names = {student: ("", "") for each in totals for student in folder.students(each)}
        for student in query(api.Student.id, api.Student.last_name, api.Student.first_name):
            names[student.id] = student.last_name or "", student.first_name or ""
        for each in [lesson] if lesson else totals:
            grades = _grades(gradebook, each)
            if each in catalog.PROJECTS and not (lesson or grades or folder.students(each)):
                continue
            checks = folder.checks_digest(gradebook, each)
            for name, (last, first) in names.items():
                blank = Record(name, last, first, each, "missing", None, totals[each])
                found.append(_record(folder, blank, grades[name], checks, late.get((name, each))))
    return sorted(found, key=lambda record: (record.student_id, record.lesson))


def _record(
    folder: Folder,
    blank: Record,
    grades: dict[str, Any],
    checks: str,
    late: lateness.Lateness | None,
) -> Record:
    student, lesson = blank.student_id, blank.lesson
    if not folder.submitted(student, lesson).is_dir():
        return replace(blank, note="Its folder under submitted/ is gone." * bool(grades))
    state = _current_state(folder, student, lesson)
    if state.failure or not grades:
        return replace(blank, status="failed", note=state.failure or _not_graded(lesson).failure)

    flagged = any(grade.flagged for grade in grades.values())
    findings = state.findings if flagged else []
    unmarked = any(each.auto_score is each.manual_score is None for each in grades.values())
    notes = [*findings, *state.notes, lateness.note(late)]
    if unmarked:
        notes.append("A written answer is not marked yet.")
    again = [name for name in state.outdated if name in grades and grades[name].needs_manual_grade]
    notes += [f"The manual grade of {name} was given to an earlier answer." for name in again]
    if state.checks not in ("", checks):
        notes.append(f"The checks have changed since: run `course grade {lesson}`.")
    exercises = [
        Exercise(piece_id, grade.score, grade.max_score, cause)
        for piece_id, cause in state.causes.items()
        if (grade := grades.get(cells.check_id(piece_id)))
    ]
    total = sum(grade.score for grade in grades.values()) - (late.penalty if late else 0)
    return replace(
        blank,
        status="review" if findings or (late and late.undecided) else "graded",
        score=round(max(0.0, total), 6),
        note=" ".join(filter(None, notes)),
        exercises=tuple(exercises),
        unmarked=unmarked,
        to_mark_again=bool(again),
        late=bool(late and (late.days or late.penalty or late.unexplained_mark)),
    )


def _current_state(folder: Folder, student: str, lesson: str) -> State:
    state, notebook = folder.state(student, lesson), folder.autograded(student, lesson)
    if state and not state.work:
        return _not_graded(lesson)
    present = file_digest(notebook)
    if state and present == state.notebook:
        if state.work != folder.work_digest(student, lesson):
            return _not_graded(lesson, "Changed since it was graded")
        return state
    return _graded_by_nbgrader(folder, student, lesson) if present else _not_graded(lesson)


def _graded_by_nbgrader(folder: Folder, student: str, lesson: str) -> State:
    """`nbgrader autograde` keeps no digest, so its copy of the work is compared with the work."""
    graded, handed_in = folder.autograded(student, lesson), folder.submitted(student, lesson)
    stamps = {file_digest(each / "timestamp.txt") for each in (graded.parent, handed_in)}
    try:
        notebook = nbformat.read(graded, as_version=4)
        by_id = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
        written = {
            name: cell.source
            for name, cell in by_id.items()
            if cell.metadata.get("nbgrader", {}).get("solution")
        }
        now = {cell.grade_id: cell.source for cell in submission.cells_of(handed_in / graded.name)}
    except (CourseError, ValueError, AttributeError):
        return _not_graded(lesson)
    if len(stamps) > 1 or any(now.get(name) != text for name, text in written.items()):
        return _not_graded(lesson, "Changed since it was graded")
    causes = {}
    for piece in catalog.lesson_pieces(lesson) if lesson in catalog.LESSONS else ():
        check = by_id.get(cells.check_id(piece.id))
        if check is None:
            return _not_graded(lesson, "nbgrader left some exercises out")
        causes[piece.id] = (published_result(check) or {}).get("cause")
    return State(causes=causes)


def _not_graded(lesson: str, why: str = "Not graded yet") -> State:
    return State(failure=f"{why}: run `course grade {lesson}`.")


def _grades(gradebook: api.Gradebook, lesson: str) -> dict[str, dict[str, Any]]:
    """One query for the class: nbgrader's objects would make dozens for each student."""
    grade, whole = api.Grade, api.SubmittedAssignment
    rows = (
        gradebook.db.query(whole.student_id)
        .join(whole.assignment)
        .join(whole.notebooks)
        .join(api.SubmittedNotebook.grades)
        .join(grade.cell)
        .filter(api.Assignment.name == lesson)
        .add_columns(api.BaseCell.name, api.SubmittedNotebook.flagged, grade.needs_manual_grade)
        .add_columns(grade.score, grade.max_score, grade.auto_score, grade.manual_score)
    )
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in rows:
        found[row.student_id][row.name] = row
    return found
