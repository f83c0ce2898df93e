"""Whose work each delivery is. Where two students fit, neither is chosen."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from course.errors import CourseError
from course.intake.deliveries import Delivery
from course.intake.names import squeeze
from course.intake.register import Register


@dataclass(frozen=True)
class Match:
    delivery: Delivery
    student: str | None
    doubt: str = ""
    """Why there is no student."""
    assigned: bool = False
    """The instructor named the student in this run."""
    by_name: bool = False


def match(
    deliveries: list[Delivery], register: Register, assignments: Mapping[str, str]
) -> list[Match]:
    index = _Index(register)
    assigned = _assign(deliveries, index, assignments)
    matches = [
        Match(each, assigned[each.sender], assigned=True)
        if each.sender in assigned
        else index.match(each)
        for each in deliveries
    ]
    claims = defaultdict(list)
    for each in matches:
        claims[each.student].append(each)
    return [_settle(each, claims[each.student]) if each.student else each for each in matches]


def _settle(own: Match, claims: list[Match]) -> Match:
    """Of several senders that fit one student, only one with better evidence is collected."""
    for other in claims:
        as_good = (other.assigned, not other.by_name) >= (own.assigned, not own.by_name)
        if other is not own and as_good:
            return Match(own.delivery, None, f"{other.delivery.label} also fits {own.student}")
    return own


class _Index:
    def __init__(self, register: Register) -> None:
        self.register = register
        self.by_handle: dict[str, set[str]] = defaultdict(set)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_canvas_id: dict[str, set[str]] = defaultdict(set)
        for student_id, student in register.students.items():
            self.by_canvas_id[student.lms_user_id or ""].add(student_id)
            for handle in register.handles(student_id):
                self.by_handle[handle].add(student_id)
            for name in register.names(student_id):
                self.by_name[name].add(student_id)

    def called(self, text: str) -> set[str]:
        return {text} if text in self.register.students else self.by_handle[text.casefold()]

    def _resembles(self, student_id: str, name: str) -> bool:
        """Whether the student's first or last name, if they have one, is part of this name."""
        student = self.register.students[student_id]
        parts = [squeeze(part) for part in (student.first_name, student.last_name) if part]
        return not parts or any(part in squeeze(name) for part in parts)

    def match(self, delivery: Delivery) -> Match:
        told = self.register.senders.get(delivery.sender)
        if told in self.register.students:
            return Match(delivery, told)
        named = self.by_name[squeeze(delivery.name)]
        if delivery.system == "canvas":
            # Somebody with another Canvas id is somebody else, whatever their name.
            free = self.by_canvas_id[""]
            numbered, named = self.called(delivery.user) & free, named & free
            alike = {
                each for each in numbered if not named and self._resembles(each, delivery.name)
            }
            certain = self.by_canvas_id[delivery.user] or numbered & named or alike
            if numbered and not certain:
                doubt = f"the number fits {' and '.join(sorted(numbered))}, but the name does not"
                return Match(delivery, None, doubt)
        elif delivery.system == "moodle":
            certain = set()
        else:
            certain = self.called(delivery.name)
            named = set() if delivery.system == "exchange" else named
        found = sorted(certain or named)
        if len(found) == 1:
            return Match(delivery, found[0], by_name=not certain)
        doubt = f"could be {' or '.join(found)}" if found else "nobody on the roster fits"
        return Match(delivery, None, doubt)


def _assign(
    deliveries: list[Delivery], index: _Index, assignments: Mapping[str, str]
) -> dict[str, str]:
    """The students of the senders that the instructor named. Naming a file also chooses it."""
    assigned = {}
    for label, student in assignments.items():
        if len(students := index.called(student)) != 1:
            raise CourseError(f"--assign: no one student on the roster has the id {student!r}.")
        found = [each for each in deliveries if label in (each.label, each.user, *each.file_names)]
        if len(found) != 1:
            raise CourseError(f"--assign: no one sender or file is called {label!r}.")
        (delivery,) = found
        delivery.keep_only(label)
        assigned[delivery.sender] = min(students)
    return assigned
