"""One sitting of a quiz: finds every student's questions, and writes the pages and the key."""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from rich.progress import MofNCompleteColumn, Progress

from course.classroom import notes
from course.classroom.folder import Folder, digest
from course.errors import CourseError
from course.grading import batch, lesson
from course.intake import register
from course.marks import records
from course.marks.records import Record
from course.pages.rendering import refuse_if_foreign, render, save
from course.pages.summary import in_natural_order
from course.quiz import choosing, gradient
from course.quiz.choosing import Question, Search
from course.running import jobs, pools, version
from course.terminal import err

FOLDER = "quiz"
_NO_SLIP = {
    "slip": "",
    "passing": "No slip could be confirmed, so they explain a passing answer",
    "failing": "No answer passes, so they look for the fault in one of their own",
    "blank": "No exercise is answered, so they sketch one",
}
_ABSENT = "Nothing was handed in, so they sketch an exercise"
_UNREADABLE = "The work cannot be read, so they sketch an exercise"


@dataclass(frozen=True)
class Sheet:
    record: Record
    section: str
    question: Question
    problem: gradient.Problem
    remark: str
    """Why the page has no slip."""

    @property
    def mark(self) -> str:
        """Printed on the page and in the key, so that a key of another run is noticed."""
        return digest(ascii((self.question.lines, self.problem)))[:5]


@dataclass(frozen=True)
class Sitting:
    pages: Path
    key: Path
    sheets: list[Sheet]

    @property
    def without_slip(self) -> dict[str, list[Record]]:
        found: dict[str, list[Record]] = {}
        for sheet in (each for each in self.sheets if each.remark):
            found.setdefault(sheet.remark, []).append(sheet.record)
        return found


def write(
    folder: Folder, name: str, seed: int, size: int | None = None, scheduler: str | None = None
) -> Sitting:
    pages, key = (folder.root / FOLDER / f"{name}-{seed}{end}.html" for end in ("", "-key"))
    for path in (pages, key):
        refuse_if_foreign(path, "a quiz")
    everyone = records.read(folder, name)
    if not any(record.handed_in for record in everyone):
        raise CourseError(f"Nobody has handed in {name}. `course collect {name}` fetches the work.")
    with folder.gradebook() as gradebook:
        frame = lesson.load(folder, gradebook, name)
    if not (asked := choosing.exercises(frame)):
        raise CourseError(f"{name} has no exercise with a check, so there is no code to ask about.")

    seeds = {record.student_id: f"{seed}/{name}/{record.student_id}" for record in everyone}
    searches, remarks = {}, {}
    for record in everyone:
        student = record.student_id
        answers = _answers(folder, student, name) if record.handed_in else None
        if answers is None:
            remarks[student] = _UNREADABLE if record.handed_in else _ABSENT
        failed = {each.id for each in record.exercises if each.cause}
        failed = set() if record.has(notes.ChecksChanged) else failed
        searches[student] = choosing.search(asked, answers or {}, failed, seeds[student])
    code = version.code_digest(name) if scheduler else ""
    questions = _run(searches, partial(frame.job, code=code), size, scheduler)

    details, problems = register.details(folder), _problems(seeds)
    sheets = [
        Sheet(
            record,
            details.get(record.student_id, {}).get("section", ""),
            questions[record.student_id],
            problems[record.student_id],
            remarks.get(record.student_id, _NO_SLIP[questions[record.student_id].kind]),
        )
        for record in everyone
    ]
    sheets.sort(key=_place_in_the_pile)
    sitting = Sitting(pages, key, sheets)
    pages.parent.mkdir(exist_ok=True)
    save(key, render("quiz_key.html", lesson=name, seed=seed, sitting=sitting))
    save(pages, render("quiz.html", lesson=name, sheets=sheets))
    return sitting


def _answers(folder: Folder, student: str, name: str) -> dict[str, str] | None:
    """Those of the notebook that grading takes, if it can be read."""
    try:
        work = batch.chosen_notebook(folder, student, name).best.work
    except (CourseError, OSError):
        return None
    return work.answers if work else None


def _run(
    searches: Mapping[str, Search],
    job_of: Callable[[tuple[jobs.Task, ...]], jobs.Job],
    size: int | None,
    scheduler: str | None,
) -> dict[str, Question]:
    """Take each search to its end, with several students' checks running at a time."""
    found: dict[str, Question] = {}
    running: dict[Future[jobs.Outcome], tuple[str, str]] = {}
    waiting, warned = list(searches)[::-1], set()
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with (
        pools.pool(size, scheduler) as (executor, window),
        Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress,
    ):
        bar = progress.add_task("Trying slips", total=len(searches))
        while waiting or running:
            if waiting and len(running) < window:
                student, verdict = waiting.pop(), None
            else:
                done = wait(running, return_when=FIRST_COMPLETED).done.pop()
                student, piece = running.pop(done)
                outcome = _outcome(done, student)
                verdict = outcome.verdicts[piece]
                if outcome.warning and outcome.warning not in warned:
                    warned.add(outcome.warning)
                    err.print(outcome.warning, style="bold yellow", soft_wrap=True)
            try:
                tasks = searches[student].send(verdict) if verdict else next(searches[student])
            except StopIteration as end:
                found[student] = end.value
                progress.advance(bar)
            else:
                running[pools.submit(executor, job_of(tasks))] = student, tasks[-1].piece
    return found


def _outcome(done: Future[jobs.Outcome], student: str) -> jobs.Outcome:
    try:
        return done.result()
    except Exception as error:  # Dask has no one class for a job that it lost.
        # To go on would print an easier page for a student, through no doing of theirs.
        raise CourseError(
            f"The answers of {student} could not be run: {error}. No quiz was written."
        ) from error


def _problems(seeds: Mapping[str, str]) -> dict[str, gradient.Problem]:
    """No two alike. There are tens of thousands, so a second draw is rare."""
    students: dict[gradient.Problem, str] = {}
    for student, seed in seeds.items():
        random = Random(seed)
        while students.setdefault(gradient.draw(random), student) != student:
            pass
    return {student: problem for problem, student in students.items()}


def _place_in_the_pile(sheet: Sheet) -> tuple[object, ...]:
    """Those who handed nothing in come last, so that a project's print can stop before them."""
    record = sheet.record
    name = record.last_name.casefold(), record.first_name.casefold()
    return not record.handed_in, in_natural_order(sheet.section), name, record.student_id
