"""Lays out what a marker gets: a table for each question, and a page for what no cell can show."""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from course.marking.answers import Answer, Question
from course.marks.export import as_csv
from course.pages.markup import LONGEST_TEXT
from course.pages.rendering import render
from course.terminal import counted

# The code is last, so that a stray comma in a CSV row moves it, and the row is refused.
_WIDTHS = {
    "Student": 18,
    "Answer": 80,
    "Mark": 16,
    "Comment": 36,
    "Note": 26,
    "Saved mark": 9,
    "Code": 14,
}
_COLUMN = {name: number for number, name in enumerate(_WIDTHS, start=1)}
_HOW = (
    "Fill in Mark, and Comment if you have one: the student will read it. An empty cell changes "
    "nothing. You may sort or delete whole rows. Leave the headings and the codes as they are."
)
# Excel's limits: 32,767 UTF-16 units in a cell, and 409 points of height in a row.
_CELL_UNITS, _ROW_LINES, _LINE_POINTS = 32_000, 27, 15
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_RULE = Side("thin", color="9AA5B1")

Value = str | float | None


@dataclass(frozen=True)
class Row:
    code: str
    label: str
    answer: Answer

    @property
    def needs_page(self) -> bool:
        is_long = _lines(self.answer.typed, _WIDTHS["Answer"]) > _ROW_LINES
        return is_long or bool(self.answer.pictures)


@dataclass(frozen=True)
class Sheet:
    lesson: str
    question: Question
    rows: list[Row]
    page: str
    """The name of the page that lies beside it."""

    def preamble(self) -> list[tuple[str, bool]]:
        """The paragraphs above the table, and whether each is a heading."""
        question = self.question
        title = f"{self.lesson}: {question.title} ({question.id}), out of {question.points:g}"
        pictures = [(f"(Its pictures are in {self.page}.)", False)] * bool(question.pictures)
        return [
            (title, True),
            *_paragraphs(question.text),
            *pictures,
            ("Model answer and rubric", True),
            *_paragraphs(question.rubric),
            ("How to mark", True),
            (f"{_HOW} {self.page} shows the same answers with their maths and pictures.", False),
        ]

    def headings(self) -> list[str]:
        mark = f"Mark (0 to {self.question.points:g})"
        return [mark if name == "Mark" else name for name in _WIDTHS]

    def values(self, row: Row) -> list[Value]:
        """Mark and Comment go out empty, so all that comes back in them is the marker's word."""
        label, text, note = map(_fitted, (row.label, row.answer.typed, self._note(row)))
        return [label, text, None, None, note, row.answer.mark, row.code]

    def _note(self, row: Row) -> str:
        answer, notes = row.answer, []
        if answer.pictures:
            notes.append(f"It has {counted(len(answer.pictures), 'picture')}: see {self.page}.")
        elif row.needs_page:
            notes.append(f"It is longer than this row: read it in {self.page}.")
        if answer.is_unconfirmed:
            notes.append("The work or its points changed after the saved mark. Mark it again.")
        elif answer.is_blank and answer.mark is None:
            notes.append("No answer. It counts as 0.")
        if answer.comment:
            notes.append(f"Saved comment: {answer.comment}")
        return "\n".join(notes)


def page(sheets: list[Sheet]) -> bytes:
    return render("marking.html", sheets=sheets, longest=LONGEST_TEXT)


def csv(sheet: Sheet) -> bytes:
    table: list[list[Value]] = [[_fitted(text)] for text, _ in sheet.preamble()]
    table += [[], [*sheet.headings()], *map(sheet.values, sheet.rows)]
    # Excel reads UTF-8 only after a byte order mark.
    return as_csv(table).encode("utf-8-sig")


def xlsx(sheets: list[Sheet]) -> bytes:
    book, saved = Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, sheet in enumerate(sheets, start=1):
        name = re.sub(r"[^\w-]", "-", sheet.question.id)
        _fill(book.create_sheet(f"{number} {name}"[:31]), sheet)
    book.save(saved)
    return saved.getvalue()


def _fill(tab: Worksheet, sheet: Sheet) -> None:
    for name, width in _WIDTHS.items():
        tab.column_dimensions[get_column_letter(_COLUMN[name])].width = width
    above = sheet.preamble()
    for at, (text, is_heading) in enumerate(above, start=1):
        _put(tab, at, [_fitted(text)], [sum(list(_WIDTHS.values())[: _COLUMN["Mark"]])])
        tab.merge_cells(start_row=at, end_row=at, start_column=1, end_column=_COLUMN["Mark"])
        if is_heading:
            tab.cell(at, 1).font = Font(name="Calibri", size=12, bold=True)
    top, widths = len(above) + 2, list(_WIDTHS.values())
    _put(tab, top, [*sheet.headings()], widths)
    for cell in tab[top]:
        cell.font, cell.fill = Font(name="Calibri", size=11, bold=True), _colour("D8DEE4")
    marks = DataValidation("decimal", "0", f"{sheet.question.points:g}", operator="between")
    marks.showErrorMessage = marks.allow_blank = True
    marks.error = f"A mark is a number from 0 to {sheet.question.points:g}."
    tab.add_data_validation(marks)
    for at, row in enumerate(sheet.rows, start=top + 1):
        _put(tab, at, sheet.values(row), widths)
        for column in _COLUMN.values():
            tab.cell(at, column).border = Border(right=_RULE, bottom=_RULE)
        mark, comment, note = (tab.cell(at, _COLUMN[name]) for name in ("Mark", "Comment", "Note"))
        marks.add(mark)
        comment.number_format = "@"  # Or a comment that begins with a dash is taken for a formula.
        if row.answer.needs_mark:
            mark.fill = comment.fill = _colour("FFF8C5")
        if row.needs_page:
            note.font = Font(name="Calibri", size=11, color="CF222E")
    tab.auto_filter.ref = f"A{top}:{get_column_letter(len(widths))}{top + len(sheet.rows)}"
    tab.page_setup.orientation, tab.page_setup.fitToHeight = "landscape", 0
    tab.sheet_properties.pageSetUpPr.fitToPage = True
    tab.print_title_rows = f"{top}:{top}"


def _put(tab: Worksheet, at: int, values: list[Value], widths: list[int]) -> None:
    for column, value in enumerate(values, start=1):
        cell = tab.cell(at, column)
        cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=True)
        if isinstance(value, str) and value:
            # In this format, _x0041_ would stand for A.
            cell.value = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", value)
            cell.data_type, cell.quotePrefix = "s", True  # Never a formula, even after an edit.
        elif value != "":
            cell.value = value
    lines = max(_lines(str(v or ""), width) for v, width in zip(values, widths, strict=True))
    tab.row_dimensions[at].height = min(lines, _ROW_LINES) * _LINE_POINTS + 4


def _colour(rgb: str) -> PatternFill:
    return PatternFill("solid", fgColor=rgb)


def _lines(text: str, width: int) -> int:
    """A generous guess. Letters that take three bytes are mostly twice as wide as others."""
    sizes = ((len(line) + len(line.encode(errors="replace"))) / 2 for line in text.split("\n"))
    return sum(math.ceil(size / width) or 1 for size in sizes)


def _paragraphs(markdown: str) -> Iterator[tuple[str, bool]]:
    """Lines that were broken only for the editor's width are joined."""
    soft_break = r"\n *(?![-*+|] |\d+[.)] | )"
    for part in filter(None, map(str.strip, re.split(r"\n\s*\n", markdown))):
        if heading := re.fullmatch(r"#+ (.*)|\*\*([^*\n]+)\*\*", part):
            yield heading[1] or heading[2] or "", True
        else:
            yield part if "```" in part else re.sub(soft_break, " ", part), False


def _fitted(text: str) -> str:
    text = _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", re.sub(r"\r\n?", "\n", text))
    kept = text.encode("utf-16-le")[: 2 * _CELL_UNITS].decode("utf-16-le", "ignore")
    return text if kept == text else f"{kept}\n(The rest does not fit in a cell.)"
