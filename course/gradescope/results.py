"""Gradescope's results.json, from two runs: one on the visible cases, and one on all of them.

What a student sees before publication comes from the first run alone. Only the second has scores,
so they add up to the total.
"""

import re
from collections.abc import Iterator
from typing import Any, Literal

from course.classroom import notes
from course.gradescope.scratch import Run
from course.marks.records import Exercise
from course.notebooks.graded import Cell
from course.terminal import counted

Entry = dict[str, Any]

_HEADING = re.compile(r"^##+ (.+?)(?: \([^()]* points?\))?[ \t]*$", re.MULTILINE)
_WITHHELD = "The check's report is not shown, since the course's staff must look at this notebook."
_CLOCK = (
    "This answer ran out of clock time. Unless it waits for something, the grading machine may "
    "have been overloaded: submit again, or tell the course's staff."
)


def refused(run: Run) -> Entry:
    """There was no notebook to grade, and the student can mend that."""
    lesson = run.record.lesson
    output = (
        f"Nothing was graded: {_told(run)}\n"
        f"Save your notebook {lesson}.ipynb in Jupyter, and submit that file."
    )
    entry = _entry("Your notebook could not be graded", output, "visible", passed=False)
    return _whole(0.0, output, [entry], run)


def graded(visible: Run, full: Run) -> Entry:
    earned, most = _totals(visible)
    lines = [
        f"On the visible cases you have {earned:g} of {most:g} points.",
        "The score that counts has hidden cases too, and is shown when grades are published.",
        _told(visible),
    ]
    tests = [*_for_staff(visible, full)]
    for title, each in _exercises(visible):
        name = f"{title}: {each.score:g} of {each.max_score:g} on the visible cases"
        tests.append(_entry(name, _report(visible, each), "visible", _passed(each), each.id))
    tests += _written(visible)
    for title, each in _exercises(full):
        name, report = f"{title}: final score", _report(full, each)
        entry = _entry(name, report, "after_published", _passed(each), each.id)
        tests.append(entry | {"score": each.score, "max_score": each.max_score})
    return _whole(_totals(full)[0], "\n".join(filter(None, lines)), tests, visible, full)


def _whole(score: float, output: str, tests: list[Entry], *runs: Run) -> Entry:
    return {
        "score": score,
        "output": output,
        # Gradescope would otherwise obey HTML here, and a file's name is the student's to choose.
        **dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text"),
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"course_status": _status(*runs), "course_notes": _doubts(*runs)},
        "tests": tests,
    }


def _entry(
    name: str,
    output: str,
    visibility: Literal["visible", "after_published", "hidden"],
    passed: bool | None = None,
    cell: str | None = None,
) -> Entry:
    entry: Entry = {"name": name, "output": output, "visibility": visibility}
    if passed is not None:
        entry["status"] = "passed" if passed else "failed"
    return entry | ({"tags": [cell]} if cell else {})


def _for_staff(*runs: Run) -> Iterator[Entry]:
    if doubts := _doubts(*runs):
        what = "review this submission" if _status(*runs) == "review" else "notes"
        yield _entry(f"For staff: {what}", "\n".join(doubts), "hidden", passed=False)
    if not all(map(_is_trusted, runs)):
        reports = "\n\n".join(runs[-1].reports.values())
        yield _entry("For staff: the reports that are not shown", reports, "hidden")


def _status(*runs: Run) -> str:
    statuses = [run.record.status for run in runs]
    return "review" if "review" in statuses else statuses[-1]


def _doubts(*runs: Run) -> list[str]:
    noted = (note for run in runs for note in run.record.notes)
    return list(dict.fromkeys(str(note) for note in noted if note != notes.Unmarked()))


def _told(run: Run) -> str:
    noted = (note for note in run.record.notes if note != notes.Unmarked())
    return " ".join(filter(None, (note.told_to_student() for note in noted)))


def _report(run: Run, exercise: Exercise) -> str:
    report = run.reports[exercise.id] if _is_trusted(run) else _WITHHELD
    by_clock = notes.StoppedByClock(exercise.id) in run.record.notes
    return f"{report}\n\n{_CLOCK}" if by_clock else report


def _is_trusted(run: Run) -> bool:
    """Code that tampers with a check can write the reference or hidden cases into its report."""
    return not run.record.has(notes.Tampering)


def _passed(exercise: Exercise) -> bool:
    return exercise.score == exercise.max_score


def _totals(run: Run) -> tuple[float, float]:
    return run.record.score or 0.0, sum(each.max_score for each in run.record.exercises)


def _exercises(run: Run) -> Iterator[tuple[str, Exercise]]:
    titles = {cell.id: title for title, _, cell in _answers(run)}
    return ((titles.get(each.id, each.id), each) for each in run.record.exercises)


def _written(run: Run) -> Iterator[Entry]:
    for title, question, cell in _answers(run):
        if cell.points is None:
            continue
        # Grading escapes a `<` for Formgrader, and here nothing is markup.
        text = (cell.source if cell.is_code else cell.prose.replace("&lt;", "<")).strip()
        parts = [question, "The answer:", text or "(No text.)"]
        if cell.pictures:
            parts.append(f"(The notebook shows {counted(len(cell.pictures), 'picture')} here.)")
        name = f"{title}: marked by hand, out of {cell.points:g}"
        yield _entry(name, "\n\n".join(filter(None, parts)), "visible", cell=cell.id)


def _answers(run: Run) -> Iterator[tuple[str, str, Cell]]:
    """Each answer cell, after the last heading since the one before, and the text under that."""
    above = ""
    for cell in run.cells:
        if cell.is_answer:
            *earlier, question = _HEADING.split(above)
            yield earlier[-1] if earlier else str(cell.id), question.strip(), cell
            above = ""
        elif not cell.is_code:
            above += f"{cell.source}\n\n"
