"""The commands that give feedback back, and report on the class."""

from pathlib import Path
from typing import Annotated

import typer

from course.terminal import say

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
