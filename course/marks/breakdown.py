"""The gradebook's extra columns: what each exercise and written question adds to a score."""

from collections.abc import Sequence
from typing import Any

from course.classroom.folder import Folder
from course.marks.records import Record, grades_of
from course.notebooks import graded


def columns(folder: Folder, records: Sequence[Record]) -> dict[str, list[float | None]]:
    """By heading, a value for each record. A lesson in which nobody has a score has no columns."""
    found = {"late_penalty": [None if each.score is None else each.penalty for each in records]}
    for lesson in sorted({each.lesson for each in records if each.score is not None}):
        with folder.gradebook() as gradebook:
            grades = grades_of(gradebook, lesson)
        own = [
            grades[each.student_id] if each.lesson == lesson and each.score is not None else {}
            for each in records
        ]
        # Practice is worth nothing, and is shown only if someone was given points for it.
        points = {
            name: grade.max_score
            for row in own
            for name, grade in row.items()
            if grade.max_score or grade.score
        }
        order = dict.fromkeys([*(cell.id for cell in graded.read(folder.source(lesson))), *points])
        for name in (each for each in order if each in points):
            short = str(name).removesuffix("-check")
            heading = f"{lesson}/{name if short in points else short} ({points[name]:g})"
            found[heading] = [_score(row.get(name)) for row in own]
    return found


def _score(grade: Any) -> float | None:
    """An answer that waits for its mark has not scored 0."""
    if grade is None or (grade.auto_score is grade.manual_score is None and not grade.score):
        return None
    return float(grade.score)
