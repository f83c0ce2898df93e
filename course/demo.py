"""`course demo`: a sample class hands in one lesson, and nbgrader grades it."""

import itertools
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateFeedback
from rich.progress import track
from rich.table import Table

from course import cells, classroom, materials
from course.check import published_result
from course.converters import convert
from course.sample_class import LESSON, STUDENTS, Student, answer
from course.terminal import err, out, say
from graders import catalog

_NOTEBOOK = f"{LESSON}.ipynb"


def run_demo(folder: Path | None) -> None:
    root = (folder or _unused_folder()).absolute()
    with err.status("Making the course"):
        classroom.init(root)
    for student in track(STUDENTS, "Grading with nbgrader", console=err, transient=True):
        _hand_in(root, student)
        for converter in (Autograde, GenerateFeedback):
            convert(converter, root, LESSON, student=student.id, config=classroom.settings(root))

    out.print(_grades(root))
    say("The written answers wait for a person to mark them. Open the feedback in a browser:")
    for student in STUDENTS:
        say(f"  {(root / 'feedback' / student.id / LESSON / f'{LESSON}.html').as_uri()}")
    say(f"To see the class in Formgrader, run `jupyter lab` in {root}")


def _unused_folder() -> Path:
    names = itertools.chain(["course-demo"], (f"course-demo-{n}" for n in itertools.count(2)))
    return next(Path(name) for name in names if not Path(name).exists())


def _hand_in(root: Path, student: Student) -> None:
    notebook = nbformat.read(materials.notebook("lessons", LESSON), as_version=4)
    solved = nbformat.read(materials.notebook("solutions", LESSON), as_version=4)
    solutions = {cell.id: cell.source for cell in solved.cells}
    for cell in notebook.cells:
        is_answer = cell.metadata.get("nbgrader", {}).get("solution")
        if is_answer and cell.cell_type == "markdown":
            cell.source = "(A sample written answer, for you to mark in Formgrader.)"
        elif is_answer and cell.id not in student.skips:
            cell.source = answer(student, cell.id, solutions[cell.id])
    folder = root / "submitted" / student.id / LESSON
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / _NOTEBOOK)


def _grades(root: Path) -> Table:
    table = Table("Student", "Points", "Exercise", "Lost", "Diagnosis", title=LESSON)
    table.title_justify = "left"
    table.columns[1].justify = table.columns[3].justify = "right"
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        for student in STUDENTS:
            graded = gradebook.find_submission_notebook(LESSON, LESSON, student.id)
            lost = {grade.name: grade.max_score - grade.score for grade in graded.grades}
            causes = _causes(root / "autograded" / student.id / LESSON / _NOTEBOOK)
            failed = [piece_id for piece_id in causes if lost[cells.check_id(piece_id)]]
            table.add_row(
                student.id,
                f"{graded.code_score:g} / {graded.max_code_score:g}",
                "\n".join(failed),
                "\n".join(f"{lost[cells.check_id(piece_id)]:g}" for piece_id in failed),
                "\n".join(causes[piece_id] for piece_id in failed),
                end_section=True,
            )
    return table


def _causes(autograded: Path) -> dict[str, str]:
    by_id = {cell.id: cell for cell in nbformat.read(autograded, as_version=4).cells}
    results = {
        piece.id: published_result(by_id[cells.check_id(piece.id)]) or {}
        for piece in catalog.lesson_pieces(LESSON)
    }
    return {piece_id: result.get("cause") or "" for piece_id, result in results.items()}
