"""Folders that a command makes, reads or fills."""

import io
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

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


@contextmanager
def new_zip(path: Path) -> Iterator[ZipFile]:
    """Fill a zip file that is not there yet. Nothing is written if that fails."""
    if path.exists():
        raise CourseError(f"{path} is already there. Give another name.")
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        yield archive
    write_files(path.parent, {path.name: content.getvalue()})


def files_beside_notebooks(folder: Path) -> dict[str, bytes]:
    """An assignment's modules and data, without what editors and Python leave there."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*"))}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in found.items()
        if path.is_file()
        and name.suffix != ".ipynb"
        and not any(part[0] == "." or part == "__pycache__" for part in name.parts)
    }


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
