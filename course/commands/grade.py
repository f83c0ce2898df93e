"""The command that grades a lesson."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command(rich_help_panel="For instructors")
def grade(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")],
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Submissions at a time; by default, one a core."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
) -> None:
    """Repair, run and score each new or changed submission, and write the feedback.

    It can be stopped at any moment: the next run goes on from there.
    """
    from course import classroom, materials
    from course.grading import batch

    name = materials.lesson_named(lesson)
    batch.show(name, batch.grade(classroom.here(), name, jobs, scheduler))
