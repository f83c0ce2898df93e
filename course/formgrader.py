"""Makes Formgrader's buttons take the course's own steps, for its lessons in a course folder.

nbgrader has no setting for what a button does, so the methods behind them are wrapped.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbgrader.apps.api
import nbgrader.apps.generateassignmentapp
from nbgrader.apps import ExportApp
from nbgrader.apps.api import NbGraderAPI
from rich.text import Text

from course import assignments, outcomes, releasing, steps
from course.classroom.folder import Folder, around
from course.errors import CourseError
from course.grading.lesson import OwnTests
from course.intake import exchange
from course.marks import lateness
from course.pages import returning
from course.terminal import counted, out, say

Press = Callable[[Folder, str, str | None], bool | None]
"""Says whether it went well, or None to leave the work to nbgrader."""


@functools.cache
def take_over() -> None:
    buttons = {
        "collect": _collect,
        "autograde": _autograde,
        "generate_feedback": _generate_feedback,
        "release_feedback": _release_feedback,
    }
    for name, press in buttons.items():
        setattr(NbGraderAPI, name, _button(getattr(NbGraderAPI, name), press))
    for module in (nbgrader.apps.api, nbgrader.apps.generateassignmentapp):
        module.GenerateAssignment = releasing.Release
    ExportApp.start = _with_penalties(ExportApp.start)


def _collect(folder: Folder, lesson: str, _: object) -> bool | None:
    if exchange.has_plugin(folder):
        return None
    outcomes.collected(lesson, steps.collect(folder, lesson))
    return True


def _autograde(folder: Folder, lesson: str, student: str | None) -> bool | None:
    try:
        summary, records = steps.grade(folder, lesson, student)
    except OwnTests:
        return None
    for warning in summary.unprotected:
        say(warning)
    outcomes.graded(lesson, summary, records)
    return bool(summary.ran) and not any(each.status == "failed" for each in records)


def _generate_feedback(folder: Folder, lesson: str, student: str | None) -> bool:
    pages = sum(each.handed_in for each in steps.write_feedback(folder, lesson, student))
    say(f"Up to date in feedback/: {counted(pages, 'page')}.")
    return bool(pages)


def _release_feedback(folder: Folder, lesson: str, student: str | None) -> bool:
    delivery = returning.through_exchange(folder, lesson, student)
    outcomes.returned(delivery)
    return not delivery.left_out


def _button(theirs: Callable[..., Any], press: Press) -> Callable[..., Any]:
    @functools.wraps(theirs)
    def pressed(api: NbGraderAPI, assignment_id: str, *rest: Any, **named: Any) -> Any:
        folder = _course_at(api.coursedir.root)
        student = rest[0] if rest else named.get("student_id")
        if folder and assignments.edition(folder, assignment_id):
            try:
                with out.capture() as told:
                    success = press(folder, assignment_id, None if student == "*" else student)
            except (CourseError, OSError) as error:
                return {"success": False, "log": str(error)}
            if success is not None:
                return {"success": success, "log": Text.from_ansi(told.get()).plain}
        return theirs(api, assignment_id, *rest, **named)

    return pressed


def _with_penalties(theirs: Callable[[ExportApp], None]) -> Callable[[ExportApp], None]:
    """`nbgrader export` reads the stored penalties, which a new mark or setting has outdated."""

    @functools.wraps(theirs)
    def start(app: ExportApp) -> None:
        try:
            if folder := _course_at(app.coursedir.root):
                with folder.locked(), folder.gradebook() as gradebook:
                    lateness.store(folder, gradebook)
        except CourseError as error:
            app.fail("%s", error)
        theirs(app)

    return start


def _course_at(root: str) -> Folder | None:
    folder = around(Path(root))
    return folder if folder and folder.root == Path(root).resolve() else None
