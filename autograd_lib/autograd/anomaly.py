"""Anomaly detection: finding the op, and the line of your code, behind a failed backward pass."""

from __future__ import annotations

import traceback
from contextlib import ContextDecorator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograd_lib.autograd.node import Node, observers
from autograd_lib.tensors import Tensor

_LIBRARY = Path(__file__).parent.parent

# As in PyTorch, these hold for all threads.
enabled = False
checks_nan = True


def is_anomaly_enabled() -> bool:
    """Return whether anomaly detection is on."""
    return enabled


class detect_anomaly(ContextDecorator):
    """Inside `with detect_anomaly():`, `backward` stops at the first op that returns a NaN.

    That error, and any other from a backward rule, names the line that called the op. The forward
    pass must be in the block too. It is slow: use it only to find a bug.
    """

    def __init__(self, check_nan: bool = True) -> None:
        self._check_nan = check_nan
        self._before: list[tuple[bool, bool]] = []

    def __enter__(self) -> None:
        self._before.append(_switch(True, self._check_nan))

    def __exit__(self, *exception: object) -> None:
        _switch(*self._before.pop())


class set_detect_anomaly:
    """Turn `detect_anomaly` on or off: from now on, or only for a `with` block."""

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        if not isinstance(mode, bool):
            raise TypeError(f"set_detect_anomaly() needs True or False, not {mode!r}")
        self._before = _switch(mode, check_nan)

    def __enter__(self) -> None:
        """The mode was set already, when this object was made."""

    def __exit__(self, *exception: object) -> None:
        _switch(*self._before)


def _switch(on: bool, check_nan: bool) -> tuple[bool, bool]:
    global enabled, checks_nan
    before = enabled, checks_nan
    if on != enabled:
        (observers.append if on else observers.remove)(note_call)
    enabled, checks_nan = on, check_nan
    return before


def note_call(node: Node, *tensors: Any) -> None:
    """Remember which line of the user's made this node."""
    if "called_at" not in node.metadata:
        node.metadata["called_at"] = _calling_line()


def _calling_line() -> traceback.FrameSummary | None:
    """Return the innermost line that is running now, outside the library."""
    for frame, line in traceback.walk_stack(None):
        code = frame.f_code
        if not Path(code.co_filename).is_relative_to(_LIBRARY):
            return traceback.FrameSummary(code.co_filename, line, code.co_name)
    return None


@dataclass(frozen=True)
class Watched:
    """Stands in for a node before the engine, and looks at the gradients that it sends."""

    node: Node

    @property
    def parents(self) -> list[Watched]:
        return [Watched(parent) for parent in self.node.parents]

    def propagate(self, grad: Tensor) -> list[tuple[Watched, Any]]:
        try:
            pairs = self.node.propagate(grad)
        except Exception as error:
            error.add_note(f"Error detected in {self.node.name()}. {self._source()}")
            raise
        for parent, share in pairs:
            if checks_nan and isinstance(share, Tensor) and share.isnan().any():
                position = list(self.node._edges).index(parent)
                raise RuntimeError(
                    f"Function '{self.node.name()}' returned nan values in its {position}th "
                    f"output. {self._source()}"
                )
        return [(Watched(parent), share) for parent, share in pairs]

    def _source(self) -> str:
        if (line := self.node.metadata.get("called_at")) is None:
            return "Its forward call was not seen: turn detection on before the forward pass."
        return f"Its forward call was:\n{traceback.format_list([line])[0].rstrip()}"
