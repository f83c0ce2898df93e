"""The two halves of `course collect`: whose work each file is, and then storing it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from course.classroom import ledger, notes
from course.classroom.folder import Folder, digest
from course.classroom.ledger import Ledger, Unmatched
from course.errors import CourseError
from course.intake import exchange, register
from course.intake.choosing import OtherLesson, choose, listed
from course.intake.clocks import course_zone, stamp
from course.intake.deliveries import Delivery
from course.intake.files import File
from course.intake.layouts import sort_out
from course.intake.matching import Match, match
from course.intake.names import id_fault
from course.intake.shelf import Older, Shelf
from course.intake.worksheet import annotate


@dataclass
class Outcome:
    matches: list[Match] = field(default_factory=list)
    misplaced: dict[str, Match] = field(default_factory=dict)
    """The students who hold work that now turns out not to be theirs."""
    collected: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Student ids under new, updated and unchanged."""
    late: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def unmatched(self) -> list[Match]:
        return [each for each in self.matches if each.student is None]


def identify(
    folder: Folder,
    lesson: str,
    download: list[File] | None,
    assignments: Mapping[str, str],
    worksheet: Path | None = None,
    zone: tzinfo | None = None,
) -> Outcome:
    """Match the senders in a download, or else in the exchange, to the roster."""
    outcome, shelf = Outcome(), Shelf(folder, lesson)
    with register.opened(folder) as known:
        if download is None:
            deliveries, outcome.refused = exchange.inbound(folder, lesson)
            _enrol_if_no_roster(deliveries, known, outcome)
            _question_accounts(deliveries, known, outcome)
        elif not known.students:
            raise CourseError("This course has no students yet. Run `course roster FILE`.")
        else:
            handles = set().union(*map(known.handles, known.students))
            deliveries, told = sort_out(download, lesson, handles)
            if other := _lesson_instead(deliveries, lesson):
                outcome.refused.append(f"The whole download: its notebooks are of {other}.")
                return outcome
            outcome.notes += told
        if any(upload.clock for each in deliveries for upload in each.uploads):
            outcome.notes += stamp(deliveries, zone or course_zone(folder))
        if worksheet is not None:
            outcome.notes += annotate(deliveries, worksheet, known, zone or course_zone(folder))
        outcome.matches = match(deliveries, known, assignments, shelf)
        outcome.missing = sorted(known.students)
    # Where the owner is only in doubt, the work stays, and the ledger tells of the doubt.
    for each in outcome.matches:
        for holder in shelf.holders(each.delivery):
            if holder not in each.students and (each.students or each.delivery.stranger):
                outcome.misplaced[holder] = each
    return outcome


def shelve(folder: Folder, lesson: str, outcome: Outcome) -> None:
    """Store each student's notebook, and write down whatever could not be stored."""
    shelf = Shelf(folder, lesson)
    with ledger.changing(folder, lesson) as book:
        for student, found in outcome.misplaced.items():
            if shelf.had_other_work(student):
                book.uncollected[student] = notes.Displaced()
            shelf.give_up(student)
            owner = found.student or found.delivery.label
            outcome.notes.append(f"{student} had the work of {owner}; it is now in replaced/.")
        for each in outcome.matches:
            delivery = each.delivery
            book.unmatched.pop(delivery.key, None)
            if each.student is not None:
                _store(each, each.student, shelf, book, outcome)
            elif delivery.system != "file" or delivery.digests:
                entry = Unmatched(delivery.label, each.doubt, each.students, delivery.digests)
                book.unmatched[delivery.key] = entry
            unread = [upload.file for upload in delivery.uploads if upload.file.refusal]
            if each.student is None or len(delivery.uploads) > 1:  # Else `_store` has told of it.
                outcome.refused += [f"{file.name} {file.refusal}." for file in unread]
    outcome.missing = [each for each in outcome.missing if not shelf.place(each).is_dir()]


def _lesson_instead(deliveries: list[Delivery], lesson: str) -> str | None:
    """One student may hand in the wrong notebook. If all of them did, it is the wrong download."""
    others = []
    for delivery in deliveries:
        try:
            if choose(delivery.uploads, lesson).best.work:
                return None
        except OtherLesson as error:
            others.append(error.lesson)
        except CourseError:
            continue
    return " and ".join(sorted(set(others))) if len(others) > 1 else None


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


def _question_accounts(
    deliveries: list[Delivery], known: register.Register, outcome: Outcome
) -> None:
    """On many hubs one account owns every file. Only a classmate's raises a doubt."""
    classmates = set().union(*map(known.handles, known.students))
    for delivery in deliveries:
        if delivery.account and delivery.account.casefold() in classmates:
            delivery.notes.append(notes.OtherAccount(delivery.account))
        elif delivery.account:
            outcome.notes.append(f"{delivery.label}: {notes.OtherAccount(delivery.account)}")


def _store(found: Match, student: str, shelf: Shelf, book: Ledger, outcome: Outcome) -> None:
    delivery = found.delivery
    try:
        if fault := id_fault(student):
            raise CourseError(f"the id {fault}.")
        shelf.repeat_choice(student, delivery)
        choice = choose(delivery.uploads, shelf.lesson)
        if choice.is_toss_up:
            options = listed(each.upload for each in (choice.best, *choice.rivals))
            raise CourseError(f"it could be {options}. Choose with --assign FILE=STUDENT.")
        if choice.best.upload.is_zip:
            raise CourseError(choice.best.problem)
        delivery.settle_on(choice.best.upload)
        change, receipt = shelf.put(student, delivery, choice, force=found.assigned)
    except CourseError as error:
        who = student if delivery.label == student else f"{student} ({delivery.label})"
        outcome.refused.append(f"{who}: {error}")
        last = max((upload.number or 0 for upload in delivery.uploads), default=0)
        if shelf.order(student, delivery, last) >= 0 and (note := _refusal(error, delivery)):
            is_graver = isinstance(book.uncollected.get(student), notes.Refused)
            if isinstance(note, notes.Refused) or not is_graver:
                book.uncollected[student] = note
        return
    # An old download, collected again, does not make up for newer work that was refused.
    is_news = change in ("new", "replaced") or found.assigned
    if is_news or not isinstance(book.uncollected.get(student), notes.Refused):
        book.uncollected.pop(student, None)
    if is_news:  # It may be work that was left over before, and has come again by another name.
        left = book.unmatched.items()
        book.unmatched = {key: each for key, each in left if each.digests != [receipt.sha256]}
    outcome.collected["updated" if change in ("replaced", "amended") else change].append(student)
    if receipt.late:
        outcome.late.append(student)
    if change != "unchanged":
        outcome.notes += [f"{student}: {note}" for note in receipt.notes]


def _refusal(error: CourseError, delivery: Delivery) -> notes.Note | None:
    if isinstance(error, Older):
        return None if error.is_certain else notes.SeenBefore()
    if isinstance(error, OtherLesson):
        return notes.WrongLesson(error.lesson)
    files = sorted((each.file.name, each.file.size) for each in delivery.uploads)
    return notes.Refused(str(error), digest(ascii((files, delivery.timestamp))))
