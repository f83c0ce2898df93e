"""What one kernel knows about its student's work: attempts, passing answers and saved pieces."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from graders import catalog, engine, limits, live, open_notebook, simulation, workspace
from graders.answer import Answer, stub
from graders.diagnosis import errors
from graders.editions import LATEST, Edition
from graders.errors import CourseError, Endless, Forbidden, Unanswered
from graders.piece import Mistake, Piece
from graders.results import Result
from graders.source import is_blank
from graders.standing import Standing, clash, standings

_NOT_YET = "has no answer yet: write it, and run its cell"
_PRACTICE = Mistake("practice", "This is optional. To try it, fill in the cell above, and run it.")
_AS_LAST_RUN = "This tried the answer cell as you last ran it. After an edit, run that cell again."
_HELD_BACK = (
    "These are not your marks yet: this check could not finish. Grading has the reference for the "
    "other exercise, so a mistake there does not count here."
)


@dataclass
class Session:
    edition: Edition | None = None
    workspace_ignored: bool = False
    sources: dict[str, str] = field(default_factory=dict)  # The cells that ran in this kernel.
    saved_when_run: dict[str, int | None] = field(default_factory=dict)  # Of the notebook's file.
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
            for saved in standings(self._in_use()):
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
        self.sources[piece.id] = source
        self.saved_when_run[piece.id] = open_notebook.last_saved()
        if not self.points(piece) and "raise NotImplementedError()" in source:
            del self.sources[piece.id]  # Practice that is not begun leaves the library working.
        return [_switched(piece).text] if piece.id in self.switched else self._install(piece)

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
        sources = {name: answer.source for name, answer in self.passing.items()} | self.sources
        for name in (*(piece.builds_on or ()), piece.id):
            tried, when = sources.get(name), self.saved_when_run.get(name)
            if tried and (difference := open_notebook.difference(name, tried, when)):
                return Result(piece, diagnosis=Mistake("unanswered", difference))
        # Grading has whatever packages it has, and so has an instructor's own exercise.
        is_grading = os.environ.get("NBGRADER_EXECUTION") == "autograde"
        result = engine.grade(
            piece,
            source,
            hidden=piece.id in self.with_hidden,
            stand_ins=live.stand_ins(piece, self.passing.values(), sources),
            strict=not is_grading and catalog.lesson_of(piece.id) is not None,
            locate=not is_grading,
            edition=self.edition.number if self.edition else LATEST,
            pretend_gpu=self.edition.pretend_gpu if self.edition else "graded",
        )
        if any(isinstance(outcome.failure, Endless) for outcome in result.outcomes):
            # Otherwise the cells below would hang on it.
            live.install(stub(piece, "did not finish in its check: mend it, and run its cell"))
        notes = [*result.notes, *(self._keep(piece) if result.passed else ())]
        if result.cause == "blocked" and piece.builds_on is None:
            notes.append(_HELD_BACK)
        # Neither the kernel nor the file shows an edit that is not run and not saved.
        notes += [_AS_LAST_RUN] if result.score and open_notebook.path() else []
        return replace(result, notes=list(dict.fromkeys(notes)))

    def use_reference(self, piece: Piece) -> str:
        if piece.builds_on is not None:
            raise CourseError(
                f"The reference of {piece.id} would not fit your own design. "
                f'Try `graders.hint("{piece.id}")`.'
            )
        if is_blank(piece):
            raise CourseError(
                f"This handout has no reference for {piece.id}. The next one will. Until then, "
                f'try `graders.hint("{piece.id}")`, or go on to an exercise that does not need it.'
            )
        if self.uses_workspace:
            workspace.choose_reference(piece.id, True)
        self.switched.add(piece.id)
        self._install(piece)
        return _switched(piece).text

    def use_mine(self, piece: Piece) -> str:
        if self.uses_workspace:
            workspace.choose_reference(piece.id, False)
        saved = self._switch_back(piece)
        lesson = catalog.lesson_of(piece.id)
        cell = f"its cell in {lesson}" if lesson else "its cell"
        marks = f"Marks are for {cell}: run that cell, then its check."
        if piece.id in self.sources:
            return f"For `{piece.id}`, the code that you last ran here runs again. {marks}"
        if saved.answer:
            return f"For `{piece.id}`, the answer that you saved when it passed runs again. {marks}"
        lack = saved.problem or f"You have no saved answer to `{piece.id}`"
        return f"{lack}. Write one in {cell}, and pass its check. Then later lessons use it."

    def follow_switches(self) -> list[Piece]:
        """Make the switches that another notebook has made. Returns their pieces."""
        if not (self.uses_workspace and (changed := workspace.switched() ^ self.switched)):
            return []
        pieces = [each for each in self._in_use() if each.id in changed and not is_blank(each)]
        for piece in pieces:
            with _left_to_its_cell():
                if piece.id in self.switched:
                    self._switch_back(piece)
                else:
                    self.switched.add(piece.id)
                    self._install(piece)
        return pieces

    def _in_use(self) -> list[Piece]:
        """The library's pieces up to this lesson, its programs, and the instructor's own."""
        if self.edition is None:
            return []
        ours = [
            piece
            for lesson in catalog.lessons_up_to(self.edition.lesson)
            for piece in catalog.lesson_pieces(lesson)
            if lesson == self.edition.lesson or not piece.is_program
        ]
        return ours + [each for each in catalog.registered() if each.id in self.edition.points]

    def _is_saved(self, piece: Piece) -> bool:
        return self.uses_workspace and (
            bool(catalog.lesson_of(piece.id)) or piece in self._in_use()
        )

    def _switch_back(self, piece: Piece) -> Standing:
        """The file is read again, since another notebook may have saved the piece meanwhile."""
        saved, lesson = Standing(piece), catalog.lesson_of(piece.id)
        if self._is_saved(piece):
            pieces = catalog.lesson_pieces(lesson) if lesson else self._in_use()
            saved = standings(pieces[: pieces.index(piece) + 1])[-1]
        if saved.answer and piece in self._in_use():
            self.passing[piece.id] = saved.answer
        self.switched.discard(piece.id)
        self._install(piece)
        return saved if saved.answer else replace(saved, answer=self.passing.get(piece.id))

    def _install(self, piece: Piece) -> list[str]:
        """Run what is due: the reference if chosen, the cell, the saved answer, or nothing."""
        try:
            if piece.id in self.switched:
                live.uninstall(piece.id)
            elif piece.id in self.sources:
                return self._install_cell(piece)
            elif piece.id in self.passing:
                live.install(self.passing[piece.id])
            elif self.edition and piece in self.edition.graded:
                live.install(stub(piece, _NOT_YET))
            else:
                live.uninstall(piece.id)
            return []
        finally:
            self._renew_programs_after(piece)

    def _install_cell(self, piece: Piece) -> list[str]:
        source = self.sources[piece.id]
        others = [*self.passing.values(), *filter(None, map(live.installed, self.sources))]
        if both := clash(piece, source, others):
            live.install(stub(piece, f"{both}: rename it"))
            return [f"This answer {both}. Rename it here: until then it is neither used nor saved."]
        try:
            with limits.time_limit():
                return live.install_source(piece, source).notes
        except Unanswered as error:
            return [f"Exercise `{error.piece_id}` {error.reason}."]

    def _keep(self, piece: Piece) -> list[str]:
        """Keep an answer that has passed, if it can run in the library."""
        notes, answer = [], live.installed(piece.id)
        if answer and answer.source is None:
            notes, answer = self._install(piece), live.installed(piece.id)
        if answer is None or answer.source is None:
            return notes
        self.passing[piece.id] = answer
        if not self._is_saved(piece):
            return []
        try:
            return [f"Saved as `my_library/{workspace.save(piece.id, answer.source).name}`."]
        except OSError as error:
            return [f"It could not be saved in `{workspace.library()}`: {error.strerror}."]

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
                with _left_to_its_cell(), limits.time_limit():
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


@contextmanager
def _left_to_its_cell() -> Iterator[None]:
    """An answer that fails here keeps a stub, and its own cell and check say why."""
    with suppress(Exception, SystemExit, Endless, Forbidden), limits.quiet():
        yield


def _switched(piece: Piece) -> Mistake:
    return Mistake(
        "reference",
        f"The reference runs in place of your `{piece.id}`, in every lesson, and it earns no "
        "points: grading scores only your own answer cell. To go back to yours, run "
        f'`graders.use_mine("{piece.id}")`.',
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
