"""Works out all that the class file changes, says so, and only then changes it."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Gradebook, MissingEntry

from course import assignments, releasing
from course.applying import additions, reshaping
from course.applying.marks import Change
from course.classroom import applied, class_file
from course.classroom.applied import Applied
from course.classroom.class_file import FILE, Table
from course.classroom.folder import CLASS_FILE, EARLIER, Folder, files_digest
from course.errors import CourseError
from course.folders import files_beside_notebooks, write_files
from course.notebooks import cells
from graders.workspace import write_atomically


@dataclass
class _Lesson:
    notebook: NotebookNode
    files: dict[str, bytes]
    marks: Change
    is_rewritten: bool
    remarks: list[str] = field(default_factory=list)


class Plan:
    def __init__(self, folder: Folder, gradebook: Gradebook) -> None:
        self.folder, self.gradebook = folder, gradebook
        self.lessons: dict[str, _Lesson] = {}
        self.removed: list[str] = []
        self.done = applied.load(folder)
        if self.done and not (folder.root / CLASS_FILE).exists():
            raise CourseError(f"{CLASS_FILE} is missing. Restore it. An empty one undoes it all.")
        settings, shaped = class_file.read(folder.root), []
        for name in settings.tables | self.done:
            shaped += self._shape(name, settings.tables.get(name))
        others = [name for name in assignments.names(folder) if name not in shaped + self.removed]
        for name in others:
            self._keep(name, assignments.as_written(folder, name), self._files(name))
        for name in settings.open:
            known = [*settings.tables, *shaped, *others]
            FILE.require_known(name, known, "lesson", " in open")

    @property
    def touches_marks(self) -> bool:
        return any(each.marks.touches_marks for each in self.lessons.values())

    def lines(self) -> Iterator[str]:
        for name in self.removed:
            yield f"{name} is taken out. Nobody has handed it in."
        for name, lesson in self.lessons.items():
            yield name
            told = [*lesson.marks.lines(), *lesson.remarks]
            yield from (
                f"  {line}" for line in told or ["It is released again, for the same points."]
            )

    def carry_out(self) -> Path | None:
        """Returns the folder that has what was replaced, if anything was."""
        kept = self.folder.root / EARLIER / f"{datetime.now():%Y%m%d-%H%M%S-%f}"
        rewritten = {name: each for name, each in self.lessons.items() if each.is_rewritten}
        for name in (*self.removed, *rewritten):
            if (place := self.folder.source(name).parent).exists():
                shutil.copytree(place, kept / name)
        for name, lesson in rewritten.items():
            path = self.folder.source(name)
            write_atomically(path, nbformat.v4.writes(lesson.notebook) + "\n")
            for stale in self._files(name).keys() - lesson.files.keys():
                (path.parent / stale).unlink()
            write_files(path.parent, lesson.files)
        applied.save(self.folder, self.done)
        for name in self.removed:
            for path in (self.folder.source(name), self.folder.release(name)):
                if path.parent.exists():
                    utils.rmtree(str(path.parent))
            with suppress(MissingEntry):
                self.gradebook.remove_assignment(name)
        for name, lesson in self.lessons.items():
            lesson.marks.make(self.folder)
            releasing.release(self.folder, name)
        return kept if kept.exists() else None

    def _shape(self, name: str, table: Table | None) -> list[str]:
        """Returns the notebooks that the table gives. One that says nothing leaves them alone."""
        before = self.done.get(name) or Applied("", [name])
        present = [each for each in before.notebooks if self.folder.source(each).is_file()]
        if table is None:
            self._remove(present)
            del self.done[name]
            return []
        if name not in self.done and table == Table(name):
            return []
        if not table.follows and present != before.notebooks:
            if not (table.drop or table.points or table.split or table.add or name in self.done):
                return []  # The class does without this lesson.
            lost = self.folder.source(min({*before.notebooks} - {*present}))
            raise FILE.refusal(f"[{name}] needs {lost}, which is missing.")
        ours = class_file.files_of(self.folder.root, table)
        now = Applied(applied.digest_of(self.folder.root, table), [])
        now.files = {place: files_digest({place: data}) for place, data in ours.items()}
        theirs = {each: self._added_by_hand(each, before, ours) for each in present}
        everyones = {place: data for files in theirs.values() for place, data in files.items()}
        if table.follows and name not in self.done:
            self._require_free(name)
        current = [assignments.as_written(self.folder, each) for each in present]
        added = additions.cells_of(self.folder.root, table, everyones | ours)
        result = reshaping.reshape(table, current, added, before, now)
        now.notebooks = list(result.notebooks)
        for part, notebook in result.notebooks.items():
            if part not in present:
                self._require_free(part)
            ids = {cell.id for cell in notebook.cells}
            remarks = [
                f"Your edit of the cell {each} gives way to what {CLASS_FILE} now has for it."
                for each in result.overruled
                if each in ids
            ]
            self._keep(part, notebook, theirs.get(part, everyones) | ours, remarks)
        self._remove([each for each in present if each not in now.notebooks])
        self.done[name] = now
        return now.notebooks

    def _keep(
        self,
        name: str,
        notebook: NotebookNode,
        files: dict[str, bytes],
        remarks: list[str] | None = None,
    ) -> None:
        """Put a lesson on the plan, unless everything has it so already."""
        path = self.folder.source(name)
        stored = nbformat.v4.reads(path.read_text(encoding="utf-8-sig")) if path.exists() else None
        is_rewritten = not stored or _gist(stored) != _gist(notebook) or files != self._files(name)
        marks = Change(self.gradebook, name, notebook)
        if is_rewritten or marks.old != marks.new or releasing.is_due(self.folder, name):
            self.lessons[name] = _Lesson(notebook, files, marks, is_rewritten, remarks or [])

    def _remove(self, names: list[str]) -> None:
        for name in names:
            is_graded = False
            with suppress(MissingEntry):
                is_graded = bool(self.gradebook.find_assignment(name).submissions)
            if is_graded or self.folder.students(name):
                raise FILE.refusal(
                    f"this would take out {name}, which students have handed in, and leave their "
                    "work and marks with no lesson. Nothing was changed. Put `split`, or the "
                    "assignment's heading, back as it was."
                )
        self.removed += names

    def _require_free(self, name: str) -> None:
        if self.folder.source(name).parent.exists():
            raise FILE.refusal(f"{self.folder.source(name).parent} is there already. Move it away.")

    def _added_by_hand(
        self, name: str, before: Applied, ours: dict[str, bytes]
    ) -> dict[str, bytes]:
        found = {}
        for place, data in self._files(name).items():
            if place not in ours and place not in before.files:
                found[place] = data
            elif data != ours.get(place) and files_digest({place: data}) != before.files.get(place):
                raise CourseError(
                    f"{self.folder.source(name).parent / place} differs from the file that "
                    f"{CLASS_FILE} copies there. Make your change in that one, and delete this."
                )
        return found

    def _files(self, name: str) -> dict[str, bytes]:
        return files_beside_notebooks(self.folder.source(name).parent)


def _gist(notebook: NotebookNode) -> list[tuple[object, ...]]:
    return [
        (it.get("id"), it.source, cells.grade_id(it), cells.points(it)) for it in notebook.cells
    ]
