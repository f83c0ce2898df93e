"""Which of the files that a student handed in is the lesson's notebook."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from course import submission
from course.errors import CourseError
from course.intake import files
from course.intake.deliveries import Upload
from course.intake.limits import NOTEBOOKS_FROM_ONE_STUDENT

# What Canvas or a browser adds to a name that is taken: -1 or (1).
_COPY_MARK = re.compile(r"(?:-|[ _+]?\()(\d{1,3})\)?$")


def choose(uploads: list[Upload], lesson: str) -> tuple[Upload, int]:
    """The notebook to grade, and how many there were. A CourseError says why there is none."""
    notebooks = [each for each in uploads if each.is_notebook] or _zipped(uploads)
    if not notebooks:
        raise CourseError(f"there is no notebook, only {_listed(uploads)}.")
    if len(notebooks) == 1:
        return notebooks[0], 1
    if len(notebooks) > NOTEBOOKS_FROM_ONE_STUDENT:
        raise CourseError(f"there are over {NOTEBOOKS_FROM_ONE_STUDENT} notebooks.")
    lessons = {each: _lesson_in(each) for each in notebooks}
    # A damaged notebook stays in the running: an older one must not be graded in its place.
    possible = [each for each in notebooks if lessons[each] in (lesson, None)] or notebooks
    names = {_base(each)[0] for each in possible if lessons[each] == lesson or lesson in each.stem}
    fitting = [each for each in possible if _base(each)[0] in names] or possible
    if len({_base(each)[0] for each in fitting}) == 1 or all(each.number for each in fitting):
        newest = max(map(_age, fitting))
        fitting = [each for each in fitting if _age(each) == newest]
    if any(each.file.read() != fitting[0].file.read() for each in fitting[1:]):
        raise CourseError(
            f"it could be {_listed(fitting, ' or ')}. Choose with --assign FILE=STUDENT."
        )
    return max(fitting, key=_age), len(notebooks)


def _zipped(uploads: list[Upload]) -> list[Upload]:
    archives = [each for each in uploads if each.original.lower().endswith(".zip")]
    unpacked = (
        replace(archive, file=file, original=file.name)
        for archive in archives[:NOTEBOOKS_FROM_ONE_STUDENT]
        for file in files.inside(archive.file)
        if not file.refusal
    )
    return [each for each in unpacked if each.is_notebook]


def _base(upload: Upload) -> tuple[str, list[int]]:
    """The name without its copy marks, and their numbers."""
    stem, copies = upload.stem.lower(), []
    while mark := _COPY_MARK.search(stem):
        stem = stem[: mark.start()]
        copies.append(int(mark[1]))
    return stem, copies[::-1]


def _age(upload: Upload) -> tuple[int, list[int]]:
    return upload.number or 0, _base(upload)[1]


def _lesson_in(upload: Upload) -> str | None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "notebook.ipynb")
        try:
            path.write_bytes(upload.file.read())
            return submission.read(path).lesson
        except CourseError:
            return None


def _listed(uploads: Iterable[Upload], joint: str = ", ") -> str:
    names = [f'"{each.file.name}"' for each in uploads]
    return joint.join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "") or "nothing"
