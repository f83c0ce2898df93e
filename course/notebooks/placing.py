"""Lays a student's notebook against a lesson's cells, for grading, updating and resetting."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from course.notebooks import cells
from course.notebooks.submission import Cell, Submission

_CHECK_CALL = re.compile(r"""\s*graders\.check\(["']([\w-]+)["']\)\s*""")
_HIDDEN = re.compile(r"### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.DOTALL)


@dataclass(frozen=True)
class Answer:
    """`text` is empty for a written answer that was left as it came."""

    text: str
    parts: list[Cell]

    @property
    def attachments(self) -> dict[str, Any]:
        return {name: each for part in self.parts for name, each in part.attachments.items()}


@dataclass(frozen=True)
class Placed:
    """A number is the position of one of the lesson's cells."""

    places: dict[Cell, int]
    answers: dict[int, Answer]
    own: dict[int, list[Cell]]
    """Whatever else the student wrote or changed, by the cell that it is or follows, or -1."""


def place(lesson: list[NotebookNode], work: Submission) -> Placed:
    places, answers = _places(lesson, work), {}
    for at, cell in enumerate(lesson):
        name = str(cells.grade_id(cell))
        if not cells.is_answer(cell):
            continue
        if cells.answered_piece(cell.source) == name:
            if name in work.answers:
                answers[at] = Answer(work.answers[name], work.parts[name])
        elif parts := _written(at, cell, work, places):
            texts = (part.source for part in parts if _says_something(part, cell))
            answers[at] = Answer("\n\n".join(dict.fromkeys(texts)), parts)

    used = {part for answer in answers.values() for part in answer.parts}
    own, at = defaultdict(list), -1
    for each in work.cells:
        at = places.get(each, at)
        unchanged = each in places and _same(each.source, lesson[at].source)
        if each not in used and not unchanged and each.source.strip() and not each.is_lesson_text:
            own[at].append(each)
    return Placed(places, answers, dict(own))


def squeezed(text: str) -> str:
    return "".join(text.split())


def _places(lesson: list[NotebookNode], work: Submission) -> dict[Cell, int]:
    """Which cell of the lesson each of the student's is, by its text first: ids are easily lost."""
    by_name = {cells.grade_id(cell) or cell.get("id"): at for at, cell in enumerate(lesson)}
    by_text = {squeezed(cell.source): at for at, cell in enumerate(lesson)}
    answers = {cell: name for name, parts in work.parts.items() for cell in parts}
    places = {}
    for cell in work.cells:
        call = _CHECK_CALL.fullmatch(cell.source)
        name = answers.get(cell) or (cell.kind == "code" and cells.answered_piece(cell.source))
        name = name or (cells.check_id(call[1]) if call else cell.name)
        at = by_name.get(name, by_text.get(squeezed(cell.source)))
        if at is not None:
            places[cell] = at
    return places


def _written(at: int, blank: NotebookNode, work: Submission, places: dict[Cell, int]) -> list[Cell]:
    """The cells of a written answer: its own, or else those between its neighbours."""
    named = [cell for cell in work.cells if places.get(cell) == at]
    if any(_says_something(cell, blank) for cell in named):
        return named
    between: list[Cell] = []
    run: list[Cell] = []
    before = -1
    for cell in [*work.cells, None]:
        if cell is not None and cell not in places:
            run += [cell] * (not cell.is_lesson_text and bool(cell.source.strip()))
            continue
        after = places[cell] if cell else at + 1
        if before in (at - 1, at) or (after in (at, at + 1) and before == at - 2):
            between += run
        run, before = [], after
    return [*named, *between]


def _says_something(cell: Cell, blank: NotebookNode) -> bool:
    return squeezed(cell.source) not in ("", squeezed(blank.source))


def _same(theirs: str, ours: str) -> bool:
    return squeezed(theirs) in (squeezed(ours), squeezed(_HIDDEN.sub("", ours)))
