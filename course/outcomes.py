"""What the instructor is told after each step, in a terminal or in Formgrader."""

from collections import Counter

from course.classroom import notes
from course.grading.batch import Summary
from course.intake.collect import Outcome
from course.marks.records import Record
from course.pages.returning import Delivery
from course.terminal import counted, say, say_list


def collected(lesson: str, outcome: Outcome) -> None:
    counts = {kind: len(outcome.collected[kind]) for kind in ("new", "updated", "unchanged")}
    summary = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    say(f"{counted(sum(counts.values()), 'submission')} of {lesson}: {summary}.", style="bold")
    say_list("Updated (earlier notebooks are in replaced/)", outcome.collected["updated"])
    say_list("Marked late", outcome.late)
    say_list("Nothing collected from", outcome.missing)
    for note in outcome.notes:
        say(note)
    if outcome.refused:
        say("Refused:", style="bold red")
        for line in outcome.refused:
            say(f"  {line}")
    if outcome.unmatched:
        say("Not matched to a student:", style="bold red")
        for each in outcome.unmatched:
            say(f"  {each.delivery.label}: {each.doubt}.")
            for upload in each.delivery.uploads[:3]:
                if upload.file.name != each.delivery.label:
                    say(f"    {upload.file.name}", style="dim")
        say("Update the roster, or run `course collect` with --assign 'NAME=STUDENT' for each,")
        say("where NAME is what stands before the colon, and STUDENT an id on the roster.")


def graded(lesson: str, summary: Summary, records: list[Record]) -> None:
    if not any(record.handed_in for record in records):
        say(f"Nobody has handed in {lesson}. `course collect {lesson}` fetches the work.")
        return
    for record in records:
        if record.status in ("failed", "review") or record.has(notes.MaybeTheMachine):
            colour = "red" if record.status == "failed" else "yellow"
            say(f"{record.student_id}: {record.status}. {record.note}", style=colour)
    counts: Counter[str] = Counter(record.status for record in records)
    statuses = ("graded", "review", "failed", "missing")
    say(f"{lesson}: {', '.join(f'{counts[each]} {each}' for each in statuses)}.", style="bold")
    say(f"Ran {len(summary.ran)}, and skipped {len(summary.unchanged)} unchanged.")
    if counts["review"]:
        say(f"Once you have looked, `course accept {lesson} STUDENT` clears a review.")
    if unmarked := sum(record.has(notes.Unmarked) for record in records):
        say(f"Written answers to mark, in Formgrader or by `course marking`: {unmarked}.")
    say("The feedback is in feedback/. `course report` shows the class.")


def returned(delivery: Delivery) -> None:
    sent = delivery.sent
    if sent:
        say(
            f"The feedback for {counted(len(sent), 'student')} is in {delivery.where}", style="bold"
        )
    for lms, count in delivery.for_lms.items():
        say(f'In {lms.title}, choose "{lms.feedback_step}".')
        if others := len(sent) - count:
            say(f"{lms.title} will skip {counted(others, 'page')}, for work that came another way.")
    if unmarked := sum(record.has(notes.Unmarked) for record in sent):
        advice = "Mark them, then return again."
        say(f"Not marked yet: {counted(unmarked, 'written answer')}. {advice}", style="yellow")
    if review := [record.student_id for record in sent if record.status == "review"]:
        say(f"Under review, and told that the score may change: {', '.join(review)}", "yellow")
    for reason, students in delivery.left_out.items():
        say(f"Not returned to {', '.join(students)}: {reason}.", style="red")
