"""Reads the students of a class list, and refuses the list if any row is at fault."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from course.errors import CourseError
from course.intake.columns import Sheet, find_sheet
from course.intake.names import id_fault, names_in, split_name, squeeze

_ID_FROM = ("id", "login", "number", "canvas_id", "email")
_NOTHING = {"-", "n/a", "#n/a", "\u2013", "\u2014"}
_SUMS = {"total", "totals", "grandtotal", "subtotal", "sum", "count", "average", "pointspossible"}
_PARTICIPANT = re.compile(r"(?:Participant[e]?|Teilnehmer/in|Deelnemer) ?(\d+)", re.IGNORECASE)
_PROSE = re.compile(r"^#|: |^\d+ (students|rows|records)$|\w \w.* \d+[-/.]\d+[-/.]\d+")
_NOT_ENROLLED = re.compile("admin|tutor|waiting|warteliste", re.IGNORECASE)
_FAULTS_SHOWN = 10


@dataclass
class Roster:
    students: list[dict[str, str]] = field(default_factory=list)
    """Each has an `id`, and whichever other fields of `columns.FIELDS` its row fills."""
    notes: list[str] = field(default_factory=list)


class _RowError(Exception):
    pass


def read(
    path: Path,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet_name: str | None = None,
) -> Roster:
    sheet = find_sheet(path, columns or {}, encoding, sheet_name)
    roster, faults = Roster(), []
    seen: dict[tuple[str, str], tuple[int, dict[str, str]]] = {}
    for number, row in enumerate(sheet.table.rows[sheet.header + 1 :], sheet.header + 2):
        values = sheet.values(row)
        if not any(map(squeeze, row)) or _is_heading(row, values, sheet):
            continue
        if _is_remark(row, values, sheet):
            roster.notes.append(f"Row {number} is not a student: {next(filter(None, row))!r}.")
            continue
        try:
            _check_shape(row, values, sheet)
            student = _student(values, sheet)
            if _is_new(student, number, seen):
                roster.students.append(student)
        except _RowError as fault:
            faults.append(f"row {number}: {fault}")
    if faults:
        more = f"; and {len(faults) - _FAULTS_SHOWN} more" if faults[_FAULTS_SHOWN:] else ""
        raise CourseError(
            f"{path}, {'; '.join(faults[:_FAULTS_SHOWN])}{more}. Nothing was imported."
        )
    if not roster.students:
        raise CourseError(f"{path} has a header row, but no students under it.")
    if guessed := sheet.table.guessed_encoding:
        texts = (text for student in roster.students for text in student.values())
        if example := next((text for text in texts if not text.isascii()), None):
            roster.notes.append(
                f"The file is not Unicode, and was read as {guessed}. If {example!r} looks wrong,"
                " save it as xlsx or CSV UTF-8, or give --encoding, and import it again."
            )
    return roster


def _is_heading(row: list[str], values: dict[str, str], sheet: Sheet) -> bool:
    """The header again, as where two lists were joined, or Canvas's rows under its header."""
    if values == sheet.values(sheet.table.rows[sheet.header]):
        return True
    if "canvas_id" not in sheet.columns or values.keys() & _ID_FROM:
        return False
    return not values or "pointspossible" in map(squeeze, values.values())


def _is_remark(row: list[str], values: dict[str, str], sheet: Sheet) -> bool:
    """A total, a comment or dated footer, an LMS's test student, or ILIAS's staff."""
    first, *rest = filter(None, row)
    if squeeze(re.sub(r"\d", "", first)) in _SUMS and not any(map(str.isalpha, "".join(rest))):
        return True
    if not rest and _PROSE.search(first):
        return True
    if values.get("login", "").endswith("_previewuser"):
        return True
    if _NOT_ENROLLED.search(values.get("role", "")):
        return True
    name = values.get("name") or values.get("last_name", "") + values.get("first_name", "")
    is_test = squeeze(name) in ("studenttest", "teststudent")
    return is_test and "canvas_id" in values and "number" not in values


def _check_shape(row: list[str], values: dict[str, str], sheet: Sheet) -> None:
    header = sheet.table.rows[sheet.header]
    if sheet.table.sheet is not None:
        return
    if any(row[len(header) :]):
        raise _RowError("it has more cells than the header (put quotes round a name with a comma)")
    if any(len(text.splitlines()) > 1 and text.count(",") > 1 for text in values.values()):
        raise _RowError("a quotation mark is not closed on its line")


def _student(values: dict[str, str], sheet: Sheet) -> dict[str, str]:
    student = {
        key: " ".join(text.split()) for key, text in values.items() if text.lower() not in _NOTHING
    }
    # Moodle's participant number belongs to one assignment, so it is never a student's id.
    for key in ("participant", "id"):
        if found := _PARTICIPANT.fullmatch(student.get(key, "")):
            del student[key]
            student["participant"] = found[1]
            break
        if key == "participant" and key in student:
            student.setdefault("id", student.pop(key))
    for key in student.keys() & {"id", "login", "number", "canvas_id"}:
        # Brightspace writes #007, so that a spreadsheet keeps it as text.
        if text := student.pop(key).removeprefix("#").strip():
            student[key] = _whole(text)
    if "email" in student:
        student["email"] = student["email"].removeprefix("mailto:")
        if "@" not in student["email"]:
            raise _RowError(f"{student['email']!r} is not an email address")
    elif "@" in student.get("login", ""):
        student["email"] = student["login"]
    needs_own_id = "id" in sheet.columns and "participant" not in student
    sources = ("id",) if needs_own_id else _ID_FROM
    if not (student_id := next((student[key] for key in sources if key in student), None)):
        raise _RowError("it has no id" if needs_own_id else "it has no id, username or email")
    if fault := id_fault(student_id):
        raise _RowError(f"the id {student_id!r} {fault}")
    if " " in student_id and len(values) == 1 and len(sheet.columns) > 1:
        raise _RowError(f"{student_id!r} does not look like a student")
    _fill_names(student, sheet)
    return student | {"id": student_id}


def _whole(number: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", number, re.IGNORECASE):
        raise _RowError(f"a spreadsheet has rounded the id to {number} (format the column as text)")
    return re.sub(r"^(\d+)[.,]00?$", r"\1", number)


def _fill_names(student: dict[str, str], sheet: Sheet) -> None:
    name = student.pop("name", "")
    parts = [part for part in ("first_name", "last_name") if part in sheet.columns]
    if len(parts) == 1:
        # Beside "Vorname", "Name" is the last name; beside "Apellidos", "Nombre" is the first.
        other = "last_name" if parts == ["first_name"] else "first_name"
        given = re.escape(student.get(parts[0], ""))
        student[other] = re.sub(rf"^{given},? |,? {given}$", "", name)
    elif not student.keys() & {"first_name", "last_name"}:
        student["first_name"], student["last_name"] = split_name(name)
    for part in ("first_name", "last_name"):
        if student.get(part) == "":
            del student[part]


def _is_new(
    student: dict[str, str], number: int, seen: dict[tuple[str, str], tuple[int, dict[str, str]]]
) -> bool:
    """False for a row that repeats a student, as one in two sections does."""
    keys = [(key, student[key].casefold()) for key in ("id", "canvas_id") if key in student]
    for key in filter(seen.__contains__, keys):
        earlier_number, earlier = seen[key]
        names = names_in(earlier), names_in(student)
        shared = earlier.keys() & student.keys() & {*_ID_FROM}
        if (all(names) and not names[0] & names[1]) or any(
            earlier[each].casefold() != student[each].casefold() for each in shared
        ):
            raise _RowError(f"{student[key[0]]!r} is also the id of row {earlier_number}")
        earlier.update(student | earlier)
        return False
    seen.update(dict.fromkeys(keys, (number, student)))
    return True
