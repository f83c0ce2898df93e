"""The commands that bring students and their work in."""

from pathlib import Path
from typing import Annotated

import typer

from course.errors import CourseError
from course.terminal import say

app = typer.Typer()

_IDS_SHOWN = 20


@app.command(rich_help_panel="For instructors")
def roster(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="CSV or xlsx, from an LMS or a spreadsheet.")
    ],
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=HEADING", help="Which column holds id, email, last_name, ..."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet to read.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a CSV that is not Unicode, as cp1252.")
    ] = None,
) -> None:
    """Add and update students from a class list. Nobody is removed."""
    from course import classroom
    from course.intake import register
    from course.intake.roster import read

    root = classroom.here()
    columns = dict(_pair(text, "--column FIELD=HEADING") for text in column or [])
    listed = read(file, columns, encoding, sheet)
    with register.opened(root) as known:
        changes = known.update(listed.students)
    count, added, updated = len(listed.students), len(changes.added), len(changes.updated)
    say(
        f"{_counted(count, 'student')}: {added} added, {updated} updated,"
        f" {count - added - updated} unchanged.",
        style="bold",
    )
    _list("Added", changes.added)
    _list("Updated", changes.updated)
    _list("Kept their ids", [f"{new} is {old}" for new, old in changes.kept_ids.items()])
    _list("Not in this list, and kept", changes.absent)
    for note in listed.notes:
        say(note, style="yellow")


@app.command(rich_help_panel="For instructors")
def collect(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")],
    download: Annotated[
        Path | None,
        typer.Argument(
            metavar="[ZIP]", help="A Canvas or Moodle download; without it, nbgrader's exchange."
        ),
    ] = None,
    assign: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=STUDENT", help="Give an unmatched sender or file to a student."),
    ] = None,
    worksheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Moodle's grading worksheet, for times and late marks."),
    ] = None,
    time_zone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Of the worksheet's times; by default, the course's."),
    ] = None,
) -> None:
    """Bring in the students' notebooks, and list whatever could not be matched."""
    from course import classroom, materials
    from course.intake.collect import collect as collect_work
    from course.intake.worksheet import zone_named

    root, lesson = classroom.here(), materials.lesson_named(lesson)
    zone = zone_named(time_zone) if time_zone else None
    assignments = dict(_pair(text, "--assign NAME=STUDENT") for text in assign or [])
    outcome = collect_work(root, lesson, download, assignments, worksheet, zone)

    counts = {kind: len(outcome.collected[kind]) for kind in ("new", "updated", "unchanged")}
    summary = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    say(f"{_counted(sum(counts.values()), 'submission')} of {lesson}: {summary}.", style="bold")
    _list("Updated (earlier notebooks are in replaced/)", outcome.collected["updated"])
    _list("Marked late", outcome.late)
    _list("Nothing collected from", outcome.missing)
    for note in outcome.notes:
        say(note)
    if outcome.refused:
        say("Refused:", style="bold red")
        for line in outcome.refused:
            say(f"  {line}")
    if outcome.unmatched:
        say("Not matched to a student:", style="bold red")
        for each in outcome.unmatched:
            say(f"  {each.delivery.label}: {each.doubt}.")
            for upload in each.delivery.uploads[:3]:
                if upload.file.name != each.delivery.label:
                    say(f"    {upload.file.name}", style="dim")
        say("Update the roster, or run this again with --assign 'NAME=STUDENT' for each,")
        say("where NAME is what stands before the colon, and STUDENT an id on the roster.")


def _pair(text: str, usage: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in text.rpartition("="))
    if not (left and right):
        raise CourseError(f"{text!r} does not have the form {usage}.")
    return left, right


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _list(title: str, items: list[str]) -> None:
    more = f" and {len(items) - _IDS_SHOWN} more" if items[_IDS_SHOWN:] else ""
    if items:
        say(f"{title}: {', '.join(items[:_IDS_SHOWN])}{more}")
