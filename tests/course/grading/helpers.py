import copy
import json
import shutil
from functools import cache

import nbformat
import pytest
from nbgrader.api import Gradebook

from course import steps
from course.classroom.folder import Folder
from course.marks import records
from course.running import jobs, sandbox
from graders import catalog
from graders.source import reference_answer
from tests.course import helpers
from tests.course.helpers import cell

LESSON = "02_autograd"
MUL, POW, WRITTEN = "autograd-mul", "autograd-pow", "autograd-written"
MUL_POINTS, POW_POINTS = (catalog.piece(name).points for name in (MUL, POW))
BOTH = MUL_POINTS + POW_POINTS
WRONG = "return grad, grad"

needs_sandbox = pytest.mark.skipif(bool(sandbox.problem()), reason=str(sandbox.problem()))


@cache
def _solved(**bodies):
    return helpers.solved(LESSON, **bodies)


def solved(mul=None):
    return copy.deepcopy(_solved(**({MUL: mul} if mul else {})))


def brief(mul=None):
    """Two answers, and no cell for the others: quick to grade."""
    notebook = solved(mul)
    notebook.cells = [
        each
        for each in notebook.cells
        if each.id in (MUL, POW) or not each.source.startswith("%%piece")
    ]
    return notebook


def task(piece_id, extra=""):
    piece = catalog.piece(piece_id)
    answer = f"%%piece {piece_id}\n{reference_answer(piece)}\n{extra}"
    return jobs.Task(piece_id, answer, float(piece.points), hidden=True)


def insert(notebook, after, source, kind="code", **members):
    new = getattr(nbformat.v4, f"new_{kind}_cell")(source, **members)
    notebook.cells.insert(notebook.cells.index(cell(notebook, after)) + 1, new)
    return notebook


def append(notebook, name, text):
    cell(notebook, name).source += text
    return notebook


def split(notebook, name, before):
    """As JupyterLab does it: both halves keep the metadata."""
    whole = cell(notebook, name)
    first, mark, rest = whole.source.partition(before)
    whole.source = first.rstrip("\n")
    return insert(notebook, name, mark + rest, whole.cell_type, metadata=whole.metadata)


def hand_in(root, student, work, name=f"{LESSON}.ipynb"):
    path = root / "submitted" / student / LESSON / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(work if isinstance(work, bytes) else json.dumps(work).encode())
    return path


def copy_of(course, folder, settings=""):
    root = shutil.copytree(course, folder / "a class")
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as file:
        file.write(f"\n{settings}\n")
    return root


def grade(root, **options):
    return steps.grade(Folder(root), LESSON, **{"size": 2} | options)[0]


def standing(root):
    return {record.student_id: record for record in records.read(Folder(root), LESSON)}


def autograded(root, student):
    return root / "autograded" / student / LESSON / f"{LESSON}.ipynb"


def gradebook(root):
    return Gradebook(f"sqlite:///{root / 'gradebook.db'}")


def losses(record):
    return {each.id: each.score for each in record.exercises if each.score < each.max_score}
