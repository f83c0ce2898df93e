"""`course marking import`: saves markers' marks and comments as Formgrader saves them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from course.classroom.folder import Folder
from course.errors import CourseError
from course.marking import answers, entries, log, merging
from course.marking.answers import Answer
from course.marking.merging import Change, Plan
from course.pages import feedback


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    waiting: list[Answer]
    """Those that still need a mark."""
    guessed_encodings: dict[Path, str]


def run(folder: Folder, lesson: str, paths: Sequence[Path], overruled: Sequence[str]) -> Outcome:
    """Every file is read before anything is saved, and all is saved in one transaction."""
    typed = [entry for path in entries.sheets_among(paths) for entry in entries.read(path)]
    codes = {code.strip().upper() for each in overruled for code in each.split(",")}
    for code in sorted(codes - {merging.ALL, *(entry.code for entry in typed)}):
        raise CourseError(f"--overrule takes `all`, or the code of a marked row. None has {code}.")
    with folder.locked():
        history, written = log.load(folder, lesson), answers.read(folder, lesson)
        plan = merging.plan(typed, written, history, codes)
        if plan.changes:
            _save(folder, lesson, plan.changes, history)
            written = answers.read(folder, lesson)
            feedback.write(folder, lesson, written.records.values())
    guessed = {
        entry.path: entry.guessed_encoding
        for entry in typed
        if entry.guessed_encoding and not entry.comment.isascii()
    }
    return Outcome(plan, [each for each in written.answers.values() if each.needs_mark], guessed)


def _save(folder: Folder, lesson: str, changes: list[Change], history: log.Log) -> None:
    with folder.gradebook() as gradebook:
        for change in changes:
            student, question = change.answer.student, change.answer.question.id
            grade = gradebook.find_grade(question, lesson, lesson, student)
            comment = gradebook.find_comment(question, lesson, lesson, student)
            # Formgrader takes no notice of the course's lock.
            before = change.answer.mark, change.answer.comment
            if (grade.manual_score, comment.manual_comment or "") != before:
                raise CourseError(
                    f"{student} was marked in Formgrader just now. Nothing was imported: try again."
                )
            if change.mark is not None:
                grade.manual_score, grade.needs_manual_grade = change.mark, False
            if change.comment:
                comment.manual_comment = change.comment
            for kind, value in (("mark", change.mark), ("comment", change.comment or None)):
                if value is not None:
                    row = next(each for each in change.entries if getattr(each, kind))
                    imported = log.Imported(row.code, row.path.name, value)
                    history.imported[log.slot(student, question, kind)] = imported
        gradebook.db.commit()
    log.save(folder, lesson, history)
