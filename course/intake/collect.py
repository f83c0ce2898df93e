"""`course collect`: from the exchange or a download to nbgrader's `submitted` folder."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from course.errors import CourseError
from course.intake import files, register
from course.intake.choosing import choose
from course.intake.deliveries import Delivery, sort_out
from course.intake.exchange import inbound
from course.intake.matching import Match, match
from course.intake.names import id_fault
from course.intake.shelf import Shelf
from course.intake.worksheet import annotate, course_zone


@dataclass
class Outcome:
    collected: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Student ids under new, updated and unchanged."""
    late: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    unmatched: list[Match] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def collect(
    root: Path,
    lesson: str,
    download: Path | None = None,
    assignments: Mapping[str, str] | None = None,
    worksheet: Path | None = None,
    zone: tzinfo | None = None,
) -> Outcome:
    outcome, shelf = Outcome(), Shelf(root, lesson)
    with ExitStack() as stack:
        if download is None:
            deliveries, outcome.refused = inbound(root, lesson)
        else:
            listed = stack.enter_context(files.listing(download))
            outcome.refused = [f"{each.name} {each.refusal}." for each in listed if each.refusal]
        with register.opened(root) as known:
            if download is None:
                _enrol_if_no_roster(deliveries, known, outcome)
            elif not known.students:
                raise CourseError("This course has no students yet. Run `course roster FILE`.")
            else:
                handles = set().union(*map(known.handles, known.students))
                deliveries = sort_out(
                    [each for each in listed if not each.refusal], lesson, handles
                )
            if worksheet is not None:
                outcome.notes += annotate(deliveries, worksheet, known, zone or course_zone(root))
            matches = match(deliveries, known, assignments or {})
            for each in matches:
                _remember(each, known)
            students = sorted(known.students)

        # An LMS's number is one person for good; a file's name is not.
        owners = {
            each.delivery.sender: each.student
            for each in matches
            if each.student and each.delivery.system != "file"
        }
        for student in students:
            if (owner := owners.get(shelf.sender(student) or "", student)) != student:
                shelf.retire(student)
                outcome.notes.append(f"{student} had the work of {owner}; it is now in replaced/.")
        for each in matches:
            if each.student is None:
                outcome.unmatched.append(each)
            else:
                _store(each, each.student, lesson, shelf, outcome)
    outcome.missing = [student for student in students if not shelf.folder(student).is_dir()]
    return outcome


def _enrol_if_no_roster(
    deliveries: list[Delivery], known: register.Register, outcome: Outcome
) -> None:
    """Until a roster is imported, the exchange's logins are the class, as in nbgrader."""
    if known.details:
        return
    ids = {student_id.casefold() for student_id in known.students}
    for login in (each.user for each in deliveries if each.sender not in known.senders):
        if login.casefold() not in ids and not id_fault(login):
            known.add(login)
            outcome.notes.append(f"{login} was added to the class.")


def _remember(found: Match, known: register.Register) -> None:
    delivery = found.delivery
    if found.student is None:
        return
    if delivery.system == "canvas" and delivery.user.isdecimal():
        # A name alone does not overrule a roster, but the instructor does.
        if found.assigned or not known.students[found.student].lms_user_id:
            known.give_canvas_id(found.student, delivery.user)
    elif found.assigned and delivery.system != "file":
        known.senders[delivery.sender] = found.student


def _store(found: Match, student: str, lesson: str, shelf: Shelf, outcome: Outcome) -> None:
    delivery = found.delivery
    who = student if delivery.label == student else f"{student} ({delivery.label})"
    try:
        if fault := id_fault(student):
            raise CourseError(f"the id {fault}.")
        shelf.repeat_choice(student, delivery)
        upload, among = choose(delivery.uploads, lesson)
        change = shelf.put(student, delivery, upload, force=found.assigned)
    except CourseError as error:
        outcome.refused.append(f"{who}: {error}")
        return
    outcome.collected[change].append(student)
    if upload.late or delivery.late:
        outcome.late.append(student)
    if among > 1 and change != "unchanged":
        outcome.notes.append(f'{student}: of {among} notebooks, "{upload.file.name}" was taken.')
    if delivery.warning:
        outcome.notes.append(f"{student}: {delivery.warning}")
