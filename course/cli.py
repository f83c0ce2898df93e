"""The `course` command."""

import sys

import typer

from course.commands import setting_up, student
from course.environment import activate
from course.errors import CourseError
from course.terminal import complain

app = typer.Typer(
    help="Build your own PyTorch-like autograd library, one graded piece at a time.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(student.app)
app.add_typer(setting_up.app)


def main() -> None:
    activate()
    try:
        app(prog_name="course")
    except (CourseError, OSError) as error:
        complain(str(error))
        sys.exit(2)
