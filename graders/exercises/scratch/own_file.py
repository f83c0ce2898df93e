"""Writes the student's stages to one file, which is theirs to keep."""

import os
from itertools import count
from pathlib import Path

from graders import live
from graders.exercises.scratch import PIECES
from graders.source import SOLUTION_REGION

_NAME = "my_autograd"
_HEAD = '''"""My own autograd library. It needs NumPy alone."""

from __future__ import annotations

import math

import numpy as np
'''


def keep() -> None:
    """Write the file into the current folder, and leave every file that is there as it is."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    parts = [_HEAD]
    for piece in PIECES:
        answer = live.installed(piece.id)
        # Only the reference has solution markers, and it is not the student's work.
        if not (answer and answer.source) or SOLUTION_REGION.search(answer.source):
            print(f"No file yet: run your own answer to {piece.id} first.")
            return
        parts.append(f"# {piece.title}\n\n{answer.source.strip()}\n")
    content = "\n\n".join(parts).encode()
    for number in count(1):
        path = Path(f"{_NAME}.py" if number == 1 else f"{_NAME}_{number}.py")
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            if not path.is_file() or path.read_bytes() != content:
                continue
        print(f"Your library is in {path.resolve()}. To use it: import {path.stem}")
        return
