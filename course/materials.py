"""Where the notebooks are: at the top of a checkout, or inside this package once installed."""

from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Literal

from course.errors import CourseError
from course.folders import files_beside_notebooks
from graders import catalog, own

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = _PACKAGE / "_materials"
ROOT = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent


def names() -> list[str]:
    """The notebooks that students get. A handout has its class's, with their own names."""
    found = [
        path for each in ("", "projects") for path in (ROOT / "lessons" / each).glob("*.ipynb")
    ]
    return sorted((path.stem for path in found), key=lambda name: (is_project(name), name))


def lesson_named(name: str, among: Sequence[str] | None = None) -> str:
    """The lesson that `name` stands for: its own name, or the path of one of its files."""
    lesson, known = Path(name).stem, names() if among is None else among
    if lesson not in known:
        raise CourseError(f"There is no lesson {name!r}. The lessons are {', '.join(known)}.")
    return lesson


def extra(name: str) -> list[str]:
    """The packages in one of the installed project's extras, with their versions."""
    needs = metadata.requires("autograd-course") or []
    return [need.partition(";")[0].strip() for need in needs if f"extra == '{name}'" in need]


def is_project(lesson: str) -> bool:
    return lesson.startswith(catalog.PROJECTS)


def place(lesson: str) -> Path:
    """Where a lesson's notebook lies within lessons/, solutions/ or a workspace."""
    return Path("projects" if is_project(lesson) else "", f"{lesson}.ipynb")


def place_of_files(lesson: str) -> Path:
    """Where a handout keeps the instructor's own modules and data for a lesson."""
    return Path("graders", own.HANDED_OUT.name, lesson)


def files(lesson: str) -> dict[str, bytes]:
    return files_beside_notebooks(own.HANDED_OUT / lesson)


def notebook(folder: Literal["lessons", "solutions"], lesson: str) -> Path:
    """The student's or the instructor's notebook of a lesson."""
    path = folder / place(lesson)
    if not (ROOT / path).is_file():
        raise CourseError(f"This installation has no {path.as_posix()}.")
    return ROOT / path
