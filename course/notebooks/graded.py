"""Reads the few things that a record or a page needs out of a notebook that nbgrader can read."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from graders.report import RESULT_MIME

BREAK = "\N{ZERO WIDTH SPACE}"
"""What `course grade` puts inside a student's markup, so that Formgrader shows it as text."""

_PICTURE = re.compile(r"!\[[^\]]*\]\(attachment:[^)]*\)")
# Format 1 fenced an answer that had markup in it.
_FENCED = re.compile(r"(`{3,})text\n(.*)\n\1\s*", re.DOTALL)


@dataclass(frozen=True)
class Cell:
    """Of a cell's outputs only a check's report is kept: a traceback can show a hidden case."""

    id: str | None
    source: str
    is_code: bool
    is_answer: bool
    points: float | None
    report_html: str
    cause: str | None
    diagnosis: str
    pictures: list[str]
    """Those that were pasted into the cell, as `data:` addresses."""

    @property
    def prose(self) -> str:
        text = _PICTURE.sub("", self.source) if self.pictures else self.source
        return fenced[2] if (fenced := _FENCED.fullmatch(text)) else text.replace(BREAK, "")


def read(path: Path) -> list[Cell]:
    """No cells, if there is no such notebook. nbformat's validation would cost more than a page."""
    try:
        return [_cell(cell) for cell in json.loads(path.read_bytes())["cells"]]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []


def _cell(cell: dict) -> Cell:
    marks = cell.get("metadata", {}).get("nbgrader", {})
    bundles = (output.get("data", {}) for output in cell.get("outputs", ()))
    bundle: dict = next((each for each in bundles if isinstance(each.get(RESULT_MIME), dict)), {})
    result = bundle.get(RESULT_MIME, {})
    return Cell(
        id=marks.get("grade_id"),
        source="".join(cell["source"]),
        is_code=cell["cell_type"] == "code",
        is_answer=bool(marks.get("solution")),
        points=marks.get("points") if marks.get("grade") else None,
        report_html="".join(bundle.get("text/html", "")),
        cause=result.get("cause") and str(result["cause"]),
        diagnosis=str(result.get("diagnosis") or ""),
        pictures=[
            f"data:{kind};base64,{''.join(data)}"
            for attachment in cell.get("attachments", {}).values()
            for kind, data in attachment.items()
            if kind in ("image/png", "image/jpeg")
        ],
    )
