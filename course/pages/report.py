"""`course report`: the whole class on one page."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from course.classroom.folder import REPORT, Folder
from course.marks import records
from course.marks.records import Record
from course.pages import feedback
from course.pages.rendering import refuse_if_foreign, render, save
from course.pages.summary import summarise


def write(folder: Folder) -> Path:
    path = folder.root / REPORT
    refuse_if_foreign(path, "a class report")
    everyone = records.read(folder)
    # The report links to the students' pages, which must not show other scores than it does.
    for lesson in {each.lesson for each in everyone if each.status != "missing"}:
        feedback.write(folder, lesson, everyone)
    save(path, page(folder, everyone))
    return path


def page(folder: Folder, everyone: Sequence[Record]) -> bytes:
    lessons = [
        summarise(folder, lesson, [each for each in everyone if each.lesson == lesson])
        for lesson in sorted({each.lesson for each in everyone})
    ]

    def link_to(record: Record) -> str | None:
        path = folder.feedback(record.student_id, record.lesson)
        return Path(os.path.relpath(path, folder.root)).as_posix() if path.is_file() else None

    return render(
        "report.html",
        course=folder.root.name,
        written=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        students=len({each.student_id for each in everyone}),
        started=[each for each in lessons if each.handed_in or each.unmatched],
        not_started=[each.lesson for each in lessons if not (each.handed_in or each.unmatched)],
        link_to=link_to,
    )
