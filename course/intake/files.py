"""The files of a zip or a folder, within limits. No name in a zip is ever used as a path."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from course.errors import CourseError
from course.intake.limits import (
    MB,
    NOTEBOOK_BYTES,
    ZIP_ENTRIES,
    ZIP_INDEX_BYTES,
    ZIP_UNPACKED_BYTES,
)

_UTF8_FLAG, _PASSWORD_FLAG = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
_CLUTTER = re.compile(
    r"(^|/)(__MACOSX/|\.ipynb_checkpoints/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)"
)


@dataclass(frozen=True)
class File:
    name: str
    """The path inside the zip or folder, with forward slashes."""
    size: int
    open: Callable[[], IO[bytes]]
    refusal: str | None = None
    """Why the file is never read."""
    limit: int = NOTEBOOK_BYTES

    def read(self) -> bytes:
        if self.refusal:
            raise CourseError(f"{self.name} {self.refusal}.")
        data = b""
        try:
            if self.size <= self.limit:
                with self.open() as stream:
                    data = stream.read(self.limit + 1)
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or error
            raise CourseError(f"{self.name} cannot be read ({cause}).") from error
        if max(self.size, len(data)) > self.limit:
            raise CourseError(
                f"{self.name} is over the limit of {self.limit // MB} MB."
                " Ask for it again with its outputs cleared."
            )
        return data


class _Metered:
    """zipfile reads the whole index at once, so a huge one is stopped before it is parsed."""

    def __init__(self, stream: IO[bytes], label: str) -> None:
        self._stream, self._label = stream, label
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self.indexed = False

    def read(self, size: int = -1) -> bytes:
        if not self.indexed and size > ZIP_INDEX_BYTES:
            raise _too_many(self._label)
        return self._stream.read(size)


@contextmanager
def listing(path: Path) -> Iterator[list[File]]:
    """The files of a zip, of a folder that one was unpacked to, or a notebook alone."""
    if not path.exists():
        raise CourseError(f"{path} does not exist.")
    if path.is_dir():
        yield in_folder(path)
    elif path.suffix.lower() == ".ipynb":
        yield [on_disk(path, path.name)]
    else:
        with path.open("rb") as stream:
            yield _in_zip(stream, str(path))


def on_disk(path: Path, name: str, limit: int = NOTEBOOK_BYTES) -> File:
    return File(
        _readable(os.fsencode(name)), path.stat().st_size, partial(_open, path), None, limit
    )


def inside(archive: File) -> list[File]:
    """The files of a zip that a student handed in."""
    return _in_zip(io.BytesIO(archive.read()), archive.name, prefix=f"{archive.name}/")


def in_folder(folder: Path) -> list[File]:
    files = []
    for parent, folders, names in os.walk(folder):
        for path in (Path(parent, name) for name in folders + names):
            status = path.lstat()
            if not stat.S_ISDIR(status.st_mode):
                refusal = None if stat.S_ISREG(status.st_mode) else "is a link or a special file"
                name = _readable(os.fsencode(path.relative_to(folder).as_posix()))
                files.append(File(name, status.st_size, partial(_open, path), refusal))
        if len(files) > ZIP_ENTRIES:
            raise _too_many(str(folder))
    return _without_clutter(sorted(files, key=lambda file: file.name))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_zip(stream: IO[bytes], label: str, prefix: str = "") -> list[File]:
    metered = _Metered(stream, label)
    try:
        archive = zipfile.ZipFile(metered)
    except _DAMAGE as error:
        raise CourseError(f"{label} is not a zip file, or was not downloaded in full.") from error
    metered.indexed = True
    entries = archive.infolist()
    if len(entries) > ZIP_ENTRIES:
        raise _too_many(label)
    if sum(entry.file_size for entry in entries) > ZIP_UNPACKED_BYTES:
        raise CourseError(f"{label} unpacks to over the limit of {ZIP_UNPACKED_BYTES >> 30} GB.")
    files = []
    for entry in entries:
        # Canvas and macOS write UTF-8 names without the flag that says so.
        name = _readable(
            entry.filename.encode("utf-8" if entry.flag_bits & _UTF8_FLAG else "cp437")
        )
        name = name.replace("\\", "/")
        if not name.endswith("/"):
            opener = partial(archive.open, entry)
            files.append(File(prefix + name, entry.file_size, opener, _refusal(entry, name)))
    return _without_clutter(files)


def _refusal(entry: zipfile.ZipInfo, name: str) -> str | None:
    if re.match("/|[A-Za-z]:", name) or ".." in name.split("/"):
        return "points outside the folder"
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "is a link"
    if entry.flag_bits & _PASSWORD_FLAG:
        return "needs a password"
    # zipfile cannot bound what the other methods unpack to.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is compressed in an unusual way"
    return None


def _readable(name: bytes) -> str:
    text = unicodedata.normalize("NFC", name.decode("utf-8", errors="replace"))
    return re.sub("[\x00-\x1f\x7f-\x9f]", "\ufffd", text)


def _without_clutter(files: list[File]) -> list[File]:
    return [file for file in files if file.refusal or not _CLUTTER.search(file.name)]


def _too_many(label: str) -> CourseError:
    return CourseError(f"{label} has too many files: the limit is {ZIP_ENTRIES:,}.")
