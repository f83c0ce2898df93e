"""Answers that several students share, where chance is a poor reason. They are for a look only."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from course.classroom import notes
from course.classroom.folder import Folder
from course.marks.records import Record
from course.notebooks import code, graded
from course.notebooks.graded import Cell
from course.notebooks.placing import squeezed

_SHORTEST_PROSE = 80
_SHORTEST_QUOTATION = 12
# Code is compared in runs of this many tokens, so one small slip makes about as many new runs.
_RUN = 4
_UNUSUAL_RUNS = 3 * _RUN + 1
# A cause that so many different answers have is natural, so it takes twice as many new runs.
_WIDESPREAD = 3
# A wrong answer is common when more students than both of these have it.
_FEW, _FEW_SHARE = 5, 0.1
_EVERYDAY_NUMBER = re.compile(r"(\d|10+)(\.0)?|0\.5|0\.0*1|1e-\d+")
_DEFINED = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)

Tokens = tuple[str, ...]
_essence = lru_cache(maxsize=1024)(code.essence)


@dataclass(frozen=True)
class Group:
    cell: str
    is_code: bool
    text: str
    """As the first of the students wrote it."""
    students: list[Record]
    is_verbatim: bool
    """Whether even the comments and the names agree."""


def groups(folder: Folder, lesson: str, records: Sequence[Record]) -> list[Group]:
    answers: dict[str, list[tuple[Record, Cell]]] = defaultdict(list)
    for record in (each for each in records if each.score is not None):
        for cell in graded.read(folder.autograded(record.student_id, lesson)):
            if cell.id and cell.is_answer:
                answers[cell.id].append((record, cell))
    source = graded.read(folder.source(lesson))
    frame = [cell for cell in source if not cell.is_answer] + [
        cell for cell in graded.read(folder.release(lesson)) if cell.is_answer
    ]
    found: list[Group] = []
    for model in (cell for cell in source if cell.id and cell.is_answer):
        theirs = answers[str(model.id)]
        found += _wrong(model, frame, theirs) if model.is_code else _written(frame, theirs)
    return sorted(found, key=lambda group: group.is_code)


def _written(frame: list[Cell], answers: list[tuple[Record, Cell]]) -> Iterator[Group]:
    lines = {_plain(line) for cell in frame if not cell.is_code for line in cell.source.split("\n")}
    quotations = sorted(line for line in lines if len(line) >= _SHORTEST_QUOTATION)
    quotations.sort(key=len, reverse=True)
    alike = defaultdict(list)
    for record, cell in answers:
        if notes.AnswerElsewhere(str(cell.id)) in record.notes:
            continue  # The cell then holds whatever text was found, and may be no answer.
        text = _plain(re.sub(r"(?s)(<|&lt;)!--.*?-->", "", cell.prose))
        for line in quotations:  # Many copy the question into their answer.
            text = text.replace(line, "")
        # In bytes, since a script with few characters to a sentence has several bytes to each.
        if len(text.encode(errors="replace")) >= _SHORTEST_PROSE:
            alike[text].append((record, cell))
    return (_group(each) for each in alike.values() if len(each) > 1)


def _plain(text: str) -> str:
    return squeezed(text).casefold()


def _wrong(model: Cell, frame: list[Cell], answers: list[tuple[Record, Cell]]) -> Iterator[Group]:
    right, alike, causes = [], defaultdict(list), {}
    for record, cell in answers:
        result = next((each for each in record.exercises if each.id == cell.id), None)
        if result is None or result.cause in ("unanswered", "blocked"):
            continue
        if result.cause is None and result.score >= result.max_score:
            right.append(cell.source)
        else:
            alike[_essence(cell.source)].append((record, cell))
            causes[_essence(cell.source)] = result.cause
    most = max(_FEW, _FEW_SHARE * len(answers))
    if shared := {tokens: each for tokens, each in alike.items() if 1 < len(each) <= most}:
        usual = usual_for(model, frame, right)
        spellings = Counter(filter(None, causes.values()))
        for tokens, each in shared.items():
            is_widespread = spellings[causes[tokens] or ""] >= _WIDESPREAD
            if is_unusual(tokens, usual, _UNUSUAL_RUNS * (2 if is_widespread else 1)):
                yield _group(each)


def usual_for(model: Cell, frame: list[Cell], right: Iterable[str]) -> set[Tokens]:
    """The runs of the lesson's own code, and those that more than one right answer has."""
    # A repair's broken program is an ordinary cell that defines the same name.
    names = set(_DEFINED.findall(model.source))
    given = [c.source for c in frame if c.is_code and names & {*_DEFINED.findall(c.source)}]
    counts = Counter(run for text in right for run in _runs(_essence(text)))
    usual = {run for run, count in counts.items() if count > 1}
    for text in (model.source, *given):
        # A cell that does not parse keeps its names, so it is held against these as they stand.
        usual |= _runs(_essence(text)) | _runs(code.bare_tokens(text))
    return usual


def is_unusual(tokens: Tokens, usual: set[Tokens], new_runs: int = _UNUSUAL_RUNS) -> bool:
    """A natural mistake is a usual answer with something left out, or with a slip or two."""
    known = {token for run in usual for token in run}
    has_odd_number = any(
        token[:1].isdigit() and token not in known and not _EVERYDAY_NUMBER.fullmatch(token)
        for token in tokens
    )
    return len(_runs(tokens) - usual) >= (_RUN - 1 if has_odd_number else new_runs)


def _runs(tokens: Tokens) -> set[Tokens]:
    """With all variables alike: one more of them would renumber the others."""
    plain = [code.VARIABLE if each.startswith(code.VARIABLE) else each.strip() for each in tokens]
    return {tuple(plain[at : at + _RUN]) for at in range(len(plain) - _RUN + 1)}


def _group(answers: list[tuple[Record, Cell]]) -> Group:
    first = answers[0][1]
    return Group(
        str(first.id),
        first.is_code,
        first.source if first.is_code else first.prose,
        [record for record, _ in answers],
        is_verbatim=len({squeezed(cell.source) for _, cell in answers}) == 1,
    )
