"""Finds a loop of any kind in an answer, by counting how often each of its steps runs."""

import sys
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

from graders import Mistake, cases
from graders.answer import is_answer_file

# A case gives every dimension this size. No step of an answer without a loop runs half as often.
SIZE = 24


def has_loop(call: Callable[[], object]) -> bool:
    """Whether the call makes an answer repeat one of its lines or calls, again and again."""
    runs: Counter[object] = Counter()

    def count(frame: FrameType, event: str, argument: Any) -> Any:
        # A loop inside `map` runs no line of the answer, but its calls all come from one place.
        place = frame.f_back if event == "call" else frame
        if place and is_answer_file(place.f_code.co_filename):
            runs[place.f_code, place.f_lasti, event] += 1
        return count if is_answer_file(frame.f_code.co_filename) else None

    before = sys.gettrace()
    sys.settrace(count)
    try:
        call()
    finally:
        sys.settrace(before)
    return max(runs.values(), default=0) > SIZE // 2


def loop_free(kind: str, setup: str, call: str, shape: tuple[int, ...], advice: str) -> cases.Case:
    """After `setup`, `call` must give a tensor of that shape with no loop."""
    text = f"A step of your code runs again and again, so it has a loop. {advice}"
    return cases.value(
        kind,
        f"from {__name__} import has_loop\n{setup}\n"
        f'{{"shape": {call}.shape, "has a loop": has_loop(lambda: {call})}}',
        {"shape": shape, "has a loop": False},
        mistakes={Mistake("loop", text): cases.when(lambda got: got["has a loop"])},
    )
