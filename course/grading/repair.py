"""Makes a notebook that nbgrader can read: the lesson's cells, with the student's work in them."""

import copy
import re
from dataclasses import dataclass
from itertools import count
from typing import Any

from nbformat import NotebookNode, from_dict

from course.classroom import notes
from course.classroom.notes import Note
from course.errors import CourseError
from course.grading import prose
from course.grading.lesson import Lesson, is_test
from course.notebooks import cells, placing
from course.notebooks.submission import CELL_CHARACTERS, Cell, Submission, parse
from course.running.jobs import Task, Verdict
from graders.report import RESULT_MIME

OWN_CHARACTERS = 500_000
_ELSEWHERE = "(The answer's cell is blank or gone. This was added among the student's other cells.)"
# Three words that begin a comment, a string, or a line that no statement could begin with.
_WORDS = re.compile(r"""(?:^\s*(?!(?:from|for|import|if|with) )|[#"']\W{0,9})\w+,? \w+,? \w""")


@dataclass(frozen=True)
class Repaired:
    notebook: NotebookNode
    own: list[Cell]
    """The cells that are neither the lesson's nor an answer."""
    notes: list[Note]


def rebuild(lesson: Lesson, work: Submission) -> Repaired:
    notebook = copy.deepcopy(lesson.notebook)
    placed = placing.place(notebook.cells, work)
    own = [each for following in placed.own.values() for each in following]
    noted: list[Note] = []
    absent = []
    for at, cell in enumerate(notebook.cells):
        name, answer = str(cells.grade_id(cell)), placed.answers.get(at)
        if not cells.is_answer(cell):
            continue
        if answer and answer.text:
            if cell.cell_type == "code" and len(answer.text) > CELL_CHARACTERS:
                raise CourseError(f"The answer to {name} has over {CELL_CHARACTERS:,} characters.")
            if not _fill(cell, answer.text, answer.attachments, CELL_CHARACTERS):
                noted.append(notes.CutShort(name))
        elif cell.cell_type == "markdown" and (added := _added_text(own, lesson)):
            # A blank cell would get 0 from nbgrader, and no marker would be sent to it.
            pictures = placing.Answer(added, own).attachments
            _fill(cell, f"{_ELSEWHERE}\n\n{added}", pictures, CELL_CHARACTERS)
            noted.append(notes.AnswerElsewhere(name))
        elif not answer:
            absent.append(name)
    if absent:
        noted.append(notes.NoAnswerCell(", ".join(absent)))
    notebook.cells = _merged(notebook.cells, placed.own)
    return Repaired(notebook, own, noted)


def show_results(notebook: NotebookNode, tasks: list[Task], verdicts: dict[str, Verdict]) -> None:
    """Give each check cell the outputs that it would have had from a kernel."""
    by_id = {cells.grade_id(cell): cell for cell in notebook.cells if is_test(cell)}
    for number, task in enumerate(tasks, start=1):
        cell, verdict = by_id[cells.check_id(task.piece)], verdicts[task.piece]
        result = {"id": task.piece, "score": verdict.score, "max_score": task.points}
        result |= {"message": verdict.message, "cause": verdict.cause}
        result |= {"diagnosis": verdict.diagnosis}
        data = {"text/plain": repr(verdict.score), "text/html": verdict.html, RESULT_MIME: result}
        cell.execution_count = number
        output = {"output_type": "execute_result", "execution_count": number, "metadata": {}}
        cell.outputs = [from_dict(output | {"data": data})]


def _added_text(own: list[Cell], lesson: Lesson) -> str:
    """The student's lines that may be prose. In code that runs, those are comments and strings."""
    ours = "\n".join(cell.source for cell in lesson.notebook.cells)
    known, texts = set(map(placing.squeezed, ours.split("\n"))) - {""}, []
    for cell in (each for each in own if not cells.answered_piece(each.source)):
        lines = [line for line in cell.source.split("\n") if placing.squeezed(line) not in known]
        if cell.kind == "code" and parse(cell.source):
            lines = list(filter(_WORDS.search, lines))
        texts.append("\n".join(lines).strip())
    return "\n\n".join(filter(None, texts))


def _merged(frame: list[NotebookNode], following: dict[int, list[Cell]]) -> list[NotebookNode]:
    merged, room, numbers = [], OWN_CHARACTERS, count(1)
    for at in range(-1, len(frame)):
        merged += frame[at : at + 1] if at >= 0 else []
        for each in following.get(at, []):
            cell = NotebookNode(id=f"student-{next(numbers)}", metadata={}, cell_type="markdown")
            if each.kind == "code":
                # Not even a later run of this notebook is to trust it.
                cell.update(cell_type="code", outputs=[], execution_count=None)
                cell.metadata = NotebookNode(tags=["skip-execution"])
            _fill(cell, each.source, each.attachments, max(0, room))
            room -= len(each.source)
            merged.append(cell)
    return merged


def _fill(cell: NotebookNode, text: str, attachments: dict[str, Any], longest: int) -> bool:
    """Put the student's text in a cell, and say whether all of it fitted."""
    if is_prose := cell.cell_type == "markdown":
        text, attachments = prose.without_inline_pictures(text, attachments)
    fits = len(text) <= longest
    ending = "" if fits else "\n... (cut short: the rest is in the submitted notebook)"
    cell.source = text[:longest] + ending
    if is_prose:
        cell.source, pictures = prose.inert(cell.source, attachments)
        if pictures:
            cell.attachments = from_dict(pictures)
    return fits
