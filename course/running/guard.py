"""Watches an answer, in its own process, for patches to the checks and for reaching outside.

It stops casual tampering only: code in the same process can always get around it.
"""

import os
import re
import sys
from operator import is_
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any

from graders import live
from graders.answer import Answer, is_answer_file

_ORACLES = ("builtins", "math", "numpy", "numpy.linalg", "numpy.testing")
_FILE_EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}
_OTHER_EVENTS = {
    **dict.fromkeys(
        ["os.system", "os.exec", "os.posix_spawn", "subprocess.Popen"], "starts a program"
    ),
    **dict.fromkeys(["socket.connect", "socket.getaddrinfo", "socket.sendto"], "uses the network"),
}
_PRIVATE = re.compile(r"\.\.|gradebook|source|solutions|submitted|graded")
# Python itself opens files for an import, a traceback or a warning.
_ON_ITS_BEHALF = ("importlib", "_frozen_importlib", "linecache", "tempfile", "graders")


class Snapshot:
    """The names and code of the checks, and of what they compute with."""

    def __init__(self) -> None:
        self.names = [(owner, dict(vars(owner))) for owner in _owners()]
        self.code = [
            (function, function.__code__)
            for owner, names in self.names
            if _home(owner) == "graders"
            for function in names.values()
            if type(function) is FunctionType and _home(function) == "graders"
        ]

    def restore(self) -> list[str]:
        """Undo every patch, and return the names that had one."""
        patched = []
        for owner, before in self.names:
            now = vars(owner)
            if len(now) == len(before) and all(map(is_, now.values(), before.values())):
                continue
            for name in [*before, *(name for name in now if name not in before)]:
                if now.get(name) is not before.get(name) and _matters(owner, name, before):
                    patched.append(f"{owner.__name__}.{name}")
                    if name in before:
                        setattr(owner, name, before[name])
                    else:
                        delattr(owner, name)
        for function, code in self.code:
            if function.__code__ is not code:
                patched.append(f"{function.__module__}.{function.__name__}")
                function.__code__ = code
        return patched


class Guard:
    def __init__(self) -> None:
        self.findings: dict[str, None] = {}
        self._compile = live.compile_answer
        vars(live)["compile_answer"] = self._compile_and_restore
        self._scratch: Path | None = None
        self._clean = Snapshot()

    def watch(self, scratch: Path, own: Path) -> None:
        """`own` has the instructor's data, which an answer may read, and modules."""
        self._scratch, self._own = scratch.resolve(), own.resolve()
        sys.addaudithook(self._audit)

    def disturbed(self) -> bool:
        """Whether the answer patched something while its cases ran, which voids them."""
        return self._note(self._clean.restore())

    def _compile_and_restore(self, *arguments: Any) -> Answer:
        before = Snapshot()
        try:
            return self._compile(*arguments)
        finally:
            self._note(before.restore())

    def _note(self, patched: list[str]) -> bool:
        self.findings |= dict.fromkeys(f"replaces `{name}`" for name in patched)
        return bool(patched)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _FILE_EVENTS:
            if self._is_outside(arguments[0]) and _by_the_answer():
                self.findings[f"opens {os.fsdecode(arguments[0])!r}"] = None
        elif event in _OTHER_EVENTS and _by_the_answer():
            self.findings[_OTHER_EVENTS[event]] = None
        elif event in ("os.kill", "os.killpg") and _by_the_answer():
            os._exit(1)  # So that a death by SIGKILL is always the machine's doing.

    def _is_outside(self, name: object) -> bool:
        if not isinstance(name, str | bytes | os.PathLike) or self._scratch is None:
            return False
        path = os.fsdecode(name)
        whole = Path(os.path.realpath(path))
        if path == os.devnull or whole.is_relative_to(self._scratch):
            return False
        if whole.is_relative_to(self._own):
            return whole.suffix == ".py"
        # A path that was only put together wrongly leads nowhere.
        return os.path.lexists(whole) or bool(_PRIVATE.search(path))


def _by_the_answer() -> bool:
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and not is_answer_file(frame.f_code.co_filename):
        if str(frame.f_globals.get("__name__")).startswith(_ON_ITS_BEHALF):
            return False
        frame = frame.f_back
    return frame is not None


def _owners() -> list[Any]:
    found: list[Any] = []
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("graders", "autograd_lib"):
            members = vars(module).values()
            classes = [each for each in members if isinstance(each, type)]
            found += [module, *(each for each in classes if each.__module__ == name)]
        elif name in _ORACLES:
            found.append(module)
    return found


def _home(owner: Any) -> str:
    name = owner.__name__ if isinstance(owner, ModuleType) else owner.__module__
    return str(name).partition(".")[0]


def _matters(owner: Any, name: str, before: dict[str, Any]) -> bool:
    """Imports add names to packages, and the library keeps state and may be given helpers."""
    if name in before:
        code = callable(before[name]) or hasattr(before[name], "__get__")
        return code or _home(owner) == "graders"
    added = vars(owner)[name]
    return _home(owner) == "graders" and callable(added)
