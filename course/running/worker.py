"""The process that runs a student's answers. It reads a request, and writes a line for each task.

Where it may fork, it runs none of their code itself: each exercise has a child of its own. It may
end early, with the status 0, for another worker to do the rest.
"""

import builtins
import ctypes
import gc
import json
import os
import re
import select
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from course.running import scoring
from course.running.guard import Guard
from graders import catalog, own, simulation
from graders.source import is_blank

_REPLY_BYTES = 2**20
_FILE_BYTES = 16 * 2**20
_PROCESSES = 64
_PR_SET_DUMPABLE = 4
_IMPORT = re.compile(r"^[ \t]*(?:import|from)[ \t]+([\w.]+)", re.MULTILINE)


def main() -> None:
    request = json.load(sys.stdin)
    replies = os.dup(1)
    os.dup2(2, 1)  # An instructor's module may print as it loads.
    own.load(Path(request["own"]))
    for task in request["tasks"]:
        piece = catalog.piece(task["piece"])
        is_blank(piece)  # Parses its module, once for all the children.
        if obstacle := simulation.obstacle(piece):
            sys.exit(" ".join(obstacle.text.split()))
        if task["hidden"]:
            catalog.hidden_cases(piece)
    guard = Guard()
    if not request["fork"]:
        _confine(request)
        _send(replies, b"ready")
        _answer(request, request["tasks"][0], guard, replies)
    gc.freeze()  # Otherwise each child would copy all of this memory, only to look for garbage.
    # No child may reach into this process, whose lines are believed.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    _send(replies, b"ready")
    scratch = _Scratch()
    for task in request["tasks"]:
        if not scratch.emptied():
            break  # A new worker goes on from here, with scratch space of its own.
        line, status = _in_child(request, task, guard, replies)
        if line is None and status == -signal.SIGKILL:
            # The answer has no usual way to die like this, but a machine short of memory has.
            sys.exit(f"the system killed the check of {task['piece']}")
        lost = {-signal.SIGXCPU: "cpu", -signal.SIGALRM: "wait"}.get(status, "crash")
        _send(replies, line or json.dumps({"lost": lost}).encode())
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            if json.loads(line or b"")["score"] == task["points"]:
                request["passed"][task["piece"]] = task["answer"]
    os._exit(0)


class _Scratch:
    """The space that this worker's answers share. Caches, named with a dot, may grow a little."""

    def __init__(self) -> None:
        self._top = Path.cwd()
        self._mode, self._entries = self._top.stat().st_mode, set(self._top.glob("[!.]*"))
        self._free = shutil.disk_usage(self._top).free

    def emptied(self) -> bool:
        """Whether it is as it was at first, once the files that were left in it are gone."""
        try:
            for path in set(self._top.glob("[!.]*")) - self._entries:
                path.unlink()
            has_room = shutil.disk_usage(self._top).free >= 0.75 * self._free
            return has_room and self._top.stat().st_mode == self._mode
        except OSError:
            return False


def _in_child(
    request: dict[str, Any], task: dict[str, Any], guard: Guard, replies: int
) -> tuple[bytes | None, int]:
    """The child's reply, if it gave one, and how it ended."""
    seconds = request["limits"]["wait_seconds"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        ours, theirs = os.pipe()
        child = os.fork()
        if not child:
            try:
                os.close(replies)
                os.close(ours)
                os.setpgid(0, 0)
                os.chdir(scratch)
                tempfile.tempdir = scratch
                signal.alarm(seconds)  # Ends it even if this process is killed first.
                _confine(request)
                _send(theirs, b"ready")
                _answer(request, task, guard, theirs)
            finally:
                os._exit(1)
        os.close(theirs)
        received, status = _await(child, ours, time.monotonic() + seconds + 1)
        if request["sandboxed"] and os.getpid() == 1:
            _clear_sandbox()
    ready, *lines = received.split(b"\n")
    if ready != b"ready":
        sys.exit(f"the check of {task['piece']} could not start")
    return (lines[0] if len(lines) > 1 else None), status


def _await(child: int, pipe: int, deadline: float) -> tuple[bytes, int]:
    received, is_open, status = b"", True, None
    while status is None:
        ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        chunk = b""
        if select.select([pipe] * is_open, [], [], 0 if ended else 0.05 if is_open else 0.001)[0]:
            chunk = os.read(pipe, _REPLY_BYTES)
            received, is_open = received + chunk, bool(chunk)
        if received.count(b"\n") > 1 or len(received) > _REPLY_BYTES:
            status = 0
        elif ended and not chunk:
            status = ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status
        elif time.monotonic() > deadline:
            status = -signal.SIGALRM
    for kill in (os.killpg, os.kill):
        with suppress(ProcessLookupError):
            kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(pipe)
    return received, status


def _clear_sandbox() -> None:
    """End whatever an answer left running, which would count against the next one's limits."""
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)  # Only the sandbox's own processes can be seen from here.
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _confine(request: dict[str, Any]) -> None:
    """Send all output nowhere, and set the limits that this system has."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    if sys.platform == "win32":
        return
    import resource

    seconds, memory = request["limits"]["cpu_seconds"], request["limits"]["memory_mb"] * 2**20
    limits = {
        resource.RLIMIT_CPU: (seconds, seconds + 2),
        resource.RLIMIT_AS: (memory, memory),
        resource.RLIMIT_FSIZE: (_FILE_BYTES, _FILE_BYTES),
        resource.RLIMIT_CORE: (0, 0),
    }
    # Older kernels count the user's processes outside the sandbox too.
    if request["sandboxed"] and _kernel() >= (5, 14):
        limits[resource.RLIMIT_NPROC] = (_PROCESSES, _PROCESSES)
    for kind, limit in limits.items():
        with suppress(ValueError, OSError):  # macOS has no limit on memory.
            resource.setrlimit(kind, limit)


def _kernel() -> tuple[int, ...]:
    return tuple(int(part) for part in os.uname().release.split(".")[:2] if part.isdigit())


def _answer(request: dict[str, Any], task: dict[str, Any], guard: Guard, pipe: int) -> NoReturn:
    """Score the task, and end the process."""
    own_process, others = os.getpid(), scoring.stand_ins(request, task)
    _as_in_a_kernel(task["answer"] or "")
    guard.watch(Path.cwd(), Path(request["own"]))
    reply = scoring.reply(request, task, others, guard)
    if os.getpid() == own_process:
        _send(pipe, json.dumps(reply).encode())
    os._exit(0)


def _as_in_a_kernel(source: str) -> None:
    """Give the answer what it had in the notebook, where a slow import was long since done."""
    vars(builtins)["display"] = lambda *values, **options: print(*values)
    for module in _IMPORT.findall(source):
        if module.partition(".")[0] not in (*sys.stdlib_module_names, "torch", "course", "graders"):
            with suppress(Exception):
                import_module(module)


def _send(pipe: int, line: bytes) -> None:
    with open(pipe, "wb", closefd=False) as stream:
        stream.write(line + b"\n")


if __name__ == "__main__":
    main()
