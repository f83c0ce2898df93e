"""Saves one submission's result, through nbgrader's own preprocessors.

The order makes a kill harmless: the state is blanked, the gradebook is changed in one transaction,
the notebook is put in place whole, and the state is written.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Assignment, Gradebook, MissingEntry, SubmittedAssignment, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties, SaveAutoGrades
from sqlalchemy.orm import Session

from course.classroom import ledger, notes, receipt, state
from course.classroom.folder import EXCHANGE_FILES, Folder, file_digest
from course.classroom.notes import Note
from course.classroom.state import State
from course.grading import manual
from course.grading.lesson import QUIET, resources
from course.notebooks.cells import grade_id
from graders.workspace import write_atomically

_OUR_LATE_POLICY = "course.marks.plugin.LatePolicy"


@dataclass(frozen=True)
class Store:
    folder: Folder
    gradebook: Gradebook
    lesson: str

    def students(self) -> set[str]:
        """Those who have a submission in the gradebook."""
        query = self.gradebook.db.query(SubmittedAssignment.student_id)
        rows = query.join(SubmittedAssignment.assignment).filter(Assignment.name == self.lesson)
        return {row.student_id for row in rows}

    def save(self, student: str, notebook: NotebookNode, result: State) -> None:
        old, place = self._begin(student), self.folder.submitted(student, self.lesson)
        by_id = {str(grade_id(cell)): cell for cell in notebook.cells}
        points = {
            n: cell.metadata.nbgrader.points for n, cell in by_id.items() if utils.is_grade(cell)
        }
        answers = manual.answer_digests({name: cell.source for name, cell in by_id.items()}, points)
        result = replace(result, answers=answers, points=points)
        timestamp, book = nbgraders_time(place), ledger.load(self.folder, self.lesson)
        with self._transaction() as gradebook:
            gradebook.update_or_create_student(student)
            gradebook.update_or_create_submission(self.lesson, student).timestamp = timestamp
            graded = gradebook.find_submission_notebook(self.lesson, self.lesson, student)
            sender = getattr(receipt.read(place), "sender", "")
            restored = manual.restore(graded, book.marks, student, sender)
            if restored:  # So that a kill after this transaction leaves what they were given to.
                old = replace(
                    old, answers=old.answers | {each.cell: each.answer for each in restored}
                )
                state.save(self.folder, student, self.lesson, old)
            marked = [grade for grade in graded.grades if manual.is_marked(grade)]
            doubts = manual.to_confirm(marked, old, result)
            waiting = {grade.name for grade in marked if grade.needs_manual_grade}
            self._save_grades(student, notebook)
            # nbgrader asks for every manual grade again, even where the answer is the same.
            for grade in marked:
                is_unscored = grade.auto_score is grade.manual_score is None
                is_doubted = any(doubt.cell == grade.name for doubt in doubts)
                grade.needs_manual_grade = is_unscored or is_doubted or grade.name in waiting
            signs = result.noted(notes.Tampering)
            if signs != old.noted(notes.Tampering) or (signs and result.answers != old.answers):
                graded.flagged = bool(signs)
            gradebook.db.commit()
        if restored:
            with ledger.changing(self.folder, self.lesson) as book:
                book.marks = [each for each in book.marks if each not in restored]
        # The course's own policy is applied to the whole class at once, in a later step.
        plugin = self.folder.config.AssignLatePenalties.get("plugin_class")
        if timestamp and plugin != _OUR_LATE_POLICY:
            penalties = AssignLatePenalties(config=self.folder.config, log=QUIET)
            penalties.preprocess(notebook, resources(self.folder, self.lesson, student))

        path = self.folder.autograded(student, self.lesson)
        path.parent.mkdir(parents=True)
        for original in (place / name for name in EXCHANGE_FILES):
            if original.is_file() and not original.is_symlink():
                shutil.copyfile(original, path.with_name(original.name))
        write_atomically(path, nbformat.v4.writes(notebook) + "\n")
        result = replace(result, notebook=file_digest(path), notes=[*result.notes, *doubts])
        state.save(self.folder, student, self.lesson, result)

    def fail(self, student: str, work: str, failure: Note) -> None:
        """Take away any earlier automatic grade. What a person gave is kept for the next try."""
        old = self._begin(student)
        with self._transaction() as gradebook:
            gradebook.update_or_create_student(student)
            graded = self._graded(student)
            for grade in graded.grades if graded else []:
                grade.auto_score = None
                grade.needs_manual_grade |= grade.manual_score is None
            gradebook.db.commit()
        state.save(self.folder, student, self.lesson, replace(old, work=work, failure=failure))

    def withdraw(self, student: str) -> None:
        """Take all trace of a submission from a student whose it is not, and hold its marks."""
        old = state.load(self.folder, student, self.lesson)
        sender = getattr(receipt.read(self.folder.submitted(student, self.lesson)), "sender", "")
        if old and (old.failure or old.work != self.folder.work_digest(student, self.lesson)):
            sender = ""  # It was other work that was graded, and so marked.
        if graded := self._graded(student):
            with ledger.changing(self.folder, self.lesson) as book:
                held = manual.held(graded, old or State(), student, sender)
                book.marks += [each for each in held if each not in book.marks]
            with self._transaction() as gradebook:
                gradebook.remove_submission(self.lesson, student)
        for path in (self.folder.autograded, self.folder.feedback):
            _remove(path(student, self.lesson).parent)
        state.path_of(self.folder, student, self.lesson).unlink(missing_ok=True)

    def unflag(self, student: str) -> None:
        if graded := self._graded(student):
            graded.flagged = False
            self.gradebook.db.commit()

    def _graded(self, student: str) -> SubmittedNotebook | None:
        with suppress(MissingEntry):
            return self.gradebook.find_submission_notebook(self.lesson, self.lesson, student)
        return None

    def _begin(self, student: str) -> State:
        """Leave of the old state only what tells which work the marks and the flag were for."""
        old = state.load(self.folder, student, self.lesson) or State()
        lasting = [*old.noted(notes.Tampering), *old.noted(notes.MarkToConfirm)]
        old = State(notes=lasting, answers=old.answers, points=old.points)
        state.save(self.folder, student, self.lesson, old)
        _remove(self.folder.autograded(student, self.lesson).parent)
        return old

    @contextmanager
    def _transaction(self) -> Iterator[Gradebook]:
        """nbgrader commits after each cell. Inside this, all of its commits count as one."""
        self.gradebook.db.remove()
        with self.gradebook.engine.begin() as connection:
            self.gradebook.db.registry.set(Session(connection, expire_on_commit=False))
            try:
                yield self.gradebook
            finally:
                self.gradebook.db.remove()

    def _save_grades(self, student: str, notebook: NotebookNode) -> None:
        # Its `preprocess` would open the gradebook anew, which costs more than all the rest.
        saver = SaveAutoGrades(log=QUIET)
        saver.gradebook, saver.student_id = self.gradebook, student
        saver.assignment_id = saver.notebook_id = self.lesson
        for at, cell in enumerate(notebook.cells):
            saver.preprocess_cell(cell, {}, at)


def nbgraders_time(submitted: Path) -> datetime | None:
    """Formgrader calls work ungraded unless the gradebook has its own reading of timestamp.txt."""
    text = receipt.timestamp(submitted)
    with suppress(ValueError, OverflowError):
        return utils.parse_utc(text) if text else None
    return None


def _remove(folder: Path) -> None:
    if folder.exists():
        utils.rmtree(str(folder))
