"""Builds CUDA C for the CPU, with a host C++ compiler and the headers in this folder."""

import functools
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_HERE = Path(__file__).parent
_FLAGS = ("-std=c++17", "-O1", "-w", "-fno-exceptions", "-fno-strict-aliasing")
# Fortified builds refuse a jump to another stack, and macOS hides contexts without _XOPEN_SOURCE.
_SYSTEM_FLAGS = {
    "win32": ("-shared", "-static"),
    "darwin": ("-shared", "-D_XOPEN_SOURCE=600", "-D_DARWIN_C_SOURCE"),
}.get(sys.platform, ("-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-Wl,-Bsymbolic"))
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_KERNEL = re.compile(r'extern\s+"C"\s+__global__\s+void\s+(\w+)')
_SHARED = re.compile(r"\b__shared__\b([^;]*);")


class CompileError(RuntimeError):
    """A kernel's source is not valid. The message is the compiler's."""


@functools.cache
def find_compiler() -> str:
    for name in ("g++", "clang++", "c++"):
        if found := shutil.which(name):
            return found
    raise RuntimeError("Running a CUDA kernel on the CPU needs a C++ compiler: g++ or clang++.")


def build(source: str, name: str) -> Path:
    """A shared library with the kernel `name`, and every other kernel of `source`."""
    code = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), source)
    names = dict.fromkeys([*_KERNEL.findall(code), name])
    text = "\n".join(
        [
            (_HERE / "cuda_shim.h").read_text(encoding="utf-8"),
            '#line 1 "kernel.cu"',
            _SHARED.sub(_spoiled, code),
            '#line 1 "scheduler.h"',
            (_HERE / "scheduler.h").read_text(encoding="utf-8"),
            *(f"SIMULATE({kernel})" for kernel in names),
        ]
    )
    command = [find_compiler(), *_FLAGS, *_SYSTEM_FLAGS]
    digest = hashlib.sha256(repr((command, platform.machine(), text)).encode()).hexdigest()
    library = _cache() / f"{digest[:32]}.kernel"
    if not library.exists():
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:
            Path(folder, "all.cpp").write_text(text, encoding="utf-8")
            done = subprocess.run(
                [*command, "all.cpp", "-o", "built.kernel"],
                cwd=folder,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            if done.returncode:
                raise CompileError(done.stderr)
            Path(folder, "built.kernel").replace(library)
    return library


def _spoiled(declaration: re.Match[str]) -> str:
    """A `__shared__` declaration, followed on its line by a call that fills it with NaN."""
    parts = re.sub(r"\[[^\]]*\]", "", declaration[1]).split(",")
    names = [name for part in parts for name in re.findall(r"\w+", part)[-1:]]
    call = " {{ static unsigned long long last_; simulator::spoil(last_, &{0}, sizeof {0}); }}"
    return declaration[0] + "".join(call.format(name) for name in names)


def _cache() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "autograd_lib")
    folder.mkdir(parents=True, exist_ok=True)
    return folder
