"""A lesson's written questions, and each student's answers with the marks that they have now."""

import re
from dataclasses import dataclass

from nbgrader import api

from course.classroom.folder import Folder, digest
from course.errors import CourseError
from course.marks import records
from course.notebooks import graded
from course.pages.feedback import question_in

_REGION_MARKER = re.compile(r"^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Question:
    id: str
    title: str
    text: str
    rubric: str
    """The model answer, and whatever else the instructor wrote in the answer's cell."""
    points: float
    pictures: list[str]


@dataclass(frozen=True)
class Answer:
    student: str
    question: Question
    text: str
    pictures: list[str]
    is_blank: bool
    mark: float | None
    comment: str
    is_unconfirmed: bool
    """It has a mark, which was given before the answer or its points changed."""

    @property
    def needs_mark(self) -> bool:
        return self.is_unconfirmed or (self.mark is None and not self.is_blank)

    @property
    def typed(self) -> str:
        """Grading wrote `<` as an entity, so that Formgrader takes none for a tag."""
        return "" if self.is_blank else self.text.replace("&lt;", "<").strip()

    @property
    def digest(self) -> str:
        return digest(ascii((self.text, self.pictures)))


@dataclass(frozen=True)
class Written:
    questions: list[Question]
    records: dict[str, records.Record]
    answers: dict[tuple[str, str], Answer]
    """By student and question. Work that has no score as it now stands has none here."""


def read(folder: Folder, lesson: str) -> Written:
    questions = _questions(folder, lesson)
    standing = {each.student_id: each for each in records.read(folder, lesson)}
    with folder.gradebook() as gradebook:
        _require_in_step(folder, gradebook, lesson, questions)
        grades = records.grades_of(gradebook, lesson)
        comments = _comments(gradebook, lesson)
    answers = {}
    for student in (name for name, record in standing.items() if record.score is not None):
        work = {cell.id: cell for cell in graded.read(folder.autograded(student, lesson))}
        for question in questions:
            cell, grade = work.get(question.id), grades[student].get(question.id)
            if cell and grade:
                answers[student, question.id] = Answer(
                    student,
                    question,
                    cell.prose,
                    cell.pictures,
                    is_blank=grade.auto_score is not None,
                    mark=grade.manual_score,
                    comment=comments.get((student, question.id)) or "",
                    is_unconfirmed=grade.manual_score is not None and grade.needs_manual_grade,
                )
    return Written(questions, standing, answers)


def _questions(folder: Folder, lesson: str) -> list[Question]:
    if not (cells := graded.read(folder.source(lesson))):
        raise CourseError(f"{folder.source(lesson)} is missing or damaged.")
    return [
        Question(
            cell.id,
            *question_in(before),
            rubric=_REGION_MARKER.sub("", cell.source).strip(),
            points=cell.points,
            pictures=[*(before.pictures if before else []), *cell.pictures],
        )
        for before, cell in zip([None, *cells], cells, strict=False)
        if cell.id and cell.is_answer and not cell.is_code and cell.points is not None
    ]


def _require_in_step(
    folder: Folder, gradebook: api.Gradebook, lesson: str, questions: list[Question]
) -> None:
    notebooks = gradebook.find_assignment(lesson).notebooks
    known = {cell.name: cell.max_score for each in notebooks for cell in each.grade_cells}
    for question in (each for each in questions if known.get(each.id) != each.points):
        raise CourseError(
            f"{question.id} has {question.points:g} points in {folder.source(lesson)}, and "
            f"{known.get(question.id, 0):g} in the gradebook. Run `course apply`."
        )


def _comments(gradebook: api.Gradebook, lesson: str) -> dict[tuple[str, str], str | None]:
    whole = api.SubmittedAssignment
    rows = (
        gradebook.db.query(whole.student_id)
        .join(whole.assignment)
        .join(whole.notebooks)
        .join(api.SubmittedNotebook.comments)
        .join(api.Comment.cell)
        .filter(api.Assignment.name == lesson)
        .add_columns(api.BaseCell.name, api.Comment.manual_comment)
    )
    return {(student, name): text for student, name, text in rows}
