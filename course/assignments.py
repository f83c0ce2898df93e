"""The lessons that a class has: the notebooks in its `source/` that start one, whatever their name.

With no course folder, they are the lessons as they came.
"""

from contextlib import suppress

import nbformat
from nbformat import NotebookNode

from course import materials
from course.classroom import folder as folders
from course.classroom.folder import Folder
from course.errors import CourseError
from course.notebooks import agreeing, cells, submission
from graders import catalog, editions
from graders.editions import Edition


def names(folder: Folder | None) -> list[str]:
    """In the order of teaching, with an instructor's own after the lesson that it follows."""
    if folder is None:
        return list(catalog.LESSONS)
    paths = (folder.root / folder.directory.source_directory).glob("*/")
    found = [each for path in paths if (each := _declared(folder, path.name))]

    def place(each: Edition) -> tuple[int, bool, str]:
        is_own = not each.notebook.startswith(each.lesson)
        return catalog.LESSONS.index(each.lesson), is_own, each.notebook

    return [each.notebook for each in sorted(found, key=place)]


def named(folder: Folder | None, name: str) -> str:
    """The lesson that `name` stands for: its own name, or the path of one of its files."""
    return materials.lesson_named(name, names(folder))


def here(name: str) -> tuple[Folder, str]:
    folder = folders.here()
    return folder, named(folder, name)


def edition(folder: Folder | None, name: str) -> Edition | None:
    """What it grades. None for an assignment that does not use the course's checks."""
    if folder is None:
        return editions.latest(name)
    return agreeing.edition(source(folder, name)) if _declared(folder, name) else None


def source(folder: Folder, name: str) -> NotebookNode:
    """The instructor's notebook, as it is released."""
    notebook = as_written(folder, name)
    cells.stamp(notebook)
    return notebook


def as_written(folder: Folder, name: str) -> NotebookNode:
    try:
        notebook = nbformat.v4.reads(folder.source(name).read_text(encoding="utf-8-sig"))
        agreeing.agree(notebook)
    except (ValueError, AttributeError, TypeError) as error:
        raise CourseError(f"{folder.source(name)} is damaged.") from error
    except CourseError as error:
        raise CourseError(f"{folder.source(name)}: {error}.") from error
    return notebook


def _declared(folder: Folder, name: str) -> Edition | None:
    """One of ours counts even if it is damaged, so that a command says what is wrong with it."""
    if not folder.source(name).is_file():
        return None
    if name in catalog.LESSONS:
        return Edition(name, editions.LATEST, {})
    with suppress(CourseError):
        if (found := submission.read(folder.source(name)).edition).name == name:
            return found
    return None
