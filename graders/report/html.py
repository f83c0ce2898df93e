"""A report as HTML.

Styles are inline, and colours are translucent over the page's own, so that the same output reads
in JupyterLab's light and dark themes and in nbgrader's feedback.
"""

import re
from html import escape
from typing import Any

import numpy as np

from graders.cases.compare import Difference
from graders.report.content import (
    Block,
    Bullets,
    Paragraph,
    Verbatim,
    blocks,
    headline,
    short,
    tally,
)
from graders.results import Result

GREEN, AMBER, RED, BLUE = "46,160,67", "210,140,20", "229,72,77", "56,132,230"
_ROWS, _COLUMNS = 8, 8
_PLAIN = "color:inherit;border:none;font-family:monospace;font-size:13px"
_PRE = (
    f"{_PLAIN};background:rgba(128,128,128,0.13);margin:3px 0 8px;padding:6px 9px;"
    "white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere;line-height:1.4"
)


def as_html(result: Result) -> str:
    colour = (
        GREEN if result.passed else BLUE if result.is_excused else AMBER if result.score else RED
    )
    top = f"<b>{escape(headline(result))}.</b> {tally(result)}"
    return panel(top + "".join(map(_draw, blocks(result))), colour)


def panel(content: str, colour: str) -> str:
    style = (
        f"border-left:4px solid rgb({colour});background:rgba({colour},0.07);padding:8px 12px;"
        "max-width:900px;font-family:sans-serif;font-size:14px;line-height:1.5;text-align:left"
    )
    return f'<div style="{style}">{content}</div>'


def prose(text: str) -> str:
    """Escaped text, with `backticks` shown as code."""
    style = f"{_PLAIN};background:rgba(128,128,128,0.18);padding:1px 4px"
    return re.sub(r"`([^`]+)`", rf'<code style="{style}">\1</code>', escape(text))


def _draw(block: Block) -> str:
    if isinstance(block, Paragraph):
        return _line(block.label, prose(block.text))
    if isinstance(block, Verbatim):
        return _line(block.label, "") + _pre(block.text)
    if isinstance(block, Bullets):
        return _line(block.label, "; ".join(map(prose, block.items)) + ".")
    return _side_by_side(block)


def _line(label: str, content: str) -> str:
    lead = f"<b>{escape(label)}:</b> " if label else ""
    return f'<div style="margin-top:6px">{lead}{content}</div>'


def _pre(text: str) -> str:
    return f'<pre style="{_PRE}">{escape(text)}</pre>'


def _side_by_side(found: Difference) -> str:
    heat = _heat(found)
    digits = _digits(found)
    sides = [
        ("yours", _value(found.got, heat, RED, digits)),
        (found.oracle, _value(found.expected, heat, GREEN, digits)),
    ]
    columns = "".join(
        f'<div style="display:inline-block;vertical-align:top;margin:2px 24px 4px 0">'
        f"<i>{escape(label)}</i>{content}</div>"
        for label, content in sides
    )
    return f"<div>{columns}</div>"


def _heat(found: Difference) -> np.ndarray | None:
    """The opacity of each entry's colour: none where it is right, most where it is worst."""
    if found.wrong is None:
        return None
    with np.errstate(all="ignore"):
        gap = np.abs(found.got.astype(float) - found.expected.astype(float))
        share = gap / gap[np.isfinite(gap)].max(initial=0)
    return np.where(found.wrong, 0.18 + 0.37 * np.nan_to_num(share, nan=1, posinf=1), 0)


def _digits(found: Difference) -> int:
    """Enough digits that every wrong entry looks different from the right one."""
    if found.wrong is None:
        return 4
    pairs = list(zip(found.got[found.wrong][:64], found.expected[found.wrong][:64], strict=True))
    return next(
        (n for n in range(4, 12) if all(f"{a:.{n}g}" != f"{b:.{n}g}" for a, b in pairs)), 12
    )


def _value(value: Any, heat: np.ndarray | None, colour: str, digits: int) -> str:
    if not isinstance(value, np.ndarray) or value.size == 0 or value.dtype.kind not in "biuf":
        return _pre(short(value))
    grid = value.reshape(-1, value.shape[-1] if value.ndim else 1)
    shades = np.zeros(grid.shape) if heat is None else heat.reshape(grid.shape)
    # A large array is shown from around its first wrong entry.
    row, column = np.unravel_index(np.argmax(shades > 0), grid.shape)
    top, left = int(row) // _ROWS * _ROWS, int(column) // _COLUMNS * _COLUMNS
    rows = []
    for at in range(top, min(top + _ROWS, len(grid))):
        cells = []
        if value.ndim > 2 or len(grid) > _ROWS:
            index = [int(each) for each in np.unravel_index(at, value.shape[:-1])]
            cells.append(_cell(str(index), "opacity:0.6"))
        for number, shade in list(zip(grid[at], shades[at], strict=True))[left : left + _COLUMNS]:
            text = f"{number + 0:.{digits}g}" if value.dtype.kind == "f" else str(number)
            marked = f"background:rgba({colour},{shade:.2f});font-weight:bold" if shade else ""
            cells.append(_cell(text, marked))
        rows.append(f'<tr style="background:none">{"".join(cells)}</tr>')
    style = "border-collapse:collapse;margin:2px 0;color:inherit;table-layout:auto"
    table = f'<table style="{style}">{"".join(rows)}</table>'
    if len(grid) > _ROWS or grid.shape[1] > _COLUMNS:
        table += f"<i>part of shape {value.shape}, from column {left}</i>"
    return table


def _cell(text: str, style: str) -> str:
    frame = "border:1px solid rgba(128,128,128,0.4);padding:2px 8px;text-align:right"
    return f'<td style="{_PLAIN};{frame};{style}">{text}</td>'
