"""Where a course folder keeps a lesson's work, and what has been graded of it."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from warnings import catch_warnings

from nbgrader.api import Assignment, Gradebook, Notebook, SourceCell
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import select
from sqlalchemy.exc import OperationalError, SAWarning

from course import classroom, submission
from course.errors import CourseError
from course.grading import jobs
from graders.workspace import write_atomically

FORMAT = 1
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")
_GRADERS = ("graders", "graders.py")


@dataclass(frozen=True)
class State:
    """What the gradebook has no column for. It is written last, and so says that all is saved."""

    work: str = ""
    """The digest of what was handed in. Empty while a result is being saved."""
    checks: str = ""
    notebook: str = ""
    failure: str = ""
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    causes: dict[str, str | None] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    """The digest of the answer that each graded cell was last graded on."""
    outdated: list[str] = field(default_factory=list)
    """The cells whose manual grade was given to an earlier answer."""


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.config = classroom.settings(self.root)
        self.directory = CourseDirectory(root=str(self.root), config=self.config)
        self.limits = jobs.Limits.from_settings(self.config.get("CourseGrade", {}))

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        course_id = self.directory.course_id or "default_course"
        try:
            with (
                catch_warnings(action="ignore", category=SAWarning),
                Gradebook(self.directory.db_url, course_id) as gradebook,
            ):
                yield gradebook
        except OperationalError as error:
            raise CourseError(f"The gradebook cannot be used: {error.orig}.") from error

    def source(self, lesson: str) -> Path:
        return self.root / self.directory.source_directory / lesson / f"{lesson}.ipynb"

    def submitted(self, student: str, lesson: str) -> Path:
        return self.root / self.directory.submitted_directory / student / lesson

    def autograded(self, student: str, lesson: str) -> Path:
        folder = self.root / self.directory.autograded_directory / student / lesson
        return folder / f"{lesson}.ipynb"

    def students(self, lesson: str) -> list[str]:
        """Those who have handed something in."""
        folders = (self.root / self.directory.submitted_directory).glob(f"[!.]*/{lesson}")
        return sorted(folder.parent.name for folder in folders if folder.is_dir())

    def read_work(self, student: str, lesson: str) -> tuple[submission.Submission, list[str]]:
        """The student's notebook under whatever name, and notes on how it was chosen."""
        found, problems = {}, []
        for path in self._notebooks(student, lesson):
            try:
                work = submission.read(path, called=_printable(path.name))
            except (CourseError, OSError) as error:
                problems.append(str(error))
                continue
            if work.lesson == lesson:
                found[_printable(path.name)] = work
            else:
                problems.append(f"{_printable(path.name)} is a notebook of {work.lesson}.")
        if not found:
            raise CourseError(problems[0] if problems else "No notebook was handed in.")
        # A fresh copy of the lesson often lies beside the one that was worked on.
        name = min(found, key=lambda name: (-_attempted(found[name]), name != f"{lesson}.ipynb"))
        count = len(found) + len(problems)
        return found[name], [f"Of {count} notebooks, {name} was graded."] * (count > 1)

    def brought_graders(self, student: str, lesson: str) -> bool:
        return any((self.submitted(student, lesson) / name).exists() for name in _GRADERS)

    def work_digest(self, student: str, lesson: str) -> str:
        paths = [*self._notebooks(student, lesson)]
        paths += [self.submitted(student, lesson) / name for name in EXCHANGE_FILES]
        files = [(path.name, file_digest(path)) for path in paths]
        return digest(ascii((files, self.brought_graders(student, lesson))))

    def checks_digest(self, gradebook: Gradebook, lesson: str) -> str:
        """Changes with anything but the submission that could change its result."""
        checksums = gradebook.db.scalars(
            select(SourceCell.checksum)
            .join(SourceCell.notebook)
            .join(Notebook.assignment)
            .where(Assignment.name == lesson)
            .order_by(SourceCell.name)
        ).all()
        source = file_digest(self.source(lesson))
        return digest(repr((source, checksums, jobs.code_digest(lesson), self.limits)))

    def state(self, student: str, lesson: str) -> State | None:
        path = self._state_path(student, lesson)
        try:
            stored = json.loads(path.read_bytes())
            if stored.pop("format") > FORMAT:
                raise CourseError(f"{path} was written by a later version of the course.")
            return State(**stored)
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError, AttributeError):
            return State()

    def save_state(self, student: str, lesson: str, state: State) -> None:
        text = json.dumps({"format": FORMAT, **asdict(state)}, indent=1)
        write_atomically(self._state_path(student, lesson), text)

    def _state_path(self, student: str, lesson: str) -> Path:
        return self.root / "grading" / lesson / f"{student}.json"

    def _notebooks(self, student: str, lesson: str) -> list[Path]:
        """A link could lead to another student's work, and so is not followed."""
        folder = self.submitted(student, lesson)
        for pattern in ("[!.]*", "[!._]*/[!.]*"):
            if found := [
                path
                for path in sorted(folder.glob(pattern))
                if ".ipynb" in path.name.lower()
                and path.is_file()
                and not (path.is_symlink() or (path.parent != folder and path.parent.is_symlink()))
            ]:
                return found
        return []


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def file_digest(path: Path) -> str:
    """Empty for a file that cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _attempted(work: submission.Submission) -> int:
    return sum("raise NotImplementedError()" not in text for text in work.answers.values())


def _printable(name: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in name)
