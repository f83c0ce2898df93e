"""Every score of a notebook in one table, from what `course check --json` prints."""

from collections.abc import Mapping
from datetime import datetime
from html import escape
from pathlib import Path
from typing import Any

from graders import catalog
from graders.report.html import AMBER, GREEN, RED, panel, prose

_CELL = "padding:3px 10px;color:inherit;font-size:13px;vertical-align:top;text-align:"


def remarks() -> list[str]:
    written = "The written answer is marked by a person, and is not counted here."
    hidden = (
        "Grading adds hidden cases, which this installation does not have. It also has the "
        "references, so there a wrong piece of the library does not hold back another exercise."
    )
    return [written] if catalog.hidden_installed() else [written, hidden]


def as_bundle(scores: Mapping[str, Any], file: Path, saved: datetime) -> dict[str, str]:
    total = f"{scores['lesson']}: {_points(scores)} points."
    origin = (
        f"These are for the file `{file}`, as it was saved at {saved:%H:%M:%S on %d %B} "
        f"({_age(saved)}). If you have changed anything since, save and run this again."
    )
    lines = [f"  {each['id']:<32} {_points(each)}" for each in scores["exercises"]]
    lost = [each["message"] for each in scores["exercises"] if each["score"] < each["max_score"]]
    rows = "".join(map(_row, scores["exercises"]))
    html = (
        f"<b>{escape(total)}</b><div>{prose(origin)}</div>"
        f'<table style="margin:6px 0;color:inherit;table-layout:auto">{rows}</table>'
        f"<div>{prose(' '.join(remarks()))}</div>"
    )
    return {
        "text/plain": "\n".join([total, origin, *lines, *remarks(), *(f"\n{m}" for m in lost)]),
        "text/html": panel(html, _colour(scores)),
    }


def _points(marks: Mapping[str, Any]) -> str:
    return f"{marks['score']:g} of {marks['max_score']:g}"


def _colour(marks: Mapping[str, Any]) -> str:
    return GREEN if marks["score"] == marks["max_score"] else AMBER if marks["score"] else RED


def _age(saved: datetime) -> str:
    minutes = int((datetime.now() - saved).total_seconds() // 60)
    if minutes < 1:
        return "less than a minute ago"
    return f"{minutes} minute{'s' * (minutes > 1)} ago" if minutes < 60 else "over an hour ago"


def _row(exercise: Mapping[str, Any]) -> str:
    why = ""
    if exercise["score"] < exercise["max_score"]:
        report = f'<pre style="white-space:pre-wrap">{escape(exercise["message"])}</pre>'
        why = f'<details><summary style="cursor:pointer">Why</summary>{report}</details>'
    return (
        f'<tr style="background:rgba({_colour(exercise)},0.14)">'
        f'<td style="white-space:nowrap;{_CELL}left">{escape(exercise["id"])}</td>'
        f'<td style="white-space:nowrap;{_CELL}right">{_points(exercise)}</td>'
        f'<td style="{_CELL}left">{why}</td></tr>'
    )
