"""What a report says, as blocks that the HTML and the text form both draw."""

import linecache
import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograd_lib.kernels.faults import KernelError
from autograd_lib.unsupported import LeftOut
from graders import simulation
from graders.answer import filename, is_answer_file
from graders.cases.base import NOTHING
from graders.cases.compare import Difference, plain
from graders.errors import Endless, Forbidden, Unanswered
from graders.results import Outcome, Result

_LONGEST_VALUE = 400
_LISTED_ENTRIES = 5
_LISTED_CASES = 8


@dataclass(frozen=True)
class Paragraph:
    """Text in which `backticks` mark code."""

    label: str
    text: str


@dataclass(frozen=True)
class Verbatim:
    label: str
    text: str


@dataclass(frozen=True)
class Bullets:
    label: str
    items: list[str]


Block = Paragraph | Verbatim | Bullets | Difference


def headline(result: Result) -> str:
    if not result.max_score:
        return f"{result.piece.id}: practice, for no points"
    return f"{result.piece.id}: {result.score:g} of {result.max_score:g} points"


def tally(result: Result) -> str:
    total, passed = len(result.outcomes), sum(outcome.passed for outcome in result.outcomes)
    if not total:
        return ""
    return f"All {total} cases pass." if result.passed else f"{passed} of {total} cases pass."


def blocks(result: Result) -> Iterator[Block]:
    for note in result.notes:
        yield Paragraph("", note)
    if result.outcomes and isinstance(result.piece, simulation.KernelPiece):
        yield Paragraph("", simulation.REMARK)
    if result.passed:
        return
    if not result.outcomes:
        if result.error is not None:
            yield from _error(result.error, hidden=False)
        if result.diagnosis:
            yield Paragraph("", result.diagnosis.text)
        return
    failed = [outcome for outcome in result.outcomes if not outcome.passed]
    # The case that is shown is the one that the cause explains.
    first = next((outcome for outcome in failed if outcome is result.seen_in), failed[0])
    others = [outcome for outcome in failed if outcome is not first]
    yield Paragraph("First failing case" if first is failed[0] else "A failing case", _title(first))
    yield from _failure(first)
    if first.rerun:
        yield from _rerun(result, first)
        return
    yield _cause(result, first)
    if first.attempt and not first.hidden:
        yield Verbatim(
            "To see it yourself, paste this into a new cell", first.attempt.snippet.as_cell()
        )
        if first.printed.strip():
            yield Verbatim("Your code printed", first.printed.rstrip())
    if others:
        items = [_title(outcome) for outcome in others[:_LISTED_CASES]]
        if len(others) > _LISTED_CASES:
            items.append(f"and {len(others) - _LISTED_CASES} more")
        yield Bullets("Also failing", items)


def short(value: Any) -> str:
    """A value as a student would recognise it, cut to a readable length."""
    try:
        with np.printoptions(precision=6, threshold=64, edgeitems=3, legacy="1.25"):
            text = str(value) if isinstance(value, np.ndarray) else repr(value)
        text = re.sub(
            r"\d\.\d{13,}(e-?\d+)?", lambda long: repr(float(f"{float(long[0]):.12g}")), text
        )
    except Exception:
        text = f"<{type(value).__name__}>"
    return _cut(text)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]} ..."


def _title(outcome: Outcome) -> str:
    untried = " (not tried)" if outcome.attempt is None else ""
    if outcome.rerun:
        place = "on a pretend GPU" if outcome.rerun.on_gpu else "on the CPU, beside a pretend GPU"
        return f"{outcome.case.kind} ({place})"
    return f"{outcome.case.kind}{' (hidden)' * outcome.hidden}{untried}"


def _rerun(result: Result, outcome: Outcome) -> Iterator[Block]:
    assert outcome.rerun and outcome.attempt
    own, other = ("GPU", "CPU") if outcome.rerun.on_gpu else ("CPU", "GPU")
    places = [(filename(result.piece), line) for line in outcome.rerun.stray_lines]
    # The line of an error is shown already.
    places = [place for place in places if place not in _places(outcome.attempt.error)]
    if places:
        yield Verbatim(f"Numbers are put on the {other} at", "\n".join(_quoted(places[:3])))
    yield _cause(result, outcome)
    yield Paragraph(
        "",
        "Your answer is right on a machine with no GPU. The check only pretends to have one, so "
        "you need no GPU to mend this.",
    )
    yield Verbatim(f"What ran, with these tensors on the {own}", str(outcome.attempt.snippet))


def _cause(result: Result, shown: Outcome) -> Paragraph:
    if result.diagnosis is None:
        advice = " The cases before it pass: what is new here?" * (shown is not result.outcomes[0])
        advice += "" if shown.hidden else " Run the lines below, and print your steps."
        hint = f' For a hint, run `graders.hint("{result.piece.id}")`.' * bool(result.piece.hints)
        return Paragraph("Cause", f"The check cannot tell from these results.{advice}{hint}")
    return Paragraph("Likely cause", result.diagnosis.text)


def _failure(outcome: Outcome) -> Iterator[Block]:
    assert outcome.attempt is not None
    mismatch = outcome.mismatch
    if mismatch and not outcome.hidden:
        if mismatch.summary:
            yield Paragraph("", mismatch.summary)
        for found in mismatch.differences:
            yield from _difference(found)
        if not mismatch.differences and outcome.attempt.got is not NOTHING and not outcome.rerun:
            yield Verbatim("Yours", short(plain(outcome.attempt.got)))
    if outcome.attempt.error is not None:
        yield from _error(outcome.attempt.error, outcome.hidden)


def _difference(found: Difference) -> Iterator[Block]:
    subject, got, expected = found.what[0].upper() + found.what[1:], found.got, found.expected
    if found.problem == "type":
        wanted = "Tensor" if "gradient" in found.what else expected.__name__
        actual = "None" if got is None else f"of type {type(got).__name__}"
        yield Paragraph("", f"{subject} is {actual}, but should be of type {wanted}.")
    elif found.problem == "dtype":
        yield Paragraph("", f"{subject} has dtype {got.dtype}, but should have {expected.dtype}.")
    elif found.problem == "shape":
        yield Paragraph("", f"{subject} has shape {got.shape}, but should have {expected.shape}.")
        yield found
    else:
        yield Paragraph("", f"{subject} is wrong{_where(found.wrong)}.")
        yield found


def _where(wrong: np.ndarray | None) -> str:
    if wrong is None or wrong.size == 1:
        return ""
    if wrong.all():
        return f" in all {wrong.size} entries"
    places = [str(index.tolist()) for index in np.argwhere(wrong)[:_LISTED_ENTRIES]]
    more = ", ..." if wrong.sum() > _LISTED_ENTRIES else ""
    return f" in {wrong.sum()} of {wrong.size} entries: {', '.join(places)}{more}"


def _error(error: BaseException, hidden: bool) -> Iterator[Block]:
    """The error with the student's own lines only. Its message could give a hidden input away."""
    if isinstance(error, Unanswered | LeftOut | Forbidden):
        return
    if isinstance(error, KernelError):
        if not hidden:
            yield Verbatim("The simulator says", _cut(str(error)))
        return
    places, message = _places(error), str(error)
    if isinstance(error, SyntaxError):
        places, message = [(error.filename or "", error.lineno or 0)], error.msg
    own = list(dict.fromkeys(place for place in places if is_answer_file(place[0])))[-3:]
    lines = _quoted(own)
    if isinstance(error, Endless):
        if lines:
            yield Verbatim("It was stopped at", "\n".join(lines))
        return
    lines.append(type(error).__name__ if hidden else f"{type(error).__name__}: {_cut(message)}")
    label = "Your code raised an error" if own else "The library could not use your result"
    yield Verbatim(label, "\n".join(lines))


def _places(error: BaseException | None) -> list[tuple[str, int]]:
    steps = traceback.walk_tb(error.__traceback__ if error else None)
    return [(frame.f_code.co_filename, line) for frame, line in steps]


def _quoted(places: list[tuple[str, int]]) -> list[str]:
    return [f"line {line}:  {linecache.getline(name, line).strip()}" for name, line in places]
