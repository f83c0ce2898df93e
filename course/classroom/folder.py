"""Where a course folder keeps each thing, and the one way into its gradebook."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from warnings import catch_warnings

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook, InvalidEntry
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import make_url
from sqlalchemy.exc import DBAPIError, SAWarning
from traitlets.config import Config, PyFileConfigLoader

from course.errors import CourseError
from course.terminal import err

CONFIG = "nbgrader_config.py"
CLASS_FILE = "class.toml"
CLASS_APPLIED = ".class-applied.json"
EARLIER = "earlier"
LATE_SETTINGS = "late.toml"
LATE_APPLIED = ".late-applied.json"
ROSTER = "course_roster.json"
REPORT = "report.html"
TIMESTAMP, SECRET = EXCHANGE_FILES = "timestamp.txt", "submission_secret.txt"
_GRADERS = ("graders", "graders.py")


class Folder:
    def __init__(self, root: Path, config: Config | None = None) -> None:
        self.root = root.resolve()
        self.config = config or PyFileConfigLoader(CONFIG, path=str(self.root)).load_config()
        self.directory = CourseDirectory(root=str(self.root), config=self.config)
        self.grading = self.root / "grading"

    def source(self, lesson: str) -> Path:
        return self.root / self.directory.source_directory / lesson / f"{lesson}.ipynb"

    def release(self, lesson: str) -> Path:
        return self.root / self.directory.release_directory / lesson / f"{lesson}.ipynb"

    def submitted(self, student: str, lesson: str) -> Path:
        return self._of(self.directory.submitted_directory, student, lesson)

    def replaced(self, student: str, lesson: str) -> Path:
        return self.root / "replaced" / student / lesson

    def autograded(self, student: str, lesson: str) -> Path:
        return self._of(self.directory.autograded_directory, student, lesson) / f"{lesson}.ipynb"

    def feedback(self, student: str, lesson: str) -> Path:
        return self._of(self.directory.feedback_directory, student, lesson) / f"{lesson}.html"

    def _of(self, step: str, student: str, lesson: str) -> Path:
        return self.root / step / student / lesson

    def students(self, lesson: str) -> list[str]:
        """Those who have handed something in."""
        folders = (self.root / self.directory.submitted_directory).glob(f"[!.]*/{lesson}")
        return sorted(folder.parent.name for folder in folders if folder.is_dir())

    def work_files(self, student: str, lesson: str) -> list[Path]:
        """What may be or hold a notebook. A link could lead to another's work, and is left out."""
        folder = self.submitted(student, lesson)
        return [
            path
            for path in sorted(folder.rglob("*"))
            if (".ipynb" in path.name.lower() or path.suffix.lower() == ".zip")
            and not any(part[0] == "." for part in path.relative_to(folder).parts)
            and path.is_file()
            and not path.is_symlink()
        ]

    def brought_graders(self, student: str, lesson: str) -> bool:
        return any((self.submitted(student, lesson) / name).exists() for name in _GRADERS)

    def work_digest(self, student: str, lesson: str) -> str:
        paths = self.work_files(student, lesson)
        paths += [self.submitted(student, lesson) / name for name in EXCHANGE_FILES]
        files = [(path.name, file_digest(path)) for path in paths]
        return digest(ascii((files, self.brought_graders(student, lesson))))

    def database(self) -> Path | None:
        """The gradebook's file, unless it is on a server."""
        address, usual = self.directory.db_url, self.root / "gradebook.db"
        url = make_url(address)
        if address == f"sqlite:///{usual}" and url.database != str(usual):
            raise CourseError(
                f"nbgrader cannot find a gradebook in {self.root}: it reads a ? or a % in that "
                "path as part of an address. Rename or move the folder."
            )
        return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        path = self.database()
        # nbgrader would begin a new one, and the class would seem to have no students.
        if path and not (path.is_file() and path.stat().st_size):
            raise CourseError(
                f"The gradebook {path} is {'empty' if path.exists() else 'missing'}. Restore it "
                "from a backup. To begin a new one, with no students or marks, run "
                "`nbgrader generate_assignment '*' --force`."
            )
        try:
            with (
                catch_warnings(action="ignore", category=SAWarning),
                Gradebook(
                    self.directory.db_url, self.directory.course_id or "default_course"
                ) as it,
            ):
                yield it
        except (DBAPIError, InvalidEntry) as error:
            # nbgrader raises its own error from the database's.
            cause = getattr(error, "orig", None) or getattr(error.__context__, "orig", error)
            raise CourseError(f"The gradebook {path or ''} cannot be used: {cause}.") from error

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One command changes the course at a time. The system lets go when the holder ends."""
        self.grading.mkdir(exist_ok=True)
        lock = FileLock(self.grading / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            err.print("Another command is changing this course. Waiting for it to end.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def owns(self, path: Path) -> bool:
        """Whether the course keeps something of its own at this resolved path, or may do so."""
        course, database = self.directory, self.database()
        names = [CONFIG, LATE_SETTINGS, LATE_APPLIED, ROSTER, REPORT, self.grading, "replaced"]
        names += [CLASS_FILE, CLASS_APPLIED, EARLIER]
        names += [course.source_directory, course.release_directory, course.submitted_directory]
        names += [course.autograded_directory, self.config.Exchange.get("root", "exchange")]
        names += [f"{database}{ending}" for ending in ("", "-journal", "-wal") if database]
        places = [self.root / str(name) for name in names]
        places += (self.root / course.feedback_directory).glob("*/")
        # Many disks take no notice of case.
        folded = Path(str(path).casefold())
        return any(folded.is_relative_to(str(each.resolve()).casefold()) for each in places)


def around(path: Path) -> Folder | None:
    """The course folder that this is, or lies in."""
    for root in (path, *path.parents):
        if (root / CONFIG).is_file() and (root / "source").is_dir():
            return Folder(root)
    return None


def here() -> Folder:
    if folder := around(Path.cwd()):
        return folder
    raise CourseError("This is no course folder. Go into one, or make one: `course init DIR`.")


def refuse_to_replace(output: Path) -> None:
    """Stop a command that was told to write over a file of this course, or of any other."""
    for folder in filter(None, map(around, (Path.cwd(), output.resolve().parent))):
        if folder.owns(output.resolve()):
            raise CourseError(f"{output} belongs to the course itself. Name another file.")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def files_digest(files: Mapping[str, bytes]) -> str:
    return digest(ascii({name: hashlib.sha256(data).hexdigest() for name, data in files.items()}))


def file_digest(path: Path) -> str:
    """Empty for a file that cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
