"""The class's students: nbgrader's table, and beside it what that table has no column for."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from nbgrader.api import Gradebook, Student

from course.classroom.folder import ROSTER, Folder
from course.errors import CourseError
from course.intake.names import names_in, spellings

_FORMAT = 1
_COLUMNS = {"email": "email", "canvas_id": "lms_user_id"}
_DETAILS = ("login", "number", "section")


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    """The name that each of these students had before."""
    absent: list[str] = field(default_factory=list)
    kept_ids: dict[str, str] = field(default_factory=dict)
    """The ids in the list that stand for a student who is here under another."""


def details(folder: Folder) -> dict[str, dict[str, str]]:
    """Each student's `login`, `number` and `section` in the LMS, where a roster gave them."""
    return _load(folder)["students"]


def _load(folder: Folder) -> dict:
    path = folder.root / ROSTER
    if not path.exists():
        return {"format": _FORMAT, "students": {}, "senders": {}}
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > _FORMAT:
            raise CourseError(f"{path} was written by a newer version of the course.")
        return stored | {"students": dict(stored["students"]), "senders": dict(stored["senders"])}
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Delete it and import the roster again.") from error


class Register:
    def __init__(self, folder: Folder, gradebook: Gradebook, stored: dict) -> None:
        self._folder, self._gradebook = folder, gradebook
        self.students: dict[str, Student] = {each.id: each for each in gradebook.students}
        self.details: dict[str, dict[str, str]] = stored["students"]
        self.senders: dict[str, str] = stored["senders"]
        """Whose work a sender's is, as was said for all lessons, or under `LESSON/` for one."""

    def add(self, student_id: str) -> Student:
        # Gradebook.add_student commits each row, and a roster goes in whole or not at all.
        self.students[student_id] = Student(id=student_id)
        self._gradebook.db.add(self.students[student_id])
        return self.students[student_id]

    def names(self, student_id: str) -> set[str]:
        student = self.students[student_id]
        return spellings(student.first_name, student.last_name)

    def handles(self, student_id: str) -> set[str]:
        """The ids, logins and addresses by which the student is known."""
        known = self.details.get(student_id, {})
        texts = student_id, self.students[student_id].email, known.get("login"), known.get("number")
        return {text.casefold() for text in texts if text}

    def contradicts(self, student_id: str, row: dict[str, str]) -> bool:
        """Whether the row has another address, login or number than the student has."""
        return False in self._agreement(student_id, row)

    def give_canvas_id(self, student_id: str, canvas_id: str) -> None:
        if self.students[student_id].lms_user_id != canvas_id:
            for student in self.students.values():
                if student.lms_user_id == canvas_id:
                    student.lms_user_id = None
            self.students[student_id].lms_user_id = canvas_id

    def update(self, rows: list[dict[str, str]]) -> Changes:
        """Add the new students and update the others. An empty cell erases nothing."""
        changes = Changes()
        owners = self.recognise(rows)
        self._refuse_handovers(rows, owners)
        changes.absent = sorted(self.students.keys() - owners.values())
        canvas_owners = {each.lms_user_id: each for each in self.students.values()}
        for row in rows:
            student_id = owners.get(row["id"], row["id"])
            is_new = student_id not in self.students
            student = self.add(student_id) if is_new else self.students[student_id]
            before = self._state(student)
            holder = canvas_owners.get(row.get("canvas_id", ""))
            if holder is not None and holder.lms_user_id == row["canvas_id"]:
                holder.lms_user_id = None
            names, name = self.names(student_id), self._name(student_id)
            self._fill(student, row)
            if names and not names & self.names(student_id):
                changes.renamed[student_id] = name
            if is_new:
                changes.added.append(student_id)
            elif self._state(student) != before:
                changes.updated.append(student_id)
            if student_id != row["id"]:
                changes.kept_ids[row["id"]] = student_id
        return changes

    def recognise(self, rows: list[dict[str, str]]) -> dict[str, str]:
        """The student that each row's id stands for, where there is one already."""
        by_id = {student_id.casefold(): student_id for student_id in self.students}
        owners = {
            row["id"]: row["id"] if row["id"] in self.students else by_id[row["id"].casefold()]
            for row in rows
            if row["id"].casefold() in by_id
        }
        index = defaultdict(set)
        for student_id in self.students.keys() - owners.values():
            for handle in self.handles(student_id):
                index[handle.lstrip("#0")].add(student_id)
            index[f"canvas:{self.students[student_id].lms_user_id}"].add(student_id)
        claims = defaultdict(list)
        for row in (row for row in rows if row["id"] not in owners):
            names = names_in(row)
            found = set(index[f"canvas:{row.get('canvas_id', '')}"])
            for key in row.keys() & {"id", "login", "number", "email"}:
                for student_id in index[row[key].casefold().lstrip("0")]:
                    known, handle = self.names(student_id), row[key].casefold()
                    # 7 is 007 or #7 only under the same name, and an address may be a shared one.
                    is_exact = handle in self.handles(student_id)
                    is_own_address = "@" in handle and handle in (
                        student_id.casefold(),
                        row["id"].casefold(),
                    )
                    if names & known or is_own_address or (is_exact and not (names and known)):
                        found.add(student_id)
            if len(found) > 1:
                raise CourseError(
                    f"{row['id']!r} could be {' or '.join(map(repr, sorted(found)))}. Give the row"
                    " one of those ids. Nothing was imported."
                )
            for student_id in found:
                claims[student_id].append(row["id"])
        return owners | {ids[0]: owner for owner, ids in claims.items() if len(ids) == 1}

    def _agreement(self, student_id: str, row: dict[str, str]) -> set[bool]:
        """For each identifier that both have, but for the row's own id, whether it is the same."""
        student = self.students[student_id]
        known = self.details.get(student_id, {}) | {
            k: getattr(student, v) for k, v in _COLUMNS.items()
        }
        return {
            known[key].casefold() == row[key].casefold()
            for key in row.keys() & {"email", "login", "number", "canvas_id"}
            if known.get(key)
            and not row[key].casefold() == row["id"].casefold() == student_id.casefold()
        }

    def _refuse_handovers(self, rows: list[dict[str, str]], owners: dict[str, str]) -> None:
        """Work and grades hang on the id, so an id that has them never passes to someone else."""
        bearers = defaultdict(set)
        for student_id in self.students:
            for mark in self.names(student_id) | self.handles(student_id):
                bearers[mark].add(student_id)
        listed = {name for row in rows for name in names_in(row)}
        for row in (row for row in rows if row["id"] in owners):
            own = owners[row["id"]]
            names, agreement = self.names(own), self._agreement(own, row)
            is_renamed = bool(names and names_in(row)) and not names & names_in(row)
            if agreement == {True} or not (is_renamed or False in agreement):
                continue
            marks = {row.get("email", "").casefold(), *(names_in(row) if is_renamed else ())}
            others = sorted(set().union(*(bearers[mark] for mark in marks)) - {own})
            is_someone_else = others or (is_renamed and (False in agreement or names & listed))
            if (
                is_someone_else
                and True not in agreement
                and any(map(self._has_work, [own, *others]))
            ):
                given = " ".join(filter(None, map(row.get, ("first_name", "last_name", "email"))))
                raise CourseError(
                    f"The id {own!r} is that of {self._name(own)}, and this list gives it to "
                    f"{given}. Work and grades go by the id, so each student must keep theirs. If "
                    "it is the same person, first change their name or address in Formgrader's "
                    "Manage Students. Nothing was imported."
                )

    def _has_work(self, student_id: str) -> bool:
        submitted = self._folder.root / self._folder.directory.submitted_directory / student_id
        return any(submitted.glob("[!.]*")) or bool(self.students[student_id].submissions)

    def _name(self, student_id: str) -> str:
        student = self.students[student_id]
        name = " ".join(filter(None, (student.first_name, student.last_name)))
        return name or student.email or student_id

    def _fill(self, student: Student, row: dict[str, str]) -> None:
        for key in row.keys() & _COLUMNS:
            setattr(student, _COLUMNS[key], row[key])
        name = " ".join(filter(None, (row.get("first_name"), row.get("last_name"))))
        if name != " ".join(filter(None, (student.first_name, student.last_name))):
            for key in row.keys() & {"first_name", "last_name"}:
                setattr(student, key, row[key])
        known = self.details.setdefault(student.id, {})
        known.update({key: row[key] for key in _DETAILS if key in row})
        if "participant" in row:
            self.senders[f"moodle:{row['participant']}"] = student.id

    def _state(self, student: Student) -> tuple:
        known = dict(self.details.get(student.id, {}))
        return student.first_name, student.last_name, student.email, student.lms_user_id, known


@contextmanager
def opened(folder: Folder) -> Iterator[Register]:
    """The register, saved in one transaction if the block ends without an error."""
    stored, draft = _load(folder), folder.root / f".{ROSTER}.new"
    try:
        with folder.gradebook() as gradebook:
            yield Register(folder, gradebook, stored)
            draft.write_text(json.dumps(stored, indent=1, ensure_ascii=False), encoding="utf-8")
            gradebook.db.commit()
            draft.replace(folder.root / ROSTER)
    finally:
        draft.unlink(missing_ok=True)
