"""`course demo`: a sample class hands in one lesson, and it is graded."""

import itertools
from pathlib import Path

import nbformat
from rich.table import Table

from course import materials, steps
from course.classroom import creating
from course.classroom.folder import Folder
from course.marks import records
from course.pages import report
from course.sample_class import LESSON, STUDENTS, Student, answer
from course.terminal import err, out, say

_NOTEBOOK = f"{LESSON}.ipynb"


def run_demo(folder: Path | None) -> None:
    root = (folder or _unused_folder()).absolute()
    with err.status("Making the course"):
        creating.init(root)
    course = Folder(root)
    for student in STUDENTS:
        _hand_in(course, student)
    _, graded = steps.grade(course, LESSON)

    out.print(_grades(graded))
    say("The written answers wait for a person to mark them. Open the feedback in a browser:")
    for student in STUDENTS:
        say(f"  {course.feedback(student.id, LESSON).as_uri()}")
    say(f"The class report is {report.write(course).as_uri()}")
    say(f"To see the class in Formgrader, run `jupyter lab` in {root}")


def _unused_folder() -> Path:
    names = itertools.chain(["course-demo"], (f"course-demo-{n}" for n in itertools.count(2)))
    return next(Path(name) for name in names if not Path(name).exists())


def _hand_in(course: Folder, student: Student) -> None:
    notebook = nbformat.read(materials.notebook("lessons", LESSON), as_version=4)
    solved = nbformat.read(materials.notebook("solutions", LESSON), as_version=4)
    solutions = {cell.id: cell.source for cell in solved.cells}
    for cell in notebook.cells:
        is_answer = cell.metadata.get("nbgrader", {}).get("solution")
        if is_answer and cell.cell_type == "markdown":
            cell.source = "(A sample written answer, for you to mark in Formgrader.)"
        elif is_answer and cell.id not in student.skips:
            cell.source = answer(student, cell.id, solutions[cell.id])
    folder = course.submitted(student.id, LESSON)
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / _NOTEBOOK)


def _grades(graded: list[records.Record]) -> Table:
    table = Table("Student", "Points", "Exercise", "Lost", "Diagnosis", title=LESSON)
    table.title_justify = "left"
    table.columns[1].justify = table.columns[3].justify = "right"
    for record in graded:
        failed = [each for each in record.exercises if each.score < each.max_score]
        table.add_row(
            record.student_id,
            f"{record.score:g} / {sum(each.max_score for each in record.exercises):g}",
            "\n".join(each.id for each in failed),
            "\n".join(f"{each.max_score - each.score:g}" for each in failed),
            "\n".join(each.cause or "" for each in failed),
            end_section=True,
        )
    return table
