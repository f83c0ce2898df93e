"""Reads the answers out of a student's notebook, trusting neither its name nor its metadata."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from course.cells import answered_piece
from course.errors import CourseError
from graders import catalog

_START = re.compile(r"""^graders\.start\(["'](\w+)["']\)""", re.MULTILINE)


@dataclass(frozen=True)
class Submission:
    lesson: str
    answers: dict[str, str]
    """The text of each answer cell, by piece id. Of two cells for one piece, the last counts."""


def read(path: Path) -> Submission:
    sources = _code_cells(path)
    answers = {piece_id: text for text in sources if (piece_id := answered_piece(text))}
    votes = Counter(name for text in sources for name in _START.findall(text))
    votes.update(filter(None, map(catalog.lesson_of, answers)))
    lesson = max(catalog.LESSONS, key=lambda name: votes[name])
    if not votes[lesson]:
        known = ", ".join(catalog.LESSONS)
        raise CourseError(f"{path} is a notebook, but none of this course's lessons ({known}).")
    return Submission(lesson, answers)


def _code_cells(path: Path) -> list[str]:
    if not path.is_file():
        problem = "is a folder, not a notebook" if path.is_dir() else "does not exist"
        raise CourseError(f"{path} {problem}.")
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise CourseError(f"{path} is not a Jupyter notebook, or it is damaged.") from error
