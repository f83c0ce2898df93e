"""The student's folder, and the passing pieces that are kept in its `my_library/`."""

import os
import re
import tempfile
from datetime import datetime
from pathlib import Path

FORMAT = 1
_HEADER = "# Piece {id}, saved when it passed its check. autograd-course format {format}.\n"
_HEADER_FORMAT = re.compile(r"# Piece .* autograd-course format (\d+)\.\n")


class NewerFormat(Exception):
    """A saved piece comes from a later version of the course, and must be left as it is."""


def root() -> Path:
    return Path(os.environ.get("COURSE_WORKSPACE") or "~/autograd-course").expanduser()


def library() -> Path:
    return root() / "my_library"


def piece_path(piece_id: str) -> Path:
    return library() / f"{piece_id}.py"


def write_atomically(path: Path, text: str) -> None:
    """A reader, or a second writer, sees the old file or the new one and never half of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        draft = Path(folder, path.name)
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def save(piece_id: str, source: str) -> Path:
    path = piece_path(piece_id)
    write_atomically(path, _HEADER.format(id=piece_id, format=FORMAT) + source.strip("\n") + "\n")
    return path


def load(piece_id: str) -> str | None:
    """The saved source, or None if there is none. Damaged text raises UnicodeDecodeError."""
    try:
        text = piece_path(piece_id).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return None
    header = _HEADER_FORMAT.match(text)
    if header and int(header[1]) > FORMAT:
        raise NewerFormat(piece_id)
    return text[header.end() :] if header else text


def set_aside(piece_id: str) -> Path:
    """Move a saved piece out of use, and keep it."""
    kept = library() / "set_aside" / f"{piece_id}.{datetime.now():%Y%m%d-%H%M%S-%f}.py"
    kept.parent.mkdir(exist_ok=True)
    return piece_path(piece_id).rename(kept)


def switched() -> set[str]:
    """The ids of the pieces for which the student chose the reference."""
    return {path.name for path in _switches().glob("*")}


def choose_reference(piece_id: str, chosen: bool) -> None:
    """Remember the choice as one empty file a piece, so that two notebooks cannot clash."""
    if chosen:
        _switches().mkdir(parents=True, exist_ok=True)
        (_switches() / piece_id).touch()
    else:
        (_switches() / piece_id).unlink(missing_ok=True)


def _switches() -> Path:
    return library() / "use_reference"
