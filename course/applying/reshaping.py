"""Makes a lesson's notebooks from those in `source/` and its table in the class file.

It takes back what the last table did, and then does what this one says. So the notebooks are the
only copy of the text, and whatever an instructor has written in them stays.
"""

import copy
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile
from string import ascii_lowercase

from nbformat import NotebookNode, from_dict, v4

from course.applying.additions import prose
from course.classroom.applied import Applied
from course.classroom.class_file import FILE, Table
from course.classroom.folder import digest
from course.notebooks import agreeing, cells
from graders import catalog, editions
from graders.editions import Edition

_ANY_HEADING = re.compile(r"^(#{1,6}) (.*)", re.MULTILINE)
_IMPORTS = "import autograd_lib as torch\nfrom autograd_lib import nn, optim, viz"
_END_OF_PART = """\
## End of part {letter}

Save this notebook, and hand it in as `{name}`. The lesson goes on in `{following}`."""
_START_OF_PART = """\
# {title}, part {letter}

This goes on from `{previous}`, and is handed in by itself. Run the two cells below first: they load
the pieces that you have written so far."""


@dataclass(frozen=True)
class Reshaped:
    notebooks: dict[str, NotebookNode]
    overruled: list[str]
    """Cells that both the class file and the instructor have changed. The class file's stand."""


def reshape(
    table: Table,
    current: list[NotebookNode],
    added: list[list[NotebookNode]],
    before: Applied,
    now: Applied,
) -> Reshaped:
    """`current` is empty for a new assignment. `now` is filled in with what was done."""
    whole = _Whole(table, current or [_new_assignment(table)], before, now)
    whole.add(added)
    whole.drop()
    starts = whole.mark_parts()
    whole.bring_back_edits()
    whole.set_points()
    return Reshaped(whole.parts(starts), whole.overruled)


def _new_assignment(table: Table) -> NotebookNode:
    setup = cells.setup_cell(Edition(str(table.follows), editions.LATEST, {}, table.name))
    return v4.new_notebook(cells=[setup], metadata=cells.METADATA)


class _Whole:
    """The cells of all of a lesson's parts, as one list."""

    def __init__(
        self, table: Table, current: list[NotebookNode], before: Applied, now: Applied
    ) -> None:
        self.table, self.now, self.metadata = table, now, current[0].metadata
        self.setup = next(filter(None, map(agreeing.setup_of, current)))
        repeated = [id(agreeing.setup_of(part)) for part in current[1:]]
        joined = [cell for part in current for cell in part.cells if id(cell) not in repeated]
        self.cells: list[NotebookNode] = []
        self.riders: dict[str, list[NotebookNode]] = {}
        """The instructor's cells that follow one from the class file, and move with it."""
        self.overruled: list[str] = []
        now.edited = dict(before.edited)
        for at, cell in enumerate(joined):
            original, given = before.points.get(cell.id, (None, None))
            if given is not None and cells.points(cell) == given:
                cell.metadata.nbgrader.points = original
            if cell.id not in before.written:
                self.cells.append(cell)
                continue
            now.edited.pop(cell.id, None)
            if _digest(cell) != before.written[cell.id]:
                now.edited[cell.id] = before.written[cell.id], cell
            if cell.id in before.dropped:
                self.cells += map(from_dict, before.dropped[cell.id])
            else:
                plain = takewhile(lambda it: _is_plain(it, before), joined[at + 1 :])
                self.riders[cell.id] = list(plain)

    def add(self, added: list[list[NotebookNode]]) -> None:
        if self.table.follows:
            title = prose("own-title", f"# {self.table.title or self.table.name}")
            self._write(self._at(self.setup) + 1, [v4.new_code_cell(_IMPORTS, id="own-imports")])
            self._write(0, [title])
        graded = [at for at, cell in enumerate(self.cells) if cells.points(cell)]
        end = self._next_heading(graded[-1] if graded and not self.table.follows else None)
        for addition, new in zip(self.table.add, added, strict=True):
            if addition.after:
                end = self._next_heading(self._span(addition.after, f"{addition.key}.after")[-1])
                while end < len(self.cells) and self.cells[end].id in self.now.written:
                    end += 1  # Additions to one place keep their order.
            self._write(end, new)
            end += len(new)
            for name, uses in Counter(cells.grade_id(it) or it.id for it in self.cells).items():
                if uses > 1:
                    raise FILE.refusal(f"{addition.key}: the notebook already has a {name}.")

    def drop(self) -> None:
        key = f"{self.table.name}.drop"
        for name in dict.fromkeys(self.table.drop):
            places = self._span(name, key)
            is_piece = len(places) > 1
            if self.cells[places[0]].id in self.now.written or (
                is_piece and not catalog.lesson_of(name)
            ):
                raise FILE.refusal(f"{key}: {name} is your own. Take it out where you added it.")
            if name in self.table.points:
                raise FILE.refusal(f"{key}: {name} is dropped, and has points too.")
            stand_in = prose(f"{name}-supplied", "Your class does not hand in an answer to this.")
            if is_piece:
                stand_in = v4.new_code_cell(f'graders.supplied("{name}")', id=stand_in.id)
            self.now.dropped[stand_in.id] = [self.cells.pop(at) for at in reversed(places)][::-1]
            self._write(places[0], [stand_in])

    def mark_parts(self) -> list[str]:
        """Write the cells that end and begin each part. Returns the ids of those that begin."""
        key = f"{self.table.name}.split"
        starts = sorted({self._start_of(name, key): name for name in self.table.split}.items())
        if len(starts) >= len(ascii_lowercase):
            raise FILE.refusal(f"{key}: a lesson can have at most {len(ascii_lowercase)} parts.")
        names = _part_names(self.table.name, len(starts) + 1)
        title = next(filter(None, map(_heading, self.cells)), (1, self.table.name))[1]
        after_setup = self.cells[self._at(self.setup) + 1 :]
        imports = next((cell.source for cell in after_setup if cell.cell_type == "code"), "")
        for number, (at, piece) in reversed(list(enumerate(starts))):
            name, following = names[number : number + 2]
            end = _END_OF_PART.format(letter=name[-1].upper(), name=name, following=following)
            start = _START_OF_PART.format(title=title, letter=following[-1].upper(), previous=name)
            new = [prose(f"{piece}-end", end), prose(f"{piece}-start", start)]
            self._write(at, [*new, v4.new_code_cell(imports, id=f"{piece}-imports")])
        return [f"{piece}-start" for _, piece in starts]

    def bring_back_edits(self) -> None:
        for name, written in self.now.written.items():
            was, edited = self.now.edited.get(name, (None, None))
            at = [cell.id for cell in self.cells].index(name)
            if was == written:
                self.cells[at] = from_dict(edited)
            elif edited:
                del self.now.edited[name]
                self.overruled.append(name)
            host = self.cells[at]
            for rider in reversed(self.riders.get(name, [])):
                del self.cells[self._at(rider)]
                self.cells.insert(self._at(host) + 1, rider)

    def set_points(self) -> None:
        for name, points in self.table.points.items():
            cell = self.cells[self._span(name, f"{self.table.name}.points")[-1]]
            self.now.points[cell.id] = cell.metadata.nbgrader.points, points
            cell.metadata.nbgrader.points = points

    def parts(self, starts: list[str]) -> dict[str, NotebookNode]:
        cells.set_installer(self.setup, self.table.install_from)
        cuts = [
            0,
            *(at for at, cell in enumerate(self.cells) if cell.id in starts),
            len(self.cells),
        ]
        names, found = _part_names(self.table.name, len(starts) + 1), {}
        for name, (start, end) in zip(names, pairwise(cuts), strict=True):
            part = self.cells[start:end]
            if start:
                imports = [cell.id for cell in part].index(
                    f"{part[0].id.removesuffix('-start')}-imports"
                )
                part.insert(imports, self.setup)
            if not any(map(cells.points, part)):
                key = f"{self.table.name}.split" if starts else f"[{name}]"
                raise FILE.refusal(f"{key}: {name} would have nothing to grade.")
            notebook = v4.new_notebook(metadata=copy.deepcopy(self.metadata))
            notebook.cells = copy.deepcopy(part)
            lesson = self.table.follows or self.table.name
            named = None if name == lesson else name
            agreeing.agree(notebook, lesson=lesson, name=named, pretend_gpu=self.table.pretend_gpu)
            _require_stages(agreeing.edition(notebook), self.table.name)
            found[name] = notebook
        return found

    def _write(self, at: int, new: list[NotebookNode]) -> None:
        self.cells[at:at] = new
        self.now.written |= {cell.id: _digest(cell) for cell in new}

    def _at(self, cell: NotebookNode) -> int:
        return next(at for at, each in enumerate(self.cells) if each is cell)

    def _span(self, name: str, key: str) -> list[int]:
        """Where an exercise's answer and check are, or a question's one cell."""
        ids = [cells.grade_id(cell) for cell in self.cells]
        known = [str(cells.grade_id(cell)) for cell in self.cells if cells.is_answer(cell)]
        FILE.require_known(name, known, f"exercise or question of {self.table.name}", f" in {key}")
        return [at for at, each in enumerate(ids) if each in (name, cells.check_id(name))]

    def _next_heading(self, after: int | None) -> int:
        later = range(len(self.cells) if after is None else after + 1, len(self.cells))
        return next((at for at in later if _heading(self.cells[at])), len(self.cells))

    def _start_of(self, name: str, key: str) -> int:
        """At its section's heading if it is the section's first exercise, and else at its own."""
        ids = [cell.id for cell in self.cells]
        stand_in = f"{name}-supplied"
        end = ids.index(stand_in) if stand_in in ids else self._span(name, key)[0]
        headings = []
        for at in reversed(range(end)):
            if cells.grade_id(self.cells[at]) or ids[at] in self.now.dropped:
                break
            if heading := _heading(self.cells[at]):
                headings.append(at)
                if heading[0] <= 2:
                    return at
        return headings[0] if headings else end


def _part_names(lesson: str, count: int) -> list[str]:
    return [f"{lesson}_{letter}" for letter in ascii_lowercase[:count]] if count > 1 else [lesson]


def _heading(cell: NotebookNode) -> tuple[int, str] | None:
    """The level and the text of the first heading in an ordinary cell."""
    if cell.cell_type != "markdown" or cells.grade_id(cell):
        return None
    found = _ANY_HEADING.search(re.sub(r"(?s)```.*?```", "", cell.source))
    return (len(found[1]), found[2]) if found else None


def _is_plain(cell: NotebookNode, before: Applied) -> bool:
    return not (cell.id in before.written or cells.grade_id(cell) or _heading(cell))


def _digest(cell: NotebookNode) -> str:
    """A heading's points follow from the cells, and are no edit."""
    points = cells.points(cell)
    text = agreeing.HEADING.sub(r"\g<level> \g<kind>\g<title>", cell.source)
    return digest(f"{text.strip()}\0{points and float(points)}")


def _require_stages(edition: Edition, table: str) -> None:
    """A stage runs on the student's own earlier ones, which no reference can stand in for."""
    for piece in map(catalog.piece, filter(catalog.lesson_of, edition.graded_ids)):
        if lacking := [name for name in piece.builds_on or () if name not in edition.graded_ids]:
            raise FILE.refusal(
                f"[{table}]: {piece.id} runs on the student's own {lacking[0]}, so drop, points "
                "and split must leave both graded in one notebook."
            )
