"""Runs the search for a small change that would mend an answer, in a process of its own.

A changed answer is nobody's code. It may fill the memory or hang inside NumPy, and that must cost
the student only the hint. A browser has no second process, so there the time limit must do.
"""

import json
import os
import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from typing import Any

from autograd_lib.host import IN_BROWSER
from graders import catalog, limits, live
from graders.answer import Answer
from graders.diagnosis import nearby
from graders.errors import Endless, Forbidden
from graders.piece import Mistake
from graders.pretend import machine
from graders.results import Result
from graders.simulation import KernelPiece
from graders.source import SOLUTION_REGION, reference_answer
from graders.trying import try_case
from graders.watch import Watch

_SEARCH_SECONDS = 4.0 if IN_BROWSER else 1.5  # Of processor time.
_CASE_SECONDS = 0.3
_WAIT_SECONDS = 6.0


def with_place(result: Result, source: str, seed: int) -> Result:
    """Add the line at fault to a failed result. In a repair, that is the student's own task."""
    piece, known = result.piece, result.diagnosis
    if piece.repair or isinstance(piece, KernelPiece):
        return result
    outcomes = sorted(result.outcomes, key=lambda outcome: outcome.passed)
    cases = [
        *piece.cases,
        *(catalog.hidden_cases(piece) if any(o.hidden for o in outcomes) else ()),
    ]
    stand_ins = (live.installed(each.id) for each in (*catalog.all_pieces(), *catalog.registered()))
    request = {
        "piece": piece.id,
        "modules": [each.module for each in catalog.registered()],
        "source": source,
        "seed": seed,
        "seconds": _SEARCH_SECONDS,
        "cases": [(cases.index(each.case), each.hidden) for each in outcomes],
        "stand_ins": {each.piece.id: each.source for each in stand_ins if each and each.source},
    }
    if not (text := _search(request) if IN_BROWSER else _ask(request)):
        return result
    # The change is proven. A guess from some later case is not, and gives way to it.
    if known is None or result.seen_in is not outcomes[0]:
        return replace(result, diagnosis=Mistake("one-change", text), seen_in=None)
    return replace(result, diagnosis=replace(known, text=f"{known.text} {text}"))


def _ask(request: dict[str, Any]) -> str | None:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as search; search.answer()"],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=_WAIT_SECONDS,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        return json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.TimeoutExpired, ValueError, IndexError):
        return None


def answer() -> None:
    """The other process: it reads a request, and prints what it finds as its last line."""
    request = json.load(sys.stdin)
    for module in request["modules"]:
        import_module(module)
    print(f"\n{json.dumps(_search(request))}")


def _search(request: dict[str, Any]) -> str | None:
    piece, seed = catalog.piece(request["piece"]), request["seed"]
    has_hidden = any(hidden for _, hidden in request["cases"])
    cases, watch = (
        [*piece.cases, *(catalog.hidden_cases(piece) if has_hidden else ())],
        Watch(piece),
    )

    def passes(changed: str) -> bool:
        try:
            with limits.seeded(seed), limits.time_limit(_CASE_SECONDS):
                live.install_source(piece, changed)
        except (Exception, SystemExit, Endless, Forbidden):
            return False
        return all(
            try_case(cases[at], hidden, watch, seed, seconds=_CASE_SECONDS).passed
            for at, hidden in request["cases"]
        )

    given = SOLUTION_REGION.sub("", reference_answer(piece))
    with live.only([]), limits.quiet(), limits.no_leftover_memory(), machine.without_gpu():
        for name, source in request["stand_ins"].items():
            other = catalog.piece(name)
            if other.builds_on is None:
                live.install_source(other, source)
            else:
                live.install(Answer(other, {}, source))
        with watch.guarding():
            return nearby.find(request["source"], given, passes, request["seconds"])
