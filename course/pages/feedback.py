"""One page for each student: their points, their answers, and what the checks and markers said.

A page is put together from a list of what is safe to show, not by taking secrets out of the
notebook. Nothing is read from `source/`, where the model answers are.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from nbgrader import api

from course.classroom import notes
from course.classroom.folder import EXCHANGE_FILES, Folder
from course.marks.records import Record
from course.notebooks import cells, graded
from course.notebooks.graded import Cell
from course.pages.rendering import render, save
from graders import catalog

_LAST_SECTION = re.compile(r".*^##+ ([^\n]*)\n(.*)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Grade:
    score: float
    max_score: float
    automatic: float | None
    manual: float | None
    extra_credit: float | None


@dataclass
class Marks:
    """What the gradebook holds for one submission, by cell id."""

    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    """An exercise or a written question. An instructor's own cell may lack an answer or a grade."""

    id: str
    title: str
    grade: Grade | None
    answer: Cell | None
    comment: str
    question: str = ""
    report: str = ""


def write(folder: Folder, lesson: str, records: Iterable[Record]) -> None:
    """Bring these students' pages into line with the gradebook."""
    marks, released = _marks(folder, lesson), graded.read(folder.release(lesson))
    for record in records:
        if record.lesson != lesson:
            continue
        page = folder.feedback(record.student_id, lesson)
        if record.status == "missing":
            page.unlink(missing_ok=True)
            continue
        own, parts = marks[record.student_id], []
        if record.score is not None:
            work = graded.read(folder.autograded(record.student_id, lesson))
            parts = list(_parts(released or work, work, own))
        page.parent.mkdir(parents=True, exist_ok=True)
        told = " ".join(filter(None, (note.told_to_student() for note in record.notes)))
        # Code that tampers with a check can write hidden cases into its report.
        is_trusted = not record.has(notes.Tampering, notes.MaybeForged)
        shown = {"record": record, "parts": parts, "told": told, "with_reports": is_trusted}
        save(page, render("feedback.html", **shown))
        # `nbgrader release_feedback` needs these beside the page, to address it.
        for name in EXCHANGE_FILES:
            original = folder.submitted(record.student_id, lesson) / name
            if original.is_file() and not original.is_symlink():
                save(page.with_name(name), original.read_bytes())
            else:
                page.with_name(name).unlink(missing_ok=True)


def _parts(layout: list[Cell], work: list[Cell], marks: Marks) -> Iterator[Part]:
    handed_in = {cell.id: cell for cell in work}
    checks = {cells.check_id(cell.id) for cell in layout if cell.id and cell.is_answer}
    for before, cell in zip([None, *layout], layout, strict=False):
        if cell.id is None or cell.id in checks:
            continue
        graded_as = cell.id if cell.id in marks.grades else cells.check_id(cell.id)
        grade = marks.grades.get(graded_as)
        is_unmarked = grade is not None and not (grade.max_score or grade.score)
        is_practice = cell.is_code and is_unmarked and not marks.comments.get(cell.id)
        if is_practice or (not cell.is_answer and (grade is None or is_unmarked)):
            continue
        title = catalog.piece(cell.id).title if catalog.lesson_of(cell.id) else cell.id
        question = ""
        if not cell.is_code:
            title, question = question_in(before)
        yield Part(
            cell.id,
            title,
            grade,
            answer=handed_in.get(cell.id) if cell.is_answer else None,
            comment=marks.comments.get(cell.id, ""),
            question=question,
            report=handed_in[graded_as].report_html if graded_as in handed_in else "",
        )


def question_in(cell: Cell | None) -> tuple[str, str]:
    """The title and text of the question that ends this cell."""
    text = cell.source if cell and not cell.is_code and not cell.is_answer else ""
    if section := _LAST_SECTION.match(text):
        return re.sub(r" \(.* points?\)$", "", section[1]), section[2]
    return "Written question", text


def _marks(folder: Folder, lesson: str) -> dict[str, Marks]:
    """Two queries for the whole class: nbgrader's objects would make dozens for each student."""
    found: dict[str, Marks] = defaultdict(Marks)
    with folder.gradebook() as gradebook:
        handed_in = (
            gradebook.db.query(api.SubmittedAssignment.student_id)
            .join(api.SubmittedAssignment.assignment)
            .join(api.SubmittedAssignment.notebooks)
            .filter(api.Assignment.name == lesson)
        )
        grades = handed_in.join(api.SubmittedNotebook.grades).join(api.Grade.cell)
        for student, name, *numbers in grades.add_columns(
            api.BaseCell.name,
            *(api.Grade.score, api.Grade.max_score),
            *(api.Grade.auto_score, api.Grade.manual_score, api.Grade.extra_credit),
        ):
            found[student].grades[name] = Grade(*numbers)
        comments = handed_in.join(api.SubmittedNotebook.comments).join(api.Comment.cell)
        for student, name, text in comments.add_columns(
            api.BaseCell.name, api.Comment.manual_comment
        ):
            found[student].comments[name] = text or ""
    return found
