"""The cells that tie a notebook to `graders`, with the metadata that nbgrader reads."""

import hashlib
import re
import textwrap
from collections import Counter

from nbformat import NotebookNode, v4

from graders.editions import Edition
from graders.source import SOLUTION_REGION

ID = re.compile(r"[\w-]{1,58}", re.ASCII)
"""What can be a cell's id, with room for the "-check" of an exercise's."""
KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
METADATA = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}}

# With its dependencies, the course would upgrade IPython, and break Colab's kernel.
_INSTALLER = """\
try:
    import graders
except ModuleNotFoundError:  # As on Colab. This installs only what is missing.
    source = SOURCE
    %pip install --quiet --no-deps "{source}"
    %pip install --quiet numpy matplotlib cloudpickle threadpoolctl nbformat typer
    import graders"""
_INSTALLS = re.compile(r"(?ms)^try:\n    import graders$.*?^    import graders$")
_ANSWER = re.compile(r"^[ \t]*%%piece[ \t]+([\w-]+)", re.MULTILINE)


def setup_cell(edition: Edition) -> NotebookNode:
    """A test cell worth nothing, because nbgrader allows a hidden region in no other kind."""
    hidden = _hidden("graders.ignore_workspace()")
    cell = v4.new_code_cell(f"{_installer(None)}\n\n{hidden}\n{start_call(edition)}")
    return _graded(cell, "setup", points=0)


def set_installer(setup: NotebookNode, address: str | None) -> None:
    """Name where a kernel that lacks the course gets it. With None, the student is asked."""
    if found := _INSTALLS.search(setup.source):
        setup.source = setup.source.replace(found[0], _installer(address))
    elif address:
        setup.source = setup.source.replace("import graders", _installer(address), 1)


def start_call(edition: Edition) -> str:
    pairs = " ".join(f'"{name}":~{points:g},' for name, points in edition.points.items())
    points = textwrap.indent(textwrap.fill(pairs, 84, break_on_hyphens=False), "    ")
    arguments = f'"{edition.lesson}", edition={edition.number}'
    arguments += f', name="{edition.name}"' if edition.name else ""
    arguments += ', pretend_gpu="advisory"' * (edition.pretend_gpu == "advisory")
    return f"graders.start({arguments}, points={{\n{points.replace('~', ' ')}\n}})"


def answer_cell(piece_id: str, answer: str) -> NotebookNode:
    cell = v4.new_code_cell(f"%%piece {piece_id}\n{answer.strip()}")
    return _graded(cell, piece_id, solution=True)


def check_cell(piece_id: str, points: float, *, hidden_installed: bool = True) -> NotebookNode:
    hidden = _hidden(f'graders.include_hidden("{piece_id}")') if hidden_installed else ""
    source = f'{hidden}\ngraders.check("{piece_id}")'
    return _graded(v4.new_code_cell(source), check_id(piece_id), points=points)


def question_cell(question_id: str, points: float, model_answer: str) -> NotebookNode:
    return _graded(v4.new_markdown_cell(model_answer), question_id, solution=True, points=points)


def check_id(piece_id: str) -> str:
    return f"{piece_id}-check"


def grade_id(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def is_answer(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def points(cell: NotebookNode) -> float | None:
    """None for a cell that is not graded."""
    marks = cell.metadata.get("nbgrader", {})
    return marks.get("points", 0) if marks.get("grade") or marks.get("task") else None


def text_id(source: str) -> str:
    """The id of an ordinary cell. It comes from the text, so an edit leaves the other ids alone."""
    return hashlib.sha256(source.encode()).hexdigest()[:8]


def stamp(notebook: NotebookNode) -> None:
    """Record which text each cell and the whole came with, so that `course update` can tell."""
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        if not grade_id(cell):
            digest = text_id(cell.source)
            seen[digest] += 1
            cell.id = digest if seen[digest] == 1 else f"{digest}-{seen[digest]}"
    notebook.nbformat_minor = max(5, notebook.nbformat_minor)  # the first to allow cell ids
    text = "\0".join(SOLUTION_REGION.sub("", cell.source) for cell in notebook.cells)
    notebook.metadata.autograd_course = {"format": 1, "edition": text_id(text)}


def edition(notebook: NotebookNode) -> str | None:
    return notebook.metadata.get("autograd_course", {}).get("edition")


def answered_piece(source: str) -> str | None:
    """The id of the piece that a code cell answers, read from its text: metadata is easily lost."""
    match = _ANSWER.search(source)
    return match[1] if match else None


def _installer(address: str | None) -> str:
    asked = 'input("Give the web address or the file name of the course\'s zip: ").strip()'
    return _INSTALLER.replace("SOURCE", f'"{address}"' if address else asked)


def _hidden(line: str) -> str:
    return f"### BEGIN HIDDEN TESTS\n{line}\n### END HIDDEN TESTS"


def _graded(
    cell: NotebookNode, name: str, *, solution: bool = False, points: float | None = None
) -> NotebookNode:
    cell.id = name
    cell.metadata.nbgrader = {
        "schema_version": 3,
        "grade_id": name,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
    }
    if points is not None:
        cell.metadata.nbgrader["points"] = points
    return cell
