"""The commands that give feedback back, report on the class, and print a quiz."""

from pathlib import Path
from typing import Annotated

import typer

from course.terminal import counted, say

app = typer.Typer()


@app.command("return", rich_help_panel="For instructors")
def return_feedback(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")],
    archive: Annotated[
        Path | None,
        typer.Argument(metavar="[ZIP]", help="A zip to write, in place of using the exchange."),
    ] = None,
) -> None:
    """Give the feedback back, with your latest marks and comments.

    Exits with 1 if someone who handed in was left out.
    """
    from course import assignments, outcomes
    from course.pages import returning

    folder, lesson = assignments.here(lesson)
    if archive is None:
        delivery = returning.through_exchange(folder, lesson)
    else:
        delivery = returning.as_zip(folder, lesson, archive)
    outcomes.returned(delivery)
    if delivery.left_out:
        raise typer.Exit(1)


@app.command(rich_help_panel="For instructors")
def report() -> None:
    """Write one page on the class: scores, hard exercises, mistakes, and who needs attention."""
    from course.classroom.folder import here
    from course.pages.report import write

    say(str(write(here())))


@app.command(rich_help_panel="For instructors")
def quiz(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")],
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, help="Another number gives another sitting.")
    ] = 1,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Students at a time; by default, one a core."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
) -> None:
    """Write a five-minute quiz to print, with one page a student, and a separate key.

    A page has their own passing answer with one slip in it, and a gradient to work by hand.
    """
    from course import assignments
    from course.quiz.sitting import write

    sitting = write(*assignments.here(lesson), seed, jobs, scheduler)
    slipped = sum(sheet.question.slip is not None for sheet in sitting.sheets)
    say(f"{counted(len(sitting.sheets), 'page')}, {slipped} with a confirmed slip.", style="bold")
    for remark, records in sitting.without_slip.items():
        say(f"{remark}: {', '.join(record.student_id for record in records)}", style="yellow")
    say(f"To print: {sitting.pages}")
    say(f"The key, for staff only: {sitting.key}")
