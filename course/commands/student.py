"""The commands for students."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from course.errors import CourseError
from course.terminal import complain, counted, say, say_list

app = typer.Typer()


@app.command(rich_help_panel="For students")
def lab(
    jupyter_arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- JUPYTER ARGS]", help="Such as: -- --no-browser --port=9000"),
    ] = None,
) -> None:
    """Copy any missing lessons to your workspace, and open JupyterLab there.

    The workspace is ~/autograd-course, or the folder that COURSE_WORKSPACE names.
    """
    from course.lab import copy_missing_lessons, launch, outdated_lessons
    from graders import command, workspace

    root = workspace.root().resolve()
    for copy in copy_missing_lessons(root):
        say(f"Added {copy.relative_to(root)}")
    if outdated := outdated_lessons(root):
        say(f"There is a newer {', '.join(outdated)}. `course update` moves your answers into it.")
    if command.IN_NOTEBOOK in os.environ:
        say(f"Your work is in {root}. You are in a notebook already, so JupyterLab is not started.")
        return
    say(f"Your work is in {root}. Press Ctrl+C twice to stop JupyterLab.", style="bold")
    launch(root, jupyter_arguments or [])


@app.command(rich_help_panel="For students")
def check(
    notebook: Annotated[Path, typer.Argument(metavar="NOTEBOOK", help="A lesson, by any name.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score a notebook's answers in a fresh Python. Exits with 1 below full marks.

    A name that is not in this folder is looked for in your workspace.
    """
    from course.check import check as check_notebook
    from course.check import find, show

    notebook = find(notebook)
    scores = check_notebook(notebook)
    if as_json:
        typer.echo(json.dumps(scores.as_json(), indent=2))
    else:
        show(scores, notebook)
    if scores.score < scores.max_score:
        raise typer.Exit(1)


@app.command(rich_help_panel="For students")
def progress() -> None:
    """Map the library, and show which of its pieces are yours."""
    from graders import catalog
    from graders.report.progress import as_text
    from graders.standing import standings

    for line in as_text(standings(catalog.all_pieces())).split("\n"):
        colours = {"yours": "green", "reference": "yellow", "problem": "red", "to": "dim"}
        say(line, style=colours.get(line.split()[0]) if line.startswith(" ") else "bold")


@app.command(rich_help_panel="For students")
def package(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or a new NAME.zip.")
    ],
) -> None:
    """Write your library, with your own lines in it, as a project that pip can install."""
    from autograd_lib.host import IN_BROWSER
    from course.package.project import write, write_zip
    from graders.report.progress import owned

    if IN_BROWSER:  # A folder could not be downloaded.
        folder = _as_zip(folder)
    found = write_zip(folder) if folder == _as_zip(folder) else write(folder)
    for saved in found:
        if saved.problem:
            say(f"{saved.problem}, and is left out.", style="yellow")
    say(f"Your library is in {folder.resolve()}: {owned(found)} are yours.", style="bold")
    say("Its README.md says which, and how to install it in a new environment.")


@app.command(rich_help_panel="For students")
def backup(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A new zip file. It may be left out.")
    ] = None,
) -> None:
    """Put your whole workspace into one zip file, to keep it or to go on elsewhere."""
    from course.backup import default_name, write
    from graders import workspace

    file = _as_zip(file) if file else default_name(workspace.root())
    count = write(workspace.root(), file)
    say(f"{file.resolve()} has your {counted(count, 'file')}, as last saved.", style="bold")
    say("To download it, right-click its name. `course restore FILE` unpacks it anywhere.")


@app.command(rich_help_panel="For students")
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `course backup` made.")],
) -> None:
    """Bring a backup into your workspace. No work that is there is overwritten."""
    from course import backup
    from course.check import find
    from graders import workspace

    done = backup.restore(workspace.root(), find(file))
    say_list("Restored", done.added)
    for name, kept in done.set_aside.items():
        say(f"Your {name} differs, and is left as it is. The backup's is {kept}.", style="yellow")
    if done.added:
        say("If one of these notebooks is open, close its tab without saving, and open it again.")
    elif not done.set_aside:
        say("Your workspace has all of it already.")


def _as_zip(path: Path) -> Path:
    return path if path.suffix.lower() == ".zip" else path.parent / f"{path.name or 'mine'}.zip"


@app.command(rich_help_panel="For students")
def reset(
    name: Annotated[
        str, typer.Argument(metavar="LESSON|EXERCISE", help="Such as 02_autograd or autograd-mul.")
    ],
) -> None:
    """Get a fresh copy of a lesson, or of one exercise. Your old notebook is kept."""
    from course import materials, renewal
    from graders import workspace

    if Path(name).name[:1].isdigit() or name.endswith(".ipynb") or name in materials.names():
        lesson = materials.lesson_named(name)
        _warn_of_open_tabs([lesson])
        kept = renewal.reset_lesson(workspace.root(), lesson)
    else:
        lesson, name = renewal.lesson_asking(name)
        _warn_of_open_tabs([lesson])
        kept = renewal.reset_exercise(workspace.root(), lesson, name)
    say(f"{name} is fresh. {f'The old notebook is {kept}.' if kept else ''}")
    say("What passed before stays in my_library/ and still runs, but marks are for the cells.")


@app.command(rich_help_panel="For students")
def update(
    lessons: Annotated[
        list[str] | None, typer.Argument(metavar="[LESSON]...", help="All, if none is named.")
    ] = None,
) -> None:
    """Move your answers into the newest text of each lesson. Your old notebooks are kept."""
    from course import materials, renewal
    from course.lab import outdated_lessons
    from graders import workspace

    chosen = [materials.lesson_named(name) for name in lessons or materials.names()]
    if due := [each for each in outdated_lessons(workspace.root()) if each in chosen]:
        _warn_of_open_tabs(due)
    if not lessons and (kept := renewal.update_start_page(workspace.root())):
        say(f"The start page is updated. The old one is {kept}.")
        say("If it is open, choose File > Reload Notebook from Disk.")
    failed = False
    for lesson in chosen:
        try:
            kept = renewal.update(workspace.root(), lesson)
        except CourseError as error:
            complain(str(error))
            failed = True
        else:
            files = [path.name for path in renewal.update_files(workspace.root(), lesson)]
            say_list(f"{lesson} has new files, so restart its kernel", files)
            if kept or not files:
                news = f"is updated. The old notebook is {kept}." if kept else "needs no update."
                say(f"{lesson} {news}")
    if failed:
        raise typer.Exit(2)


def _warn_of_open_tabs(lessons: list[str]) -> None:
    """Only what is saved is carried over or kept, and an open tab would write the old text back."""
    names = ", ".join(lessons)
    # In a notebook's `!course`, there is a terminal and nobody can type into it.
    if sys.stdin.isatty() and "JPY_PARENT_PID" not in os.environ:
        say(f"If {names} is open in JupyterLab, save it and close its tab first.", style="bold")
        typer.confirm("Whatever is not saved would be lost. Go on?", abort=True)
    else:
        say(
            f"If {names} is open in JupyterLab with unsaved work, do not reload it. Save it, "
            "choose Overwrite, close its tab, and run this command again.",
            style="bold",
        )


@app.command(rich_help_panel="For students")
def doctor() -> None:
    """Say what is wrong with this installation, if anything."""
    from course.doctor import examine

    states = []
    for finding in examine():
        style = {"ok": None, "note": "yellow", "problem": "bold red"}[finding.state]
        say(f"{finding.state:<8}{finding.subject:<11}{finding.detail}", style=style)
        states.append(finding.state)
    if "problem" in states:
        raise typer.Exit(1)
