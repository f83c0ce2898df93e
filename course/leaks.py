"""What a handout must not hold, and a search of its files for each of those things."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from course import assignments, materials
from course.classroom.folder import Folder
from course.notebooks.cells import answered_piece
from course.scope import Scope
from graders import Piece, catalog
from graders.blanking import shortcuts_past
from graders.source import (
    SOLUTION_REGION,
    blank,
    definition,
    reference_answer,
    span,
)

_PACKAGES = Path(__file__).resolve().parents[1]
_SECRET_CODE = ("graders/hidden", "course/sample_class.py")
# Of the package `course`. A handout does not install what these import.
_INSTRUCTORS_CODE = (
    *("applying", "assignments.py", "authoring", "classroom", "demo.py", "formgrader.py"),
    *("gradescope", "grading", "handout.py", "handout_pyproject.txt", "handout_readme.txt"),
    *("intake", "leaks.py", "marking", "marks", "outcomes.py", "pages", "quiz", "releasing.py"),
    *("running/pools.py", "scope.py", "site", "steps.py"),
)
_NOT_FOR_STUDENTS = (
    *_SECRET_CODE,
    *(f"course/{name}" for name in ("_materials", *_INSTRUCTORS_CODE)),
)
_KINDS = (".py", ".txt", ".md", ".json", ".npz", ".typed", ".cu", ".h")
_PROJECT_FILES = ("README.md", "LICENSE", "pyproject.toml")

# Shorter passages, such as `return grad * x`, turn up by chance. Counted without white space.
_SHORTEST_ANSWER = 60
_SHORTEST_PASSAGE = 200


def notebook_name(lesson: str) -> str:
    return f"lessons/{materials.place(lesson).as_posix()}"


def may_be_handed_out(name: str, scope: Scope) -> bool:
    """Whether a file of the packages belongs in this handout, going by its path."""
    path = PurePosixPath(name)
    withheld = list(_NOT_FOR_STUDENTS)
    for topic in map(catalog.topic, catalog.LESSONS[len(scope.lessons) :]):
        withheld += [f"graders/exercises/{topic}"]
        withheld += [f"graders/{folder}/{topic}.py" for folder in ("pictures", "programs")]
    return (
        path.parts[0] in ("autograd_lib", "graders", "course")
        and path.suffix in _KINDS
        and not any(part.startswith(".") for part in path.parts)
        and not any(path.is_relative_to(place) for place in withheld)
    )


def find(files: Mapping[str, bytes], scope: Scope) -> list[str]:
    """One phrase for each leak. A course folder has its own model answers."""
    notebooks = list(map(notebook_name, scope.notebooks))
    pieces, own = (
        scope.secret,
        tuple(f"{materials.place_of_files(it).as_posix()}/" for it in scope.notebooks),
    )
    revealing = [f"autograd_lib/{name}" for name in shortcuts_past(pieces)]
    secrets, found = list(_secrets(pieces, scope.course)), []
    for name, data in files.items():
        is_known = name in (*notebooks, *_PROJECT_FILES) or name.startswith(own)
        if not (is_known or may_be_handed_out(name, scope)) or name in revealing:
            found.append(f"{name} is not for students")
            continue
        text = data.decode("utf-8", errors="replace").replace("\r\n", "\n")
        if name in notebooks:
            try:
                cells = _cells(data)
            except (ValueError, KeyError, TypeError):
                found.append(f"{name} is damaged, and cannot be checked")
                continue
            found += [f"{name} {problem}" for problem in dict.fromkeys(_uncleared(cells))]
            text = "\n".join(cell["source"] for cell in cells)
        found += [f"{name} has the reference for {each}" for each in _unblanked(name, text, pieces)]
        # The second reading finds an answer that was commented out.
        squeezed = _squeezed(text) + _squeezed(re.sub(r"(?m)^[ \t]*#", "", text))
        held = (what for what, passage in secrets if passage in squeezed)
        found += [f"{name} has {what}" for what in dict.fromkeys(held)]
    return list(dict.fromkeys(found))


def _cells(notebook: bytes) -> list[dict]:
    return [cell | {"source": "".join(cell["source"])} for cell in json.loads(notebook)["cells"]]


def _uncleared(cells: list[dict]) -> Iterator[str]:
    for cell in cells:
        source = cell["source"]
        if cell.get("outputs"):
            yield "has a cell's output"
        if "BEGIN HIDDEN TESTS" in source or "include_hidden" in source:
            yield "has a hidden test"
        is_answer = cell["cell_type"] == "code" and answered_piece(source)
        if "BEGIN SOLUTION" in source or (is_answer and "NotImplementedError" not in source):
            yield "has an answer that is filled in"


def _unblanked(name: str, text: str, pieces: list[Piece]) -> Iterator[str]:
    """However short an answer is, its markers give it away in its own module."""
    module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    lines = text.split("\n")
    if SOLUTION_REGION.search(text) and all(each.module != module for each in catalog.all_pieces()):
        yield "an exercise of another file"
    for piece in pieces:
        for target in piece.targets if piece.module == module else ():
            code = "\n".join(lines[span(definition(ast.parse(text), target), lines)])
            if "BEGIN SOLUTION" in code or blank(piece) not in code:
                yield piece.id


def _secrets(pieces: list[Piece], course: Folder | None) -> Iterator[tuple[str, str]]:
    """Each secret's name, with a passage that would give it away."""
    for piece in pieces:
        for region in SOLUTION_REGION.finditer(reference_answer(piece)):
            whole = _squeezed(region[0])
            passages = [whole] if len(whole) >= _SHORTEST_ANSWER else []
            # Most of a repair's lines are in the lesson, in the broken program.
            for passage in (*passages, *(() if piece.repair else _passages(region[0]))):
                yield f"the reference for {piece.id}", passage
    for place in _SECRET_CODE:
        for path in sorted((_PACKAGES / place).glob("*.py")) or [_PACKAGES / place]:
            text = path.read_text(encoding="utf-8")
            body = [each for each in ast.parse(text).body if not _is_import(each)]
            code = "\n".join(text.split("\n")[body[1].lineno - 1 :]) if body[1:] else ""
            for passage in _passages(code, overlapping=False):
                yield f"text from {path.relative_to(_PACKAGES).as_posix()}", passage
    for name in dict.fromkeys((*catalog.LESSONS, *assignments.names(course))):
        for answer in _model_answers(name, course):
            for paragraph in map(_squeezed, answer.split("\n\n")):
                if len(paragraph) >= _SHORTEST_ANSWER:
                    yield f"the model answer of {name}", paragraph


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _model_answers(lesson: str, course: Folder | None) -> Iterator[str]:
    paths = [materials.notebook("solutions", lesson)] if lesson in catalog.LESSONS else []
    if course is not None:
        paths.append(course.source(lesson))
    for path in paths:
        with suppress(FileNotFoundError):
            for cell in _cells(path.read_bytes()):
                marks = cell["metadata"].get("nbgrader", {})
                if cell["cell_type"] == "markdown" and marks.get("solution"):
                    yield cell["source"]


def _passages(text: str, overlapping: bool = True) -> Iterator[str]:
    """Runs of whole lines, each just long enough to be no accident."""
    lines, start = [_squeezed(line) for line in text.split("\n")], 0
    for end in range(1, len(lines) + 1):
        while len(passage := "".join(lines[start:end])) >= _SHORTEST_PASSAGE:
            yield passage
            start = start + 1 if overlapping else end


def _squeezed(text: str) -> str:
    """The text without what a copy would change: comments, indentation and line breaks."""
    return re.sub(r"#.*|\s", "", text)
