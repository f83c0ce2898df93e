"""The commands that grade a lesson, and clear its reviews."""

from typing import Annotated

import typer

from course.terminal import say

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
    from course import assignments, outcomes, steps

    folder, name = assignments.here(lesson)
    outcomes.graded(name, *steps.grade(folder, name, size=jobs, scheduler=scheduler))


@app.command(rich_help_panel="For instructors")
def accept(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")],
    students: Annotated[
        list[str],
        typer.Argument(metavar="STUDENT...", help="An id, or an unmatched sender to let go."),
    ],
) -> None:
    """Clear a review: you have looked at this student's work, and its score stands."""
    from course import assignments, steps

    for name, cleared in steps.accept(*assignments.here(lesson), students).items():
        say(f"{name}: accepted. {' '.join(cleared)}" if cleared else f"{name}: nothing to review.")
