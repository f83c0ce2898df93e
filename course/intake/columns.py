"""Finds the header row of a class list, and what each column holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from course.errors import CourseError
from course.intake.names import squeeze
from course.intake.tables import Table, readings

# Of two headings for one field, the earlier is used.
_HEADINGS = {
    "id": "student id, id, sid, user id, uid",
    "login": "sis login id, username, login, login id, netid, user, anmeldename, benutzername,"
    " nom d'utilisateur, nombre de usuario, логин, 用户名, ユーザ名",
    "number": "sis user id, id number, student number, student no, student id number, student #,"
    " org defined id, matriculation number, roll number, roll no, id-nummer, matrikelnummer,"
    " numéro d'identification, numéro étudiant, número de id, matrícula, matricola,"
    " индивидуальный номер, 学号, 學號, 学籍番号, idナンバー, 학번",
    "canvas_id": "lms user id, canvas id, canvas user id",
    "email": "email, email address, student email, mail, e-mail-adresse, adresse de courriel,"
    " courriel, adresse e-mail, dirección de correo, correo, correo electrónico,"
    " endereço de email, indirizzo email, e-mailadres, адрес электронной почты, 电子邮件地址,"
    " 邮箱, メールアドレス, 이메일",
    "first_name": "first name, given name, given names, forename, first, student first name,"
    " vorname, prénom, voornaam, imię, имя, 名",
    "last_name": "last name, surname, family name, last, student last name, nachname,"
    " nom de famille, apellidos, apellido, sobrenome, cognome, achternaam, nazwisko, фамилия, 姓",
    "name": "full name, student name, sortable name, name, student, vollständiger name,"
    " nom complet, nom, nombre completo, nombre, nome, naam, фио, 姓名, 氏名, 이름",
    "section": "section, sections",
    "participant": "identifier, identificador, identifiant",
    "status": "status",
    "time": "last modified (submission), last submission, datum der letzten abgabe, letzte abgabe",
    "role": "role/status, rolle/status",
}
FIELDS = tuple(_HEADINGS)
_IDENTIFYING = {"id", "login", "number", "canvas_id", "email", "participant"}
_TITLE_ROWS = 50
_GRADE_COLUMN = re.compile(r"\] *\|\d+$")  # Quiz [Total Pts: 10] |664617


def _key(heading: str) -> str:
    return squeeze(heading.replace("#", "no"))


_KEYS = {field: [_key(each) for each in text.split(",")] for field, text in _HEADINGS.items()}


@dataclass(frozen=True)
class Sheet:
    table: Table
    header: int
    """The index of the header row."""
    columns: dict[str, int]

    def values(self, row: list[str]) -> dict[str, str]:
        """The fields that this row fills."""
        return {key: row[at] for key, at in self.columns.items() if at < len(row) and row[at]}


def find_sheet(
    path: Path, chosen: Mapping[str, str], encoding: str | None = None, name: str | None = None
) -> Sheet:
    """The class list in a file. `chosen` gives the headings of fields that the user has named."""
    if unknown := set(chosen) - set(FIELDS):
        raise CourseError(f"There is no field {min(unknown)!r}. Use one of {', '.join(FIELDS)}.")
    tables = readings(path, encoding)
    if name is not None and not (tables := [each for each in tables if each.sheet == name]):
        raise CourseError(f"{path} has no sheet named {name!r}.")
    sheets = [sheet for table in tables if (sheet := with_header(table, chosen))]
    if not sheets:
        wanted = " and ".join(map(repr, chosen.values())) or "an id, username or email column"
        raise CourseError(
            f"{path} has no header row with {wanted}. Add one, such as"
            " id,first_name,last_name,email, or name the column with --column id=HEADING."
        )
    best = max(sheets, key=lambda sheet: len(sheet.columns))
    rivals = [sheet.table.sheet for sheet in sheets if len(sheet.columns) > 1 or sheet is best]
    if best.table.sheet is not None and len(rivals) > 1:
        listed = ", ".join(map(repr, rivals))
        raise CourseError(f"{path} has students on several sheets ({listed}). Use --sheet NAME.")
    if best.table.open_quote:
        row = len(best.table.rows) + 1
        raise CourseError(f"{path}, row {row}: a quotation mark is opened and never closed.")
    return best


def with_header(table: Table, chosen: Mapping[str, str]) -> Sheet | None:
    sheets = []
    for index, row in enumerate(table.rows[:_TITLE_ROWS]):
        columns = _columns(row, chosen)
        if _IDENTIFYING & set(columns) and set(chosen) <= set(columns):
            sheets.append(Sheet(table, index, columns))
    return max(sheets, key=lambda sheet: len(sheet.columns), default=None)


def _columns(row: list[str], chosen: Mapping[str, str]) -> dict[str, int]:
    keys = [_key(cell) for cell in row]
    columns = {}
    for field, known in _KEYS.items():
        if found := [keys.index(key) for key in known if key in keys]:
            columns[field] = found[0]
    canvas = {"sisloginid", "sisuserid"} & set(keys) or {"student", "section"} <= set(keys)
    if canvas and "id" in keys:
        columns["canvas_id"] = keys.index("id")
        columns.pop("id")
    # Blackboard goes by the username, and its Student ID is often empty.
    blackboard = {"lastaccess", "availability"} & set(keys) or any(map(_GRADE_COLUMN.search, row))
    if blackboard and {"username", "studentid"} <= set(keys):
        columns["number"] = columns.pop("id")
    # "First name (legal)": a remark after a heading counts only where nothing better is found.
    for at, cell in enumerate(row):
        for field in ("first_name", "last_name", "email"):
            if _key(re.sub(r"\(.*\)", "", cell)) in _KEYS[field]:
                columns.setdefault(field, at)
    for field, heading in chosen.items():
        columns.pop(field, None)
        if _key(heading) in keys:
            columns[field] = keys.index(_key(heading))
    return columns
