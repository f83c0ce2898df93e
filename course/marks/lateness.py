"""How late each submission is, and what that costs, by `late.toml` and the scores as they are."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Any

from dateutil import tz
from nbgrader.api import Assignment, Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import select
from sqlalchemy.orm import load_only

from course.classroom import notes, policy, receipt, times
from course.classroom.folder import Folder
from course.classroom.notes import Note
from course.grading.store import nbgraders_time
from course.marks.overrides import Overrides

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Lateness:
    """`days` counts each day begun, and is None if the due date or the time is unknown."""

    days: int | None = None
    percent_per_day: float | None = None
    penalty: float = 0
    note: Note | None = None


def read(
    folder: Folder, gradebook: Gradebook, lesson: str | None = None, student: str | None = None
) -> dict[tuple[str, str], Lateness]:
    """For each submission in the gradebook, by (student id, lesson). Nothing is written."""
    return _Reckoning(folder, gradebook, lesson, student).found


def store(
    folder: Folder, gradebook: Gradebook, lesson: str | None = None, student: str | None = None
) -> dict[tuple[str, str], Lateness]:
    """The same, and the dates and penalties go into the gradebook, for nbgrader's own tools."""
    reckoning = _Reckoning(folder, gradebook, lesson, student)
    for row, column, value in reckoning.changes:
        setattr(row, column, value)
    # In this order, a kill between any two steps leaves every change undoable.
    reckoning.overrides.save(keep_released=True)
    gradebook.db.commit()
    reckoning.overrides.save(keep_released=False)
    return reckoning.found


def penalty(score: float, days: int, percent_per_day: float) -> float:
    percent = min(100, days * percent_per_day)
    return max(0, score if percent == 100 else min(score, round(score * percent / 100, 2)))


class _Reckoning:
    def __init__(
        self, folder: Folder, gradebook: Gradebook, lesson: str | None, student: str | None
    ) -> None:
        self.folder, self.gradebook, self.only_student = folder, gradebook, student
        self.found: dict[tuple[str, str], Lateness] = {}
        self.changes: list[tuple[Any, str, Any]] = []
        """What the gradebook would have to hold to agree."""
        assignments = gradebook.db.scalars(
            select(Assignment).options(load_only(Assignment.name, Assignment.duedate))
        ).all()
        # With no roster, nbgrader learns of a student only when it reaches their folder.
        students = {name for each in assignments for name in folder.students(each.name)}
        students.update(gradebook.db.scalars(select(Student.id)))
        self.policy = policy.read(folder.root, [each.name for each in assignments], students)
        self.overrides = Overrides(folder.root)
        for assignment in assignments:
            if lesson in (None, assignment.name):
                self._lesson(assignment)

    def _lesson(self, assignment: Assignment) -> None:
        lesson, percent, overrides = assignment.name, self.policy.percent_per_day, self.overrides
        due = overrides.settle(f"{lesson}/due", assignment.duedate, self.policy.due.get(lesson))
        self.changes.append((assignment, "duedate", due))
        extensions = self._extensions(lesson, due)
        if percent is not None:
            overrides.claim(f"{lesson}/penalties")
        # Penalties that came from another plug-in, or from a person, are not ours to clear.
        owns_penalties = percent is not None or (
            self.only_student is None and overrides.release(f"{lesson}/penalties")
        )
        for submission, notebooks in self._submissions(assignment).items():
            student, key = submission.student_id, f"{lesson}/{submission.student_id}"
            extension = overrides.settle(
                f"{key}/extension", submission.extension, extensions.get(student)
            )
            overrides.release(f"{key}/time")  # Format 1 put a time from [handed_in] there.
            place = self.folder.submitted(student, lesson)
            self.changes.append((submission, "extension", extension))
            if place.is_dir():
                self.changes.append((submission, "timestamp", nbgraders_time(place)))
            days, doubt = self._delay(student, lesson, due, extension)
            costs = [notebook.late_submission_penalty or 0 for notebook in notebooks]
            if owns_penalties:
                costs = [penalty(each.score, days or 0, percent or 0) for each in notebooks]
                for notebook, cost in zip(notebooks, costs, strict=True):
                    self.changes.append((notebook, "late_submission_penalty", cost or None))
            share = min(100, days * percent) if days and percent else None
            late = notes.Late(days, sum(costs), share) if days or any(costs) else None
            self.found[student, lesson] = Lateness(days, percent, sum(costs), doubt or late)

    def _delay(
        self, student: str, lesson: str, due: datetime | None, extension: timedelta | None
    ) -> tuple[int | None, Note | None]:
        """The days by which it is late, and whatever leaves that in doubt."""
        place, would_cost = self.folder.submitted(student, lesson), self.policy.percent_per_day
        time = given = self.policy.handed_in.get((student, lesson))
        if not given and (text := receipt.timestamp(place)):
            try:
                time = times.read(text, likely=self._zones())
            except ValueError:
                if due:
                    return None, notes.UnclearTime(text[:60])
        days = None
        if due and time:
            days = max(0, math.ceil((time - due - (extension or timedelta())) / _DAY))
        came = receipt.read(place)
        if came and came.late and not (days is not None and (days or extension or given)):
            if not would_cost:
                return days, notes.MarkedLate()
            if not due:
                return days, notes.LateWithoutDueDate()
            return days, notes.LateWithoutTime() if days is None else notes.LateBeforeDue()
        # Only Canvas marks every late file, so only there does no mark mean on time.
        is_vouched_for = came and came.sender.startswith("canvas:")
        return (
            days,
            notes.NoTime() if due and would_cost and not time and not is_vouched_for else None,
        )

    def _zones(self) -> list[tzinfo]:
        exchange = tz.gettz(self.folder.config.Exchange.get("timezone", "UTC"))
        return [zone for zone in (self.policy.zone, exchange) if zone]

    def _extensions(self, lesson: str, due: datetime | None) -> dict[str, timedelta]:
        found = {}
        for (student, name), given in self.policy.extensions.items():
            if name == lesson:
                if due is None:
                    problem = f"{student} has an extension for {lesson}, which has no due date."
                    raise policy.FILE.refusal(problem)
                found[student] = given if isinstance(given, timedelta) else given - due
                if found[student] < timedelta():
                    raise policy.FILE.refusal(
                        f"the extension of {student} ends before {lesson} is due."
                    )
        return found

    def _submissions(
        self, assignment: Assignment
    ) -> dict[SubmittedAssignment, list[SubmittedNotebook]]:
        """One query, with none of the many totals that nbgrader adds to each row but the score."""
        whole, part = SubmittedAssignment, SubmittedNotebook
        query = (
            select(whole, part)
            .join(part, part.assignment_id == whole.id)
            .where(whole.assignment_id == assignment.id)
            .options(
                load_only(whole.student_id, whole.timestamp, whole.extension),
                load_only(part.score, part.late_submission_penalty),
            )
        )
        if self.only_student is not None:
            query = query.where(whole.student_id == self.only_student)
        found: dict[SubmittedAssignment, list[SubmittedNotebook]] = {}
        for submission, notebook in self.gradebook.db.execute(query):
            found.setdefault(submission, []).append(notebook)
        return found
