"""What the instructor is told after an export or an import."""

from course.marking import exporting, importing
from course.terminal import counted, say, say_list


def exported(lesson: str, outcome: exporting.Outcome) -> None:
    say(f"Wrote to {outcome.place}", style="bold")
    for bundle in outcome.bundles:
        waiting = sum(each.needs_mark for each in bundle.answers)
        size = f"{counted(len(bundle.answers), 'answer')}, {waiting} to mark"
        names = ", ".join(path.name for path in bundle.files)
        say(f"  {bundle.group or 'Everyone'} ({size}): {names}")
    say_list("Left out, as their work has no score yet", outcome.ungraded)
    say_list("Also there, and not from this export", [path.name for path in outcome.others])
    say("Send each marker their files. Keep them from students: they hold the model answers.")
    say(f"`course marking import {lesson} FILE...` takes the marks back.")


def imported(lesson: str, outcome: importing.Outcome) -> None:
    plan = outcome.plan
    marks = sum(each.mark is not None for each in plan.changes)
    comments = sum(bool(each.comment) for each in plan.changes)
    same = f" {counted(plan.unchanged, 'answer')} already had what the sheets give."
    saved = f"saved {counted(marks, 'mark')} and {counted(comments, 'comment')}."
    say(f"{lesson}: {saved}{same * bool(plan.unchanged)}", style="bold")
    for change in plan.changes:
        old, subject = change.answer, f"{change.answer.student}, {change.answer.question.id}"
        if old.mark is not None and change.mark not in (None, old.mark):
            say(f"  {subject}: the mark {old.mark:g} is now {change.mark:g}.")
        if old.comment and change.comment:
            say(f"  {subject}: the comment was replaced. It was {old.comment!r}.")
    say_list("Overruled", [f"({each.subject})" for each in plan.overruled])
    for path, encoding in outcome.guessed_encodings.items():
        say(f"{path} is not UTF-8, and was read as {encoding}. Check its comments.", "yellow")
    if plan.conflicts:
        say(f"Not saved, for {counted(len(plan.conflicts), 'conflict')}:", style="bold red")
    for conflict in plan.conflicts:
        say(f"  {conflict.subject}: {conflict.reason}")
        for entry in conflict.entries:
            say(f"    {entry.place}", style="dim")
        if conflict.can_be_overruled:
            say(f"    To save it anyway, add --overrule {conflict.entries[0].code}", style="dim")
    say(f"Written answers still to mark: {len(outcome.waiting)}.")
