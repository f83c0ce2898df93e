"""CSV and xlsx files as rows of text, however the spreadsheet saved them."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path

import chardet
import openpyxl

from course.errors import CourseError
from course.intake.limits import MB, ROSTER_BYTES, ROSTER_ROWS, ROSTER_UNPACKED_BYTES

# What spreadsheets write: Unicode, or the code page of the computer's language.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp874", "cp932", "cp949", "gb18030", "big5"),
]
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_MOST_COLUMNS = 1000


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    sheet: str | None = None
    guessed_encoding: str | None = None
    """Set if the text is not Unicode, so that its letters may have been misread."""
    open_quote: bool = False
    """The last row is missing, because a quotation mark in it was never closed."""


def readings(path: Path, encoding: str | None = None) -> list[Table]:
    """One table for each visible sheet of a workbook, or for each separator that text may use."""
    if not path.is_file():
        raise CourseError(f"{path} {'is a folder' if path.is_dir() else 'does not exist'}.")
    if path.stat().st_size > ROSTER_BYTES:
        raise CourseError(f"{path} is over {ROSTER_BYTES // MB} MB, too large for a class list.")
    if not (data := path.read_bytes()):
        raise CourseError(f"{path} is empty.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return sheets(path, data)
    found = (
        encoding
        or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    try:
        text = data.decode(found or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise CourseError(
            f"{path} cannot be read as {found or 'text'}. Save it as xlsx or as CSV UTF-8."
        ) from error
    certain = encoding or text.isascii() or str(found).lower().startswith("utf")
    return [_split(text, separator, None if certain else found) for separator in ",;\t|"]


def _split(text: str, separator: str, guessed_encoding: str | None) -> Table:
    # An unclosed quotation mark swallows the extra last line, and is found by its absence.
    lines = io.StringIO(text + "\n\n.", newline="")
    rows = []
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            rows.append([_tidy(cell) for cell in row])
            _check_length(rows)
    except csv.Error:
        return Table(rows, open_quote=True)
    return Table(rows[:-1], guessed_encoding=guessed_encoding, open_quote=rows[-1] != ["."])


def sheets(path: Path | str, data: bytes) -> list[Table]:
    """The visible sheets of a workbook, which messages call `path`."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > ROSTER_UNPACKED_BYTES:
                raise CourseError(f"{path} is too large for a class list once it is unpacked.")
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            tables = []
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                sheet.reset_dimensions()  # Some exporters state the wrong size.
                rows: list[list[str]] = []
                for row in sheet.iter_rows():
                    cells = row[:_MOST_COLUMNS]
                    rows.append([_shown(cell.value, cell.number_format) for cell in cells])
                    if any(rows[-1]):
                        _check_length(rows)
                tables.append(Table(rows, sheet=sheet.title))
            return tables
    except CourseError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise CourseError(
            f"{path} is damaged, has a password, or is not xlsx. Save it as xlsx or as CSV."
        ) from error


def _check_length(rows: list[list[str]]) -> None:
    if len(rows) > ROSTER_ROWS:
        raise CourseError(f"The table has over {ROSTER_ROWS:,} rows, too many for a class list.")


def _shown(value: object, number_format: str | None) -> str:
    """A cell as the spreadsheet shows it: 7 in the format 000 is 007."""
    if type(value) in (int, float) and "%" in (number_format or ""):
        return f"{float(str(value)) * 100:g}%"
    if type(value) in (int, float) and float(str(value)).is_integer():
        if float(str(value)) >= 1e15:
            return f"{value:E}"  # A spreadsheet keeps 15 digits.
        zeros = number_format if re.fullmatch("0+", number_format or "") else ""
        return f"{value:.0f}".zfill(len(zeros or ""))
    return "" if value is None else _tidy(str(value))


def _tidy(cell: str) -> str:
    """Drop stray space, and the wrappers that keep a value as text: ="007" and '007."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).strip()
    text = re.sub(r'^="(.*)"$', r"\1", text)
    return re.sub(r"[^\S\r\n]+", " ", re.sub(r"^'(?=[\d=+@-])", "", text))
