"""Where the notebooks are: at the top of a checkout, or inside this package once installed."""

from pathlib import Path
from typing import Literal

from course.errors import CourseError
from graders import catalog

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = _PACKAGE / "_materials"
ROOT = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent


def lesson_named(name: str) -> str:
    """The lesson that `name` stands for: its own name, or the path of one of its files."""
    lesson = Path(name).stem
    if lesson not in catalog.LESSONS:
        known = ", ".join(catalog.LESSONS)
        raise CourseError(f"There is no lesson {name!r}. The lessons are {known}.")
    return lesson


def place(lesson: str) -> Path:
    """Where a lesson's notebook lies within lessons/, solutions/ or a workspace."""
    return Path("projects" if lesson in catalog.PROJECTS else "", f"{lesson}.ipynb")


def notebook(folder: Literal["lessons", "solutions"], lesson: str) -> Path:
    """The student's or the instructor's notebook of a lesson."""
    path = folder / place(lesson)
    if not (ROOT / path).is_file():
        raise CourseError(f"This installation has no {path.as_posix()}.")
    return ROOT / path
