"""`course backup` and `course restore`: the whole workspace as one zip file, and back."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath, PureWindowsPath

from course import materials, renewal, start_page
from course.errors import CourseError
from course.folders import new_zip, write_files

FORMAT = 1
_LABEL = "autograd-course-backup.json"
_MOST_BYTES = 2**30


@dataclass
class Restored:
    added: list[str] = field(default_factory=list)
    set_aside: dict[str, Path] = field(default_factory=dict)
    """Where the backup's copy went, for each file that the workspace has in another version."""


def default_name(workspace: Path) -> Path:
    return workspace / f"my-work-{datetime.now():%Y%m%d-%H%M%S}.zip"


def write(workspace: Path, path: Path) -> int:
    """Returns the number of files."""
    files = [each for each in _files_in(workspace) if not _is_backup(each)]
    if not files:
        raise CourseError(f"There is no work in {workspace}.")
    with new_zip(path) as archive:
        archive.writestr(_LABEL, json.dumps({"format": FORMAT}))
        for file in files:
            archive.writestr(file.relative_to(workspace).as_posix(), file.read_bytes())
    return len(files)


def restore(workspace: Path, path: Path) -> Restored:
    """Only a notebook that is still as the course gave it is replaced."""
    done = Restored()
    for name, data in _read(path).items():
        target = workspace / name
        if target.is_file() and _same(data, target.read_bytes()):
            continue
        if _is_free(workspace, target) or (target.is_file() and _is_untouched(name, target)):
            write_files(workspace, {name: data})
            done.added.append(name)
        else:
            kept = done.set_aside[name] = renewal.place_to_keep(workspace, target)
            kept.write_bytes(data)
    return done


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not _is_litter(path.name):
            if path.is_file():
                yield path
            elif not path.is_symlink():
                yield from _files_in(path)


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__pycache__", "__MACOSX")


def _is_backup(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, OSError):
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                return _LABEL in archive.namelist()
    return path.name == _LABEL


def _read(path: Path) -> dict[str, bytes]:
    """Safari unpacks what it downloads, so it may be a folder, or that folder zipped again."""
    if path.is_dir():
        files = {each.relative_to(path).as_posix(): each.read_bytes() for each in _files_in(path)}
    else:
        files = _unzipped(path)
    labels = sorted((name for name in files if PurePosixPath(name).name == _LABEL), key=len)
    try:
        is_newer = json.loads(files.pop(labels[0]))["format"] > FORMAT
    except (IndexError, ValueError, KeyError, TypeError):
        raise CourseError(f"{path} was not made by `course backup`.") from None
    if is_newer:
        raise CourseError(f"{path} comes from a later version of the course. Update this one.")
    top = labels[0].removesuffix(_LABEL)
    return {name.removeprefix(top): data for name, data in files.items() if name.startswith(top)}


def _unzipped(path: Path) -> dict[str, bytes]:
    if not path.exists():
        raise CourseError(f"There is no file {path.absolute()}. Upload or copy it there first.")
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [each for each in archive.infolist() if not each.is_dir()]
            if sum(each.file_size for each in entries) > _MOST_BYTES:
                raise CourseError(f"{path} holds over 1 GB. Unpack it yourself.")
            files = {each.filename.replace("\\", "/"): archive.read(each) for each in entries}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise CourseError(f"{path} is not a zip file that can be read ({error}).") from error
    for name in files:
        if any(map(_leads_outside, [name, *name.split("/")])):
            raise CourseError(f"{path} has {name}, which would lie outside your workspace.")
    return {name: data for name, data in files.items() if not any(map(_is_litter, name.split("/")))}


def _leads_outside(name: str) -> bool:
    return name in ("", "..") or bool(PureWindowsPath(name).anchor)


def _is_free(workspace: Path, target: Path) -> bool:
    folders = (workspace / each for each in target.relative_to(workspace).parents)
    return not (target.exists() or target.is_symlink() or any(map(Path.is_file, folders)))


def _is_untouched(name: str, notebook: Path) -> bool:
    lessons = {materials.place(each).as_posix(): each for each in materials.names()}
    if name in lessons:
        fresh = materials.notebook("lessons", lessons[name]).read_bytes()
    elif name == start_page.NAME:
        fresh = start_page.text().encode()
    else:
        return False
    return _same(fresh, notebook.read_bytes())


def _same(*files: bytes) -> bool:
    """Opening or running a notebook changes its file, and that is no work."""
    try:
        first, second = (
            [text for cell in json.loads(each)["cells"] if (text := "".join(cell["source"]))]
            for each in files
        )
    except (ValueError, KeyError, TypeError):
        return files[0] == files[1]
    return first == second
