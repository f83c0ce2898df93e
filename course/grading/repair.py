"""Makes a notebook that nbgrader can read: the lesson's cells, with the student's work in them."""

import copy
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

from nbformat import NotebookNode, from_dict
from nbgrader import utils

from course import cells
from course.errors import CourseError
from course.grading.jobs import Task, Verdict
from course.grading.lesson import Lesson, grade_id, is_test
from course.submission import CELL_CHARACTERS, Cell, Submission
from graders.report import RESULT_MIME

OWN_CHARACTERS = 500_000
_PICTURE_CHARACTERS = 8 * 2**20
_PICTURE = re.compile(r"!\[[\w .()-]*\]\(attachment:([\w.-]+)\)")
# Formgrader draws markdown with whatever HTML, links and scripts it holds.
_MARKUP = re.compile(r"<[^\s\d=]|\]\(|\]:|\\(href|style|class|cssId|require|unicode)|mermaid")
_CHECK_CALL = re.compile(r"""\s*graders\.check\(["']([\w-]+)["']\)\s*""")
_NOT_FOUND = "(The answer's cell is gone. Look for the answer among the student's other cells.)"


@dataclass(frozen=True)
class Repaired:
    notebook: NotebookNode
    own: list[Cell]
    """The cells that are neither the lesson's nor an answer."""
    notes: list[str]


def rebuild(lesson: Lesson, work: Submission) -> Repaired:
    notebook = copy.deepcopy(lesson.notebook)
    places, absent = _places(notebook.cells, work), []
    notes, used = [], {cell for name in work.parts for cell in work.parts[name] if cell in places}
    for at, cell in enumerate(notebook.cells):
        name = str(grade_id(cell))
        if not utils.is_solution(cell):
            continue
        if cells.answered_piece(cell.source) == name:
            if name in work.answers:
                cell.source = work.answers[name]
                used.update(work.parts[name])
            else:
                absent.append(name)
        elif parts := _written(at, cell, work, places):
            if texts := [part.source for part in parts if _says_something(part, cell)]:
                pictures = {key: each for part in parts for key, each in part.attachments.items()}
                _fill(cell, "\n\n".join(dict.fromkeys(texts)), pictures)
            used.update(parts)
        elif any(each.kind != "code" and _is_own(each, places) for each in work.cells):
            cell.source = _NOT_FOUND
            notes.append(f"The cell of {name} is gone: look for the answer in the notebook.")
        else:
            absent.append(name)
        if len(cell.source) > CELL_CHARACTERS:
            raise CourseError(f"The answer to {name} has over {CELL_CHARACTERS:,} characters.")
    if absent:
        notes.append(f"There is no answer cell for {', '.join(absent)}.")

    # Whatever else they wrote follows the cell of the lesson that it followed.
    following, own, at = defaultdict(list), [], -1
    for each in work.cells:
        at = places.get(each, at)
        unchanged = each in places and _same(each.source, notebook.cells[at].source)
        if each not in used and not unchanged and each.source.strip() and not _is_older(each):
            following[at].append(each)
            own.append(each)
    notebook.cells = _merged(notebook.cells, following)
    return Repaired(notebook, own, notes)


def show_results(notebook: NotebookNode, tasks: list[Task], verdicts: dict[str, Verdict]) -> None:
    """Give each check cell the outputs that it would have had from a kernel."""
    by_id = {grade_id(cell): cell for cell in notebook.cells if is_test(cell)}
    for number, task in enumerate(tasks, start=1):
        cell, verdict = by_id[cells.check_id(task.piece)], verdicts[task.piece]
        result = {"id": task.piece, "score": verdict.score, "max_score": task.points}
        result |= {"message": verdict.message, "cause": verdict.cause}
        data = {"text/plain": repr(verdict.score), "text/html": verdict.html, RESULT_MIME: result}
        cell.execution_count = number
        output = {"output_type": "execute_result", "execution_count": number, "metadata": {}}
        cell.outputs = [from_dict(output | {"data": data})]


def _places(frame: list[NotebookNode], work: Submission) -> dict[Cell, int]:
    """Which cell of the lesson each of the student's is, where that can be told."""
    by_name = {grade_id(cell) or cell.get("id"): at for at, cell in enumerate(frame)}
    by_text = {_squeezed(cell.source): at for at, cell in enumerate(frame)}
    answers = {cell: name for name, parts in work.parts.items() for cell in parts}
    places = {}
    for cell in work.cells:
        call = _CHECK_CALL.fullmatch(cell.source)
        name = answers.get(cell) or (cells.check_id(call[1]) if call else cell.name)
        at = by_name.get(name, by_text.get(_squeezed(cell.source)))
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
            run += [cell] * (not _is_older(cell) and bool(cell.source.strip()))
            continue
        after = places[cell] if cell else at + 1
        if before in (at - 1, at) or (after in (at, at + 1) and before == at - 2):
            between += run
        run, before = [], after
    return [*named, *between]


def _says_something(cell: Cell, blank: NotebookNode) -> bool:
    return _squeezed(cell.source) not in ("", _squeezed(blank.source))


def _is_own(cell: Cell, places: dict[Cell, int]) -> bool:
    return cell not in places and not _is_older(cell)


def _is_older(cell: Cell) -> bool:
    """Whether it is the untouched text of some edition of the lesson."""
    return cell.id.partition("-")[0] == cells.text_id(cell.source)


def _same(theirs: str, ours: str) -> bool:
    released = re.sub(r"### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", "", ours, flags=re.DOTALL)
    return _squeezed(theirs) in (_squeezed(ours), _squeezed(released))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _merged(frame: list[NotebookNode], following: dict[int, list[Cell]]) -> list[NotebookNode]:
    merged, room, numbers = [], OWN_CHARACTERS, count(1)
    for at in range(-1, len(frame)):
        merged += frame[at : at + 1] if at >= 0 else []
        for each in following.get(at, []):
            text = each.source[: max(0, room)]
            room -= len(each.source)
            if text != each.source:
                text += "\n... (cut short: the rest is in the submitted notebook)"
            cell = NotebookNode(id=f"student-{next(numbers)}", metadata={}, cell_type="markdown")
            if each.kind == "code":
                # Not even a later run of this notebook is to trust it.
                cell.update(cell_type="code", outputs=[], execution_count=None)
                cell.metadata = NotebookNode(tags=["skip-execution"])
            _fill(cell, text, each.attachments)
            merged.append(cell)
    return merged


def _fill(cell: NotebookNode, text: str, attachments: dict[str, object]) -> None:
    """Put the student's text in a cell. Markdown with markup in it is shown as it was typed."""
    cell.source = text
    if cell.cell_type != "markdown":
        return
    pictures = {name: _picture(attachments.get(name)) for name in _PICTURE.findall(text)}
    if _MARKUP.search(_PICTURE.sub("", text)) or not all(pictures.values()):
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
        shown = "".join(f"\n\n![](attachment:{name})" for name in pictures if pictures[name])
        cell.source = f"{fence}text\n{text}\n{fence}{shown}"
    if any(pictures.values()):
        cell.attachments = from_dict({name: data for name, data in pictures.items() if data})


def _picture(bundle: object) -> dict[str, str] | None:
    for kind in ("image/png", "image/jpeg"):
        data = bundle.get(kind) if isinstance(bundle, dict) else None
        if isinstance(data, str) and len(data) < _PICTURE_CHARACTERS:
            return {kind: data} if re.fullmatch(r"[A-Za-z0-9+/=\n]+", data) else None
    return None
