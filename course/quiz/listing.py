"""How much of an answer one printed page holds. quiz.css gives it this much room."""

import re
from unicodedata import east_asian_width

ROWS = 36
COLUMNS = 100

_DEFINITION = re.compile(r"\s*(@|def |class )")


def parts(answer: str) -> list[range]:
    """The numbers of the lines of each pageful. A long answer is cut before a definition."""
    lines, found = answer.rstrip().split("\n"), []
    start = 0
    while start < len(lines):
        end, rows = start + 1, _rows(lines[start])
        while end < len(lines) and (rows := rows + _rows(lines[end])) <= ROWS:
            end += 1
        if end < len(lines):
            cuts = [
                at
                for at in range(start + 3, end + 1)
                if _DEFINITION.match(lines[at]) and not _DEFINITION.match(lines[at - 1])
            ]
            end = max(cuts, default=end)
        found.append(range(start + 1, end + 1))
        start = end
    return found


def fits(answer: str, part: range) -> bool:
    """False only for a single line that is longer than a page."""
    return _rows(answer.split("\n")[part.start - 1]) <= ROWS


def is_small(lines: list[str]) -> bool:
    """Whether they fit in the same room when they are printed a quarter larger."""
    return sum(_rows(line, COLUMNS * 4 // 5) for line in lines) == len(lines) <= ROWS * 4 // 5


def _rows(line: str, columns: int = COLUMNS) -> int:
    width = sum(1 + (east_asian_width(each) in "WF") for each in line.rstrip().expandtabs(4))
    return max(1, -(-width // columns))
