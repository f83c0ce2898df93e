"""Takes each new or changed submission through four steps: choose, repair, run and save."""

from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace

from nbgrader.api import Gradebook
from rich.progress import MofNCompleteColumn, Progress

from course.classroom import notes, state
from course.classroom.folder import Folder, file_digest
from course.classroom.notes import Note
from course.classroom.state import State
from course.errors import CourseError
from course.grading import lesson, repair, tampering
from course.grading.store import Store
from course.intake import files
from course.intake.choosing import Choice, choose
from course.intake.deliveries import Upload
from course.notebooks.submission import NOTEBOOK_BYTES
from course.running import jobs, pools, version
from course.terminal import err
from graders import packages

_SHOWN_SIGNS = 5


@dataclass
class Summary:
    ran: list[str]
    unchanged: list[str]
    unprotected: list[str] = field(default_factory=list)
    """A warning for each reason why answers ran with no sandbox."""


@dataclass(frozen=True)
class _Prepared:
    student: str
    work: str
    repaired: repair.Repaired
    notes: list[Note]
    signs: list[str]
    job: jobs.Job


def grade(
    folder: Folder,
    gradebook: Gradebook,
    name: str,
    student: str | None = None,
    size: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """A student who is named is graded even if nothing has changed, and nobody else is."""
    batch = _Batch(Store(folder, gradebook, name), scheduler)
    students = [each for each in folder.students(name) if student in (None, each)]
    due = [each for each in students if student or not batch.is_done(each)]
    summary = Summary(due, sorted({*students} - {*due}))
    if due:
        batch.run(summary, size)
    return summary


def chosen_notebook(folder: Folder, student: str, name: str) -> Choice:
    place, paths = folder.submitted(student, name), folder.work_files(student, name)
    if not paths:
        raise CourseError("No notebook was handed in.")
    found = (
        files.on_disk(path, path.relative_to(place).as_posix(), NOTEBOOK_BYTES) for path in paths
    )
    return choose([Upload(file, file.name) for file in found], name)


class _Batch:
    def __init__(self, store: Store, scheduler: str | None) -> None:
        self.scheduler = scheduler
        self.store, self.folder, self.name = store, store.folder, store.lesson
        self.lesson = lesson.load(self.folder, store.gradebook, self.name)
        self.checks = lesson.checks_digest(self.folder, store.gradebook, self.name)
        self.code = version.code_digest(self.name) if scheduler else ""
        self.in_gradebook = store.students()

    def is_done(self, student: str) -> bool:
        """Work that failed, or where the machine may have, is always tried again."""
        saved = state.load(self.folder, student, self.name)
        return bool(
            saved
            and not (saved.failure or saved.noted(notes.MaybeTheMachine))
            and student in self.in_gradebook
            and saved.checks == self.checks
            and saved.work == self.folder.work_digest(student, self.name)
            and saved.notebook == file_digest(self.folder.autograded(student, self.name))
        )

    def run(self, summary: Summary, size: int | None) -> None:
        running: dict[Future[jobs.Outcome], _Prepared] = {}
        columns, students = (*Progress.get_default_columns(), MofNCompleteColumn()), summary.ran
        with (
            pools.pool(size, self.scheduler) as (executor, window),
            Progress(
                *columns, console=err, transient=True, disable=not err.is_terminal
            ) as progress,
        ):
            bar, waiting = progress.add_task("Grading", total=len(students)), students[::-1]
            while waiting or running:
                if waiting and len(running) < window:
                    if prepared := self._prepare(waiting.pop()):
                        running[pools.submit(executor, prepared.job)] = prepared
                else:
                    done = wait(running, return_when=FIRST_COMPLETED).done.pop()
                    self._finish(running.pop(done), done, summary)
                progress.update(bar, completed=len(students) - len(waiting) - len(running))

    def _prepare(self, student: str) -> _Prepared | None:
        # Taken first, so that work which is replaced meanwhile counts as changed.
        digest = self.folder.work_digest(student, self.name)
        try:
            choice = chosen_notebook(self.folder, student, self.name)
            if (work := choice.best.work) is None:
                raise CourseError(choice.best.problem)
            repaired, theirs = repair.rebuild(self.lesson, work), work.edition.number
            pieces = [task.piece for task in self.lesson.tasks]
            signs = tampering.signs(work, repaired.own, pieces, self.lesson.model_answers)
        except Exception as error:  # No submission may stop the batch.
            cause = f"The notebook could not be read ({type(error).__name__})."
            cause = str(error) if isinstance(error, CourseError) else cause
            self.store.fail(student, digest, notes.Unreadable(cause))
            return None
        if self.folder.brought_graders(student, self.name):
            signs.append("It comes with a `graders` of its own, which was not used.")
        tasks = [replace(task, answer=work.answers.get(task.piece)) for task in self.lesson.tasks]
        job = self.lesson.job(tasks, self.code)
        noted = [*choice.noted(notes.Chosen), *repaired.notes]
        if theirs != self.lesson.edition.number:
            noted.append(notes.OtherEdition(theirs, self.lesson.edition.number))
        return _Prepared(student, digest, repaired, noted, signs, job)

    def _finish(self, prepared: _Prepared, done: Future[jobs.Outcome], summary: Summary) -> None:
        try:
            outcome = done.result()
        except Exception as error:
            kind = "" if isinstance(error, jobs.Fault) else f"{type(error).__name__}: "
            fault = notes.MachineFault(self.name, f"{kind}{error}"[:300])
            self.store.fail(prepared.student, prepared.work, fault)
            return
        if outcome.warning and outcome.warning not in summary.unprotected:
            summary.unprotected.append(outcome.warning)
            err.print(outcome.warning, style="bold yellow", soft_wrap=True)
        tasks, notebook = list(prepared.job.tasks), prepared.repaired.notebook
        repair.show_results(notebook, tasks, outcome.verdicts)
        signs, noted, causes = list(prepared.signs), list(prepared.notes), {}
        for piece in (task.piece for task in tasks):
            verdict = outcome.verdicts[piece]
            causes[piece] = verdict.cause
            signs += [f"The answer to {piece} {what}." for what in verdict.findings]
            if verdict.by_clock:
                noted.append(notes.StoppedByClock(piece))
            elif verdict.cause == packages.CAUSE:
                noted.append(notes.MissingPackage(piece))
        noted[:0] = map(notes.Tampering, signs[:_SHOWN_SIGNS])
        result = State(prepared.work, self.checks, notes=noted, causes=causes)
        self.store.save(prepared.student, notebook, result)
