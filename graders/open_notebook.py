"""The file of the notebook that this kernel serves. Grading reads the file, and not the kernel."""

import json
import os
import re
from pathlib import Path
from typing import Any

from graders import command
from graders.errors import CourseError

MAGIC_LINE = re.compile(r"[ \t]*%%piece\b[ \t]*([\w-]*)")


def path() -> Path | None:
    """As it was named when the kernel started. Only Jupyter's own server says so."""
    name = os.environ.get("JPY_SESSION_NAME")
    return Path(name) if name and not os.environ.get("NBGRADER_EXECUTION") else None


def last_saved() -> int | None:
    """It changes with each save. Compare it only with itself: a file server has its own clock."""
    try:
        return file.stat().st_mtime_ns if (file := path()) else None
    except OSError:
        return None


def difference(piece_id: str, source: str, saved_when_run: int | None) -> str | None:
    """Why grading would not score this source, as far as the saved file shows."""
    if (cells := _answer_cells(piece_id)) is None or _lines(source) in cells[-1:]:
        return None
    if _lines(source) in cells:
        return (
            f"Your saved notebook has {len(cells)} cells that start with `%%piece {piece_id}`, and "
            "grading takes the last. Keep only one. Then run it, save, and check again."
        )
    if saved_when_run == last_saved():
        return None  # What ran is newer than the file.
    return (
        f"The cell that starts with `%%piece {piece_id}` has changed since its code ran. Marks "
        "are for what is in the cell: run it, then this check."
    )


def scores(file: Path) -> dict[str, Any]:
    """What `course check` says, whatever this kernel has put into the library."""
    done = command.run("check", "--json", str(file))
    try:
        return dict(json.loads(done.stdout))
    except ValueError:
        lines = done.stderr.strip().splitlines() or ["The checks stopped. Try `course doctor`."]
        raise CourseError(lines[-1]) from None


def _answer_cells(piece_id: str) -> list[list[str]] | None:
    """None if there is no file to go by."""
    if (file := path()) is None:
        return None
    try:
        cells = json.loads(file.read_bytes())["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return [_lines(text) for text in texts if _answered(text) == piece_id]


def _answered(text: str) -> str | None:
    return next((found[1] for found in map(MAGIC_LINE.match, text.split("\n")) if found), None)


def _lines(text: str) -> list[str]:
    """Without what the magic, or saving a piece, takes away or adds."""
    lines = [line.rstrip() for line in text.splitlines() if not MAGIC_LINE.match(line)]
    return [line for line in lines if line]
