"""What becomes of the marks that people gave, when the work under them changes or moves."""

from collections.abc import Iterable, Mapping
from typing import Any

from nbgrader.api import SubmittedNotebook

from course.classroom import notes
from course.classroom.folder import digest
from course.classroom.ledger import HeldMark
from course.classroom.notes import MarkToConfirm
from course.classroom.state import State

_UNKNOWN = "unknown"  # In place of a digest, it differs from that of every answer.


def is_marked(grade: Any) -> bool:
    return grade.manual_score is not None or bool(grade.extra_credit)


def answer_digests(sources: Mapping[str, str], graded: Iterable[str]) -> dict[str, str]:
    """For each graded cell, what a mark on it is about: a check's is about its answer."""
    return {name: digest(sources.get(name.removesuffix("-check"), "")) for name in graded}


def to_confirm(marked: Iterable[Any], old: State, new: State) -> list[MarkToConfirm]:
    """Why each of these grades may not fit the work as it now stands, where it may not."""
    found: list[MarkToConfirm] = []
    for grade in marked:
        name, points = grade.name, old.points.get(grade.name)
        earlier = [note for note in old.noted(MarkToConfirm) if note.cell == name]
        if old.answers.get(name) not in (None, new.answers.get(name)):
            found.append(notes.EarlierAnswer(name))
        elif earlier and grade.needs_manual_grade:
            found += earlier
        elif points is not None and points != new.points.get(name, points):
            found.append(notes.OtherPoints(name, points))
        elif name not in old.answers and grade.needs_manual_grade:
            found.append(notes.UnknownAnswer(name))
    return found


def held(graded: SubmittedNotebook, old: State, student: str, sender: str) -> list[HeldMark]:
    """A mark that was given to an answer before this one stays with the student."""
    grades = {grade.name: grade for grade in graded.grades if is_marked(grade)}
    comments = {each.name: each.manual_comment for each in graded.comments if each.manual_comment}
    earlier = {note.cell for note in old.noted(notes.EarlierAnswer)}
    found = []
    for name in sorted({*grades, *comments}):
        grade = grades.get(name)
        is_earlier = name in earlier and grade is not None and grade.needs_manual_grade
        answer = _UNKNOWN if is_earlier else old.answers.get(name, _UNKNOWN)
        score, extra = (grade.manual_score, grade.extra_credit) if grade else (None, None)
        owner = "" if is_earlier else sender
        found.append(HeldMark(student, owner, name, answer, score, extra, comments.get(name)))
    return found


def restore(
    graded: SubmittedNotebook, marks: list[HeldMark], student: str, sender: str
) -> list[HeldMark]:
    """Put back the held marks that belong to this work, and return them. None replaces another."""
    ours = [
        each
        for each in marks
        if (each.sender == sender if each.sender else each.student == student)
    ]
    if not ours:
        return []
    grades = {grade.name: grade for grade in graded.grades}
    comments = {comment.name: comment for comment in graded.comments}
    restored = []
    for mark in reversed(ours):
        grade, comment = grades.get(mark.cell), comments.get(mark.cell)
        if not (grade or comment):  # The lesson no longer has that cell, but may again.
            continue
        if (grade and is_marked(grade)) or (mark.comment and comment and comment.manual_comment):
            continue
        if grade and (mark.score is not None or mark.extra_credit):
            grade.manual_score, grade.extra_credit = mark.score, mark.extra_credit
            grade.needs_manual_grade = False
        if comment and mark.comment:
            comment.manual_comment = mark.comment
        restored.append(mark)
    return restored
