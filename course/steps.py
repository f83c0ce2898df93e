"""A submission's way from an LMS's zip to its grade, as the commands and Formgrader take it.

collect   identify the senders, withdraw misplaced work, shelve      course.intake
grade     choose, repair, run and save; store the penalties          course.grading
accept    a person clears a review
read      one record a student and lesson, with nothing written      course.marks
show      feedback, the report and the export, all from records      course.pages
"""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from datetime import tzinfo
from pathlib import Path

from course.classroom import ledger, notes
from course.classroom.folder import Folder
from course.classroom.notes import Effect
from course.errors import CourseError
from course.grading import batch
from course.grading.store import Store
from course.intake import collect as intake
from course.intake import files
from course.marks import lateness, records
from course.pages import feedback


def collect(
    folder: Folder,
    lesson: str,
    download: Path | None = None,
    assignments: Mapping[str, str] | None = None,
    worksheet: Path | None = None,
    zone: tzinfo | None = None,
) -> intake.Outcome:
    with folder.locked(), files.listing(download) if download else nullcontext() as listed:
        outcome = intake.identify(folder, lesson, listed, assignments or {}, worksheet, zone)
        with folder.gradebook() as gradebook:
            for student in outcome.misplaced:
                Store(folder, gradebook, lesson).withdraw(student)
        intake.shelve(folder, lesson, outcome)
    return outcome


def grade(
    folder: Folder,
    lesson: str,
    student: str | None = None,
    size: int | None = None,
    scheduler: str | None = None,
) -> tuple[batch.Summary, list[records.Record]]:
    with folder.locked():
        with folder.gradebook() as gradebook:
            lateness.store(
                folder, gradebook, lesson
            )  # A slip in late.toml is told before the work.
            summary = batch.grade(folder, gradebook, lesson, student, size, scheduler)
            lateness.store(folder, gradebook, lesson)
        return summary, write_feedback(folder, lesson, student)


def write_feedback(folder: Folder, lesson: str, student: str | None = None) -> list[records.Record]:
    found = [each for each in records.read(folder, lesson) if student in (None, each.student_id)]
    feedback.write(folder, lesson, found)
    return found


def accept(folder: Folder, lesson: str, names: Sequence[str]) -> dict[str, list[str]]:
    """Clear these students' reviews, or let unmatched work go. Returns what each one said."""
    with folder.locked():
        standing = {each.student_id: each for each in records.read(folder, lesson)}
        with ledger.changing(folder, lesson) as book, folder.gradebook() as gradebook:
            strays = {each.label for each in book.unmatched.values()}
            if unknown := [name for name in names if name not in {*standing, *strays}]:
                raise CourseError(f"{unknown[0]!r} is no student's id, and no unmatched sender.")
            cleared: dict[str, list[str]] = {name: [] for name in names}
            for key, stray in list(book.unmatched.items()):
                if stray.label in names:
                    cleared[stray.label].append(f"It stays uncollected: {stray.doubt}.")
                    del book.unmatched[key]
            for student in (name for name in cleared if name in standing):
                doubts = standing[student].having(Effect.REVIEW)
                cleared[student] += map(str, doubts)
                # For tampering, Formgrader's flag is the one switch.
                if standing[student].has(notes.Tampering):
                    Store(folder, gradebook, lesson).unflag(student)
                others = [each for each in doubts if not isinstance(each, notes.Tampering)]
                book.accept(student, folder.work_digest(student, lesson), others)
        write_feedback(folder, lesson)
    return cleared
