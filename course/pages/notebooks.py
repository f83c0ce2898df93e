"""Reads the few things that a page may show out of a graded notebook."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from graders.report import RESULT_MIME

_PICTURE = re.compile(r"!\[[^\]]*\]\(attachment:[^)]*\)")
# `course grade` fences an answer that has markup in it, because Formgrader would obey the markup.
_FENCED = re.compile(r"(`{3,})text\n(.*)\n\1\s*", re.DOTALL)


@dataclass(frozen=True)
class Cell:
    """Of a cell's outputs only a check's report is kept: a traceback can show a hidden case."""

    id: str | None
    source: str
    is_code: bool
    is_answer: bool
    report_html: str
    report_text: str
    pictures: list[str]
    """Those that were pasted into the cell, as `data:` addresses."""

    @property
    def prose(self) -> str:
        text = _PICTURE.sub("", self.source) if self.pictures else self.source
        return fenced[2] if (fenced := _FENCED.fullmatch(text)) else text


def read(path: Path) -> list[Cell]:
    """No cells, if there is no such notebook. nbformat's validation would cost more than a page."""
    try:
        return [_cell(cell) for cell in json.loads(path.read_bytes())["cells"]]
    except (FileNotFoundError, ValueError):
        return []


def _cell(cell: dict) -> Cell:
    marks = cell.get("metadata", {}).get("nbgrader", {})
    bundles = (output.get("data", {}) for output in cell.get("outputs", ()))
    bundle: dict = next((each for each in bundles if isinstance(each.get(RESULT_MIME), dict)), {})
    return Cell(
        id=marks.get("grade_id"),
        source="".join(cell["source"]),
        is_code=cell["cell_type"] == "code",
        is_answer=bool(marks.get("solution")),
        report_html="".join(bundle.get("text/html", "")),
        report_text=str(bundle.get(RESULT_MIME, {}).get("message", "")),
        pictures=[
            f"data:{kind};base64,{''.join(data)}"
            for attachment in cell.get("attachments", {}).values()
            for kind, data in attachment.items()
            if kind in ("image/png", "image/jpeg")
        ],
    )
