"""The commands that bring students and their work in."""

from pathlib import Path
from typing import Annotated

import typer

from course.errors import CourseError
from course.terminal import counted, say, say_list

app = typer.Typer()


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
    from course.classroom.folder import here
    from course.intake import register
    from course.intake.roster import read

    folder = here()
    columns = dict(_pair(text, "--column FIELD=HEADING") for text in column or [])
    listed = read(file, columns, encoding, sheet)
    with folder.locked(), register.opened(folder) as known:
        changes = known.update(listed.students)
    count, added, updated = len(listed.students), len(changes.added), len(changes.updated)
    say(
        f"{counted(count, 'student')}: {added} added, {updated} updated,"
        f" {count - added - updated} unchanged.",
        style="bold",
    )
    say_list("Added", changes.added)
    say_list("Updated", changes.updated)
    say_list("Renamed", [f"{student} was {name}" for student, name in changes.renamed.items()])
    say_list("Kept their ids", [f"{new} is {old}" for new, old in changes.kept_ids.items()])
    say_list("Not in this list, and kept", changes.absent)
    for note in listed.notes:
        say(note, style="yellow")


@app.command(rich_help_panel="For instructors")
def collect(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")],
    download: Annotated[
        Path | None,
        typer.Argument(
            metavar="[ZIP]",
            help="A download from Canvas, Moodle, Blackboard, Brightspace or ILIAS;"
            " without it, nbgrader's exchange.",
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
        typer.Option(metavar="ZONE", help="Of the LMS's times; by default, the course's."),
    ] = None,
) -> None:
    """Bring in the students' notebooks, and list whatever could not be matched."""
    from course import assignments, outcomes, steps
    from course.intake.clocks import zone_named

    folder, lesson = assignments.here(lesson)
    zone = zone_named(time_zone) if time_zone else None
    given = dict(_pair(text, "--assign NAME=STUDENT") for text in assign or [])
    outcomes.collected(lesson, steps.collect(folder, lesson, download, given, worksheet, zone))


def _pair(text: str, usage: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in text.rpartition("="))
    if not (left and right):
        raise CourseError(f"{text!r} does not have the form {usage}.")
    return left, right
