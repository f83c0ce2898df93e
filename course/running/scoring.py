"""Scores one task of a worker's request, in the process that calls it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from course.running.guard import Guard
from graders import catalog, engine, live, report
from graders.answer import Answer
from graders.notebook import MAGIC_LINE
from graders.source import is_blank


def stand_ins(request: dict[str, Any], task: dict[str, Any]) -> list[Answer]:
    """What the task's check takes from the student's other answers."""
    passing = [
        live.install_source(catalog.piece(name), body(answer))
        for name, answer in request["passed"].items()
        if is_blank(catalog.piece(name)) and catalog.piece(name).builds_on is None
    ]
    sources = {name: answer and body(answer) for name, answer in request["answers"].items()}
    live.install_only([])
    return live.stand_ins(catalog.piece(task["piece"]), passing, sources)


def reply(
    request: dict[str, Any], task: dict[str, Any], others: list[Answer], guard: Guard
) -> dict[str, Any]:
    """Do what the answer cell and its check cell do."""
    piece = catalog.piece(task["piece"])
    if not catalog.lesson_of(piece.id):
        os.chdir(Path(request["own"]))  # As in the notebook, its data is found by a bare name.
    result = engine.grade(
        piece,
        task["answer"] and body(task["answer"]),
        task["hidden"],
        stand_ins=others,
        strict=request["for_student"],
        edition=task["edition"],
        locate=request["for_student"],
        pretend_gpu=task["pretend_gpu"],
    )
    result = replace(result, points=task["points"])
    if guard.disturbed():
        told: dict[str, Any] = {"lost": "tampered"}
    else:
        bundle = report.as_bundle(result)
        told = bundle[report.RESULT_MIME]
        told |= {"message": told["message"][:60_000], "html": bundle["text/html"][:60_000]}
    return told | {"findings": list(guard.findings)}


def body(cell: str) -> str:
    """The cell as `%%piece` receives it, with a blank first line in the magic's place."""
    lines = cell.split("\n")
    at = next(number for number, line in enumerate(lines) if MAGIC_LINE.match(line))
    above = [line for line in lines[:at] if not line.startswith("%%")]
    return "\n".join(["", *above, *lines[at + 1 :], ""])
