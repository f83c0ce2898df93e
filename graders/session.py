"""What one kernel knows about its student's work: attempts, passing answers and saved pieces."""

import os
from dataclasses import dataclass, field, replace

from graders import catalog, engine, limits, live, workspace
from graders.answer import Answer, stub
from graders.errors import Endless
from graders.piece import Piece
from graders.results import Result
from graders.source import is_blank


@dataclass
class Session:
    workspace_ignored: bool = False
    sources: dict[str, str] = field(default_factory=dict)
    passing: dict[str, Answer] = field(default_factory=dict)
    with_hidden: set[str] = field(default_factory=set)
    hints_shown: dict[str, int] = field(default_factory=dict)

    @property
    def uses_workspace(self) -> bool:
        return not self.workspace_ignored and not os.environ.get("NBGRADER_EXECUTION")

    def start(self, lesson: str) -> list[str]:
        """Load saved pieces up to this lesson. Returns what went wrong with any of them."""
        own = catalog.lesson_pieces(lesson)
        problems = []
        if self.uses_workspace and workspace.library().is_dir():
            for each in catalog.LESSONS[: catalog.LESSONS.index(lesson) + 1]:
                for piece in catalog.lesson_pieces(each):
                    if piece.id not in self.sources and (problem := self._load(piece)):
                        problems.append(problem)
        for piece in own:
            if live.installed(piece.id) is None:
                live.install(stub(piece, "has no answer yet: write it, and run its cell"))
        return problems

    def answer(self, piece: Piece, source: str) -> Answer:
        self.sources[piece.id] = source
        with limits.time_limit():
            return live.install_source(piece, source)

    def check(self, piece: Piece) -> Result:
        source = self.sources.get(piece.id)
        result = self._grade(piece, source, hidden=piece.id in self.with_hidden)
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

    def _grade(self, piece: Piece, source: str | None, hidden: bool) -> Result:
        stand_ins = [answer for answer in self.passing.values() if is_blank(answer.piece)]
        return engine.grade(piece, source, hidden=hidden, stand_ins=stand_ins)

    def _load(self, piece: Piece) -> str | None:
        name = f"`my_library/{piece.id}.py`"
        try:
            source = workspace.load(piece.id)
        except workspace.NewerFormat:
            return f"{name} was saved by a newer version of the course, and is not used."
        except UnicodeDecodeError:
            return _set_aside(piece, f"{name} is damaged")
        except OSError as error:
            return f"{name} cannot be read ({error.strerror}), and is not used."
        if source is None:
            return None
        result = self._grade(piece, source, hidden=False)
        if result.cause == "blocked":
            return f"{name} is not used yet, because it needs an exercise that is not done."
        if not result.passed:
            state = "no longer passes its check" if result.outcomes else "is damaged"
            return _set_aside(piece, f"{name} {state}")
        with limits.quiet():
            self.passing[piece.id] = self.answer(piece, source)
        return None


def _set_aside(piece: Piece, problem: str) -> str:
    try:
        kept = workspace.set_aside(piece.id)
    except OSError:
        return f"{problem}, and is not used."
    return f"{problem}. It is kept as `my_library/set_aside/{kept.name}`, and is not used."
