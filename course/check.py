"""`course check`: scores a notebook's answer cells with this installation's own checks."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, v4
from rich.table import Table

from course import cells, kernel, submission
from course.errors import CourseError
from course.terminal import out, say
from graders import Piece, catalog
from graders.report import RESULT_MIME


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


def check(path: Path) -> Scores:
    work = submission.read(path)
    pieces = catalog.lesson_pieces(work.lesson)
    found = {
        piece.id: _zero(piece, f"No code cell begins with `%%piece {piece.id}`.")
        for piece in pieces
        if piece.id not in work.answers
    }
    # An answer that takes the kernel down scores 0, and the others start again without it.
    while remaining := [piece for piece in pieces if piece.id not in found]:
        found |= _score(work, remaining)
    return Scores(work.lesson, [found[piece.id] for piece in pieces])


def published_result(check_cell: NotebookNode) -> dict[str, Any] | None:
    """What a check cell that has run says of its piece: score, message and cause."""
    results = (output.get("data", {}).get(RESULT_MIME) for output in check_cell.outputs)
    return next(filter(None, results), None)


def show(scores: Scores) -> None:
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
    say("The written answer is marked by a person, and is not counted here.")
    if not catalog.hidden_installed():
        say("Grading adds hidden cases, which this installation does not have.")


def _score(work: submission.Submission, pieces: list[Piece]) -> dict[str, Exercise]:
    """Score all of the pieces, or only the one that the kernel did not survive."""
    hidden = catalog.hidden_installed()
    setup = cells.setup_cell(work.lesson)
    pairs = [
        (
            v4.new_code_cell(work.answers[piece.id]),
            cells.check_cell(piece.id, piece.points, hidden_installed=hidden),
        )
        for piece in pieces
    ]
    try:
        kernel.run([setup, *(cell for pair in pairs for cell in pair)])
    except kernel.KernelLost as lost:
        for piece, pair in zip(pieces, pairs, strict=True):
            if any(cell is lost.cell for cell in pair):
                return {piece.id: _zero(piece, f"This answer {lost}.")}
        raise CourseError(f"Starting the lesson {lost}. Try `course doctor`.") from lost
    if error := kernel.error_in(setup):
        raise CourseError(f"The lesson did not start ({error}). Try `course doctor`.")
    return {piece.id: _read(piece, pair[1]) for piece, pair in zip(pieces, pairs, strict=True)}


def _read(piece: Piece, check_cell: NotebookNode) -> Exercise:
    result = published_result(check_cell)
    if result is None:
        return _zero(piece, f"The check gave no result. {kernel.error_in(check_cell) or ''}")
    return Exercise(piece.id, result["score"], result["max_score"], result["message"])


def _zero(piece: Piece, message: str) -> Exercise:
    return Exercise(piece.id, 0, piece.points, message)
