"""Chooses the code for a student's page. It runs nothing: it asks for the checks that it needs."""

import re
from collections.abc import Collection, Generator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Literal

from course.grading.lesson import Lesson
from course.notebooks import cells
from course.quiz import listing
from course.quiz.slips import Slip, own_lines, slips
from course.running.jobs import Task, Verdict

# Lines of the student's own that can be read and thought about in a few minutes.
_FEWEST_LINES, _MOST_LINES = 4, 16
_SLIPS_AN_ANSWER = 6
_HEADING = re.compile(r"^#+ +(.*?)(?: \([^()]*points?\))? *$", re.MULTILINE)
# A slip with one of these causes teaches nothing: the code does not run, or fails only on a GPU.
_POOR_CAUSES = {
    *("syntax", "compile", "signature", "undefined-name", "no-such-attribute", "wrong-arguments"),
    *("not-callable", "not-called", "not-unpacked", "unpack-count", "joins-unlike", "type"),
    *("uses-none", "returns-none", "float-for-int", "several-for-one", "tensor-as-number"),
    *("tensor-as-condition", "changes-tuple", "not-an-iterator", "wrong-error"),
    *("endless", "recursion", "crash", "forbidden", "blocked", "unanswered"),
    *("cpu-tensor", "left-on-cpu", "numpy-array", "to-numpy", "raw-gpu-array", "not-in-cupy"),
    *("writes-to-copy", "picks-device", "cpu-only"),
}


@dataclass(frozen=True)
class Exercise:
    task: Task
    title: str
    given: str
    """The answer cell, as it was released."""


@dataclass(frozen=True)
class Question:
    """Without a slip, the code is an answer as it was handed in, or the exercise's empty cell."""

    kind: Literal["slip", "passing", "failing", "blank"]
    exercise: Exercise
    code: str
    part: range
    slip: Slip | None = None
    verdict: Verdict | None = None

    @property
    def lines(self) -> list[tuple[int, str]]:
        lines = self.code.split("\n")
        return [(number, lines[number - 1].rstrip()) for number in self.part]

    @property
    def is_small(self) -> bool:
        return listing.is_small([line for _, line in self.lines])

    @property
    def is_whole(self) -> bool:
        return len(listing.parts(self.code)) == 1


Search = Generator[tuple[Task, ...], Verdict, Question]
"""It yields tasks to run together, and is sent the verdict on the last of them."""


def exercises(lesson: Lesson) -> list[Exercise]:
    tasks, found, title = {task.piece: task for task in lesson.tasks}, [], ""
    for cell in lesson.notebook.cells:
        if cell.cell_type == "markdown":
            title = [title, *_HEADING.findall(cell.source)][-1]
        elif cells.is_answer(cell) and (task := tasks.get(str(cells.grade_id(cell)))):
            found.append(Exercise(task, title or task.piece, cell.source))
    return found


def search(
    asked: list[Exercise], answers: Mapping[str, str], failed: Collection[str], seed: str
) -> Search:
    """`failed` are the exercises that grading found wrong. That only saves time."""
    passing: list[Question] = []
    failing: list[Question] = []
    ranked = _ranked(asked, answers, seed)
    for exercise in sorted(ranked, key=lambda each: each.task.piece in failed):
        task = replace(exercise.task, answer=answers[exercise.task.piece])
        answer = answers[task.piece]
        earlier: tuple[Task, ...] = ()
        verdict = yield (task,)
        if verdict.cause == "blocked":  # A stage runs after the student's earlier ones.
            earlier = tuple(
                replace(each.task, answer=answers.get(each.task.piece), hidden=False)
                for each in asked[: asked.index(exercise)]
            )
            verdict = yield (*earlier, task)
        as_it_is = Question("passing", exercise, answer, _main_part(answer, exercise))
        if verdict.score == task.points:
            passing.append(as_it_is)
            if found := (yield from _with_slip(exercise, answer, earlier, seed)):
                return found
        elif verdict.cause not in ("unanswered", "blocked"):
            failing.append(replace(as_it_is, kind="failing", verdict=verdict))
    failing.sort(key=lambda question: ranked.index(question.exercise))
    return next(iter(passing + failing), None) or blank(asked, seed)


def blank(asked: list[Exercise], seed: str) -> Question:
    """An early exercise, as it was released. The model answer is never printed."""
    exercise = Random(seed).choice(asked[: max(1, len(asked) // 3)])
    return Question("blank", exercise, exercise.given, listing.parts(exercise.given)[0])


def _ranked(asked: list[Exercise], answers: Mapping[str, str], seed: str) -> list[Exercise]:
    """The exercises that were attempted: first, in a seeded order, those of a good size."""
    ranks = {}
    for exercise in asked:
        answer = answers.get(exercise.task.piece, "")
        if size := len(own_lines(answer, exercise.given)):
            misfit = max(_FEWEST_LINES - size, (size - _MOST_LINES) / 4, 0)
            is_long = len(listing.parts(answer)) > 1
            ranks[exercise] = misfit + 2 * is_long + 2 * _random(seed, exercise).random()
    return sorted(ranks, key=ranks.__getitem__)


def _with_slip(
    exercise: Exercise, answer: str, earlier: tuple[Task, ...], seed: str
) -> Generator[tuple[Task, ...], Verdict, Question | None]:
    """A slip whose cause the check names. Failing that, one that gets some cases right."""
    unnamed, parts = None, listing.parts(answer)
    for slip in islice(slips(answer, exercise.given, _random(seed, exercise)), _SLIPS_AN_ANSWER):
        code, part = slip.put_into(answer), next(each for each in parts if slip.line in each)
        if not listing.fits(code, part):
            continue
        # The visible cases alone: the slip is to be one that the student's own check would show.
        verdict = yield (*earlier, replace(exercise.task, answer=code, hidden=False))
        if verdict.score == exercise.task.points or verdict.cause in _POOR_CAUSES:
            continue
        question = Question("slip", exercise, code, part, slip, verdict)
        if verdict.cause:
            return question
        if verdict.score:
            unnamed = unnamed or question
    return unnamed


def _main_part(answer: str, exercise: Exercise) -> range:
    own = own_lines(answer, exercise.given)
    return max(listing.parts(answer), key=lambda part: len(own.intersection(part)))


def _random(seed: str, exercise: Exercise) -> Random:
    return Random(f"{seed}/{exercise.task.piece}")
