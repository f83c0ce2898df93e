"""Whose work each delivery is. Where two students fit, neither is chosen."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from course.errors import CourseError
from course.intake.deliveries import Delivery
from course.intake.names import in_ascii, spellings, squeeze
from course.intake.register import Register
from course.intake.shelf import Shelf


@dataclass(frozen=True)
class Match:
    delivery: Delivery
    students: list[str]
    """Whose it is or, with a doubt, whose it may be."""
    doubt: str = ""
    assigned: bool = False
    """The instructor named the student in this run."""
    by_name: bool = False

    @property
    def student(self) -> str | None:
        return None if self.doubt else self.students[0]


def match(
    deliveries: list[Delivery], register: Register, assignments: Mapping[str, str], shelf: Shelf
) -> list[Match]:
    """Also puts into the register what this has taught of the senders."""
    index = _Index(register, shelf)
    assigned = _assign(deliveries, index, assignments)
    matches = [
        Match(each, [assigned[each.sender]], assigned=True)
        if each.sender in assigned
        else index.match(each)
        for each in deliveries
    ]
    claims = defaultdict(list)
    for each in matches:
        claims[each.student].append(each)
    matches = [_settle(each, claims[each.student]) if each.student else each for each in matches]
    for each in matches:
        if each.student:
            index.remember(each, each.student)
    return matches


def _settle(own: Match, claims: list[Match]) -> Match:
    """Of several senders that fit one student, only one with better evidence is collected."""
    for other in claims:
        as_good = (other.assigned, not other.by_name) >= (own.assigned, not own.by_name)
        if other is not own and as_good:
            doubt = f"{other.delivery.label} also fits {own.student}"
            return Match(own.delivery, own.students, doubt)
    return own


class _Index:
    def __init__(self, register: Register, shelf: Shelf) -> None:
        self.register, self.shelf = register, shelf
        self.by_handle: dict[str, set[str]] = defaultdict(set)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_ascii_name: dict[str, set[str]] = defaultdict(set)
        self.by_canvas_id: dict[str, set[str]] = defaultdict(set)
        for student_id, student in register.students.items():
            self.by_canvas_id[student.lms_user_id or ""].add(student_id)
            for handle in register.handles(student_id):
                self.by_handle[handle].add(student_id)
            for name in register.names(student_id):
                self.by_name[name].add(student_id)
            parts = (in_ascii(part or "") for part in (student.first_name, student.last_name))
            for name in spellings(*parts):
                self.by_ascii_name[name].add(student_id)

    def called(self, text: str) -> set[str]:
        return {text} if text in self.register.students else self.by_handle[text.casefold()]

    def match(self, delivery: Delivery) -> Match:
        if told := delivery.owner or self._told(delivery):
            return Match(delivery, [told])
        if delivery.stranger:
            doubt = f"the worksheet gives it to {delivery.stranger}, whom the roster does not have"
            return Match(delivery, [], doubt)
        named = self.by_name[squeeze(delivery.name)]
        if delivery.accounts:
            certain, doubtful, named = self._by_account(delivery)
            if doubtful and not certain:
                doubt = f"its login or its name fits {' and '.join(sorted(doubtful))}, but not both"
                return Match(delivery, sorted(doubtful | named), doubt)
        elif delivery.system == "canvas":
            # Somebody with another Canvas id is somebody else, whatever their name.
            free = self.by_canvas_id[""]
            numbered, named = self.called(delivery.user) & free, named & free
            alike = {
                each for each in numbered if not named and self._resembles(each, delivery.name)
            }
            certain = self.by_canvas_id[delivery.user] or numbered & named or alike
            if numbered and not certain:
                doubt = f"the number fits {' and '.join(sorted(numbered))}, but the name does not"
                return Match(delivery, sorted(numbered | named), doubt)
        elif delivery.system == "moodle":
            certain = set()
        else:
            certain = self.called(delivery.name)
            named = set() if delivery.system == "exchange" else named
        found = sorted(certain or named)
        if len(found) == 1:
            return Match(delivery, found, by_name=not certain)
        doubt = f"could be {' or '.join(found)}" if found else "nobody on the roster fits"
        return Match(delivery, found, doubt)

    def remember(self, found: Match, student: str) -> None:
        """What was said holds for this lesson, and for all where the account is no one else's."""
        delivery, senders = found.delivery, self.register.senders
        if found.assigned or (delivery.system == "moodle" and not found.by_name):
            senders[self._in_this_lesson(delivery)] = student
        if delivery.system == "moodle":
            senders.pop(delivery.sender, None)
        elif delivery.system == "canvas" and delivery.user.isdecimal():
            # The export gives this student's marks to that id, so one that they have is kept.
            is_shared = self.by_canvas_id[delivery.user] and not found.assigned
            if not self.register.students[student].lms_user_id and not is_shared:
                self.register.give_canvas_id(student, delivery.user)
                senders.pop(delivery.sender, None)
            elif found.assigned and not self.by_canvas_id[delivery.user]:
                senders[delivery.sender] = student
        elif found.assigned and delivery.system != "file":
            if delivery.accounts:
                certain, doubtful, named = self._by_account(delivery)
                owners = certain or doubtful | named
            else:
                owners = self.called(delivery.user)
            if not owners or student in owners:
                senders[delivery.sender] = student

    def _by_account(self, delivery: Delivery) -> tuple[set[str], set[str], set[str]]:
        """Who fits for certain, who fits in one way and not in another, and who by name alone."""
        certain, called, named = set(), set(), set()
        for login, name in delivery.accounts:
            key, fitting = squeeze(name), self.called(login)
            bearers = self.by_name[key] | (
                self.by_ascii_name[key] if delivery.system == "ilias" else set()
            )
            certain |= {e for e in fitting if e in bearers or not (key and self.register.names(e))}
            called |= fitting
            named |= bearers
        # A login that can be read in one way only is enough, unless the name is a classmate's.
        if len(delivery.accounts) == 1 and not named:
            certain = called
        # Somebody with another login may be somebody else, whatever their name.
        has_login = any(login for login, _ in delivery.accounts)
        others = {each for each in named if self.register.details.get(each, {}).get("login")}
        return certain, called | others if has_login else set(), named

    def _told(self, delivery: Delivery) -> str | None:
        senders = self.register.senders
        told = senders.get(self._in_this_lesson(delivery))
        if told is None and not delivery.stranger:
            told = senders.get(delivery.sender)
            # Moodle's number belongs to one assignment, and here nothing says to which.
            fitting = {*self.by_name[squeeze(delivery.name)], *self.shelf.holders(delivery)}
            if delivery.system == "moodle" and told not in fitting:
                return None
        return told if told in self.register.students else None

    def _in_this_lesson(self, delivery: Delivery) -> str:
        return f"{self.shelf.lesson}/{delivery.key}"

    def _resembles(self, student_id: str, name: str) -> bool:
        """Whether the student's first or last name, if they have one, is part of this name."""
        student = self.register.students[student_id]
        parts = [squeeze(part) for part in (student.first_name, student.last_name) if part]
        return not parts or any(part in squeeze(name) for part in parts)


def _assign(
    deliveries: list[Delivery], index: _Index, assignments: Mapping[str, str]
) -> dict[str, str]:
    """The students of the senders that the instructor named. Naming a file also chooses it."""
    assigned = {}
    for label, student in assignments.items():
        if len(students := index.called(student)) != 1:
            raise CourseError(f"--assign: no one student on the roster has the id {student!r}.")
        found = [each for each in deliveries if label in (each.label, each.user, *each.file_names)]
        found = found or [each for each in deliveries if label in dict(each.accounts)]
        if len(found) != 1:
            raise CourseError(f"--assign: no one sender or file is called {label!r}.")
        (delivery,) = found
        delivery.keep_only(label)
        assigned[delivery.sender] = min(students)
    return assigned
