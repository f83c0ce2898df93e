"""Reads what markers typed, out of sheets as they saved them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from course.errors import CourseError
from course.intake import tables
from course.marking import log

_HEADING = re.compile(r"(?is)(answer|mark|comment|saved mark|code)s?\s*(\(.*\))?")
_SIGNS = str.maketrans(",\uff0c\uff0e\u066b\u2212", "....-")
_NEEDED = {"mark", "comment", "code"}
_MARK = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))\s*(?:(?:/|of|out of)\s*(\d+\.?\d*)|points?|pts?)?")


@dataclass(frozen=True)
class Entry:
    """A row with a mark or a comment in it."""

    path: Path
    place: str
    code: str
    mark: str
    comment: str
    saved_mark: str
    opening: str
    guessed_encoding: str | None

    def number(self, points: float) -> float | None:
        return as_mark(self.mark, points)


def as_mark(text: str, points: float) -> float | None:
    """The number, if it is one: 7.5, 7,5 or 7.5/10."""
    found = _MARK.fullmatch(text.casefold().translate(_SIGNS))
    return round(float(found[1]), 6) if found and float(found[2] or points) == points else None


def sheets_among(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for its sheets. A `*` also catches our pages, and an open file's lock."""
    found: dict[Path, Path] = {}
    for path in paths:
        inside = [each for each in path.glob("*") if each.suffix.lower() != ".html"]
        for each in sorted(filter(Path.is_file, inside)) if path.is_dir() else [path]:
            if each.suffix != ".html" and not each.name.startswith(("~$", ".")):
                found.setdefault(each.resolve(), each)
    if not found:
        raise CourseError(f"There is no marking sheet in {', '.join(map(str, paths))}.")
    return list(found.values())


def read(path: Path) -> list[Entry]:
    entries: list[Entry] = []
    is_sheet = False
    for table in tables.readings(path):
        if header := _header(path, table):
            entries += _entries(path, table, *header)
            is_sheet = True
        elif table.sheet and any(log.is_code(cell) for row in table.rows for cell in row):
            raise _no_headings(f"{path}, tab {table.sheet!r},")
    if not is_sheet:
        raise _no_headings(str(path))
    return entries


def _no_headings(where: str) -> CourseError:
    return CourseError(
        f"{where} has no row with the headings Mark, Comment and Code, as a sheet from "
        "`course marking export` has."
    )


def _header(path: Path, table: tables.Table) -> tuple[list[str], dict[str, int]] | None:
    for row in table.rows:
        names = [found[1].lower() if (found := _HEADING.fullmatch(cell)) else "" for cell in row]
        if set(names) >= _NEEDED:
            for name in (each for each in sorted(_NEEDED) if names.count(each) > 1):
                raise CourseError(f"{path} has two columns called {name.title()}. Rename one.")
            return row, {name: at for at, name in enumerate(names)}
    return None


def _entries(
    path: Path, table: tables.Table, header: list[str], columns: dict[str, int]
) -> Iterator[Entry]:
    if table.open_quote:
        raise CourseError(f"{path} is cut short, or has a quotation mark that is never closed.")
    tab = f", tab {table.sheet!r}" if table.sheet else ""
    # Rows above the headings count too: sorting a whole sheet can put them there.
    for number, row in enumerate(table.rows, start=1):
        cells = {name: row[at] for name, at in columns.items() if at < len(row)}
        if row != header and any(map(cells.get, ("mark", "comment", "saved mark"))):
            yield Entry(
                path,
                f"{path}{tab}, row {number}",
                cells.get("code", "").upper(),
                cells.get("mark", ""),
                # Excel stores a carriage return as _x000D_.
                re.sub(r"(?i)(?:_x000D_|\r)\n?", "\n", cells.get("comment", "")),
                cells.get("saved mark", ""),
                log.opening(cells.get("answer", "")),
                table.guessed_encoding,
            )
