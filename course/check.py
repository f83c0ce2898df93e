"""`course check`: scores a notebook's answer cells with this installation's own checks."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rich.table import Table

from course import materials
from course.errors import CourseError
from course.notebooks import cells, submission
from course.running import jobs
from course.terminal import out, say
from graders import catalog, workspace
from graders.report.scores import remarks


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
    places = [name, *([materials.place(name.stem)] if name.stem in catalog.LESSONS else [])]
    return next(filter(Path.is_file, (workspace.root() / each for each in places)), name)


def check(path: Path) -> Scores:
    work, hidden = submission.read(path), catalog.hidden_installed()
    # An instructor may have changed the points where nbgrader keeps them.
    marked = {cell.grade_id: cell.nbgrader.get("points") for cell in work.cells}
    tasks: tuple[jobs.Task, ...] = ()
    for name, declared in work.edition.points.items():
        points = marked.get(cells.check_id(name))
        if points := points if isinstance(points, int | float) and points >= 0 else declared:
            answer = work.answers.get(name)
            tasks += (jobs.Task(name, answer, float(points), hidden, work.edition.number),)
    try:
        verdicts = jobs.run(jobs.Job(work.lesson, tasks, jobs.Limits(), for_student=True)).verdicts
    except jobs.Fault as fault:
        raise CourseError(f"The checks could not run: {fault}. Try `course doctor`.") from fault
    exercises = [
        Exercise(task.piece, verdicts[task.piece].score, task.points, verdicts[task.piece].message)
        for task in tasks
    ]
    return Scores(work.lesson, exercises)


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
