"""Which pieces in `my_library/` are fit to run. Reading them changes nothing."""

import symtable
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib import import_module

from graders import engine, limits, live, simulation, workspace
from graders.answer import Answer
from graders.piece import Blocked, Piece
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
    chosen = workspace.switched()
    for piece in pieces:
        passing = [each.answer for each in found if each.answer]
        switched = piece.id in chosen and not is_blank(piece)
        found.append(replace(_examine(piece, passing), switched=switched))
    return found


def clash(piece: Piece, source: str, others: Iterable[Answer]) -> str | None:
    """Answers may add members to one class, or to its parents, but not under one name."""
    for other in others:
        added = [name for name in other.functions if name not in other.piece.targets]
        for owner, _, member in (name.partition(".") for name in added):
            if member and other.piece is not piece:
                theirs = getattr(import_module(other.piece.module), owner)
                for ours in _classes_given(piece, source, member):
                    if issubclass(ours, theirs) or issubclass(theirs, ours):
                        return f"defines `{member}`, as your answer to `{other.piece.id}` does"
    return None


def _classes_given(piece: Piece, source: str, member: str) -> Iterator[type]:
    """The library's classes in which the source defines this member."""
    owners = {target.partition(".")[0] for target in piece.targets if "." in target}
    try:
        tables = symtable.symtable(source, piece.id, "exec").get_children()
    except (SyntaxError, ValueError):
        return
    for table in tables:
        defined = [each.get_name() for each in table.get_symbols() if each.is_local()]
        if table.get_name() in owners and member in defined:
            yield getattr(import_module(piece.module), table.get_name())


def _examine(piece: Piece, passing: list[Answer]) -> Standing:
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
    if both := clash(piece, source, passing):
        return Standing(piece, problem=f"{name} {both}")
    stand_ins = live.stand_ins(piece, passing, {each.piece.id: each.source for each in passing})
    # It was tried on the pretend GPU before it was saved, and a lesson should start quickly.
    # Cases that were added to the piece since then must not take it away.
    result = engine.grade(
        piece, source, hidden=False, stand_ins=stand_ins, gpu=False, edition=1, locate=False
    )
    if isinstance(result.diagnosis, Blocked):
        blocker = result.diagnosis.blocker
        return Standing(piece, problem=f"{name} needs an answer to `{blocker}` that passes")
    if not result.passed:
        state = "no longer passes its check" if result.outcomes else "is damaged"
        return Standing(piece, problem=f"{name} {state}", spoiled=True)
    with live.only(stand_ins), limits.quiet(), limits.seeded(0):
        return Standing(piece, live.install_source(piece, source))
