"""Fits the gradebook to a notebook whose graded cells have changed. nbgrader would refuse."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils

from course.classroom import ledger, receipt, state
from course.classroom.folder import Folder
from course.classroom.state import State
from course.grading import manual
from course.notebooks import cells
from course.terminal import counted

_OUTDATED = "outdated"  # In place of a digest, it differs from that of any checks.


class Change:
    """From what the gradebook has of a lesson to what its notebook now asks."""

    def __init__(self, gradebook: api.Gradebook, lesson: str, notebook: NotebookNode) -> None:
        self.gradebook, self.lesson = gradebook, lesson
        self.cells = {name: cell for cell in notebook.cells if (name := cells.grade_id(cell))}
        self.stored: Any = None
        with suppress(api.MissingEntry):
            self.stored = gradebook.find_notebook(lesson, lesson)
        graded = [*self.stored.grade_cells, *self.stored.task_cells] if self.stored else []
        self.old = {cell.name: cell.max_score for cell in graded}
        points = {name: cells.points(cell) for name, cell in self.cells.items()}
        self.new = {name: each for name, each in points.items() if each is not None}
        self.submissions = list(self.stored.submissions) if self.stored else []

    @property
    def touches_marks(self) -> bool:
        return bool(self.submissions) and self.old != self.new

    def lines(self) -> Iterator[str]:
        total = sum(self.new.values())
        if not self.stored:
            yield f"It is new, and worth {total:g} points."
            return
        for name in self.old | self.new:
            old, new, called = self.old.get(name), self.new.get(name), name.removesuffix("-check")
            if old is None:
                yield f"{called} is added, for {new:g} points."
            elif new is None:
                fate = "no longer count. They are kept, and come back if it does"
                yield f"{called} is no longer asked.{self._marks_on(name, fate)}"
            elif old != new:
                fate = "stay as they are, each with a note until you save it again"
                yield f"{called} goes from {old:g} to {new:g} points.{self._marks_on(name, fate)}"
        if total != (before := sum(self.old.values())):
            yield f"The total goes from {before:g} to {total:g} points."
        if self.touches_marks:
            yield (
                f"{counted(len(self.submissions), 'submission')} must be graded again: run "
                f"`course grade {self.lesson}`. All other manual marks and comments stay."
            )
            if self.new.keys() - self.old.keys():
                yield "Work that came in without an added exercise or question gets 0 for it."

    def make(self, folder: Folder) -> None:
        if not self.submissions:
            return  # nbgrader then does it all.
        self._hold_marks(folder)
        db = self.gradebook.db
        kinds = [
            (api.GradeCell, self.stored.grade_cells, utils.is_grade, [api.Grade]),
            (api.SolutionCell, self.stored.solution_cells, utils.is_solution, [api.Comment]),
            (api.TaskCell, self.stored.task_cells, utils.is_task, [api.Grade, api.Comment]),
            (api.SourceCell, self.stored.source_cells, _is_kept, []),
        ]
        for kind, stored, is_of_kind, rows in kinds:
            wanted = {name: cell for name, cell in self.cells.items() if is_of_kind(cell)}
            for cell in list(stored):
                if wanted.pop(cell.name, None) is None:
                    for row in rows:
                        db.query(row).filter(row.cell_id == cell.id).delete()
                    db.delete(cell)
            for name, new in wanted.items():
                facts = {"cell_type": new.cell_type} if kind is not api.SolutionCell else {}
                facts |= {"max_score": self.new[name]} if api.Grade in rows else {}
                db.add(cell := kind(name=name, notebook=self.stored, **facts))
                db.flush()
                db.add_all(
                    row(cell_id=cell.id, notebook=it) for row in rows for it in self.submissions
                )
        db.commit()

    def _hold_marks(self, folder: Folder) -> None:
        """This comes first, so that a stop halfway leaves a mark twice and not nowhere."""
        with ledger.changing(folder, self.lesson) as book:
            for graded in self.submissions:
                student = graded.student.id
                saved = state.load(folder, student, self.lesson)
                sender = getattr(receipt.read(folder.submitted(student, self.lesson)), "sender", "")
                held = manual.held(graded, saved or State(), student, sender)
                book.marks += [
                    it for it in held if it.cell not in self.cells and it not in book.marks
                ]
                if saved and saved.checks and self.old != self.new:
                    state.save(folder, student, self.lesson, replace(saved, checks=_OUTDATED))

    def _marks_on(self, name: str, fate: str) -> str:
        grades = (grade for each in self.submissions for grade in each.grades if grade.name == name)
        count = sum(map(manual.is_marked, grades))
        return f" Its manual marks ({count}) {fate}." if count else ""


def _is_kept(cell: NotebookNode) -> bool:
    kinds = (utils.is_grade, utils.is_solution, utils.is_locked, utils.is_task)
    return any(is_of_kind(cell) for is_of_kind in kinds)
