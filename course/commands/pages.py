"""The commands that give feedback back, and report on the class."""

from pathlib import Path
from typing import Annotated

import typer

from course.terminal import say

app = typer.Typer()


@app.command("return", rich_help_panel="For instructors")
def return_feedback(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 02_autograd.")],
    archive: Annotated[
        Path | None,
        typer.Argument(metavar="[ZIP]", help="A zip to write, in place of using the exchange."),
    ] = None,
) -> None:
    """Give the feedback back, with your latest marks and comments.

    Exits with 1 if someone who handed in was left out.
    """
    from course import classroom, materials
    from course.pages import returning
    from course.pages.rendering import counted

    root, lesson = classroom.here(), materials.lesson_named(lesson)
    if archive is None:
        delivery = returning.through_exchange(root, lesson)
        where = f"the exchange. Students get it with `nbgrader fetch_feedback {lesson}`."
    else:
        delivery = returning.as_zip(root, lesson, archive)
        where = str(archive.resolve())
    sent = delivery.sent
    if sent:
        say(f"The feedback for {counted(len(sent), 'student')} is in {where}", style="bold")
    if delivery.for_moodle:
        say('In Moodle, choose "Upload multiple feedback files in a zip".')
        if others := len(sent) - delivery.for_moodle:
            say(f"Moodle will skip {counted(others, 'page')}, for work that came another way.")
    if unmarked := sum(record.unmarked for record in sent):
        advice = "Mark in Formgrader, then return again."
        say(f"Not marked yet: {counted(unmarked, 'written answer')}. {advice}", style="yellow")
    if review := [record.student_id for record in sent if record.status == "review"]:
        say(f"Under review, and told that the score may change: {', '.join(review)}", "yellow")
    for reason, students in delivery.left_out.items():
        say(f"Not returned to {', '.join(students)}: {reason}.", style="red")
    if delivery.left_out:
        raise typer.Exit(1)


@app.command(rich_help_panel="For instructors")
def report() -> None:
    """Write one page on the class: scores, hard exercises, mistakes, and who needs attention."""
    from course import classroom
    from course.pages.report import write

    say(str(write(classroom.here())))
