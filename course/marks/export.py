"""`course gradebook`: the class's marks as CSV, in our format or as an LMS imports them."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from nbgrader.api import Student
from sqlalchemy import select

from course.classroom.folder import Folder
from course.classroom.notes import Effect
from course.errors import CourseError
from course.intake import register
from course.marks import breakdown
from course.marks.records import Record, read, unmatched

Row = Sequence[str | float | None]

_COLUMNS = (
    "student_id",
    "last_name",
    "first_name",
    "lesson",
    "status",
    "score",
    "max_score",
    "note",
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_NAMED_AT_MOST = 10


@dataclass(frozen=True)
class Export:
    text: str
    warnings: list[str]


@dataclass(frozen=True)
class _Person:
    """A row of an LMS's gradebook. What the roster did not give is empty."""

    id: str
    last_name: str
    first_name: str
    canvas_id: str
    email: str
    login: str
    number: str
    section: str
    scores: list[float | None]


def export(folder: Folder, layout: str, by_exercise: bool = False) -> Export:
    if by_exercise and layout != "course":
        raise CourseError(
            f"--by-exercise is for the course's own format. {layout.title()} would take each "
            "column for an assignment, and count its points on top of the lesson's."
        )
    records = read(folder)
    warnings = [
        f"{lesson}: the work from {each.label} was given to nobody: {each.doubt}."
        for lesson in sorted({record.lesson for record in records})
        for each in unmatched(folder, lesson)
    ]
    if layout == "course":
        rows = [[getattr(record, column) for column in _COLUMNS] for record in records]
        added = breakdown.columns(folder, records) if by_exercise else {}
        for row, *parts in zip(rows, *added.values(), strict=True):
            row += parts
        advice = "There are no students yet. `course roster FILE` adds them."
        return Export(as_csv([[*_COLUMNS, *added], *rows]), warnings if records else [advice])
    # An empty column would erase whatever marks the LMS has for that lesson.
    maxima = {each.lesson: each.max_score for each in records if each.score is not None}
    if not maxima:
        raise CourseError("No work has a score yet. Run `course grade LESSON` first.")
    maxima = dict(sorted(maxima.items()))
    people = _people(folder, records, list(maxima))
    warnings += _unshown(records, list(maxima))
    table = {"canvas": _canvas, "moodle": _moodle}[layout](people, maxima, warnings.append)
    return Export(as_csv(table), warnings)


def as_csv(rows: Sequence[Row]) -> str:
    """Every cell is quoted, so that a spreadsheet that splits at semicolons finds no formula."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        is_formula = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
        return f"'{value}" if is_formula else value
    return f"{value:.6f}".rstrip("0").removesuffix(".")


def _people(folder: Folder, records: Sequence[Record], lessons: Sequence[str]) -> list[_Person]:
    details = register.details(folder)
    with folder.gradebook() as gradebook:
        found = gradebook.db.execute(select(Student.id, Student.lms_user_id, Student.email))
        stored = {student: (canvas_id or "", email or "") for student, canvas_id, email in found}
    scores = {(each.student_id, each.lesson): each.score for each in records}
    names = {each.student_id: (each.last_name or "", each.first_name or "") for each in records}
    return [
        _Person(
            student,
            *name,
            *stored.get(student, ("", "")),
            login=details.get(student, {}).get("login", ""),
            number=details.get(student, {}).get("number", ""),
            section=details.get(student, {}).get("section", ""),
            scores=[scores.get((student, lesson)) for lesson in lessons],
        )
        for student, name in names.items()
    ]


def _canvas(
    people: Sequence[_Person], maxima: dict[str, float], warn: Callable[[str], None]
) -> list[Row]:
    rows: list[Row] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *maxima],
        ["    Points Possible", "", "", "", "", *maxima.values()],
    ]
    unknown = [each.id for each in people if not (each.canvas_id or each.number or each.login)]
    for each in people:
        name = ", ".join(filter(None, (each.last_name, each.first_name))) or each.id
        login = each.id if each.id in unknown else each.login
        rows.append([name, each.canvas_id, each.number, login, each.section, *each.scores])
    if unknown:
        warn(
            f"The roster has no Canvas id for {_some(unknown)}. Canvas will try the student id as "
            "a login, and then the name. Give `course roster` a Canvas export to make sure."
        )
    return rows


def _moodle(
    people: Sequence[_Person], maxima: dict[str, float], warn: Callable[[str], None]
) -> list[Row]:
    columns = {
        "First name": [each.first_name for each in people],
        "Last name": [each.last_name for each in people],
        "Username": [each.login or each.id for each in people],
    }
    optional = {
        "ID number": [each.number for each in people],
        "Email address": [each.email for each in people],
    }
    # Moodle gives the marks of a row with an empty identifier to the student in the row above.
    for heading, values in optional.items():
        if all(values):
            columns[heading] = values
        elif any(values):
            without = [each.id for each, value in zip(people, values, strict=True) if not value]
            warn(f"The column {heading!r} is left out: the roster has none for {_some(without)}.")
    rows: list[Row] = [[*columns, *maxima]]
    for each, identity in zip(people, zip(*columns.values(), strict=True), strict=True):
        rows.append([*identity, *each.scores])
    return rows


def _unshown(records: Sequence[Record], exported: Sequence[str]) -> Iterator[str]:
    """What an LMS's one number a student cannot say. Students in the same case share a line."""
    cases: dict[tuple[str, str], list[str]] = {}
    for each in records:
        if each.status == "missing":
            is_told = each.lesson in exported or each.notes
            problems = [f"Missing, so left empty. {each.note}".strip()] if is_told else []
        elif each.status == "failed":
            problems = [f"Failed, so it has no score. {each.note}"]
        elif each.status == "review":
            problems = [f"For review, but exported with its score. {each.note}"]
        else:
            problems = [str(note) for note in each.notes if note.effect is not Effect.SETTLED]
        for problem in problems:
            cases.setdefault((each.lesson, problem), []).append(each.student_id)
    for (lesson, problem), students in sorted(cases.items()):
        yield f"{lesson} ({', '.join(students)}): {problem}"


def _some(ids: Sequence[str]) -> str:
    more = len(ids) - _NAMED_AT_MOST
    return ", ".join(ids[:_NAMED_AT_MOST]) + (f" and {more} more" if more > 0 else "")
