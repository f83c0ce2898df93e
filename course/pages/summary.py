"""What the class report says of one lesson."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from course.classroom import notes
from course.classroom.folder import Folder
from course.classroom.ledger import Unmatched
from course.classroom.notes import Effect
from course.intake import register
from course.marks.records import Record, unmatched
from course.notebooks import cells, graded
from course.pages import alike
from graders import catalog

BANDS = 10
_LISTED_MISTAKES = 8
_REPORTS_READ = 5
_IN_LINE = {notes.NotGraded, notes.WorkChanged}
_WITH_A_LIST = (notes.Unmarked, notes.MarkToConfirm, notes.MarkedLate)


@dataclass(frozen=True)
class Difficulty:
    id: str
    title: str
    share: float
    """The class's mean share of the exercise's points."""
    full_marks: int
    unanswered: int


@dataclass(frozen=True)
class CommonMistake:
    exercise: str
    words: str
    students: list[Record]


@dataclass(frozen=True)
class Summary:
    lesson: str
    records: Sequence[Record]
    scored: list[Record]
    difficulties: list[Difficulty]
    mistakes: list[CommonMistake]
    unmatched: list[Unmatched]
    look_alikes: list[alike.Group]
    section_of: dict[str, str]

    @property
    def sections(self) -> dict[str, "Summary"]:
        """The same summary for the students of each section. There are none if nobody has one."""
        members = defaultdict(list)
        for record in self.records:
            members[self.section_of.get(record.student_id, "")].append(record)
        found = {}
        for name in sorted(members, key=in_natural_order) if any(members) else ():
            scored = _scored(members[name])
            found[name] = replace(
                self, records=members[name], scored=scored, difficulties=_difficulties(scored)
            )
        return found

    def having(self, status: str) -> list[Record]:
        return [record for record in self.records if record.status == status]

    @property
    def handed_in(self) -> int:
        return len(self.records) - len(self.having("missing"))

    @property
    def scores(self) -> list[float]:
        return [record.score for record in self.scored if record.score is not None]

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def histogram(self) -> list[int]:
        """The number of scores in each tenth of the range. The last takes full marks and more."""
        top = self.scored[0].max_score or 1
        bands = Counter(min(max(int(score * BANDS / top), 0), BANDS - 1) for score in self.scores)
        return [bands[band] for band in range(BANDS)]

    @property
    def unmarked(self) -> list[Record]:
        return [record for record in self.records if record.has(notes.Unmarked)]

    @property
    def to_mark_again(self) -> list[Record]:
        return [record for record in self.records if record.has(notes.MarkToConfirm)]

    @property
    def late(self) -> list[Record]:
        return [record for record in self.scored if record.has(notes.Late, notes.MarkedLate)]

    @property
    def waiting(self) -> list[Record]:
        return [record for record in self.records if record.having(Effect.WAITING)]

    @property
    def failed(self) -> list[Record]:
        """Without those who only wait for their turn."""
        return [each for each in self.having("failed") if set(map(type, each.notes)) - _IN_LINE]

    @property
    def warnings(self) -> dict[str, list[Record]]:
        """Each note that no other list tells of, with the students that it is about."""
        found = defaultdict(list)
        for record in (*self.having("graded"), *self.having("missing")):
            for note in (*record.having(Effect.WARNING), *record.having(Effect.REVIEW)):
                if not isinstance(note, _WITH_A_LIST):
                    found[str(note)].append(record)
        return found

    @property
    def struggling(self) -> list[Record]:
        """By the exercises alone: a late penalty or an unmarked answer says nothing of skill."""
        return sorted((each for each in self.scored if _share(each) < 0.5), key=_share)


def summarise(folder: Folder, lesson: str, records: Sequence[Record]) -> Summary:
    scored = _scored(records)
    return Summary(
        lesson,
        records,
        scored,
        _difficulties(scored),
        _mistakes(folder, scored),
        unmatched(folder, lesson),
        alike.groups(folder, lesson, records),
        {student: each.get("section", "") for student, each in register.details(folder).items()},
    )


def in_natural_order(section: str) -> tuple[bool, str, str]:
    """A key that puts "Lab 2" before "Lab 10", and no section last."""
    padded = re.sub(r"\d+", lambda number: number[0].zfill(12), section.casefold())
    return not section, padded, section


def _scored(records: Sequence[Record]) -> list[Record]:
    """A score under review may be forged, so it is kept out of the class's figures."""
    return [each for each in records if each.status == "graded" and each.score is not None]


def _share(record: Record) -> float:
    possible = sum(exercise.max_score for exercise in record.exercises)
    return sum(exercise.score for exercise in record.exercises) / possible if possible else 1


def _difficulties(scored: list[Record]) -> list[Difficulty]:
    attempts = defaultdict(list)
    for record in scored:
        for exercise in record.exercises:
            if exercise.max_score:
                attempts[exercise.id].append(exercise)
    found = [
        Difficulty(
            name,
            catalog.piece(name).title if catalog.lesson_of(name) else "",
            share=statistics.fmean(each.score / each.max_score for each in tries),
            full_marks=sum(each.score >= each.max_score for each in tries),
            unanswered=sum(each.cause == "unanswered" for each in tries),
        )
        for name, tries in attempts.items()
    ]
    return sorted(found, key=lambda each: each.share)


def _mistakes(folder: Folder, scored: list[Record]) -> list[CommonMistake]:
    made_by = defaultdict(list)
    for record in scored:
        for exercise in record.exercises:
            if exercise.cause not in (None, "unanswered"):
                made_by[exercise.id, str(exercise.cause)].append(record)
    commonest = sorted(made_by.items(), key=lambda item: -len(item[1]))[:_LISTED_MISTAKES]
    return [
        CommonMistake(exercise, _words(folder, exercise, students) or cause, students)
        for (exercise, cause), students in commonest
    ]


def _words(folder: Folder, exercise: str, students: list[Record]) -> str:
    """What the check told them. It can name a student's own variable, so take the usual wording."""
    told: Counter[str] = Counter()
    for record in students[:_REPORTS_READ]:
        path = folder.autograded(record.student_id, record.lesson)
        for cell in graded.read(path):
            if cell.id == cells.check_id(exercise) and cell.diagnosis:
                told[cell.diagnosis] += 1
    return max(told, key=told.__getitem__, default="")
