"""Reads the answers out of a student's notebook, trusting neither its name nor its metadata."""

import ast
import hashlib
import json
import re
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import graders.errors
from course.errors import CourseError
from course.notebooks.cells import answered_piece, text_id
from graders import catalog, editions
from graders.editions import Edition

NOTEBOOK_BYTES = 256 * 2**20
CELL_CHARACTERS = 100_000
CELLS = 5000

_START = re.compile(r"""^graders\.start\(["'](\w+)["']""", re.MULTILINE)
_DEFINED = re.compile(r"^(?:def|class)[ \t]+(\w+)", re.MULTILINE)
_MERGED_CHECK = re.compile(r"""^graders\.(check|hint)\(["'][\w-]+["']\)[ \t]*$""", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Cell:
    """What is used of a cell. Its outputs never are."""

    kind: str
    source: str
    id: str = ""
    tags: tuple[str, ...] = ()
    attachments: dict[str, Any] = field(default_factory=dict)
    nbgrader: dict[str, Any] = field(default_factory=dict)

    @property
    def grade_id(self) -> str:
        return _member(self.nbgrader, "grade_id", str)

    @property
    def name(self) -> str:
        return self.grade_id or self.id

    @property
    def is_lesson_text(self) -> bool:
        """Whether it is an ordinary cell of some edition of the lesson, as that came."""
        return self.id.partition("-")[0] == text_id(self.source)

    @property
    def is_untouched(self) -> bool:
        """Whether its id or nbgrader's checksum shows it to be as some edition had it."""
        if "checksum" not in self.nbgrader:
            return self.is_lesson_text
        try:
            return bool(self._checksum() == self.nbgrader["checksum"])
        except (KeyError, TypeError, ValueError):
            return False

    def _checksum(self) -> str:
        """As nbgrader stores it in a released notebook. Students do not have nbgrader."""
        grade, solution = (self.nbgrader.get(mark, False) for mark in ("grade", "solution"))
        locked = not solution and (bool(grade) or self.nbgrader.get("locked", False))
        points = float(self.nbgrader["points"]) if grade else ""
        text = f"{self.source}{self.kind}{grade}{solution}{locked}{self.grade_id}{points}"
        return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Submission:
    topic: str
    """The course's lesson that it is, is a part of, or follows."""
    answers: dict[str, str]
    """The text of each answer cell, by piece id. Of two cells for one piece, the last counts."""
    cells: list[Cell]
    parts: dict[str, list[Cell]]
    """The cells that each answer was put together from: more than one, if it was split."""

    @property
    def lesson(self) -> str:
        return self.edition.notebook

    def is_of(self, lesson: str) -> bool:
        """A whole lesson has the answers to each of its parts."""
        return lesson == self.lesson or (not self.edition.name and lesson.startswith(self.topic))

    @cached_property
    def edition(self) -> Edition:
        """As its first cell says. If that is lost, the first that has all of its exercises."""
        for cell in self.cells:
            found = declared_in(cell.source) if cell.kind == "code" else None
            if found and found[0].lesson == self.topic and (found[0].graded_ids or found[0].name):
                return found[0]
        first = editions.declared(self.topic)
        ours = {name for name in self.answers if catalog.lesson_of(name) == self.topic}
        return first if ours <= first.points.keys() else editions.latest(self.topic)

    @cached_property
    def attempted(self) -> list[str]:
        """The pieces whose answer is no longer the gap that the lesson came with."""

        def is_gap(cell: Cell) -> bool:
            has_gap = "raise NotImplementedError()" in cell.source
            return has_gap and (cell.is_untouched or "checksum" not in cell.nbgrader)

        return [name for name, parts in self.parts.items() if not all(map(is_gap, parts))]


def read(path: Path) -> Submission:
    if not path.is_file():
        problem = "is a folder, not a notebook" if path.is_dir() else "does not exist"
        raise CourseError(f"{path} {problem}.")
    if path.stat().st_size > NOTEBOOK_BYTES:
        raise CourseError(f"{path} is larger than {NOTEBOOK_BYTES >> 20} MB.")
    return decode(path.read_bytes(), str(path))


def decode(data: bytes, called: str) -> Submission:
    """`called` is what error messages call the file."""
    cells = cells_in(data, called)
    found = _answers(cells)
    votes = Counter(
        name for cell in cells if cell.kind == "code" for name in _START.findall(cell.source)
    )
    votes.update(filter(None, map(catalog.lesson_of, found)))
    lesson = max(catalog.LESSONS, key=lambda name: votes[name])
    if not votes[lesson]:
        known = ", ".join(catalog.LESSONS)
        raise CourseError(f"{called} is a notebook, but none of this course's lessons ({known}).")
    answers = {name: _MERGED_CHECK.sub("", text) for name, (text, _) in found.items()}
    return Submission(lesson, answers, cells, {name: parts for name, (_, parts) in found.items()})


def declared_in(code: str) -> tuple[Edition, slice] | None:
    """What a cell's call of `graders.start` asks for, and the lines that the call takes."""
    tree = parse(code) if _START.search(code) else None
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "graders.start":
            with suppress(ValueError, TypeError, graders.errors.CourseError):
                named = {str(each.arg): ast.literal_eval(each.value) for each in node.keywords}
                edition = editions.declared(*map(ast.literal_eval, node.args), **named)
                return edition, slice(node.lineno - 1, node.end_lineno)
    return None


def parse(code: str) -> ast.Module | None:
    """The syntax tree of a cell without its magics and shell commands, if it has one."""
    if len(code) > CELL_CHARACTERS:
        return None
    for text in (re.sub(r"(?m)^[%!].*", "", code), re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", code)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def _answers(cells: list[Cell]) -> dict[str, tuple[str, list[Cell]]]:
    found: dict[str, tuple[str, list[Cell]]] = {}
    declared = {answered_piece(cell.source) for cell in cells if cell.kind == "code"}
    current = None
    for cell in cells:
        piece_id = answered_piece(cell.source)
        if piece_id and cell.kind == "code":
            current = piece_id
            found[current] = cell.source, [cell]
        elif current and cell.kind == "code" and _continues(cell, current, found[current][0]):
            text, parts = found[current]
            found[current] = _joined(text, cell.source), [*parts, cell]
        elif cell.name not in declared and cell.source.strip() and catalog.lesson_of(cell.name):
            # The only answer has lost its first line, or was turned into markdown.
            current = piece_id or cell.name
            found[current] = f"%%piece {current}\n" * (not piece_id) + cell.source, [cell]
            declared.add(current)
        elif cell.kind == "code" and cell.source.strip() and cell.grade_id != current:
            current = None
    return found


def _continues(cell: Cell, piece_id: str, so_far: str) -> bool:
    """Whether this is the rest of a split answer, and not an experiment below it."""
    if not cell.source.strip():
        return False
    if cell.grade_id not in ("", piece_id) or _MERGED_CHECK.fullmatch(cell.source.strip()):
        return False
    copied, defined = cell.grade_id == piece_id, set(_DEFINED.findall(cell.source))
    targets = catalog.piece(piece_id).targets if catalog.lesson_of(piece_id) else ()
    wanted = {target.partition(".")[0] for target in targets}
    if (copied and defined) or defined & (wanted - set(_DEFINED.findall(so_far))):
        return True
    if parse(so_far) and parse(cell.source):
        return False
    return parse(_joined(so_far, cell.source)) is not None or (copied and not parse(so_far))


def _joined(first: str, second: str) -> str:
    """A cell may be split between two lines, or inside one."""
    ways = [f"{first}\n{second}", first + second]
    if first.endswith((" ", "\n")):
        ways.reverse()
    return next(filter(parse, ways), f"{first}\n{second}")


def cells_in(data: bytes, called: str) -> list[Cell]:
    try:
        cells = json.loads(data)["cells"]
        if len(cells) > CELLS:
            raise CourseError(f"{called} has more than {CELLS} cells.")
        return [_cell(cell) for cell in cells]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        problem = "or it is damaged" if data else "but an empty file"
        raise CourseError(f"{called} is not a Jupyter notebook, {problem}.") from error


def _cell(stored: dict[str, Any]) -> Cell:
    # JSON can hold half of a character, which nothing else can.
    source = "".join(stored["source"]).encode(errors="replace").decode()
    metadata = _member(stored, "metadata", dict)
    return Cell(
        str(stored["cell_type"]),
        source.replace("\r\n", "\n"),
        _member(stored, "id", str) or _member(metadata, "id", str),  # Colab's place for it.
        tuple(map(str, _member(metadata, "tags", list))),
        _member(stored, "attachments", dict),
        _member(metadata, "nbgrader", dict),
    )


def _member(stored: dict[str, Any], key: str, kind: type) -> Any:
    return stored[key] if isinstance(stored.get(key), kind) else kind()
