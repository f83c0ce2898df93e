"""Makes the instructor's notebook from a lesson's source, a jupytext percent file.

Three kinds of cell are expanded:

    # %% setup=true                                  starts the lesson
    # %% piece="autograd-mul"                        the answer cell and its check
    # %% [markdown] question="some-id" points=10     the model answer and rubric of a question

A heading `### Exercise: Title` gets its number, and the points of the next piece.
"""

import re
from collections import Counter
from itertools import count

import jupytext
from nbformat import NotebookNode, v4

from course.authoring import excerpts
from course.errors import CourseError
from course.notebooks import agreeing, cells
from graders import catalog, editions
from graders.source import reference_answer

TOTAL_POINTS = 100

_NBGRADER_MARKER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
_EXERCISE = re.compile(r"^(###? Exercise):", re.MULTILINE)
_OPTIONS = {"code": {"setup", "piece", "tags"}, "markdown": {"question", "points", "tags"}}


def solution_notebook(lesson: str, text: str) -> NotebookNode:
    written = jupytext.reads(text, fmt="py:percent").cells
    for cell in written:
        cell.metadata.pop("lines_to_next_cell", None)
        _check_cell(cell)
    _check_setup(written)
    _check_pieces(lesson, written)
    _number_exercises(written)

    expanded = [new for cell in written for new in _expand(lesson, cell)]
    _check_points(expanded)
    _check_ids(expanded)
    notebook = v4.new_notebook(cells=expanded, metadata=cells.METADATA)
    agreeing.agree(notebook)
    cells.stamp(notebook)
    return notebook


def _expand(lesson: str, cell: NotebookNode) -> list[NotebookNode]:
    options = cell.metadata
    if "setup" in options:
        return [cells.setup_cell(editions.latest(lesson))]
    if "piece" in options:
        piece = {piece.id: piece for piece in catalog.lesson_pieces(lesson)}[options.piece]
        answer = cells.answer_cell(piece.id, reference_answer(piece))
        if "BEGIN SOLUTION" not in answer.source:
            raise CourseError(f"the reference of {piece.id} has no solution region")
        return [answer, cells.check_cell(piece.id, 0 if piece.practice else piece.points)]
    if "question" in options:
        return [cells.question_cell(options.question, options.points, cell.source)]
    if cell.cell_type == "markdown":
        cell.source = excerpts.expand(cell.source)
    return [cell]


def _check_cell(cell: NotebookNode) -> None:
    options = cell.metadata
    where = f"the cell that begins {cell.source[:40]!r}"
    # A misspelt `question` would publish the model answer as ordinary prose.
    if unknown := set(options) - _OPTIONS.get(cell.cell_type, set()):
        raise CourseError(f"{where} has an option that a {cell.cell_type} cell lacks: {unknown}")
    if ("question" in options) != isinstance(options.get("points"), int | float):
        raise CourseError(f'{where} needs both question="id" and points=NUMBER')
    if ("setup" in options or "piece" in options) and cell.source.strip():
        raise CourseError(f"{where} must be empty, since the build fills it; add a '# %%' line")
    if marker := _NBGRADER_MARKER.search(cell.source):
        raise CourseError(f"{where} says {marker[0]}; only the build may write nbgrader's markers")


def _check_setup(written: list[NotebookNode]) -> None:
    is_setup = ["setup" in cell.metadata for cell in written if cell.cell_type == "code"]
    if sum(is_setup) != 1 or not is_setup[0]:
        raise CourseError("the first code cell, and no other, must be '# %% setup=true'")


def _check_pieces(lesson: str, written: list[NotebookNode]) -> None:
    declared = [piece.id for piece in catalog.lesson_pieces(lesson)]
    placed = [cell.metadata.piece for cell in written if "piece" in cell.metadata]
    if foreign := [str(piece_id) for piece_id in placed if piece_id not in declared]:
        raise CourseError(f"this lesson has no piece {', '.join(foreign)}")
    if missing := [piece_id for piece_id in declared if piece_id not in placed]:
        raise CourseError(f"there is no cell for {', '.join(missing)}")
    if placed != declared:
        raise CourseError(f"the pieces must come once each, in the order {', '.join(declared)}")


def _number_exercises(written: list[NotebookNode]) -> None:
    numbers = count(1)
    for cell in written:
        cell.source = _EXERCISE.sub(lambda found: f"{found[1]} {next(numbers)}:", cell.source)


def _check_points(expanded: list[NotebookNode]) -> None:
    total = sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in expanded)
    if total != TOTAL_POINTS:
        raise CourseError(f"pieces and questions add up to {total:g} points, not {TOTAL_POINTS}")


def _check_ids(expanded: list[NotebookNode]) -> None:
    for cell_id, uses in Counter(filter(None, map(cells.grade_id, expanded))).items():
        if uses > 1 or not cells.ID.fullmatch(cell_id.removesuffix("-check")):
            raise CourseError(f"{cell_id!r} must be unique, and made of letters, digits and '-'")
