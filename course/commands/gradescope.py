"""The command that makes an autograder for Gradescope."""

from pathlib import Path
from typing import Annotated

import typer

from course.terminal import say

app = typer.Typer()

_OWN_MEMORY_MB = 512  # What grading takes beside an answer.


@app.command(rich_help_panel="For instructors")
def gradescope(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")],
    output: Annotated[
        Path | None, typer.Option(metavar="ZIP", help="By default, gradescope-LESSON.zip.")
    ] = None,
) -> None:
    """Write an autograder to upload to Gradescope. It scores as `course grade` does."""
    from course import assignments
    from course.classroom.folder import around
    from course.gradescope import packing

    made = packing.write(assignments.named(around(Path.cwd()), lesson), output)
    say(f"The autograder is {made.path}", style="bold")
    say("It has the answers in it: keep it from students. In Gradescope's assignment, set:")
    say(f"  autograder points: {made.points:g}")
    for question, points in made.by_hand.items():
        say(f"  a question to grade manually, for {question}: {points:g} points")
    say(f"  memory: {made.limits.memory_mb + _OWN_MEMORY_MB} MB or more, and the longest timeout")
