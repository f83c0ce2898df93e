"""What `course apply` last did to `source/`, so that the next one can take it back."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from course.classroom import class_file
from course.classroom.class_file import Table
from course.classroom.folder import CLASS_APPLIED, CLASS_FILE, Folder, files_digest
from course.errors import CourseError
from graders.workspace import write_atomically

FORMAT = 1


@dataclass
class Applied:
    """For one table of the class file. Cells go by their ids."""

    digest: str
    notebooks: list[str]
    files: dict[str, str] = field(default_factory=dict)
    """The digest of each file that was copied in."""
    written: dict[str, str] = field(default_factory=dict)
    """The digest of each cell that the class file gave."""
    edited: dict[str, tuple[str, dict[str, Any]]] = field(default_factory=dict)
    """Such a cell as the instructor then rewrote it, after that digest."""
    dropped: dict[str, list[Any]] = field(default_factory=dict)
    """The cells that were taken out, by the cell that stands in their place."""
    points: dict[str, tuple[float, float]] = field(default_factory=dict)
    """What a cell was worth, and what it was given."""


def load(folder: Folder) -> dict[str, Applied]:
    path = folder.root / CLASS_APPLIED
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise CourseError(f"{path} was written by a later version of the course.")
        return {name: Applied(**each) for name, each in stored["tables"].items()}
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is damaged. Restore it from a backup.") from error


def save(folder: Folder, tables: dict[str, Applied]) -> None:
    stored = {"format": FORMAT, "tables": {name: asdict(each) for name, each in tables.items()}}
    write_atomically(folder.root / CLASS_APPLIED, json.dumps(stored, indent=1))


def digest_of(root: Path, table: Table) -> str:
    """Stands for the table, and for every file that it names."""
    files = class_file.files_of(root, table)
    for each in (each for each in table.add if each.cells):
        files[each.key] = class_file.existing(
            root, str(each.cells), f"{each.key}.cells"
        ).read_bytes()
    return files_digest(files | {CLASS_FILE: json.dumps(asdict(table)).encode()})


def require(folder: Folder, lesson: str | None = None) -> None:
    """Stop a command on a lesson, or a class, that the class file has since changed."""
    if not (folder.root / CLASS_FILE).exists():
        return
    tables, done = class_file.read(folder.root).tables, load(folder)
    for name in tables | done:
        before = done.get(name) or Applied(digest_of(folder.root, Table(name)), [name])
        is_concerned = lesson in before.notebooks if lesson else True
        is_absent = name not in done and name in tables and not tables[name].follows
        if not is_concerned or (is_absent and not folder.source(name).exists()):
            continue
        if name not in tables or before.digest != digest_of(folder.root, tables[name]):
            raise CourseError(
                f"{CLASS_FILE}, or a file that it names, has changed {name}. Run `course apply`."
            )
