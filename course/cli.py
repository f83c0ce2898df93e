"""The `course` command. Each subcommand imports its work late, to keep `--help` quick."""

import sys
from typing import Annotated

import typer

from course.errors import CourseError
from course.terminal import complain, say

app = typer.Typer(
    help="Build your own PyTorch-like autograd library, one graded piece at a time.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def options() -> None:
    pass


@app.command(rich_help_panel="For authors")
def build(
    lessons: Annotated[
        list[str] | None, typer.Argument(metavar="[LESSON]...", help="All, if none is named.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit with 1 if a notebook is stale.")
    ] = False,
) -> None:
    """Regenerate solutions/ and lessons/ from solutions/src/ and the library."""
    from course import materials
    from course.authoring.build import build as build_lesson
    from graders.catalog import LESSONS

    names = [materials.lesson_named(name) for name in lessons or LESSONS]
    stale = []
    for name in names:
        for path in build_lesson(materials.ROOT, name, write=not check):
            say(f"{path} is out of date: run `course build {name}`." if check else f"Wrote {path}")
            stale.append(path)
    if not stale:
        say("The notebooks are up to date.")
    elif check:
        raise typer.Exit(1)


def main() -> None:
    try:
        app(prog_name="course")
    except (CourseError, OSError) as error:
        complain(str(error))
        sys.exit(2)
