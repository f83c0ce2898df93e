"""The cells of an instructor's own exercises, questions and text."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import jupytext
from nbformat import NotebookNode, v4

import graders.errors
from course.classroom import class_file
from course.classroom.class_file import FILE, Addition, Table
from course.folders import write_files
from course.notebooks import cells
from graders import Piece, engine, own, report
from graders.source import SOLUTION_REGION, reference_answer


def cells_of(root: Path, table: Table, files: Mapping[str, bytes]) -> list[list[NotebookNode]]:
    """One list for each addition. A cell has the same id each time."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        write_files(Path(scratch), files)
        try:
            with own.visiting(Path(scratch)) as pieces:
                return [_cells(root, table, each, pieces) for each in table.add]
        except graders.errors.CourseError as error:
            raise FILE.refusal(f"{table.name}.add: {error}") from error


def prose(name: str, text: str) -> NotebookNode:
    return v4.new_markdown_cell(text.strip(), id=name)


def _cells(root: Path, table: Table, addition: Addition, pieces: list[Piece]) -> list[NotebookNode]:
    if name := addition.question:
        asked = prose(f"{name}-text", f"## Written question\n\n{addition.text.strip()}")
        return [asked, cells.question_cell(name, addition.points, addition.rubric.strip())]
    if addition.cells:
        return _copied(class_file.existing(root, addition.cells, addition.key), addition.key)
    module = Path(str(addition.module).replace("\\", "/")).stem
    if not (declared := {each.id: each for each in pieces if each.module == module}):
        raise FILE.refusal(f"{addition.key}.module: {addition.module} registers no exercise.")
    if addition.exercise:
        FILE.require_known(addition.exercise, declared, "exercise", f" in {addition.key}.exercise")
    found: list[NotebookNode] = []
    for piece in (it for it in declared.values() if addition.exercise in (None, it.id)):
        answer = _reference(piece, table, f"{addition.key}.module")
        text = f"## Extra exercise: {piece.title}\n\n{'' if found else addition.text.strip()}"
        found += [prose(f"{piece.id}-text", text), cells.answer_cell(piece.id, answer)]
        found.append(cells.check_cell(piece.id, piece.points))
    return found


def _reference(piece: Piece, table: Table, key: str) -> str:
    """A check that its own answer fails would cost the whole class its points."""
    if not cells.ID.fullmatch(piece.id):
        raise FILE.refusal(f"{key}: the id {piece.id!r} must be letters, digits and -.")
    try:
        answer = reference_answer(piece)
    except LookupError as error:
        raise FILE.refusal(f"{key}: in {piece.id}, {error}.") from error
    if not SOLUTION_REGION.search(answer):
        raise FILE.refusal(
            f"{key}: write the answer to {piece.id} in the module, between the lines "
            "### BEGIN SOLUTION and ### END SOLUTION."
        )
    result = engine.grade(piece, answer, locate=False, pretend_gpu=table.pretend_gpu)
    if not result.passed:
        raise FILE.refusal(f"{key}: its own answer fails its check. {report.as_text(result)}")
    return answer


def _copied(path: Path, key: str) -> list[NotebookNode]:
    try:
        read = jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt=path.suffix.lower()).cells
    except (ValueError, KeyError, AttributeError, OSError) as error:
        raise FILE.refusal(f"{key}.cells: {path.name} is no notebook or Markdown file.") from error
    for number, cell in enumerate(read):
        cell.id = cells.grade_id(cell) or f"{cells.text_id(path.name)}-own-{number}"
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return list(read)
