"""Reads the few things that a page may show out of a graded notebook."""

import json
from dataclasses import dataclass
from pathlib import Path

from graders.report import RESULT_MIME


@dataclass(frozen=True)
class Cell:
    """Of a cell's outputs only a check's report is kept: a traceback can show a hidden case."""

    id: str | None
    source: str
    is_code: bool
    is_answer: bool
    report_html: str
    report_text: str


def path_of(root: Path, step: str, student_id: str, lesson: str) -> Path:
    return root / step / student_id / lesson / f"{lesson}.ipynb"


def read(path: Path) -> list[Cell]:
    """No cells, if there is no such notebook. nbformat's validation would cost more than a page."""
    try:
        return [_cell(cell) for cell in json.loads(path.read_bytes())["cells"]]
    except (FileNotFoundError, ValueError):
        return []


def _cell(cell: dict) -> Cell:
    marks = cell.get("metadata", {}).get("nbgrader", {})
    bundles = (output.get("data", {}) for output in cell.get("outputs", ()))
    bundle = next((each for each in bundles if isinstance(each.get(RESULT_MIME), dict)), {})
    return Cell(
        id=marks.get("grade_id"),
        source="".join(cell["source"]),
        is_code=cell["cell_type"] == "code",
        is_answer=bool(marks.get("solution")),
        report_html="".join(bundle.get("text/html", "")),
        report_text=str(bundle.get(RESULT_MIME, {}).get("message", "")),
    )
