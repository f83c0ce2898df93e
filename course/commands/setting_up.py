"""The commands that make a course folder, or the lessons."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from course.terminal import say

app = typer.Typer()


@app.command(rich_help_panel="For instructors")
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Make an nbgrader course in which every lesson is ready to release."""
    from course.classroom import creating

    creating.init(folder)
    say(f"The course is ready in {folder.resolve()}", style="bold")
    say("In that folder, with this environment activated:")
    say("  nbgrader release_assignment 01_tensors    hands out the first lesson")
    say("  jupyter lab                               has Formgrader in its Nbgrader menu")
    say(f"The environment is {sys.prefix}")


@app.command(rich_help_panel="For instructors")
def demo(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A new or empty folder; by default, course-demo."),
    ] = None,
) -> None:
    """Grade a small sample class, and write its feedback and report."""
    from course.demo import run_demo

    run_demo(folder)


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
