"""Makes an instructor's notebook agree with itself.

Its graded cells are the truth. The first cell's list of exercises and the points in its headings
follow from them, so a cell may be added, deleted or given other points in one place.
"""

import re
from dataclasses import replace

from nbformat import NotebookNode

from course.errors import CourseError
from course.notebooks import cells
from course.notebooks.submission import declared_in
from graders.editions import Edition

HEADING = re.compile(
    r"^(?P<level>##+) (?P<kind>Exercise|Extra exercise|Practice|Written question)"
    r"(?P<title>(?: \d+)?(?::.*?)?)"
    r"(?: \((?:[\d.]+ points?|practice|supplied)\))?$",
    re.MULTILINE,
)
_CHECK = re.compile(r"""^graders\.check\(["']([\w-]+)["']\)""", re.MULTILINE)


def setup_of(notebook: NotebookNode) -> NotebookNode | None:
    """The cell that starts the lesson. None for a notebook that is no lesson."""
    code = (cell for cell in notebook.cells if cell.cell_type == "code")
    return next((cell for cell in code if declared_in(cell.source)), None)


def edition(notebook: NotebookNode) -> Edition:
    return _declared(notebook)[1]


def agree(notebook: NotebookNode, **changes: str | None) -> None:
    """`changes` are to the other fields of its edition."""
    points = _name_exercises(notebook.cells)
    setup, declared, lines = _declared(notebook)
    if (actual := replace(declared, points=points, **changes)) != declared:  # type: ignore[arg-type]
        source = setup.source.split("\n")
        source[lines] = [cells.start_call(actual)]
        setup.source = "\n".join(source)
    _label_headings(notebook.cells)


def _declared(notebook: NotebookNode) -> tuple[NotebookNode, Edition, slice]:
    if not ((setup := setup_of(notebook)) and (found := declared_in(setup.source))):
        raise CourseError("the notebook has lost its first code cell, which calls graders.start")
    return setup, *found


def _name_exercises(notebook: list[NotebookNode]) -> dict[str, float]:
    """Give each answer and check their piece's id, where Jupyter made one up. Returns points."""
    code = [cell for cell in notebook if cell.cell_type == "code" and cells.grade_id(cell)]
    answers = {cells.answered_piece(cell.source): cell for cell in code if cells.is_answer(cell)}
    points = {}
    for cell in code:
        checked, worth = _CHECK.findall(cell.source), cells.points(cell)
        if len(checked) != 1 or worth is None:
            continue
        if (name := checked[0]) not in answers:
            raise CourseError(f"{name} has a check but no answer cell: delete both, or neither")
        if name not in points and cells.ID.fullmatch(name):
            points[name] = worth
            for each, wanted in ((answers[name], name), (cell, cells.check_id(name))):
                each.id = each.metadata.nbgrader.grade_id = wanted
    return points


def _label_headings(notebook: list[NotebookNode]) -> None:
    """A heading has the points of the next graded cell, unless another heading comes first."""
    worth = None
    for cell in reversed(notebook):
        if (points := cells.points(cell)) is not None:
            worth = points
        elif cell.cell_type == "markdown":
            for found in reversed(list(HEADING.finditer(cell.source))):
                text = cell.source[: found.start()], cell.source[found.end() :]
                cell.source, worth = _labelled(found, worth).join(text), None


def _labelled(heading: re.Match[str], worth: float | None) -> str:
    level, kind, title = heading.group("level", "kind", "title")
    if worth:
        return f"{level} {kind}{title} ({worth:g} point{'s' * (worth != 1)})"
    if kind == "Written question" or (worth == 0 and kind == "Practice"):
        return f"{level} {kind}{title}"
    return f"{level} {kind}{title} ({'practice' if worth == 0 else 'supplied'})"
