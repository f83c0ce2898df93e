"""Saves one submission's result, through nbgrader's own preprocessors.

The order makes a kill harmless: the state is blanked, the gradebook is changed in one transaction,
the notebook is put in place whole, and the state is written.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Assignment, Gradebook, MissingEntry, SubmittedAssignment
from nbgrader.preprocessors import AssignLatePenalties, SaveAutoGrades
from sqlalchemy.orm import Session

from course.grading.folder import EXCHANGE_FILES, Folder, State, digest, file_digest
from course.grading.lesson import QUIET, grade_id, resources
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

    def save(
        self, student: str, notebook: NotebookNode, timestamp: datetime | None, state: State
    ) -> None:
        old = self._begin(student)
        answers = _answer_digests(notebook)
        with self._transaction() as gradebook:
            gradebook.update_or_create_student(student)
            gradebook.update_or_create_submission(self.lesson, student).timestamp = timestamp
            graded = gradebook.find_submission_notebook(self.lesson, self.lesson, student)
            manual = [grade for grade in graded.grades if grade.manual_score is not None]
            waiting = {grade.name for grade in manual if grade.needs_manual_grade}
            outdated = waiting & set(old.outdated) | {
                grade.name
                for grade in manual
                if old.answers.get(grade.name) not in (None, answers.get(grade.name))
            }
            self._save_grades(student, notebook)
            # nbgrader asks for every manual grade again, even where the answer is the same.
            for grade in manual:
                grade.needs_manual_grade = grade.name in waiting | outdated
            if state.findings != old.findings or (state.findings and answers != old.answers):
                graded.flagged = bool(state.findings)
            gradebook.db.commit()
        # The course's own policy is applied to the whole class at once, when records are read.
        plugin = self.folder.config.AssignLatePenalties.get("plugin_class")
        if timestamp and plugin != _OUR_LATE_POLICY:
            penalties = AssignLatePenalties(config=self.folder.config, log=QUIET)
            penalties.preprocess(notebook, resources(self.folder, self.lesson, student))

        path = self.folder.autograded(student, self.lesson)
        path.parent.mkdir(parents=True)
        for name in EXCHANGE_FILES:
            original = self.folder.submitted(student, self.lesson) / name
            if original.is_file() and not original.is_symlink():
                shutil.copyfile(original, path.with_name(name))
        write_atomically(path, nbformat.v4.writes(notebook) + "\n")
        state = replace(state, answers=answers, outdated=sorted(outdated))
        self.folder.save_state(student, self.lesson, replace(state, notebook=file_digest(path)))

    def fail(self, student: str, work: str, cause: str) -> None:
        """Take away any earlier automatic grade. What a person gave is kept for the next try."""
        old = self._begin(student)
        with self._transaction() as gradebook:
            gradebook.update_or_create_student(student)
            try:
                grades = gradebook.find_submission_notebook(
                    self.lesson, self.lesson, student
                ).grades
            except MissingEntry:
                grades = []
            for grade in grades:
                grade.auto_score = None
                grade.needs_manual_grade |= grade.manual_score is None
            gradebook.db.commit()
        self.folder.save_state(student, self.lesson, replace(old, work=work, failure=cause))

    def _begin(self, student: str) -> State:
        old = self.folder.state(student, self.lesson) or State()
        old = State(findings=old.findings, answers=old.answers, outdated=old.outdated)
        self.folder.save_state(student, self.lesson, old)
        autograded = self.folder.autograded(student, self.lesson).parent
        if autograded.exists():
            utils.rmtree(str(autograded))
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


def _answer_digests(notebook: NotebookNode) -> dict[str, str]:
    sources = {str(grade_id(cell)): cell.source for cell in notebook.cells}
    graded = [str(grade_id(cell)) for cell in notebook.cells if utils.is_grade(cell)]
    return {name: digest(sources.get(name.removesuffix("-check"), "")) for name in graded}
