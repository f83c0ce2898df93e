"""Reads `class.toml`, and names the key of whatever in it is wrong."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from course.classroom.folder import CLASS_FILE
from course.classroom.settings import SettingsFile, is_number
from course.folders import files_beside_notebooks
from graders import catalog
from graders.editions import PRETEND_GPU

FILE = SettingsFile(CLASS_FILE, format=1)
_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)
_MOST_POINTS = 10_000


@dataclass(frozen=True)
class Addition:
    """One `[[LESSON.add]]`. It has exactly one of `module`, `question` and `cells`."""

    key: str
    module: str | None = None
    exercise: str | None = None
    question: str | None = None
    cells: str | None = None
    text: str = ""
    rubric: str = ""
    points: float = 0
    files: list[str] = field(default_factory=list)
    after: str | None = None


@dataclass(frozen=True)
class Table:
    """What the class makes of one lesson, or an assignment of its own that `follows` one."""

    name: str
    follows: str | None = None
    title: str | None = None
    drop: list[str] = field(default_factory=list)
    points: dict[str, float] = field(default_factory=dict)
    split: list[str] = field(default_factory=list)
    add: list[Addition] = field(default_factory=list)
    pretend_gpu: str = "graded"
    install_from: str | None = None


@dataclass(frozen=True)
class Settings:
    open: list[str]
    tables: dict[str, Table]
    """One for each of the course's lessons too, whether the file names it or not."""


def _is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _is_points(value: Any) -> bool:
    return is_number(value) and 0 <= value <= _MOST_POINTS and value == round(value, 2)


_Rule = tuple[Callable[[Any], bool], str]
_TEXT: _Rule = lambda value: isinstance(value, str) and bool(value.strip()), "text in quotes"
_NAMES: _Rule = _is_names, 'a list, such as ["one", "two"]'
_POINTS: _Rule = _is_points, f"a number from 0 to {_MOST_POINTS}, with at most two decimals"
_GPU: _Rule = lambda value: str(value).lower() in PRETEND_GPU, '"graded" or "advisory"'
# It goes into a Python string, and from there into a command.
_ADDRESS: _Rule = (
    lambda value: (
        isinstance(value, str) and bool(re.fullmatch(r"(?!-)[\w :/.@%+=?&#~,()-]+", value))
    ),
    "a web address or a path, with no quotes, backslashes, braces or $ in it",
)
_FOR_ALL = {"pretend_gpu": _GPU, "install_from": _ADDRESS}
_TOP = {"format": (is_number, "a number"), "open": _NAMES} | _FOR_ALL
_SHARED: dict[str, _Rule] = _FOR_ALL | {
    "points": (lambda value: isinstance(value, dict), "a table, such as { autograd-mul = 12 }"),
    "add": (
        lambda value: isinstance(value, list) and all(isinstance(it, dict) for it in value),
        "one or more headings in double brackets, such as [[02_autograd.add]]",
    ),
}
_OF_A_LESSON = _SHARED | {"drop": _NAMES, "split": _NAMES}
_OF_AN_ASSIGNMENT = _SHARED | {"follows": _TEXT, "title": _TEXT}
_ADDITIONS: dict[str, dict[str, _Rule]] = {
    "module": {"exercise": _TEXT, "text": _TEXT},
    "question": {"text": _TEXT, "rubric": _TEXT, "points": _POINTS},
    "cells": {},
}


def read(root: Path) -> Settings:
    found = FILE.read(root)
    headed = {name: it for name, it in found.items() if isinstance(it, dict) and name not in _TOP}
    if stray := [name for name in found if name in _OF_A_LESSON and name not in _TOP]:
        raise FILE.refusal(f"put {stray[0]} under a lesson's heading, such as [02_autograd].")
    top = _checked({name: found[name] for name in found if name not in headed}, _TOP, "")
    usual = {name: top[name] for name in _FOR_ALL if name in top}
    tables: dict[str, dict] = {name: {} for name in catalog.LESSONS} | headed
    return Settings(top.get("open", []), {n: _table(n, usual | it) for n, it in tables.items()})


def files_of(root: Path, table: Table) -> dict[str, bytes]:
    """The modules and data that go beside its notebooks, by the name that they have there."""
    found: dict[str, bytes] = {}
    for each in table.add:
        named = [("module", each.module)] if each.module else []
        for key, name in (*named, *(("files", name) for name in each.files)):
            path = existing(root, name, f"{each.key}.{key}")
            inside = {f"{path.name}/{n}": it for n, it in files_beside_notebooks(path).items()}
            for place, data in (
                inside if path.is_dir() else {path.name: path.read_bytes()}
            ).items():
                if place.endswith(".ipynb"):
                    raise FILE.refusal(f"{each.key}.{key}: add the notebook {name} as `cells`.")
                if found.setdefault(place, data) != data:
                    raise FILE.refusal(f"{each.key}.{key}: two files are called {place}.")
    return found


def existing(root: Path, name: str, key: str) -> Path:
    path = root / name.replace("\\", "/")
    if not path.exists():
        raise FILE.refusal(f"{key}: there is no {name} in {root}.")
    if root.is_relative_to(path.resolve()):
        raise FILE.refusal(
            f"{key}: {name} holds the whole course. Name a file or a smaller folder."
        )
    return path


def _table(name: str, given: dict[str, Any]) -> Table:
    if "follows" not in given and "title" not in given:
        FILE.require_known(name, catalog.LESSONS, "lesson", " (with no `follows` under it)")
    is_own = name not in catalog.LESSONS
    table = Table(name, **_checked(given, _OF_AN_ASSIGNMENT if is_own else _OF_A_LESSON, name))
    for piece, points in table.points.items():
        _checked({piece: points}, {piece: _POINTS}, f"{name}.points")
    if is_own:
        if not _NAME.fullmatch(name) or name.startswith((*catalog.LESSONS, "00_start")):
            raise FILE.refusal(
                f"[{name}]: name your assignment with letters, digits, - and _, and not after one "
                "of the lessons."
            )
        if table.follows is None or not table.add:
            raise FILE.refusal(f'[{name}] needs follows = "LESSON", and a [[{name}.add]].')
        FILE.require_known(table.follows, catalog.LESSONS, "lesson", f" in {name}.follows")
    numbered = enumerate(given.get("add", []), start=1)
    added = [_addition(f"{name}.add[{at}]", each) for at, each in numbered]
    return replace(table, add=added, pretend_gpu=table.pretend_gpu.lower())


def _addition(key: str, given: dict[str, Any]) -> Addition:
    kinds = [kind for kind in _ADDITIONS if kind in given]
    if len(kinds) != 1:
        raise FILE.refusal(f"{key} needs exactly one of module, question and cells.")
    rules = {kinds[0]: _TEXT, "files": _NAMES, "after": _TEXT} | _ADDITIONS[kinds[0]]
    addition = Addition(key, **_checked(given, rules, key))
    if addition.question:
        if missing := [name for name in _ADDITIONS["question"] if not given.get(name)]:
            raise FILE.refusal(f"{key}.{missing[0]} is needed for a question.")
        if not _NAME.fullmatch(addition.question):
            raise FILE.refusal(f"{key}.question is an id, of letters, digits and -. Ask in `text`.")
    return addition


def _checked(given: dict[str, Any], rules: dict[str, _Rule], under: str) -> dict[str, Any]:
    for name, value in given.items():
        if under and name in _TOP and name not in rules:
            raise FILE.refusal(f"move {name} to the top of the file, above every [heading].")
        FILE.require_known(name, rules, "setting", f" under {under}" * bool(under))
        is_right, wanted = rules[name]
        if not is_right(value):
            raise FILE.refusal(f"{f'{under}.{name}'.lstrip('.')} must be {wanted}, not {value!r}.")
    return given
