"""How far to trust a grade from `nbgrader autograde`, which keeps no state of ours."""

from dataclasses import replace
from typing import Any

from course import assignments
from course.classroom import notes, receipt
from course.classroom.folder import Folder, file_digest
from course.classroom.notes import Note
from course.classroom.state import State
from course.errors import CourseError
from course.grading import manual, tampering
from course.grading.batch import chosen_notebook
from course.notebooks import cells, graded, submission


def state_of(folder: Folder, student: str, lesson: str, marked: list[Any], old: State) -> State:
    """nbgrader's copy of the work is compared with the work. `marked` are its manual grades."""
    path, place = folder.autograded(student, lesson), folder.submitted(student, lesson)
    scored = {cell.id: cell for cell in graded.read(path) if cell.id}
    try:
        handed_in = submission.cells_in((place / path.name).read_bytes(), path.name)
    except (CourseError, OSError):
        return State(failure=notes.NotGraded(lesson))
    now = {cell.grade_id: cell.source for cell in handed_in}
    answers = {name: cell.source for name, cell in scored.items() if cell.is_answer}
    if not scored:
        return State(failure=notes.NotGraded(lesson))
    if receipt.timestamp(place) != receipt.timestamp(path.parent) or answers.items() - now.items():
        return State(failure=notes.WorkChanged(lesson))

    points = {name: cell.points for name, cell in scored.items() if cell.points is not None}
    new = State(answers=manual.answer_digests(answers, points), points=points)
    noted: list[Note] = [*manual.to_confirm(marked, old, new)]
    if (edition := assignments.edition(folder, lesson)) is None:
        return replace(new, notes=noted)
    pieces = edition.graded_ids
    if any(cells.check_id(piece) not in scored for piece in pieces):
        return State(failure=notes.PartlyGraded(lesson))
    try:
        choice = chosen_notebook(folder, student, lesson)
    except CourseError:
        return State(failure=notes.NotGraded(lesson))
    signs = tampering.signs(work, work.cells, pieces) if (work := choice.best.work) else []
    if old.work == folder.work_digest(student, lesson):
        signs += [note.sign for note in old.noted(notes.Tampering)]
    noted += [notes.MaybeForged(sign, file_digest(path)) for sign in signs[:1]]
    causes = {piece: scored[cells.check_id(piece)].cause for piece in pieces}
    return replace(new, notes=[*noted, notes.ByNbgrader(lesson)], causes=causes)
