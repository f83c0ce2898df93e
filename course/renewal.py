"""`course update` and `course reset`: a new copy of a lesson, with the old one kept."""

import re
import shutil
from datetime import datetime
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course import cells, materials, submission
from course.errors import CourseError
from course.lab import place_of
from graders.workspace import write_atomically

KEPT = "earlier"


def update(workspace: Path, lesson: str) -> Path | None:
    """Move the student's work into today's lesson. Returns the old copy, if one was due."""
    path = place_of(workspace, lesson)
    if not path.exists():
        return None
    old, new = _read_theirs(path, lesson), _fresh(lesson)
    if cells.edition(old) == cells.edition(new):
        return None
    return _replace(workspace, path, _with_work_of(old, new))


def reset_lesson(workspace: Path, lesson: str) -> Path | None:
    """The old file is not read, so this also rescues a notebook that no longer opens."""
    return _replace(workspace, place_of(workspace, lesson), _fresh(lesson))


def reset_exercise(workspace: Path, lesson: str, piece_id: str) -> Path | None:
    """Put back one exercise's answer cell and check, even if they were deleted or copied."""
    path, fresh = place_of(workspace, lesson), _fresh(lesson)
    notebook = _read_theirs(path, lesson)
    ids = [cell.id for cell in fresh.cells]
    pair = [fresh.cells[ids.index(name)] for name in (piece_id, cells.check_id(piece_id))]
    theirs = [_identity(cell) for cell in notebook.cells]
    places = [at for at, name in enumerate(theirs) if name in (pair[0].id, pair[1].id)]
    if not places:
        before = [name for name in ids[: ids.index(piece_id)] if name in theirs]
        position = theirs.index(before[-1]) + 1 if before else len(theirs)
    else:
        position = places[0]
    kept = [cell for at, cell in enumerate(notebook.cells) if at not in places]
    notebook.cells = [*kept[:position], *pair, *kept[position:]]
    return _replace(workspace, path, notebook)


def _fresh(lesson: str) -> NotebookNode:
    return nbformat.read(materials.notebook("lessons", lesson), as_version=4)


def _read_theirs(path: Path, lesson: str) -> NotebookNode:
    advice = f"`course reset {lesson}` makes a fresh copy, and keeps any old file."
    try:
        if (found := submission.read(path).lesson) != lesson:
            raise CourseError(f"{path} holds the lesson {found}.")
        notebook = nbformat.v4.reads(path.read_text(encoding="utf-8-sig"))
    except (CourseError, ValueError, AttributeError) as error:
        raise CourseError(f"{error} {advice}") from error
    notebook.nbformat_minor = max(5, notebook.nbformat_minor)  # the first to allow cell ids
    return notebook


def _identity(cell: NotebookNode) -> str | None:
    """The id of the lesson's cell that this one is, by its text first: metadata is easily lost."""
    if cell.cell_type == "code":
        if piece_id := cells.answered_piece(cell.source):
            return piece_id
        if call := re.fullmatch(r'\s*graders\.check\("([\w-]+)"\)\s*', cell.source):
            return cells.check_id(call[1])
    return cell.metadata.get("nbgrader", {}).get("grade_id") or cell.get("id")


def _with_work_of(old: NotebookNode, new: NotebookNode) -> NotebookNode:
    """Answers go to the cells of their id. The student's own cells follow what they followed."""
    by_id = {cell.id: cell for cell in new.cells}
    by_text = {cell.source: cell.id for cell in new.cells}
    following: dict[str | None, list[NotebookNode]] = {}
    previous = None
    for cell in old.cells:
        name = _identity(cell)
        name = name if name in by_id else by_text.get(cell.source)
        if name is not None:
            previous = name
            locked = by_id[name].metadata.get("nbgrader", {}).get("locked")
            if not locked and not _is_untouched(cell):
                by_id[name].source = cell.source
                if "attachments" in cell and by_id[name].cell_type == "markdown":
                    by_id[name].attachments = cell.attachments
        elif not _is_untouched(cell):
            # An answer to an exercise that is gone stays as a note, so that it cannot fail.
            graded = cell.metadata.pop("nbgrader", None)
            following.setdefault(previous, []).append(
                nbformat.v4.new_raw_cell(cell.source) if graded else cell
            )
    merged = list(following.get(None, []))
    for cell in new.cells:
        merged += [cell, *following.get(cell.id, [])]
    new.cells = merged
    return new


def _is_untouched(cell: NotebookNode) -> bool:
    from nbgrader.utils import compute_checksum  # Slow to load, and a reset does without it.

    if "checksum" in cell.metadata.get("nbgrader", {}):
        return bool(compute_checksum(cell) == cell.metadata.nbgrader.checksum)
    return cell.get("id", "").partition("-")[0] == cells.text_id(cell.source)


def _replace(workspace: Path, path: Path, notebook: NotebookNode) -> Path | None:
    """Write the notebook, but only once a whole copy of the old file is safe."""
    for number, cell in enumerate(notebook.cells):
        cell.setdefault("id", f"own-{number}")
    text, kept = nbformat.writes(notebook) + "\n", None
    if path.exists():
        kept = workspace / KEPT / f"{path.stem}.{datetime.now():%Y%m%d-%H%M%S-%f}.ipynb"
        kept.parent.mkdir(exist_ok=True)
        shutil.copy2(path, kept)
    write_atomically(path, text)
    return kept
