"""Writes a lesson's two notebooks, or says which of them differ from what it would write."""

from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.converters import GenerateAssignment
from traitlets.config import Config

from course import materials
from course.authoring.solution import solution_notebook
from course.classroom.converters import convert
from course.errors import CourseError
from course.notebooks import cells


def build(root: Path, lesson: str, *, write: bool) -> list[Path]:
    """Return the notebooks that were out of date, relative to `root`."""
    sources = root / "solutions" / "src"
    source = sources / f"{lesson}.py"
    if not source.is_file():
        raise CourseError(f"There is no {lesson}.py in {sources}. Build in a clone of the project.")
    try:
        solution = solution_notebook(lesson, source.read_text(encoding="utf-8-sig"))
        student = _student_notebook(lesson, solution)
        _compile_stubs(student)
    except (CourseError, UnicodeDecodeError) as error:
        raise CourseError(f"{source.relative_to(root)}: {error}") from error

    name = materials.place(lesson)
    stale = []
    for path, notebook in (("solutions" / name, solution), ("lessons" / name, student)):
        content = (nbformat.writes(notebook) + "\n").encode()
        target = root / path
        if not target.exists() or target.read_bytes() != content:
            stale.append(path)
            if write:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
    return stale


def _student_notebook(lesson: str, solution: nbformat.NotebookNode) -> nbformat.NotebookNode:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root = Path(scratch)
        name = Path(lesson, f"{lesson}.ipynb")
        (root / "source" / lesson).mkdir(parents=True)
        nbformat.write(solution, root / "source" / name)
        no_db = Config(GenerateAssignment={"no_database": True}, SaveCells={"enabled": False})
        convert(GenerateAssignment, root, lesson, config=no_db)
        return nbformat.read(root / "release" / name, as_version=4)


def _compile_stubs(student: nbformat.NotebookNode) -> None:
    for cell in student.cells:
        if cell.cell_type == "code" and (piece_id := cells.answered_piece(cell.source)):
            try:
                compile(cell.source.partition("\n")[2], piece_id, "exec")
            except SyntaxError as error:
                raise CourseError(
                    f"the stub of {piece_id} does not compile ({error.msg}); "
                    "put the solution markers around whole statements"
                ) from error
