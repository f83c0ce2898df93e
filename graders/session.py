"""What one kernel knows about its student's work: attempts, passing answers and saved pieces."""

import os
from dataclasses import dataclass, field, replace
from itertools import chain

from graders import catalog, engine, limits, live, simulation, workspace
from graders.answer import Answer, stub
from graders.errors import CourseError, Endless
from graders.piece import Mistake, Piece
from graders.results import Result
from graders.source import is_blank
from graders.standing import Standing, standings

_NOT_YET = "has no answer yet: write it, and run its cell"


@dataclass
class Session:
    lesson: str | None = None
    workspace_ignored: bool = False
    sources: dict[str, str] = field(default_factory=dict)
    passing: dict[str, Answer] = field(default_factory=dict)
    switched: set[str] = field(default_factory=set)
    with_hidden: set[str] = field(default_factory=set)
    hints_shown: dict[str, int] = field(default_factory=dict)

    @property
    def uses_workspace(self) -> bool:
        return not self.workspace_ignored and not os.environ.get("NBGRADER_EXECUTION")

    def start(self, lesson: str) -> list[str]:
        """Load saved pieces up to this lesson. Returns what went wrong with any of them."""
        own = catalog.lesson_pieces(lesson)
        self.lesson, problems = lesson, []
        if self.uses_workspace and workspace.library().is_dir():
            so_far = catalog.lessons_up_to(lesson)
            for saved in standings(chain.from_iterable(map(catalog.lesson_pieces, so_far))):
                self._adopt(saved)
                if saved.problem:
                    problems.append(_put_aside(saved))
        for piece in own:
            if live.installed(piece.id) is None and piece.id not in self.switched:
                live.install(stub(piece, _NOT_YET))
        return problems

    def answer(self, piece: Piece, source: str) -> list[str]:
        """Put an answer cell into the library. Returns what the student should know about it."""
        self.sources[piece.id] = source
        if piece.id in self.switched:
            return [_switched(piece).text]
        with limits.time_limit():
            return live.install_source(piece, source).notes

    def check(self, piece: Piece) -> Result:
        # A switch that was left in a notebook must not hide the answer cell from its grader.
        if piece.id in self.switched and not os.environ.get("NBGRADER_EXECUTION"):
            return Result(piece, diagnosis=_switched(piece))
        if obstacle := simulation.obstacle(piece):
            return Result(piece, diagnosis=obstacle)
        source = self.sources.get(piece.id)
        stand_ins = [answer for answer in self.passing.values() if is_blank(answer.piece)]
        # Grading has whatever packages it has, and so has an instructor's own exercise.
        is_grading = os.environ.get("NBGRADER_EXECUTION") == "autograde"
        strict = not is_grading and catalog.lesson_of(piece.id) is not None
        hidden = piece.id in self.with_hidden
        result = engine.grade(piece, source, hidden, stand_ins=stand_ins, strict=strict)
        if any(isinstance(outcome.failure, Endless) for outcome in result.outcomes):
            # Otherwise the cells below would hang on it.
            live.install(stub(piece, "did not finish in its check: mend it, and run its cell"))
        answer = live.installed(piece.id)
        if not result.passed or source is None or answer is None:
            return result
        self.passing[piece.id] = answer
        if not self.uses_workspace or catalog.lesson_of(piece.id) is None:
            return result
        try:
            note = f"Saved as `my_library/{workspace.save(piece.id, source).name}`."
        except OSError as error:
            note = f"It could not be saved in `{workspace.library()}`: {error.strerror}."
        return replace(result, notes=[*result.notes, note])

    def use_reference(self, piece: Piece) -> str:
        if is_blank(piece):
            raise CourseError(f"This copy of the course has no reference for {piece.id} yet.")
        if self.uses_workspace:
            workspace.choose_reference(piece.id, True)
        self.switched.add(piece.id)
        live.uninstall(piece.id)
        return _switched(piece).text

    def use_mine(self, piece: Piece) -> str:
        if self.uses_workspace:
            workspace.choose_reference(piece.id, False)
        self.switched.discard(piece.id)
        if piece.id in self.sources:
            self.answer(piece, self.sources[piece.id])
            return f"Your own code runs for `{piece.id}`."
        if catalog.lesson_of(piece.id) == self.lesson:
            live.install(stub(piece, _NOT_YET))
        return f"You have no answer for `{piece.id}` here yet. Write it, and run its cell."

    def _adopt(self, saved: Standing) -> None:
        piece_id = saved.piece.id
        if saved.answer and saved.answer.source:
            self.passing[piece_id] = saved.answer
            # An attempt at this lesson, made since the kernel started, is newer than its file.
            if piece_id not in self.sources or catalog.lesson_of(piece_id) != self.lesson:
                self.sources[piece_id] = saved.answer.source
                live.install(saved.answer)
        if saved.switched:
            self.switched.add(piece_id)
            live.uninstall(piece_id)
        else:
            self.switched.discard(piece_id)


def _switched(piece: Piece) -> Mistake:
    return Mistake(
        "reference",
        f"The reference runs in place of your `{piece.id}`, and it earns no points: only your own "
        f'answer cell can. To go back to yours, run `graders.use_mine("{piece.id}")`.',
    )


def _put_aside(saved: Standing) -> str:
    if saved.spoiled:
        try:
            kept = workspace.set_aside(saved.piece.id)
        except OSError:
            pass  # another notebook has moved it already, or the folder is read-only
        else:
            return f"{saved.problem}. It is kept as `my_library/set_aside/{kept.name}`, unused."
    return f"{saved.problem}, and is not used."
