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
    say("  course apply                              follows your changes to class.toml")
    say("  course handout 01_tensors                 makes the first zip for students")
    say("  nbgrader release_assignment 01_tensors    or hands it out through the exchange")
    say("  jupyter lab                               has Formgrader in its Nbgrader menu")
    say(f"The environment is {sys.prefix}")


@app.command(rich_help_panel="For instructors")
def apply(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Do not ask before a change to graded work.")
    ] = False,
) -> None:
    """Rebuild source/ and release/ from class.toml. Your edits and marks are kept."""
    from course.applying.plan import Plan
    from course.classroom import creating
    from course.classroom.folder import CLASS_FILE, here
    from course.marks import lateness

    folder = here()
    with folder.locked(), folder.gradebook() as gradebook:
        plan = Plan(folder, gradebook)
        lines = list(plan.lines())
        for line in lines or ["source/ and release/ are up to date."]:
            say(line, style=None if line.startswith(" ") else "bold")
        if dry_run:
            return say("Nothing was changed.")
        if plan.touches_marks and not yes:
            typer.confirm("This changes work that is graded already. Go on?", abort=True)
        if kept := plan.carry_out():
            say(f"The earlier notebooks are in {kept}.")
        if lines:
            say("Applied. Students get it with your next handout, and `course update`.")
        if not (folder.root / CLASS_FILE).exists():
            creating.write_template(folder.root, CLASS_FILE)
            say(f"Wrote {CLASS_FILE}, whose comments show what you can change.")
        lateness.store(folder, gradebook)  # It names a due date whose lesson is now in parts.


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

    names = [materials.lesson_named(name, LESSONS) for name in lessons or LESSONS]
    stale = []
    for name in names:
        for path in build_lesson(materials.ROOT, name, write=not check):
            say(f"{path} is out of date: run `course build {name}`." if check else f"Wrote {path}")
            stale.append(path)
    if not stale:
        say("The notebooks are up to date.")
    elif check:
        raise typer.Exit(1)
