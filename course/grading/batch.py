"""Grades every submission of a lesson that is new or has changed."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.utils import parse_utc
from rich.progress import MofNCompleteColumn, Progress

from course.errors import CourseError
from course.grading import jobs, lesson, pools, records, repair, tampering
from course.grading.folder import Folder, State, file_digest
from course.grading.store import Store
from course.marks import lateness
from course.pages import feedback
from course.terminal import err, say

_SHOWN_FINDINGS = 5


@dataclass(frozen=True)
class Summary:
    ran: list[str]
    unchanged: list[str]
    records: list[records.Record]


@dataclass(frozen=True)
class _Prepared:
    student: str
    repaired: repair.Repaired
    timestamp: datetime | None
    state: State
    job: jobs.Job


def grade(root: Path, name: str, size: int | None = None, scheduler: str | None = None) -> Summary:
    folder = Folder(root)
    with _only_run(folder):
        lateness.apply(root, name)  # A slip in the settings is told before the work, not after.
        with folder.gradebook() as gradebook:
            batch = _Batch(Store(folder, gradebook, name))
            students = folder.students(name)
            due = [student for student in students if not batch.is_done(student)]
            if due:
                batch.run(due, size, scheduler)
        found = records.read(root, name)
        feedback.write(root, name, found)
    return Summary(due, sorted({*students} - {*due}), found)


def show(name: str, summary: Summary) -> None:
    if not summary.ran and not summary.unchanged:
        say(f"Nobody has handed in {name}. `course collect {name}` fetches the work.")
        return
    for record in summary.records:
        if record.status in ("failed", "review"):
            colour = "red" if record.status == "failed" else "yellow"
            say(f"{record.student_id}: {record.status}. {record.note}", style=colour)
    counts: Counter[str] = Counter(record.status for record in summary.records)
    statuses = ("graded", "review", "failed", "missing")
    say(f"{name}: {', '.join(f'{counts[each]} {each}' for each in statuses)}.", style="bold")
    say(f"Ran {len(summary.ran)}, and skipped {len(summary.unchanged)} unchanged.")
    if unmarked := sum(record.unmarked for record in summary.records):
        say(f"Written answers to mark in Formgrader: {unmarked}.")
    say("The feedback is in feedback/. `course report` shows the class.")


class _Batch:
    def __init__(self, store: Store) -> None:
        self.store, self.folder, self.name = store, store.folder, store.lesson
        self.lesson = lesson.load(self.folder, store.gradebook, self.name)
        self.checks = self.folder.checks_digest(store.gradebook, self.name)
        self.code = jobs.code_digest(self.name)
        self.in_gradebook = store.students()
        self.warned: set[str] = set()

    def is_done(self, student: str) -> bool:
        """Work that failed is always tried again."""
        state = self.folder.state(student, self.name)
        return bool(
            state
            and not state.failure
            and student in self.in_gradebook
            and state.checks == self.checks
            and state.work == self.folder.work_digest(student, self.name)
            and state.notebook == file_digest(self.folder.autograded(student, self.name))
        )

    def run(self, students: list[str], size: int | None, scheduler: str | None) -> None:
        running: dict[Future[jobs.Outcome], _Prepared] = {}
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with (
            pools.pool(size, scheduler) as (executor, window),
            Progress(*columns, console=err, transient=True) as progress,
        ):
            bar, waiting = progress.add_task("Grading", total=len(students)), students[::-1]
            while waiting or running:
                if waiting and len(running) < window:
                    if prepared := self._prepare(waiting.pop()):
                        running[pools.submit(executor, prepared.job)] = prepared
                else:
                    done = wait(running, return_when=FIRST_COMPLETED).done.pop()
                    self._finish(running.pop(done), done)
                progress.update(bar, completed=len(students) - len(waiting) - len(running))

    def _prepare(self, student: str) -> _Prepared | None:
        # Taken first, so that work which is replaced meanwhile counts as changed.
        digest = self.folder.work_digest(student, self.name)
        try:
            work, notes = self.folder.read_work(student, self.name)
            repaired, timestamp = repair.rebuild(self.lesson, work), self._timestamp(student)
            pieces = [task.piece for task in self.lesson.tasks]
            findings = tampering.findings(work, repaired.own, pieces)
        except Exception as error:  # No submission may stop the batch.
            cause = f"The notebook could not be read ({type(error).__name__})."
            self.store.fail(student, digest, str(error) if type(error) is CourseError else cause)
            return None
        if self.folder.brought_graders(student, self.name):
            findings.append("It comes with a `graders` of its own, which was not used.")
        state = State(digest, self.checks, findings=findings, notes=[*notes, *repaired.notes])
        tasks = [replace(task, answer=work.answers.get(task.piece)) for task in self.lesson.tasks]
        exchange = self.folder.config.Exchange.get("root") or self.folder.root
        private = str(self.folder.root), str(exchange)
        job = jobs.Job(self.name, tuple(tasks), self.folder.limits, True, private, self.code)
        return _Prepared(student, repaired, timestamp, state, job)

    def _finish(self, prepared: _Prepared, done: Future[jobs.Outcome]) -> None:
        student, state = prepared.student, prepared.state
        try:
            outcome = done.result()
        except Exception as error:
            why = (
                str(error) if isinstance(error, jobs.Fault) else f"{type(error).__name__}: {error}"
            )
            cause = f"It could not be run: {why[:300]}. Run `course grade {self.name}` again."
            self.store.fail(student, state.work, cause)
            return
        if outcome.unprotected and outcome.unprotected not in self.warned:
            self.warned.add(outcome.unprotected)
            err.print(
                f"No sandbox: {outcome.unprotected}. Students' code runs with all the rights of "
                "this account, and can read and change its files and use the network.",
                style="bold yellow",
                soft_wrap=True,
            )
        verdicts, notebook = outcome.verdicts, prepared.repaired.notebook
        repair.show_results(notebook, list(prepared.job.tasks), verdicts)
        findings = state.findings + [
            f"The answer to {piece} {what}."
            for piece in verdicts
            for what in verdicts[piece].findings
        ]
        causes = {task.piece: verdicts[task.piece].cause for task in prepared.job.tasks}
        state = replace(state, findings=findings[:_SHOWN_FINDINGS], causes=causes)
        self.store.save(student, notebook, prepared.timestamp, state)

    def _timestamp(self, student: str) -> datetime | None:
        path = self.folder.submitted(student, self.name) / "timestamp.txt"
        try:
            text = path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""
            return parse_utc(text) if text else None
        except (ValueError, OverflowError) as error:
            raise CourseError("Its timestamp.txt does not hold a time.") from error


@contextmanager
def _only_run(folder: Folder) -> Iterator[None]:
    """The system lets go of the lock when its holder ends, however that happens."""
    (folder.root / "grading").mkdir(exist_ok=True)
    lock = FileLock(folder.root / "grading" / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        err.print("Another `course grade` is running in this course. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
