"""Which pieces in `my_library/` are fit to run. Reading them changes nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from graders import engine, limits, live, simulation, workspace
from graders.answer import Answer
from graders.piece import Piece
from graders.source import is_blank


@dataclass(frozen=True)
class Standing:
    """`answer` is the saved one, if it passes. `problem` says why a saved one is not used."""

    piece: Piece
    answer: Answer | None = None
    problem: str | None = None
    spoiled: bool = False  # The file itself is at fault, and should be set aside.
    switched: bool = False  # The student chose the reference.

    @property
    def is_theirs(self) -> bool:
        return self.answer is not None and not self.switched


def standings(pieces: Iterable[Piece]) -> list[Standing]:
    """Check each saved piece again, in the order given."""
    found: list[Standing] = []
    for piece in pieces:
        passing = [each.answer for each in found if each.answer]
        stand_ins = live.stand_ins(piece, passing, {each.piece.id: each.source for each in passing})
        switched = workspace.uses_reference(piece.id) and not is_blank(piece)
        found.append(replace(_examine(piece, stand_ins), switched=switched))
    return found


def _examine(piece: Piece, stand_ins: list[Answer]) -> Standing:
    name = f"`my_library/{piece.id}.py`"
    try:
        source = workspace.load(piece.id)
    except workspace.NewerFormat:
        return Standing(piece, problem=f"{name} was saved by a newer version of the course")
    except UnicodeDecodeError:
        return Standing(piece, problem=f"{name} is damaged", spoiled=True)
    except OSError as error:
        return Standing(piece, problem=f"{name} cannot be read ({error.strerror})")
    if source is None:
        return Standing(piece)
    if simulation.obstacle(piece):
        return Standing(piece, problem=f"{name} cannot be checked without a C++ compiler")
    # It was tried on the pretend GPU before it was saved, and a lesson should start quickly.
    # Cases that were added to the piece since then must not take it away.
    result = engine.grade(piece, source, hidden=False, stand_ins=stand_ins, gpu=False, edition=1)
    if result.cause == "blocked":
        return Standing(piece, problem=f"{name} needs an exercise that is not done")
    if not result.passed:
        state = "no longer passes its check" if result.outcomes else "is damaged"
        return Standing(piece, problem=f"{name} {state}", spoiled=True)
    with live.only(stand_ins), limits.quiet(), limits.seeded(0):
        return Standing(piece, live.install_source(piece, source))
