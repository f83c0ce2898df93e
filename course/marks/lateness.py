"""Brings the gradebook's dates and late penalties into line with `late.toml` and the scores."""

import json
import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from nbgrader.api import Assignment, Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import select
from sqlalchemy.orm import load_only

from course import classroom
from course.marks import policy as late_settings
from course.marks.overrides import Overrides
from course.marks.policy import FILE, Policy, refusal

NO_TIME = "Counted as on time: when it was handed in is not known."
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Lateness:
    """`days` counts each day begun, and is None if the due date or the time is unknown."""

    days: int | None = None
    percent_per_day: float | None = None
    penalty: float = 0
    has_due_date: bool = False
    unexplained_mark: bool = False  # The LMS says late, and our own dates do not say why.
    assumed_on_time: bool = False  # Lateness would cost, and nothing tells either way.

    @property
    def undecided(self) -> bool:
        """A penalty may be due and only a person can tell, so the work's status is `review`."""
        return self.unexplained_mark and bool(self.percent_per_day)


def apply(root: Path, lesson: str | None = None) -> dict[tuple[str, str], Lateness]:
    """Returns how late each submission in the gradebook is, by (student id, lesson)."""
    return apply_in(classroom.directory(root), lesson)


def note(late: Lateness | None) -> str:
    """What an instructor or a student should know of it: nothing, for work that was on time."""
    if late is None:
        return ""
    if late.undecided:
        if not late.has_due_date:
            cause, remedy = "the lesson has no due date", "set one under [due]"
        else:
            cause = "its time is unknown" if late.days is None else "its time is not past due"
            remedy = "give its time under [handed_in]"
        return f"Marked late by the LMS, but {cause}. No penalty yet: {remedy} in {FILE}."
    if late.unexplained_mark:
        return "Marked late by the LMS. No penalty is set."
    cost = f"a penalty of {late.penalty:g} point{'s' * (late.penalty != 1)}"
    if late.days:
        days = f"{late.days} day{'s' * (late.days != 1)} late"
        if late.percent_per_day:
            return f"{days}: {cost} ({_percent(late.days, late.percent_per_day):g}%)."
        return f"{days}: {cost}." if late.penalty else f"{days}, with no penalty."
    if late.penalty:
        return f"Late: {cost}."
    return NO_TIME if late.assumed_on_time else ""


def penalty(score: float, days: int, percent_per_day: float) -> float:
    percent = _percent(days, percent_per_day)
    return max(0, score if percent == 100 else min(score, round(score * percent / 100, 2)))


def days_late(delay: timedelta) -> int:
    return max(0, math.ceil(delay / _DAY))


def apply_in(
    directory: CourseDirectory, lesson: str | None = None, student: str | None = None
) -> dict[tuple[str, str], Lateness]:
    root = Path(directory.root)
    found: dict[tuple[str, str], Lateness] = {}
    with Gradebook(directory.db_url, directory.course_id or "default_course") as gradebook:
        assignments = gradebook.db.scalars(
            select(Assignment).options(load_only(Assignment.name, Assignment.duedate))
        ).all()
        policy = late_settings.read(
            root, [each.name for each in assignments], _known_students(gradebook, directory)
        )
        overrides = Overrides(root)
        with gradebook.db.no_autoflush:
            for assignment in assignments:
                if lesson in (None, assignment.name):
                    found |= _settle(gradebook, directory, policy, overrides, assignment, student)
        # In this order, a kill between any two steps leaves every change undoable.
        overrides.save(keep_released=True)
        gradebook.db.commit()
        overrides.save(keep_released=False)
    return found


def _percent(days: int, percent_per_day: float) -> float:
    return min(100, days * percent_per_day)


def _known_students(gradebook: Gradebook, directory: CourseDirectory) -> set[str]:
    """With no roster, nbgrader learns of a student only when it reaches their folder."""
    folders = Path(directory.root, directory.submitted_directory).glob("*")
    return {*gradebook.db.scalars(select(Student.id)), *(folder.name for folder in folders)}


def _settle(
    gradebook: Gradebook,
    directory: CourseDirectory,
    policy: Policy,
    overrides: Overrides,
    assignment: Assignment,
    only_student: str | None,
) -> dict[tuple[str, str], Lateness]:
    lesson = assignment.name
    assignment.duedate = overrides.settle(
        f"{lesson}/due", assignment.duedate, policy.due.get(lesson)
    )
    due, extensions = assignment.duedate, _extensions(policy, lesson, assignment.duedate)
    if policy.percent_per_day is not None:
        overrides.claim(f"{lesson}/penalties")
    # Penalties that came from another plug-in, or from a person, are not ours to clear.
    owns_penalties = policy.percent_per_day is not None or (
        only_student is None and overrides.release(f"{lesson}/penalties")
    )
    found: dict[tuple[str, str], Lateness] = {}
    for submission, notebooks in _submissions(gradebook, assignment, only_student).items():
        student = submission.student_id
        folder = Path(directory.root, directory.submitted_directory, student, lesson)
        origin, given_time = _origin(folder), policy.handed_in.get((student, lesson))
        # nbgrader keeps the time of an earlier submission when the new one has none.
        is_timeless = origin is not None and not (folder / "timestamp.txt").exists()
        submission.timestamp = overrides.settle(
            f"{lesson}/{student}/time", None if is_timeless else submission.timestamp, given_time
        )
        submission.extension = overrides.settle(
            f"{lesson}/{student}/extension", submission.extension, extensions.get(student)
        )
        days = None
        if due and submission.timestamp:
            days = days_late(submission.timestamp - due - (submission.extension or timedelta()))
        for notebook in notebooks if owns_penalties else []:
            cost = penalty(notebook.score, days or 0, policy.percent_per_day or 0)
            notebook.late_submission_penalty = cost or None
        explained = days is not None and bool(days or submission.extension or given_time)
        found[student, lesson] = Lateness(
            days,
            policy.percent_per_day,
            sum(notebook.late_submission_penalty or 0 for notebook in notebooks),
            has_due_date=due is not None,
            unexplained_mark=origin == "marked late" and not explained,
            assumed_on_time=bool(due and policy.percent_per_day)
            and days is None
            and origin in (None, "not judged"),
        )
    return found


def _extensions(policy: Policy, lesson: str, due: datetime | None) -> dict[str, timedelta]:
    found = {}
    for (student, name), given in policy.extensions.items():
        if name == lesson:
            if due is None:
                raise refusal(f"{student} has an extension for {lesson}, which has no due date.")
            found[student] = given if isinstance(given, timedelta) else given - due
            if found[student] < timedelta():
                raise refusal(f"the extension of {student} ends before {lesson} is due.")
    return found


def _submissions(
    gradebook: Gradebook, assignment: Assignment, student: str | None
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
    if student is not None:
        query = query.where(whole.student_id == student)
    found: dict[SubmittedAssignment, list[SubmittedNotebook]] = {}
    for submission, notebook in gradebook.db.execute(query):
        found.setdefault(submission, []).append(notebook)
    return found


def _origin(folder: Path) -> Literal["marked late", "on time", "not judged"] | None:
    """What the LMS's zip said of this work, or None if it did not come in one."""
    try:
        record = json.loads((folder / "course_submission.json").read_bytes())
        if record["late"]:
            return "marked late"
        # Only Canvas marks every late file, so only there does no mark mean on time.
        return "on time" if str(record.get("sender")).startswith("canvas:") else "not judged"
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return "marked late"  # A record that cannot be read is for a person to look at.
