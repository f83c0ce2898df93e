"""From `source/` to `release/`: nbgrader's own step, with what a lesson needs before it."""

import copy
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import NbGraderPreprocessor

import graders.errors
from course import assignments
from course.classroom.converters import convert
from course.classroom.folder import Folder
from course.errors import CourseError
from course.folders import files_beside_notebooks, write_files
from course.notebooks import agreeing, cells
from graders import blanking, own


class _Agree(NbGraderPreprocessor):
    def preprocess(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        if agreeing.setup_of(notebook):
            agreeing.agree(notebook)
            cells.stamp(notebook)
        return notebook, resources


class Release(GenerateAssignment):
    """nbgrader would copy an instructor's modules with their answers and hidden cases in them."""

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.preprocessors: list[Any] = [_Agree, *self.preprocessors]

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        source = Path(self._format_source(assignment_id, student_id))
        uses_checks = any(b"graders.start(" in path.read_bytes() for path in source.glob("*.ipynb"))
        files = for_students(source) if uses_checks else {}
        super().init_assignment(assignment_id, student_id)
        copies = Path(self._format_dest(assignment_id, student_id))
        write_files(copies, {name: files[name] for name in files if (copies / name).exists()})


def for_students(source: Path) -> dict[str, bytes]:
    """The files beside a notebook, with no answer or hidden case in a module."""
    files = files_beside_notebooks(source)
    try:
        with own.visiting(source.resolve()) as pieces:
            for name in (each for each in files if each.endswith(".py")):
                text = (source / name).read_text(encoding="utf-8-sig")
                inside = [piece for piece in pieces if f"{piece.module}.py" == name]
                files[name] = blanking.own_module(text, inside).encode()
    except (graders.errors.CourseError, SyntaxError, ValueError, LookupError) as error:
        raise CourseError(f"In {source}: {error}") from error
    return files


def is_due(folder: Folder, name: str) -> bool:
    """Whether `source/` has changed since the lesson was released."""
    source = assignments.source(folder, name)
    try:
        released = nbformat.v4.reads(folder.release(name).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return True
    if cells.edition(source) != cells.edition(released) or _points(source) != _points(released):
        return True
    theirs = files_beside_notebooks(folder.release(name).parent)
    ours = for_students(folder.source(name).parent)
    ignored = folder.directory.ignore
    return theirs != {n: data for n, data in ours.items() if not _is_ignored(Path(n), ignored)}


def release(folder: Folder, name: str) -> None:
    config = copy.deepcopy(folder.config)
    config.BaseConverter.force = True
    convert(Release, folder.root, name, config=config)


def _is_ignored(name: Path, patterns: list[str]) -> bool:
    return any(Path(part).match(pattern) for part in name.parts for pattern in patterns)


def _points(notebook: NotebookNode) -> dict[str | None, float | None]:
    return {cells.grade_id(cell): cells.points(cell) for cell in notebook.cells}
