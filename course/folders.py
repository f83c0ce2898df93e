"""Folders that a command makes, without ever touching what was there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from course.errors import CourseError


@contextmanager
def new_folder(root: Path) -> Iterator[None]:
    """Fill a missing or empty folder, and put it back as it was if that fails."""
    existed = root.exists()
    if existed and (not root.is_dir() or any(root.iterdir())):
        raise CourseError(f"{root} is already in use. Name a new or empty folder.")
    root.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for made in list(root.iterdir()) if existed else [root]:
            if made.is_dir():
                shutil.rmtree(made, ignore_errors=True)
            else:
                made.unlink()
        raise
