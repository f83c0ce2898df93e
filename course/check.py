"""`course check`: scores a notebook's answer cells with this installation's own checks."""

from dataclasses import asdict, dataclass
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import Any

from rich.table import Table

from course import materials
from course.errors import CourseError
from course.folders import files_beside_notebooks
from course.notebooks import cells, submission
from course.running import jobs
from course.terminal import out, say
from graders import catalog, own, workspace
from graders.editions import Edition
from graders.report.scores import remarks
from graders.source import is_blank
from graders.standing import standings


@dataclass(frozen=True)
class Exercise:
    id: str
    score: float
    max_score: float
    message: str


@dataclass(frozen=True)
class Scores:
    lesson: str
    exercises: list[Exercise]

    @property
    def score(self) -> float:
        return round(sum(exercise.score for exercise in self.exercises), 6)

    @property
    def max_score(self) -> float:
        return sum(exercise.max_score for exercise in self.exercises)

    def as_json(self) -> dict[str, Any]:
        totals = {"lesson": self.lesson, "score": self.score, "max_score": self.max_score}
        return totals | {"exercises": [asdict(exercise) for exercise in self.exercises]}


def find(name: Path) -> Path:
    """A bare name that is not in this folder means the file, or the lesson, in the workspace."""
    if name.exists() or len(name.parts) != 1:
        return name
    places = [name, *([materials.place(name.stem)] if name.stem in materials.names() else [])]
    return next(filter(Path.is_file, (workspace.root() / each for each in places)), name)


def check(path: Path) -> Scores:
    work, hidden = submission.read(path), catalog.hidden_installed()
    # An instructor may have changed the points where nbgrader keeps them.
    marked = {cell.grade_id: cell.nbgrader.get("points") for cell in work.cells}
    tasks: tuple[jobs.Task, ...] = ()
    asked = work.edition
    for name, declared in asked.points.items():
        points = marked.get(cells.check_id(name))
        if points := points if isinstance(points, int | float) and points >= 0 else declared:
            answer = work.answers.get(name)
            tasks += (
                jobs.Task(name, answer, float(points), hidden, asked.number, asked.pretend_gpu),
            )
    files, earlier = _own_files(asked, path), _earlier_answers(asked)
    job = jobs.Job(
        work.lesson, tasks, jobs.Limits(), for_student=True, files=files, earlier=earlier
    )
    try:
        verdicts = jobs.run(job).verdicts
    except jobs.Fault as fault:
        raise CourseError(f"The checks could not run: {fault}. Try `course doctor`.") from fault
    exercises = [
        Exercise(task.piece, verdicts[task.piece].score, task.points, verdicts[task.piece].message)
        for task in tasks
    ]
    return Scores(work.lesson, exercises)


def _own_files(asked: Edition, notebook: Path) -> dict[str, bytes]:
    """From the course folder, or the handout, or else from beside the notebook."""
    if not asked.has_own_exercises:
        return {}
    if catalog.hidden_installed() and find_spec("nbgrader"):
        from course.classroom.folder import around  # It loads nbgrader, which is slow.

        if (course := around(Path.cwd())) and course.source(asked.notebook).is_file():
            return files_beside_notebooks(course.source(asked.notebook).parent)
    if files := materials.files(asked.notebook):
        return files
    if not own.modules(notebook.parent):
        raise CourseError(
            f"{notebook} has exercises of an instructor's own, whose files are not beside it. "
            "Install the class's newest handout."
        )
    return files_beside_notebooks(notebook.parent)


def _earlier_answers(asked: Edition) -> dict[str, str]:
    """While an earlier lesson is still open, a handout has only the student's own code for it."""
    pieces = (
        it for each in catalog.lessons_up_to(asked.lesson) for it in catalog.lesson_pieces(each)
    )
    earlier = takewhile(lambda piece: piece.id not in asked.points, pieces)
    return {
        saved.piece.id: f"%%piece {saved.piece.id}\n{saved.answer.source}"
        for saved in standings(filter(is_blank, earlier))
        if saved.answer
    }


def show(scores: Scores, path: Path) -> None:
    table = Table("Exercise", "Points", title=scores.lesson, title_justify="left")
    table.columns[1].justify = "right"
    for exercise in scores.exercises:
        style = "green" if exercise.score == exercise.max_score else "red"
        table.add_row(exercise.id, f"{exercise.score:g} / {exercise.max_score:g}", style=style)
        if exercise.score < exercise.max_score:
            say(exercise.id, style="bold red")
            say(f"{exercise.message}\n")
    table.add_section()
    table.add_row("Total", f"{scores.score:g} / {scores.max_score:g}", style="bold")
    out.print(table)
    for line in (f"These are for the file {path.absolute()}, as it was last saved.", *remarks()):
        say(line)
