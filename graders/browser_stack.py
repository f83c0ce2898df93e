"""Stops an answer's endless recursion in a browser, before it ends Python.

A call that passes through C, as that of `__getattr__` or `__add__` does, uses up the browser's own
stack. That is full long before Python's limit on recursion is reached.
"""

import sys
from functools import cache
from itertools import cycle
from types import CodeType
from typing import Any

_TOOL = 4  # Of sys.monitoring's numbers, 3 and 4 are not spoken for.
_CALLS_BETWEEN_LOOKS = 4
# Only C's stack can be read quickly. For each byte of it, such calls take 9 of the browser's.
_SHARE_OF_THE_BROWSERS_STACK = 0.75 / 9
_BYTES_FREE = """() => {
    const kilobyte = new Array(128).fill(0);
    let depth = 0;
    const descend = () => { depth += 1; descend(...kilobyte); };
    try { descend(); } catch {}
    return depth * 1024;
}"""


def watch(code: CodeType) -> None:
    """Have every function in this code raise RecursionError if it is called too deep."""
    monitoring = _monitoring()
    monitoring.set_local_events(_TOOL, code, monitoring.events.PY_START)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            watch(inner)


@cache
def _monitoring() -> Any:
    import pyodide_js
    from pyodide.code import run_js

    monitoring, pointer = vars(sys)["monitoring"], pyodide_js._module.stackSave
    lowest = pointer() - run_js(_BYTES_FREE)() * _SHARE_OF_THE_BROWSERS_STACK
    turns = cycle(range(_CALLS_BETWEEN_LOOKS))

    def look(code: CodeType, offset: int) -> None:
        if not next(turns) and pointer() < lowest:
            raise RecursionError("maximum recursion depth exceeded")

    if monitoring.get_tool(_TOOL) is None:  # A command loads this module anew.
        monitoring.use_tool_id(_TOOL, "graders")
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, look)
    return monitoring
