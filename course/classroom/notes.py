"""What can be said of a student's work. A note is a value, and becomes text only to be shown.

Notes are stored under the names of their classes and fields, so those never change.
"""

from dataclasses import asdict, dataclass
from enum import Enum, auto
from typing import Any, ClassVar, dataclass_transform


class Effect(Enum):
    SETTLED = auto()  # It is in the score already, and asks for nothing.
    WARNING = auto()  # Whoever uploads the grades should know.
    REVIEW = auto()  # A person must decide, and then `course accept` clears it.
    WAITING = auto()  # The next `course grade` settles it. Until then no feedback is returned.


_KINDS: dict[str, type["Note"]] = {}


@dataclass_transform(frozen_default=True)
@dataclass(frozen=True)
class Note:
    """`wording` is for staff. A student's page has only `for_student`, if there is one."""

    effect: ClassVar[Effect] = Effect.WARNING
    wording: ClassVar[str]
    for_student: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        _KINDS[cls.__name__] = dataclass(frozen=True)(cls)

    def __str__(self) -> str:
        return self.wording.format_map(asdict(self))

    def told_to_student(self) -> str:
        return self.for_student.format_map(asdict(self))

    def stored(self) -> dict[str, Any]:
        return {"kind": type(self).__name__, **asdict(self)}


def load(stored: dict[str, Any]) -> Note:
    """A note from its `stored` form. Anything else raises a KeyError or a TypeError."""
    return _KINDS[stored["kind"]](**{key: stored[key] for key in stored if key != "kind"})


# Whose work it is, and which file counts.


class Refused(Note):
    reason: str
    files: str  # A digest, so that to accept one refusal is not to accept the next.
    effect = Effect.REVIEW
    wording = "What they last handed in was not collected: {reason}"
    for_student = "What you last handed in could not be collected."


class WrongLesson(Note):
    lesson: str
    effect = Effect.REVIEW
    wording = "They handed in a notebook of {lesson}, which was not collected."
    for_student = "You handed in a notebook of {lesson}."


class SeenBefore(Note):
    wording = (
        "The last download had work of theirs that was replaced before, so it was taken as older. "
        "If they went back to it, collect it with --assign."
    )


class MaybeTheirs(Note):
    sender: str
    effect = Effect.REVIEW
    wording = "The work from {sender} may be theirs: collect it again with --assign."


class Displaced(Note):
    wording = "They had another's work by mistake. What came before it is in replaced/."


class OtherAccount(Note):
    account: str
    effect = Effect.REVIEW
    wording = "Its folder in the exchange belongs to the account {account}."


class Draft(Note):
    wording = "Moodle has it as a draft, not as submitted."


class Chosen(Note):
    among: int
    name: str
    wording = for_student = "Of {among} notebooks, {name} was graded."


class Taken(Chosen):
    wording = for_student = 'Of {among} notebooks, "{name}" was collected.'


class Rival(Note):
    names: str
    effect = Effect.REVIEW
    wording = "It is not certain that this was meant, and not {names}."


class LaterAttempt(Note):
    clock: str
    wording = "No answers were found in their last attempt ({clock}), so an earlier one counts."
    for_student = "No answers were found in your last attempt, so an earlier one counts."


class ForTeam(Note):
    team: str
    wording = "They handed it in for {team}. It was not collected for the other members."


class UnknownOrder(Note):
    wording = "It replaced other work, now in replaced/, and nothing tells which came later."


class Emptied(Note):
    wording = "It has no answers, and replaced work that had some, now in replaced/."
    for_student = "The last notebook that you handed in has no answers."


class FolderGone(Note):
    wording = "Its folder under submitted/ is gone."


# Why there is no score, or none that is up to date.


class Unreadable(Note):
    cause: str
    wording = for_student = "{cause}"


class MachineFault(Note):
    lesson: str
    cause: str
    effect = Effect.WAITING
    wording = "It could not be run: {cause}. Run `course grade {lesson}` again."


class NotGraded(Note):
    lesson: str
    effect = Effect.WAITING
    wording = "Not graded yet: run `course grade {lesson}`."


class WorkChanged(NotGraded):
    wording = "Changed since it was graded: run `course grade {lesson}`."


class PartlyGraded(NotGraded):
    wording = "nbgrader left some exercises out: run `course grade {lesson}`."


class ChecksChanged(NotGraded):
    wording = "The checks have changed since: run `course grade {lesson}`."


# What grading found.


class Tampering(Note):
    sign: str
    effect = Effect.REVIEW
    wording = "{sign}"


class ByNbgrader(Note):
    lesson: str
    wording = (
        "Scored by `nbgrader autograde`, which repairs nothing and trusts every cell: "
        "run `course grade {lesson}`."
    )


class MaybeForged(Note):
    sign: str
    graded: str  # The digest of the graded notebook, which is what a person accepts.
    effect = Effect.REVIEW
    wording = "{sign} That may have changed nbgrader's score."


class MaybeTheMachine(Note):
    """The fault may not be the student's, so each run tries the work again."""

    exercise: str


class StoppedByClock(MaybeTheMachine):
    wording = (
        "The answer to {exercise} ran out of clock time twice, and has no points. Either it waits "
        "for something, or this machine was overloaded."
    )


class MissingPackage(MaybeTheMachine):
    wording = for_student = (
        "The answer to {exercise} imports a package that was not there when it was graded."
    )


class NoAnswerCell(Note):
    cells: str
    wording = for_student = "There is no answer cell for {cells}."


class OtherEdition(Note):
    theirs: int
    ours: int
    effect = Effect.REVIEW
    wording = (
        "Their notebook is of edition {theirs}, and was graded on the exercises of edition {ours}."
    )
    for_student = "Your notebook is of another edition of the lesson than the class's."


class AnswerElsewhere(Note):
    cell: str
    wording = "The cell of {cell} is blank or gone: look for the answer in the notebook."


class CutShort(Note):
    cell: str
    wording = "The answer to {cell} is cut short in Formgrader. The rest is in submitted/."


class Remark(Note):
    """A note of format 1 that is of no other kind."""

    text: str
    wording = "{text}"


# Manual marks.


class Unmarked(Note):
    wording = for_student = "A written answer is not marked yet."


class MarkToConfirm(Note):
    """It holds until the mark is saved again."""

    cell: str


class EarlierAnswer(MarkToConfirm):
    wording = "The manual grade of {cell} was given to an earlier answer."


class UnknownAnswer(MarkToConfirm):
    wording = "The manual grade of {cell} was given before nbgrader scored the work again."


class OtherPoints(MarkToConfirm):
    points: float
    wording = "The manual grade of {cell} was given when it was worth {points:g} points."


class OutOfRange(Note):
    what: str
    score: float
    most: float
    wording = "The score for {what} is {score:g}, out of {most:g}."


# When it came.


class Late(Note):
    days: int | None
    penalty: float
    percent: float | None
    effect = Effect.SETTLED

    def __str__(self) -> str:
        delay = f"{self.days} day{'s' * (self.days != 1)} late" if self.days else "Late"
        cost = f"a penalty of {self.penalty:g} point{'s' * (self.penalty != 1)}"
        if self.percent:
            return f"{delay}: {cost} ({self.percent:g}%)."
        return f"{delay}: {cost}." if self.penalty else f"{delay}, with no penalty."

    def told_to_student(self) -> str:
        return str(self)


class NoTime(Note):
    wording = "Counted as on time: when it was handed in is not known."


class ClocksChanged(Note):
    clock: str
    effect = Effect.REVIEW
    wording = (
        "It came at {clock}, in the hour when the clocks changed, so its time may be an hour out. "
        "To set it, use [handed_in] in late.toml."
    )


class MarkedLate(Note):
    wording = "Marked late by the LMS. No penalty is set."


class LateWithoutDueDate(Note):
    effect = Effect.REVIEW
    wording = (
        "Marked late by the LMS, but the lesson has no due date. No penalty yet: "
        "set one under [due] in late.toml."
    )


class LateWithoutTime(Note):
    effect = Effect.REVIEW
    wording = (
        "Marked late by the LMS, but its time is unknown. No penalty yet: "
        "give its time under [handed_in] in late.toml."
    )


class LateBeforeDue(Note):
    effect = Effect.REVIEW
    wording = (
        "Marked late by the LMS, but its time is not past due. No penalty yet: "
        "give its time under [handed_in] in late.toml."
    )


class UnclearTime(Note):
    text: str
    effect = Effect.REVIEW
    wording = (
        "Its timestamp.txt has {text!r}, which is not one certain time. No penalty yet: "
        "give its time under [handed_in] in late.toml."
    )
