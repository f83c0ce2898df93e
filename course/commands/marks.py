"""The commands that give out marks and handouts."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from course.terminal import err, say, say_list

app = typer.Typer()


class Layout(StrEnum):
    course = "course"
    canvas = "canvas"
    moodle = "moodle"


@app.command(rich_help_panel="For instructors")
def gradebook(
    layout: Annotated[
        Layout,
        typer.Option("--format", case_sensitive=False, help="Ours, or the one an LMS imports."),
    ] = Layout.course,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write this file instead of printing.")
    ] = None,
    by_exercise: Annotated[
        bool,
        typer.Option("--by-exercise", help="Add a column for each exercise and written question."),
    ] = False,
) -> None:
    """Print the class's grades as CSV. Failed and missing work has no score."""
    from course.classroom.folder import here, refuse_to_replace
    from course.marks.export import export
    from graders.workspace import write_atomically

    result = export(here(), layout.value, by_exercise)
    if output:
        refuse_to_replace(output)
        write_atomically(output, result.text)
    else:
        # As bytes, or Windows would use its own code page and double each line's end.
        sys.stdout.buffer.write(result.text.encode("utf-8"))
        sys.stdout.buffer.flush()
    for warning in result.warnings:
        err.print(" ".join(warning.splitlines()), style="yellow", soft_wrap=True)


@app.command(rich_help_panel="For instructors")
def handout(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")],
    others: Annotated[
        list[str] | None, typer.Argument(metavar="[LESSON]...", help="Others that are open too.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="By default, handouts/autograd-course-LESSON.zip."),
    ] = None,
) -> None:
    """Make the zip that students install: the lessons so far, with no answers to the open ones."""
    from course.handout import write

    path, covered = write([lesson, *(others or [])], output)
    say(f"Wrote {path}", style="bold")
    say_list("Open, with no answers", covered.open)
    say_list("With their answers", [it for it in covered.notebooks if it not in covered.open])
    say("It passed its check for leaks. Students follow the README.md in it, which comes to:")
    say(f"  python -m pip install {path.name}")
    say("  python -m course lab")
