"""Where each student stands in each lesson: the gradebook, and all that casts doubt on it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from nbgrader import api

from course import materials
from course.classroom import ledger, notes, receipt, state
from course.classroom.folder import Folder, file_digest
from course.classroom.notes import Effect, Note
from course.classroom.state import State
from course.errors import CourseError
from course.grading import manual
from course.grading.lesson import checks_digest
from course.marks import by_nbgrader, lateness
from course.notebooks import cells


@dataclass(frozen=True)
class Exercise:
    id: str
    score: float
    max_score: float
    cause: str | None


@dataclass(frozen=True)
class Record:
    """Work that has no grade as it now stands has no score, and a note says why."""

    student_id: str
    last_name: str
    first_name: str
    lesson: str
    max_score: float
    handed_in: bool = False
    score: float | None = None
    penalty: float = 0
    notes: tuple[Note, ...] = ()
    exercises: tuple[Exercise, ...] = ()

    @property
    def status(self) -> Literal["graded", "review", "failed", "missing"]:
        if self.score is None:
            return "failed" if self.handed_in else "missing"
        return "review" if self.having(Effect.REVIEW) else "graded"

    @property
    def note(self) -> str:
        return " ".join(map(str, self.notes))

    def having(self, effect: Effect) -> list[Note]:
        return [note for note in self.notes if note.effect is effect]

    def has(self, *kinds: type[Note]) -> bool:
        return any(isinstance(note, kinds) for note in self.notes)


def read(folder: Folder, lesson: str | None = None) -> list[Record]:
    """One record for each lesson and each student who is on the roster or has handed work in.

    A project is optional, so one that nobody has handed in is left out, unless it is asked for.
    """
    found = []
    with folder.gradebook() as gradebook:
        query = gradebook.db.query
        totals = {
            row.name: row.max_score for row in query(api.Assignment.name, api.Assignment.max_score)
        }
        if lesson is not None and lesson not in totals:
            raise CourseError(f"The gradebook has no assignment {lesson!r}.")
        names = {student: ("", "") for each in totals for student in folder.students(each)}
        for student in query(api.Student.id, api.Student.last_name, api.Student.first_name):
            names[student.id] = student.last_name or "", student.first_name or ""
        late = lateness.read(folder, gradebook, lesson)
        for each in [lesson] if lesson else totals:
            reader = _Reader(folder, gradebook, each)
            records = [
                reader.record(Record(name, *parts, each, totals[each]), late.get((name, each)))
                for name, parts in names.items()
            ]
            is_begun = reader.ledger.unmatched or any(r.handed_in or r.notes for r in records)
            if lesson or is_begun or not materials.is_project(each):
                found += records
    return sorted(found, key=lambda record: (record.student_id, record.lesson))


def unmatched(folder: Folder, lesson: str) -> list[ledger.Unmatched]:
    """The work that was given to nobody, and so is in no record's score."""
    return list(ledger.load(folder, lesson).unmatched.values())


class _Reader:
    def __init__(self, folder: Folder, gradebook: api.Gradebook, lesson: str) -> None:
        self.folder, self.gradebook, self.lesson = folder, gradebook, lesson
        self.grades, self.ledger = grades_of(gradebook, lesson), ledger.load(folder, lesson)

    @cached_property
    def checks(self) -> str:
        return checks_digest(self.folder, self.gradebook, self.lesson)

    def record(self, blank: Record, late: lateness.Lateness | None) -> Record:
        student = blank.student_id
        place, noted = self.folder.submitted(student, self.lesson), self.ledger.notes_for(student)
        work = self.folder.work_digest(student, self.lesson)
        if place.is_dir():
            came = receipt.read(place)
            record = self._graded(replace(blank, handed_in=True), work, late or lateness.Lateness())
            noted += [*(came.notes if came else ()), *record.notes]
        else:
            record = blank
            noted += [notes.FolderGone()] * (student in self.grades)
        accepted = self.ledger.accepted_for(student, work)
        noted = [note for note in dict.fromkeys(noted) if note not in accepted]
        was_refused = any(isinstance(note, notes.Refused | notes.WrongLesson) for note in noted)
        return replace(record, handed_in=record.handed_in or was_refused, notes=tuple(noted))

    def _graded(self, blank: Record, work: str, late: lateness.Lateness) -> Record:
        grades = self.grades.get(blank.student_id, {})
        saved = self._state(blank.student_id, work, grades)
        if saved.failure or not grades:
            return replace(blank, notes=(saved.failure or notes.NotGraded(self.lesson),))

        is_flagged = any(grade.flagged for grade in grades.values())
        noted: list[Note] = [*saved.noted(notes.Tampering)] * is_flagged
        noted += [
            n for n in saved.notes if not isinstance(n, notes.Tampering | notes.MarkToConfirm)
        ]
        noted += filter(None, [late.note])
        if any(each.auto_score is each.manual_score is None for each in grades.values()):
            noted.append(notes.Unmarked())
        unsaved = {name for name, grade in grades.items() if grade.needs_manual_grade}
        noted += [note for note in saved.noted(notes.MarkToConfirm) if note.cell in unsaved]
        total = round(max(0.0, sum(grade.score for grade in grades.values()) - late.penalty), 6)
        noted += _out_of_range(grades, total, blank.max_score)
        if saved.checks not in ("", self.checks):
            noted.append(notes.ChecksChanged(self.lesson))
        exercises = [
            Exercise(piece_id, grade.score, grade.max_score, cause)
            for piece_id, cause in saved.causes.items()
            if (grade := grades.get(cells.check_id(piece_id)))
        ]
        return replace(
            blank, score=total, penalty=late.penalty, notes=tuple(noted), exercises=tuple(exercises)
        )

    def _state(self, student: str, work: str, grades: dict[str, Any]) -> State:
        """The state of the grades that the gradebook now holds, whoever put them there."""
        saved = state.load(self.folder, student, self.lesson)
        present = file_digest(self.folder.autograded(student, self.lesson))
        if saved and saved.work and present == saved.notebook:
            return saved if saved.work == work else State(failure=notes.WorkChanged(self.lesson))
        if not present or (saved and not saved.work):
            return State(failure=notes.NotGraded(self.lesson))
        marked = list(filter(manual.is_marked, grades.values()))
        return by_nbgrader.state_of(self.folder, student, self.lesson, marked, saved or State())


def _out_of_range(grades: dict[str, Any], total: float, most: float) -> list[Note]:
    """Extra credit is meant to pass a cell's points, but not unannounced to pass the total."""
    found: list[Note] = [
        notes.OutOfRange(name, grade.manual_score, grade.max_score)
        for name, grade in grades.items()
        if not 0 <= (grade.manual_score or 0) <= grade.max_score
    ]
    return found + [notes.OutOfRange("the lesson", total, most)] * (total > round(most, 6))


def grades_of(gradebook: api.Gradebook, lesson: str) -> dict[str, dict[str, Any]]:
    """One query for the class: nbgrader's objects would make dozens for each student."""
    grade, whole = api.Grade, api.SubmittedAssignment
    rows = (
        gradebook.db.query(whole.student_id)
        .join(whole.assignment)
        .join(whole.notebooks)
        .join(api.SubmittedNotebook.grades)
        .join(grade.cell)
        .filter(api.Assignment.name == lesson)
        .add_columns(api.BaseCell.name, api.SubmittedNotebook.flagged, grade.needs_manual_grade)
        .add_columns(grade.score, grade.max_score, grade.auto_score, grade.manual_score)
        .add_columns(grade.extra_credit)
    )
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in rows:
        found[row.student_id][row.name] = row
    return dict(found)
