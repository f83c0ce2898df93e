"""Holds what markers typed against what was exported and what the gradebook has now."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from course.marking.answers import Answer, Written
from course.marking.entries import Entry, as_mark
from course.marking.log import Log, Sent, slot

ALL = "ALL"
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|Err:\d+")


@dataclass(frozen=True)
class Conflict:
    entries: list[Entry]
    subject: str
    reason: str
    can_be_overruled: bool = False


@dataclass(frozen=True)
class Change:
    answer: Answer
    entries: list[Entry]
    mark: float | None
    comment: str
    """As with a mark of None, an empty one leaves what is there."""


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    overruled: list[Conflict] = field(default_factory=list)
    unchanged: int = 0


def plan(
    entries: Sequence[Entry], written: Written, log: Log, overruled: Collection[str] = ()
) -> Plan:
    """An answer with a conflict gets nothing from any row. The others are not held up by it."""
    result, by_answer = Plan(), defaultdict(list)
    for entry in entries:
        sent = log.sent.get(entry.code)
        if sent and _has_misplaced_mark(entry, sent):
            reason = f"{entry.saved_mark} was typed under Saved mark. Put it under Mark."
            result.conflicts.append(Conflict([entry], f"{sent.student}, {sent.question}", reason))
        elif not (entry.mark or entry.comment):
            continue
        elif sent:
            by_answer[sent.student, sent.question].append(entry)
        else:
            reason = f"No export of this lesson from this course folder had the code {entry.code}."
            reason = reason if entry.code else "It has a mark or a comment, but no code."
            result.conflicts.append(Conflict([entry], "An unknown row", reason))
    for (student, question), rows in sorted(by_answer.items()):
        subject, answer = f"{student}, {question}", written.answers.get((student, question))
        if answer is None:
            result.conflicts.append(Conflict(rows, subject, _absence(written, student, question)))
        elif fault := _fault(rows, answer):
            result.conflicts.append(Conflict(rows, subject, fault))
        elif (change := _change(rows, answer)) is None:
            result.unchanged += 1
        elif doubts := [each for row in rows for each in _doubts(row, answer, log)]:
            conflict = Conflict(rows, subject, " ".join(dict.fromkeys(doubts)), True)
            if {ALL, *(row.code for row in rows)}.isdisjoint(overruled):
                result.conflicts.append(conflict)
            else:
                result.overruled.append(conflict)
                result.changes.append(change)
        else:
            result.changes.append(change)
    return result


def _has_misplaced_mark(row: Entry, sent: Sent) -> bool:
    shown = as_mark(row.saved_mark, sent.points)
    if row.mark or shown is None or shown > sent.points:
        return False
    return sent.mark is None or abs(shown - sent.mark) > 0.01  # A narrow column rounds.


def _absence(written: Written, student: str, question: str) -> str:
    record = written.records.get(student)
    if all(each.id != question for each in written.questions):
        return "The lesson no longer has this question."
    if record is None or not record.handed_in:
        return "This work is no longer theirs, or is gone."
    return f"The work has no grade as it now stands. {record.note}".strip()


def _fault(rows: list[Entry], answer: Answer) -> str | None:
    """What only a change to the sheets can mend."""
    points = answer.question.points
    for row in rows:
        number = row.number(points)
        if row.mark and number is None:
            return f"{_quoted(row.mark)} cannot be read as a mark out of {points:g}."
        if number is not None and not 0 <= number <= points:
            return f"The mark {number:g} is not from 0 to {points:g}."
        if _FORMULA_ERROR.fullmatch(row.comment):
            return f"The comment is {row.comment}: the spreadsheet took it for a formula."
    marks = [row.number(points) for row in rows if row.mark]
    comments = [row.comment for row in rows if row.comment]
    for given, kind in ((marks, "marks"), (list(map(_squeezed, comments)), "comments")):
        if len(set(given)) > 1:
            listed = " and ".join(_quoted(each) for each in given if each is not None)
            return f"The {kind} disagree: {listed}. Empty one of the cells."
    return None


def _change(rows: list[Entry], answer: Answer) -> Change | None:
    mark = next((row.number(answer.question.points) for row in rows if row.mark), None)
    comment = next((row.comment for row in rows if row.comment), "")
    if mark == answer.mark and not answer.is_unconfirmed:
        mark = None
    if _squeezed(comment) == _squeezed(answer.comment):
        comment = ""
    return None if mark is None and not comment else Change(answer, rows, mark, comment)


def _doubts(row: Entry, answer: Answer, log: Log) -> Iterator[str]:
    """What has happened that the marker could not know of."""
    sent, points = log.sent[row.code], answer.question.points
    if sent.answer != answer.digest:
        yield "Another answer was handed in after the export."
    if sent.points != points:
        yield f"It was out of {sent.points:g} in the export, and is now out of {points:g}."
    is_altered = row.opening not in ("", sent.opening)
    if is_altered and any(each.opening == row.opening for each in log.sent.values()):
        yield "The answer in the row belongs to another code. Were only some columns sorted?"
    for kind, typed in (("mark", row.number(points)), ("comment", row.comment or None)):
        now = getattr(answer, kind)
        last = log.imported.get(slot(answer.student, answer.question.id, kind))
        is_imported = last is not None and last.value == now
        # Once a row is imported, a return to how it was exported is a change as well.
        is_undone = last is not None and last.code == row.code and not is_imported
        if typed in (None, now) or (now == getattr(sent, kind) and not is_undone):
            continue
        source = f"by an import of {last.file}" if last and is_imported else "in Formgrader"
        fate = "cleared" if now in (None, "") else f"set to {_quoted(now)}"
        yield f"The {kind} was {fate} {source} after the export. The row has {_quoted(typed)}."


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _quoted(value: str | float | None) -> str:
    if isinstance(value, str):
        text = _squeezed(value)
        return repr(text if len(text) <= 60 else f"{text[:57]}...")
    return f"{value:g}"
