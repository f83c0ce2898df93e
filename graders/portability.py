"""Tries an answer that is right on the CPU again, on a pretend GPU."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from graders import catalog
from graders.answer import is_answer_file
from graders.cases.base import Mismatch
from graders.errors import Endless
from graders.piece import Piece
from graders.pretend import machine, strays
from graders.pretend.arrays import transfers
from graders.pretend.names import NotImitated
from graders.results import Outcome, Rerun

# Runs a case again. With True it first compiles the answer afresh.
Repeat = Callable[[Outcome, bool], Outcome]


def gpu_outcome(
    piece: Piece, passed: Sequence[Outcome], repeat: Repeat, looks_for_gpu: bool
) -> Outcome | None:
    """One outcome for all the visible cases that have tensors. None if there is nothing to try."""
    # The answers of the CUDA project are kernels, which have checks of their own.
    if piece.on_gpu is None or catalog.lesson_of(piece.id) == "06_cuda":
        return None
    chosen = [outcome for outcome in passed if not outcome.hidden and _case_arrays(outcome)]
    found = _round(piece, chosen, repeat, on_gpu=True) if chosen else None
    if found and found.passed and looks_for_gpu:
        return _round(piece, chosen, repeat, on_gpu=False) or found
    return found


def _case_arrays(outcome: Outcome) -> list[Any]:
    """Those of the tensors that the case's variables hold."""
    assert outcome.attempt
    variables = outcome.attempt.snippet.variables
    own = (value for name, value in variables.items() if not name.startswith("__"))
    return [array for value in own for array in strays.arrays_in(value)]


def _round(piece: Piece, chosen: list[Outcome], repeat: Repeat, on_gpu: bool) -> Outcome | None:
    """The first failure that is the answer's fault, or else a case that passed."""
    last = None
    with machine.with_gpu(for_cases=on_gpu):
        for earlier in chosen:
            outcome = _placed(repeat(earlier, earlier is chosen[0]), piece, on_gpu)
            if outcome.passed:
                last = replace(outcome, rerun=Rerun(on_gpu))
                continue
            if isinstance(outcome.failure, Endless):
                break  # The imitation is slow, which is not the answer's fault.
            if _beyond_imitation(outcome.failure):
                continue
            trail, copies = strays.Trail(piece, on_gpu), len(transfers)
            with trail.following():
                followed = repeat(earlier, True)
            # The course's own cases are known to pass there with a right answer.
            if catalog.lesson_of(piece.id) or _leads_to_answer(trail, followed, piece):
                copied = "download: get" in transfers[copies:] and bool(trail.lines)
                return replace(outcome, rerun=Rerun(on_gpu, tuple(trail.lines), copied))
    return last


def _placed(outcome: Outcome, piece: Piece, on_gpu: bool) -> Outcome:
    """Right numbers on the wrong device are a failure too."""
    if not outcome.passed or not _misplaced(outcome, piece, on_gpu):
        return outcome
    inputs, result = ("GPU", "CPU") if on_gpu else ("CPU", "GPU")
    summary = f"The inputs are on the {inputs}, but a tensor ends up on the {result}."
    return replace(outcome, failure=Mismatch(summary, symptom="device"))


def _misplaced(outcome: Outcome, piece: Piece, on_gpu: bool) -> list[Any]:
    assert outcome.attempt
    arrays = (*strays.arrays_in(outcome.attempt.got), *_case_arrays(outcome))
    return [array for array in arrays if strays.is_stray(array, piece, on_gpu)]


def _beyond_imitation(error: BaseException | None) -> bool:
    if isinstance(error, ImportError):
        return (error.name or "").partition(".")[0] in machine.PACKAGES
    return isinstance(error, NotImitated)


def _leads_to_answer(trail: strays.Trail, outcome: Outcome, piece: Piece) -> bool:
    """An instructor's case, or the code that it supplies, may itself work only on the CPU."""
    assert outcome.attempt
    if trail.was_given_strays or not trail.was_given_tensors:
        return False
    if outcome.passed:
        return any(map(trail.has, _misplaced(outcome, piece, trail.on_gpu)))
    error = outcome.attempt.error
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)] if error else []
    return bool(trail.lines) or any(is_answer_file(frame.f_code.co_filename) for frame in frames)
