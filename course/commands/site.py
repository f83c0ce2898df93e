"""The command that makes a site, for students who have only a browser."""

from pathlib import Path
from typing import Annotated

import typer

from course.terminal import say, say_list

app = typer.Typer()


@app.command(rich_help_panel="For instructors")
def site(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or an earlier site.")
    ],
    lessons: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[LESSON]...",
            help="Those that are open, as for `course handout`. With none, the public course.",
        ),
    ] = None,
    pyodide: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="An unpacked Pyodide release, to serve with the site."),
    ] = None,
) -> None:
    """Make a static site on which students work with nothing installed."""
    from course.site.building import build

    covered = build(folder, lessons or [], pyodide)
    say(f"The site is in {folder.resolve()}", style="bold")
    if lessons:
        say_list("Open, with no answers", covered.open)
        say_list("With their answers", [it for it in covered.notebooks if it not in covered.open])
    else:
        say(
            "It has every lesson, and the library's references. For a class, name the open lessons."
        )
    say("It passed its check for leaks. Publish it over https, and keep its address: a browser")
    say("stores each student's work under that. To try it, run this in that folder:")
    say("  python -m http.server --bind 127.0.0.1")
