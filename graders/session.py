"""What one kernel knows about its student's work: attempts, passing answers and saved pieces."""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace

from graders import catalog, engine, limits, live, simulation, workspace
from graders.answer import Answer, stub
from graders.diagnosis import errors
from graders.editions import LATEST, Edition
from graders.errors import CourseError, Endless, Forbidden, Unanswered
from graders.piece import Mistake, Piece
from graders.results import Result
from graders.source import is_blank
from graders.standing import Standing, standings

_NOT_YET = "has no answer yet: write it, and run its cell"
_PRACTICE = Mistake("practice", "This is optional. To try it, fill in the cell above, and run it.")


@dataclass
class Session:
    edition: Edition | None = None
    workspace_ignored: bool = False
    sources: dict[str, str] = field(default_factory=dict)  # The cells that ran in this kernel.
    passing: dict[str, Answer] = field(default_factory=dict)
    switched: set[str] = field(default_factory=set)
    with_hidden: set[str] = field(default_factory=set)
    hints_shown: dict[str, int] = field(default_factory=dict)

    @property
    def uses_workspace(self) -> bool:
        return not self.workspace_ignored and not os.environ.get("NBGRADER_EXECUTION")

    def start(self, edition: Edition) -> list[str]:
        """Load saved pieces up to this lesson. Returns what went wrong with any of them."""
        self.edition, problems = edition, []
        if self.uses_workspace and workspace.library().is_dir():
            pieces = [
                piece
                for lesson in catalog.lessons_up_to(edition.lesson)
                for piece in catalog.lesson_pieces(lesson)
                if lesson == edition.lesson or not piece.is_program
            ]
            for saved in standings(pieces):
                self._adopt(saved)
                if saved.problem:
                    problems.append(_put_aside(saved))
        for piece in edition.graded:
            if live.installed(piece.id) is None and piece.id not in self.switched:
                live.install(stub(piece, _NOT_YET))
        return problems

    def points(self, piece: Piece) -> float:
        return self.edition.points.get(piece.id, piece.points) if self.edition else piece.points

    def answer(self, piece: Piece, source: str) -> list[str]:
        """Put an answer cell into the library. Returns what the student should know about it."""
        if not self.points(piece) and "raise NotImplementedError()" in source:
            return []  # Practice that is not begun leaves the library working.
        self.sources[piece.id] = source
        if piece.id in self.switched:
            return [_switched(piece).text]
        try:
            with limits.time_limit():
                answer = live.install_source(piece, source)
        except Unanswered as error:
            return [f"Exercise `{error.piece_id}` {error.reason}."]
        finally:
            self._renew_programs_after(piece)
        if clash := _clash(answer):
            live.install(stub(piece, "has a name that another exercise uses: see its check"))
            return [clash]
        return answer.notes

    def check(self, piece: Piece) -> Result:
        return replace(self._check(piece), points=self.points(piece))

    def _check(self, piece: Piece) -> Result:
        # A switch that was left in a notebook must not hide the answer cell from its grader.
        if piece.id in self.switched and not os.environ.get("NBGRADER_EXECUTION"):
            return Result(piece, diagnosis=_switched(piece))
        if obstacle := simulation.obstacle(piece):
            return Result(piece, diagnosis=obstacle)
        if (source := self.sources.get(piece.id)) is None:
            return Result(piece, diagnosis=self._not_run(piece))
        saved = {name: answer.source for name, answer in self.passing.items()}
        # Grading has whatever packages it has, and so has an instructor's own exercise.
        is_grading = os.environ.get("NBGRADER_EXECUTION") == "autograde"
        result = engine.grade(
            piece,
            source,
            hidden=piece.id in self.with_hidden,
            stand_ins=live.stand_ins(piece, self.passing.values(), saved | self.sources),
            strict=not is_grading and catalog.lesson_of(piece.id) is not None,
            edition=self.edition.number if self.edition else LATEST,
        )
        if any(isinstance(outcome.failure, Endless) for outcome in result.outcomes):
            # Otherwise the cells below would hang on it.
            live.install(stub(piece, "did not finish in its check: mend it, and run its cell"))
        answer = live.installed(piece.id)
        if not result.passed or answer is None:
            return result
        if answer.source is None:
            return replace(result, notes=[*result.notes, *self.answer(piece, source)])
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
        if piece.id in self.passing:
            live.install(self.passing[piece.id])
            return f"Your saved code runs for `{piece.id}`."
        if self.edition and piece in self.edition.graded:
            live.install(stub(piece, _NOT_YET))
        return f"You have no answer for `{piece.id}` here yet. Write it, and run its cell."

    def _not_run(self, piece: Piece) -> Mistake:
        if not self.points(piece):
            return _PRACTICE
        mistake = errors.cell_not_run(piece)
        if piece.id not in self.passing:
            return mistake
        return replace(
            mistake,
            text="Your library runs the answer that you saved earlier. But marks are for the cell "
            f"that starts with `%%piece {piece.id}`: run that cell, then this check.",
        )

    def _renew_programs_after(self, piece: Piece) -> None:
        """A program holds the names that it found when it was run."""
        if not (piece.is_program and (lesson := catalog.lesson_of(piece.id))):
            return
        pieces = catalog.lesson_pieces(lesson)
        for later in pieces[pieces.index(piece) + 1 :]:
            saved = self.passing.get(later.id)
            source = self.sources.get(later.id, saved and saved.source)
            if source and later.is_program and later.id not in self.switched:
                # It keeps a stub if it fails, and its own cell and check say why.
                with suppress(Exception, Endless, Forbidden), limits.quiet(), limits.time_limit():
                    live.install_source(later, source)

    def _adopt(self, saved: Standing) -> None:
        piece_id = saved.piece.id
        if saved.answer:
            self.passing[piece_id] = saved.answer
            # An attempt at this lesson, made since the kernel started, is newer than its file.
            if not (piece_id in self.sources and self.edition and piece_id in self.edition.points):
                self.sources.pop(piece_id, None)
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


def _clash(answer: Answer) -> str | None:
    """Two answers may add methods to one class, but not under one name."""
    for piece in catalog.all_pieces():
        other = live.installed(piece.id)
        if other and other is not answer and piece.module == answer.piece.module:
            for name in sorted(other.functions.keys() & answer.functions.keys()):
                if "." in name and name not in answer.piece.targets:
                    return (
                        f"Your answer to `{piece.id}` also defines `{name}`. Give this one another "
                        "name: until then it is neither used nor saved."
                    )
    return None


def _put_aside(saved: Standing) -> str:
    if saved.spoiled:
        try:
            kept = workspace.set_aside(saved.piece.id)
        except OSError:
            pass  # another notebook has moved it already, or the folder is read-only
        else:
            return f"{saved.problem}. It is kept as `my_library/set_aside/{kept.name}`, unused."
    return f"{saved.problem}, and is not used."
