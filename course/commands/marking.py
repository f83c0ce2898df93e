"""The commands that send written answers out to markers, and take their marks back."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from course.errors import CourseError

app = typer.Typer(
    help="Share the written answers among markers, as spreadsheets.", no_args_is_help=True
)

Lesson = Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")]


class Format(StrEnum):
    xlsx = "xlsx"
    csv = "csv"


@app.command("export")
def export_answers(
    lesson: Lesson,
    markers: Annotated[
        str | None,
        typer.Option(metavar="N|NAMES", help="Split evenly among markers: 4, or ta1,ta2,ta3."),
    ] = None,
    by_section: Annotated[
        bool, typer.Option("--by-section", help="Split by the roster's sections.")
    ] = False,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Show a code in place of each student.")
    ] = False,
    kind: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.xlsx,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, marking/LESSON.")
    ] = None,
) -> None:
    """Write the written answers to spreadsheets, by question, with the rubric."""
    from course import assignments
    from course.marking import exporting, sharing, telling

    if by_section and markers is not None:
        raise CourseError("Split either --by-section or among --markers.")
    team = [] if markers is None else sharing.markers_named(markers)
    options = exporting.Options(output, kind is Format.csv, by_section, team, anonymous)
    folder, lesson = assignments.here(lesson)
    telling.exported(lesson, exporting.run(folder, lesson, options))


@app.command("import")
def import_marks(
    lesson: Lesson,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Marked sheets, or a folder of them.")
    ],
    overrule: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE|all", help="Save this row in spite of its conflict."),
    ] = None,
) -> None:
    """Save the marks and comments in the sheets. A row with a conflict is named, and not saved.

    Exits with 1 if there is such a row.
    """
    from course import assignments
    from course.marking import importing, telling

    folder, lesson = assignments.here(lesson)
    outcome = importing.run(folder, lesson, files, overrule or [])
    telling.imported(lesson, outcome)
    if outcome.plan.conflicts:
        raise typer.Exit(1)
