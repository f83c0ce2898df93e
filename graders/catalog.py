"""Which lessons there are, and which pieces and hidden cases belong to each."""

from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from graders.cases.base import Case
from graders.errors import CourseError
from graders.piece import Piece

_registered: dict[str, Piece] = {}
_registered_hidden: dict[str, Sequence[Case]] = {}


def topic(lesson: str) -> str:
    return lesson.partition("_")[2]


def _installed(*lessons: str) -> tuple[str, ...]:
    """A handout has the exercises of the lessons so far, and knows of no other lesson."""
    exercises = Path(__file__).with_name("exercises")
    return tuple(each for each in lessons if (exercises / topic(each) / "__init__.py").is_file())


CORE = _installed("01_tensors", "02_autograd", "03_nn", "04_optim", "05_data")
# A project is an optional lesson. It builds on the core, and `11_gpt2` on `09_attention` too.
PROJECTS = _installed(
    "06_cuda",
    "07_convolution",
    "08_recurrence",
    "09_attention",
    "10_scratch",
    "11_gpt2",
    "12_systems",
)
LESSONS = CORE + PROJECTS


def lesson_pieces(lesson: str) -> tuple[Piece, ...]:
    """The lesson's pieces, in the order of its notebook."""
    if lesson not in LESSONS:
        raise CourseError(f"There is no lesson {lesson!r}. The lessons are {', '.join(LESSONS)}.")
    return tuple(import_module(f"graders.exercises.{topic(lesson)}").PIECES)


def lessons_up_to(lesson: str) -> tuple[str, ...]:
    return LESSONS[: LESSONS.index(lesson) + 1]


def all_pieces() -> list[Piece]:
    return [each for lesson in LESSONS for each in lesson_pieces(lesson)]


def lesson_of(piece_id: str) -> str | None:
    """The lesson that declares this id. None for an instructor's own piece or an unknown id."""
    for lesson in LESSONS:
        if piece_id.startswith(f"{topic(lesson)}-") and any(
            each.id == piece_id for each in lesson_pieces(lesson)
        ):
            return lesson
    return None


def piece(piece_id: str) -> Piece:
    if lesson := lesson_of(piece_id):
        return next(each for each in lesson_pieces(lesson) if each.id == piece_id)
    if piece_id not in _registered:
        ids = [*(each.id for each in all_pieces()), *_registered]
        close = _called(piece_id) or get_close_matches(piece_id, ids, n=1, cutoff=0.85)
        advice = f"Did you mean {' or '.join(close)}?" if close else "Check the spelling of its id."
        raise CourseError(f"There is no exercise {piece_id!r}. {advice}")
    return _registered[piece_id]


def named(name: str, lesson: str | None = None) -> Piece:
    """The piece with this id, or with this name on the map. Of several, the one of `lesson`."""
    ids = [] if name in _registered else _called(name)
    ids = [each for each in ids if lesson_of(each) == lesson] or ids
    return piece(ids[0] if len(ids) == 1 else name)


def short_name(piece_id: str) -> str:
    return piece_id.partition("-")[2]


def _called(name: str) -> list[str]:
    return [each.id for each in all_pieces() if name in (each.id, short_name(each.id))]


def register(piece: Piece, hidden: Sequence[Case] = ()) -> None:
    """Make an instructor's own exercise known to `%%piece`, `check` and `hint`.

    `hidden` cases run only after `include_hidden`. Registering an id again replaces it.
    """
    if lesson_of(piece.id):
        raise CourseError(f"The id {piece.id!r} belongs to the course. Choose another one.")
    _registered[piece.id] = piece
    _registered_hidden[piece.id] = tuple(hidden)


def registered() -> list[Piece]:
    return list(_registered.values())


def forget_registered() -> None:
    _registered.clear()
    _registered_hidden.clear()


def hidden_installed() -> bool:
    return find_spec("graders.hidden") is not None


def hidden_cases(piece: Piece) -> Sequence[Case]:
    lesson = lesson_of(piece.id)
    if lesson is None:
        return _registered_hidden.get(piece.id, ())
    if not hidden_installed():
        raise CourseError("This copy of the course has no hidden cases, so it cannot grade.")
    return import_module(f"graders.hidden.{topic(lesson)}").CASES[piece.id]
