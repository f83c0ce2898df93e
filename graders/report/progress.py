"""A map of the library that shows which pieces are the student's."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from graders import catalog
from graders.editions import is_optional
from graders.report.html import AMBER, BLUE, GREEN, RED, panel, prose
from graders.standing import Standing

_GREY = "128,128,128"
_COLOURS = {"yours": GREEN, "reference": AMBER, "problem": RED, "to do": _GREY, "optional": _GREY}


def state(saved: Standing) -> str:
    if saved.switched:
        return "reference"
    if saved.answer or saved.problem:
        return "yours" if saved.answer else "problem"
    return "optional" if is_optional(saved.piece) else "to do"


def place(saved: Standing) -> str:
    """The piece's file within the library, or else among the student's programs."""
    if saved.piece.is_program:
        return f"programs/{catalog.topic(str(catalog.lesson_of(saved.piece.id)))}.py"
    return "/".join(saved.piece.module.split(".")[1:]) + ".py"


def by_lesson(found: Sequence[Standing]) -> list[tuple[str, list[Standing]]]:
    groups = groupby(found, lambda saved: str(catalog.lesson_of(saved.piece.id)))
    return [(lesson, list(members)) for lesson, members in groups]


def count(found: Sequence[Standing]) -> str:
    return f"{sum(saved.is_theirs for saved in found)} of {len(found) - len(_left_out(found))}"


def _left_out(found: Sequence[Standing]) -> list[Standing]:
    """An optional piece counts only once it is done."""
    return [saved for saved in found if is_optional(saved.piece) and not saved.is_theirs]


def _waiting(found: Sequence[Standing]) -> list[Standing]:
    return [saved for saved in found if not (saved.is_theirs or is_optional(saved.piece))]


def owned(found: Sequence[Standing]) -> str:
    """The projects are optional, so their pieces are never counted as missing."""
    core = _of_core(found)
    extra = sum(saved.is_theirs for saved in found) - sum(saved.is_theirs for saved in core)
    return f"{count(core)} pieces" + (f", and {extra} from the projects," if extra else "")


def remarks(found: Sequence[Standing]) -> list[str]:
    lines = [f"{saved.problem}." for saved in found if saved.problem]
    if waiting := _waiting(_of_core(found)):
        return [*lines, _next(waiting[0])]
    where = "of the lessons" if catalog.hidden_installed() else "of this handout's lessons"
    lines.append(f"Every piece {where} is yours. `course package DIR` makes a package of them.")
    for _, members in by_lesson(found):
        waiting = _waiting(members)
        if 0 < len(waiting) < len(members):  # a project that was begun
            return [*lines, _next(waiting[0])]
    return lines


def as_text(found: Sequence[Standing]) -> str:
    lines = [f"Your library: {owned(found)} are yours."]
    for lesson, members in by_lesson(found):
        lines += ["", f"{lesson}{_kind(lesson)}: {count(members)}"]
        lines += [f"  {state(saved):<10} {saved.piece.id:<29} {place(saved)}" for saved in members]
    return "\n".join([*lines, "", *remarks(found)])


def as_html(found: Sequence[Standing]) -> str:
    parts = [f"<b>Your library: {owned(found)} are yours.</b>"]
    for lesson, members in by_lesson(found):
        heading = f"<b>{lesson}</b>{_kind(lesson)}: {count(members)}"
        parts.append(f'<div style="margin-top:8px">{heading}</div>')
        parts.append(f"<div>{''.join(map(_tile, members))}</div>")
    parts += [f'<div style="margin-top:6px">{prose(line)}</div>' for line in remarks(found)]
    return panel("".join(parts), BLUE)


def _of_core(found: Sequence[Standing]) -> list[Standing]:
    return [saved for saved in found if catalog.lesson_of(saved.piece.id) in catalog.CORE]


def _kind(lesson: str) -> str:
    return " (optional project)" if lesson in catalog.PROJECTS else ""


def _next(saved: Standing) -> str:
    piece = saved.piece
    return f"Next: `{piece.id}` in {catalog.lesson_of(piece.id)}. {piece.title}."


def _tile(saved: Standing) -> str:
    word = state(saved)
    colour, opacity = _COLOURS[word], 0.08 if _COLOURS[word] == _GREY else 0.25
    style = (
        "display:inline-block;vertical-align:top;box-sizing:border-box;width:19%;min-width:120px;"
        "margin:2px;padding:3px 6px;"
        f"border:1px solid rgb({colour});background:rgba({colour},{opacity});"
        "font-size:12px;line-height:1.35;overflow-wrap:anywhere"
    )
    name, tip = catalog.short_name(saved.piece.id), f"{saved.piece.id}: {saved.piece.title}"
    return (
        f'<div style="{style}" title="{escape(tip)}">'
        f'<b>{escape(name)}</b><br>{word}<br><span style="opacity:0.7;font-size:10px">'
        f"{escape(place(saved))}</span></div>"
    )
