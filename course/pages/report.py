"""`course report`: the whole class on one page."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from course.errors import CourseError
from course.grading import records
from course.grading.folder import Folder
from course.grading.records import Record
from course.pages import feedback
from course.pages.rendering import render, save
from course.pages.summary import summarise

_OURS = b'<meta name="generator" content="autograd-course">'


def write(root: Path) -> Path:
    path = root / "report.html"
    if path.exists() and _OURS not in path.read_bytes():
        raise CourseError(f"{path} exists, and is not a class report. Move it, and try again.")
    everyone = records.read(root)
    # The report links to the students' pages, which must not show other scores than it does.
    for lesson in {each.lesson for each in everyone if each.status != "missing"}:
        feedback.write(root, lesson, everyone)
    save(path, page(root, everyone))
    return path


def page(root: Path, everyone: Sequence[Record]) -> bytes:
    folder = Folder(root)
    lessons = [
        summarise(folder, lesson, [each for each in everyone if each.lesson == lesson])
        for lesson in sorted({each.lesson for each in everyone})
    ]

    def link_to(record: Record) -> str | None:
        path = feedback.page_of(folder, record)
        return Path(os.path.relpath(path, folder.root)).as_posix() if path.is_file() else None

    return render(
        "report.html",
        course=root.resolve().name,
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        students=len({each.student_id for each in everyone}),
        started=[each for each in lessons if each.handed_in],
        not_started=[each.lesson for each in lessons if not each.handed_in],
        link_to=link_to,
    )
