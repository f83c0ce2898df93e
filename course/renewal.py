"""`course update` and `course reset`: a new copy of a lesson, with the old one kept."""

import re
import shutil
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course import materials, start_page
from course.errors import CourseError
from course.folders import write_files
from course.lab import outdated_files, place_of
from course.notebooks import cells, placing, submission
from course.notebooks.submission import Cell, Submission
from graders import catalog, errors
from graders.workspace import write_atomically

KEPT = "earlier"


def update(workspace: Path, lesson: str) -> Path | None:
    """Move the student's work into today's lesson. Returns the old copy, if one was due."""
    path = place_of(workspace, lesson)
    if not path.exists():
        return None
    (old, work), new = _read_theirs(path, lesson), _fresh(lesson)
    if cells.edition(old) == cells.edition(new):
        return None
    return _replace(workspace, path, _with_work_of(old, work, new))


def update_files(workspace: Path, lesson: str) -> list[Path]:
    """Renew the instructor's modules and data, and keep each file that was there."""
    due = outdated_files(workspace, lesson)
    for path, data in due.items():
        _keep(workspace, path)
        write_files(path.parent, {path.name: data})
    return list(due)


def lesson_asking(name: str) -> tuple[str, str]:
    """The notebook that has this exercise, and its id. `name` may be the one on the map."""
    asked = {
        piece_id: lesson
        for lesson in materials.names()
        for piece_id in submission.read(materials.notebook("lessons", lesson)).edition.points
    }
    try:
        piece_id = name if name in asked else catalog.named(name).id
    except errors.CourseError as error:
        raise CourseError(f"{error} `course progress` lists the ids.") from error
    if piece_id not in asked:
        raise CourseError(f"None of your lessons asks for {piece_id}.")
    return asked[piece_id], piece_id


def update_start_page(workspace: Path) -> Path | None:
    """Returns the old copy, if its guide was not today's."""
    path = workspace / start_page.NAME
    page = start_page.with_todays_guide(path)
    return None if page is None else _replace(workspace, path, page)


def reset_lesson(workspace: Path, lesson: str) -> Path | None:
    """The old file is not read, so this also rescues a notebook that no longer opens."""
    return _replace(workspace, place_of(workspace, lesson), _fresh(lesson))


def reset_exercise(workspace: Path, lesson: str, piece_id: str) -> Path | None:
    """Put back one exercise's answer cell and check, even if they were deleted or copied."""
    path, fresh = place_of(workspace, lesson), _fresh(lesson)
    notebook, work = _read_theirs(path, lesson)
    ids = [cell.id for cell in fresh.cells]
    if piece_id not in work.edition.points or piece_id not in ids:
        raise CourseError(f"Your {lesson} has no {piece_id}. `course update` brings the new text.")
    pair = [ids.index(name) for name in (piece_id, cells.check_id(piece_id))]
    if cells.edition(notebook) != cells.edition(fresh):  # It goes on scoring as its own edition.
        fresh.cells[pair[1]].metadata.nbgrader.points = work.edition.points[piece_id]
    places = placing.place(fresh.cells, work).places
    theirs = [places.get(cell) for cell in work.cells]
    if found := [at for at, place in enumerate(theirs) if place in pair]:
        position = found[0]
    else:
        before = [place for place in range(pair[0]) if place in theirs]
        position = theirs.index(before[-1]) + 1 if before else len(theirs)
    kept = [cell for at, cell in enumerate(notebook.cells) if at not in found]
    notebook.cells = [*kept[:position], *(fresh.cells[at] for at in pair), *kept[position:]]
    return _replace(workspace, path, notebook)


def _fresh(lesson: str) -> NotebookNode:
    return nbformat.read(materials.notebook("lessons", lesson), as_version=4)


def _read_theirs(path: Path, lesson: str) -> tuple[NotebookNode, Submission]:
    advice = f"`course reset {lesson}` makes a fresh copy, and keeps any old file."
    try:
        if (work := submission.read(path)).lesson != lesson:
            raise CourseError(f"{path} holds the lesson {work.lesson}.")
        notebook = nbformat.v4.reads(path.read_text(encoding="utf-8-sig"))
    except (CourseError, ValueError, AttributeError) as error:
        raise CourseError(f"{error} {advice}") from error
    notebook.nbformat_minor = max(5, notebook.nbformat_minor)  # the first to allow cell ids
    return notebook, work


def _with_work_of(old: NotebookNode, work: Submission, new: NotebookNode) -> NotebookNode:
    """Answers go to their cells. The student's own cells follow what they followed."""
    placed, stored = placing.place(new.cells, work), dict(zip(work.cells, old.cells, strict=True))
    merged: list[NotebookNode] = []
    for at in range(-1, len(new.cells)):
        merged += new.cells[at : at + 1] if at >= 0 else []
        answer = placed.answers.get(at)
        if answer and answer.text and not all(part.is_untouched for part in answer.parts):
            _fill(new.cells[at], answer.text, answer.attachments)
        edits = [each for each in placed.own.get(at, []) if each in placed.places]
        for each in placed.own.get(at, []):
            is_graded = each in edits and cells.grade_id(new.cells[at])
            if each.is_untouched or (is_graded and not cells.is_answer(new.cells[at])):
                continue
            if not is_graded and edits[:1] == [each]:
                _fill(new.cells[at], each.source, each.attachments)
            elif each in edits or each.nbgrader or _starts_the_lesson(each):
                # An earlier try, an answer to an exercise that is gone, or an old set of exercises
                # and points, must not run.
                merged.append(nbformat.v4.new_raw_cell(each.source))
            else:
                merged.append(stored[each])
    new.cells = merged
    return new


def _starts_the_lesson(cell: Cell) -> bool:
    return cell.kind == "code" and bool(re.search(r"""(?m)^graders\.start\(\s*["']""", cell.source))


def _fill(cell: NotebookNode, text: str, attachments: dict[str, object]) -> None:
    cell.source = text
    if attachments and cell.cell_type == "markdown":
        cell.attachments = nbformat.from_dict(attachments)


def _replace(workspace: Path, path: Path, notebook: NotebookNode) -> Path | None:
    """Write the notebook, but only once a whole copy of the old file is safe."""
    for number, cell in enumerate(notebook.cells):
        cell.setdefault("id", f"own-{number}")
    text, kept = nbformat.writes(notebook) + "\n", _keep(workspace, path)
    write_atomically(path, text)
    return kept


def place_to_keep(workspace: Path, path: Path) -> Path:
    """A new name for a version of this file that is not in use."""
    (workspace / KEPT).mkdir(exist_ok=True)
    now = datetime.now()
    # A browser's clock is too coarse to tell two calls apart.
    times = (now + timedelta(microseconds=step) for step in count())
    names = (f"{path.stem}.{time:%Y%m%d-%H%M%S-%f}{path.suffix}" for time in times)
    return next(kept for name in names if not (kept := workspace / KEPT / name).exists())


def _keep(workspace: Path, path: Path) -> Path | None:
    return Path(shutil.copy2(path, place_to_keep(workspace, path))) if path.exists() else None
