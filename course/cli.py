"""The `course` command."""

import io
import sys
from pathlib import Path

import typer

from course.commands import (
    grade,
    gradescope,
    intake,
    marking,
    marks,
    pages,
    setting_up,
    site,
    student,
)
from course.environment import activate
from course.errors import CourseError
from course.terminal import complain

# Looked for as a file: importing `graders` would slow every command's `--help`.
_HIDDEN_CASES = Path(__file__).parents[1] / "graders" / "hidden" / "__init__.py"

app = typer.Typer(
    help="Build your own PyTorch-like autograd library, one graded piece at a time.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(student.app)
app.add_typer(setting_up.app)
app.add_typer(grade.app)
app.add_typer(gradescope.app)
app.add_typer(intake.app)
app.add_typer(marking.app, name="marking", rich_help_panel="For instructors")
app.add_typer(marks.app)
app.add_typer(pages.app)
app.add_typer(site.app)


@app.callback()
def _refuse_in_a_handout(context: typer.Context) -> None:
    name = context.invoked_subcommand
    if name not in typer.main.get_group(student.app).commands and not _HIDDEN_CASES.is_file():
        raise CourseError(
            f"`course {name}` needs the full course. This is a student's handout, "
            "with no solutions or hidden cases."
        )


def main() -> None:
    # jsonschema, which nbformat imports, can do without this package. It checks a format that no
    # notebook uses, and takes longer to load than all else that most commands do.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    activate()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output may be in a code page that lacks a letter of someone's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="course")
    except (CourseError, OSError) as error:
        complain(str(error))
        sys.exit(2)
