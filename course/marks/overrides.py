"""Remembers what `late.toml` changed in the gradebook, so that deleting a line undoes it."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from course.classroom.folder import LATE_APPLIED
from course.errors import CourseError
from graders.workspace import write_atomically

FORMAT = 1

Value = TypeVar("Value", datetime, timedelta)


class Overrides:
    """nbgrader's tables cannot tell a date of ours from one that was set in Formgrader."""

    def __init__(self, root: Path) -> None:
        self._path = root / LATE_APPLIED
        self._saved: dict[str, Any] = {}
        if self._path.exists():
            try:
                stored = json.loads(self._path.read_bytes())
                self._saved = {FORMAT: stored["applied"]}[stored["format"]]
            except (ValueError, KeyError, TypeError):
                raise CourseError(
                    f"{self._path} is damaged, or from a newer version. Upgrade, or delete it."
                ) from None
        self._applied = dict(self._saved)

    def settle(self, key: str, current: Value | None, wanted: Value | None) -> Value | None:
        """What the gradebook should hold, where `wanted` is None if the settings say nothing."""
        last = self._applied.pop(key, None)
        theirs = _decoded(last["theirs"]) if last and current == _decoded(last["ours"]) else current
        if wanted is None:
            return theirs
        self._applied[key] = {"theirs": _encoded(theirs), "ours": _encoded(wanted)}
        return wanted

    def claim(self, key: str) -> None:
        self._applied[key] = True

    def release(self, key: str) -> bool:
        """Whether it was claimed."""
        return bool(self._applied.pop(key, False))

    def save(self, *, keep_released: bool) -> None:
        applied = self._saved | self._applied if keep_released else dict(self._applied)
        if applied != self._saved:
            write_atomically(self._path, json.dumps({"format": FORMAT, "applied": applied}))
            self._saved = applied


def _encoded(value: datetime | timedelta | None) -> str | float | None:
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value.isoformat() if value else None


def _decoded(stored: str | float | None) -> Any:
    if isinstance(stored, str):
        return datetime.fromisoformat(stored)
    return None if stored is None else timedelta(seconds=stored)
