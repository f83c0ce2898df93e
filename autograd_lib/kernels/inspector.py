"""Simulates a kernel that may be wrong: in a process of its own, with each use of memory checked.

inspector.h is the other end of the pipes.
"""

import functools
import json
import os
import subprocess
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from autograd_lib.kernels import compiling, faults
from autograd_lib.kernels.faults import Fault, KernelError
from autograd_lib.kernels.simulator import check_arguments, launch_shape

_MOST_ARGUMENTS = 32
_lock = threading.Lock()


def inspect(source: str, name: str, blocks: int, threads: int, args: Sequence[Any]) -> list[int]:
    """Launch the kernel. Return its reads, writes and atomics, and the most by any one thread."""
    launch_shape((blocks,), (threads,))
    program = _program(source, name)
    if isinstance(program, KernelError):
        raise KernelError(*program.args)
    with _lock:
        process = _process(program, os.getpid())
        if process.child.poll() is not None:  # Interrupting a notebook also ends idle programs.
            _process.cache_clear()
            process = _process(program, os.getpid())
        try:
            if len(args) > _MOST_ARGUMENTS:
                raise TypeError(f"The simulator passes at most {_MOST_ARGUMENTS} arguments.")
            check_arguments(name, process.parameters, args)
        except TypeError as error:
            raise KernelError(str(error), Fault("signature")) from None
        try:
            reply = process.launch(blocks, threads, args)
            if "fault" in reply:
                size = args[reply["fault"][3]].size
                facts = [*reply["fault"], size, reply["furthest"], threads]
                raise faults.described(source, name, Fault(*facts))
        except BaseException as error:
            _process.cache_clear()  # It has ended, or is in the middle of a launch.
            process.end()
            if isinstance(error, OSError | ValueError):
                raise faults.described(source, name, Fault("crash")) from None
            raise
    return [reply[count] for count in ("reads", "writes", "atomics", "busiest")]


@functools.cache
def problem() -> str | None:
    """Why this machine cannot simulate a kernel, or None if it can."""
    source = """extern "C" __global__ void probe(int* x) {
        __shared__ int ones[2];
        ones[threadIdx.x] = 1;
        __syncthreads();
        atomicAdd(x, ones[1 - threadIdx.x]);
    }"""
    try:
        atomics = inspect(source, "probe", 1, 2, [np.zeros(1, np.int32)])[2]
    except compiling.NoCompiler as error:
        return str(error)
    except (KernelError, OSError) as error:
        return str(compiling.NoCompiler(f"The one that was found does not work: {error}"))
    return None if atomics == 2 else str(compiling.NoCompiler("This one ignores -fsanitize."))


@functools.lru_cache(maxsize=64)
def _program(source: str, name: str) -> Path | KernelError:
    """An error is returned, so that it is remembered too."""
    if name not in compiling.kernels_in(source):
        message = f'The source has no kernel that begins: extern "C" __global__ void {name}('
        return KernelError(message, Fault("signature"))
    try:
        return compiling.build_inspector(source, name)
    except compiling.CompileError as error:
        return faults.not_compiled(source, str(error))


class _Process:
    def __init__(self, program: Path) -> None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self.child = child = subprocess.Popen([program], stdin=pipe, stdout=pipe, stderr=nowhere)
        self.end = weakref.finalize(self, _end, child, os.getpid())
        self._requests, self._replies = cast(IO[bytes], child.stdin), cast(Any, child.stdout)
        self.parameters = self._replies.readline().decode().removesuffix("\n")

    def launch(self, blocks: int, threads: int, args: Sequence[Any]) -> dict[str, Any]:
        # The loop rounds that a block may take: far more than a right kernel needs.
        steps = 100_000 + 1000 * threads + 20 * sum(each.size for each in args)
        self._send(blocks, threads, steps, len(args))
        for each in args:
            self._send(each.itemsize * isinstance(each, np.ndarray), each.nbytes)
            self._requests.write(each.tobytes())
        self._requests.flush()
        reply = json.loads(self._replies.readline())
        print(self._replies.read(reply["printed"]).decode(errors="replace"), end="")
        for each, written in zip(args, reply["written"], strict=True):
            if written and "fault" not in reply:
                data = self._replies.read(each.nbytes)
                each[...] = np.frombuffer(data, each.dtype).reshape(each.shape)
        return reply

    def _send(self, *numbers: int) -> None:
        self._requests.write(np.array(numbers, np.uint64).tobytes())


@functools.lru_cache(maxsize=8)
def _process(program: Path, owner: int) -> _Process:
    """It is kept for the next launch. A forked `owner` must not use its parent's."""
    return _Process(program)


def _end(child: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with suppress(OSError), child:
            child.kill()
