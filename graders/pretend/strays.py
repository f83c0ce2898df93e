"""Finds numbers that are on the wrong device, and the lines of an answer that put them there."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from types import FrameType
from typing import Any

import numpy as np

from autograd_lib import Tensor, nn, optim
from graders.answer import is_answer_file
from graders.piece import Piece
from graders.pretend.arrays import ndarray, transfers

# Enough to find a stray, and little enough that following a long loop stays quick.
_ITEMS = 50
_VISITS = 3


def arrays_in(value: Any, raw_too: bool = False) -> Iterator[Any]:
    """The array of each tensor inside `value`."""
    waiting, seen = [value], set()
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, Tensor):
            yield item.array
        elif isinstance(item, dict):
            waiting += islice(item.values(), _ITEMS)
        elif isinstance(item, list | tuple):
            waiting += item[:_ITEMS]
        elif isinstance(item, nn.Module | optim.Optimizer):
            waiting.append(vars(item))
        elif raw_too and isinstance(item, np.ndarray | ndarray):
            yield item


def is_stray(array: Any, piece: Piece, on_gpu: bool) -> bool:
    """A CPU tensor of shape () is never one: it mixes with any other, as a number does."""
    if isinstance(array, ndarray):
        return not on_gpu
    return on_gpu and array.ndim > 0 and (piece.on_gpu == "all" or array.dtype.kind == "f")


class Trail:
    """Follows an answer line by line. That is slow, so it is for a case that has failed."""

    def __init__(self, piece: Piece, on_gpu: bool) -> None:
        self.piece, self.on_gpu = piece, on_gpu
        self.lines: dict[int, None] = {}
        self.was_given_strays = self.was_given_tensors = False
        self._known: dict[int, Any] = {}  # It holds the arrays, so that no id is used again.
        self._visits: Counter[int] = Counter()

    def has(self, array: Any) -> bool:
        return id(array) in self._known

    @contextmanager
    def following(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(before)

    def _enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not is_answer_file(frame.f_code.co_filename):
            return None
        if self._has_new(frame, None) and _is_called_from_outside(frame):
            self.was_given_strays = True
        given = (array for value in frame.f_locals.values() for array in arrays_in(value))
        self.was_given_tensors |= any(isinstance(each, ndarray) == self.on_gpu for each in given)
        line, copies = frame.f_lineno, len(transfers)

        def step(frame: FrameType, event: str, result: Any) -> Any:
            nonlocal line, copies
            self._visits[line] += 1
            if event == "return" or self._visits[line] <= _VISITS:
                downloaded = self.on_gpu and "download: get" in transfers[copies:]
                if self._has_new(frame, result) or downloaded:
                    self.lines[line] = None
            line, copies = frame.f_lineno, len(transfers)
            return step

        return step

    def _has_new(self, frame: FrameType, result: Any) -> bool:
        count = len(self._known)
        for value in (result, *frame.f_locals.values()):
            for array in arrays_in(value, raw_too=True):
                if is_stray(array, self.piece, self.on_gpu):
                    self._known[id(array)] = array
        return len(self._known) > count


def _is_called_from_outside(frame: FrameType) -> bool:
    is_top_level = frame.f_locals is frame.f_globals
    return not is_top_level and not is_answer_file((frame.f_back or frame).f_code.co_filename)
