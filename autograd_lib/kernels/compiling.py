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
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autograd_lib.host import IN_BROWSER

_HERE = Path(__file__).parent
# Fortified builds refuse a jump to another stack, and macOS hides contexts without _XOPEN_SOURCE.
_COMMON = (
    *("-std=c++17", "-fno-exceptions", "-fno-strict-aliasing", "-pipe", "-U_FORTIFY_SOURCE"),
    *(() if sys.platform == "win32" else ("-fPIC", "-fvisibility=hidden")),
    *(("-D_XOPEN_SOURCE=600", "-D_DARWIN_C_SOURCE") if sys.platform == "darwin" else ()),
)
_LIKE_NVRTC = ("-nostdinc", "-pedantic", "-Werror=vla", "-Werror=return-type")
# Nothing here uses the C++ library, and reading it would take most of the linker's time.
_LINKING = {"win32": ("-static",), "linux": ("-nodefaultlibs", "-lm", "-lc", "-lgcc")}.get(
    sys.platform, ()
)
_HOW_TO_GET = {
    "win32": "run `conda install -c conda-forge gxx` in the course's environment",
    "darwin": "run `xcode-select --install`",
}.get(sys.platform, "run `sudo apt install g++` or `conda install -c conda-forge gxx`")
_NOT_IN_A_BROWSER = (
    "Kernels need a C++ compiler, which a browser cannot run: do this project on Colab, or with "
    "the course installed."
)

_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
# common.cu defines KERNEL as the first of these.
_KERNEL = re.compile(r'(?:extern\s+"C"\s+__global__\s+void|\bKERNEL)\s+(\w+)\s*\(')
_SHARED = re.compile(r"\b__shared__\b([^;]*);")


class CompileError(RuntimeError):
    """A kernel's source is not valid. The message is the compiler's."""


class NoCompiler(RuntimeError):
    """This machine cannot build a kernel for its CPU."""

    def __init__(self, reason: str) -> None:
        advice = f"To run kernels on the CPU, get a C++ compiler: {_HOW_TO_GET}. {reason}"
        super().__init__(_NOT_IN_A_BROWSER if IN_BROWSER else advice)


def find_compiler() -> str:
    """One in Python's own environment comes first, even if that is not activated."""
    own = [str(Path(sys.prefix, folder)) for folder in ("bin", "Library/bin")]
    path = os.pathsep.join([*own, os.environ.get("PATH", "")])
    for name in ("g++", "clang++"):
        if found := shutil.which(name, path=path):
            return found
    raise NoCompiler("Neither g++ nor clang++ was found.")


def kernels_in(source: str) -> list[str]:
    return _KERNEL.findall(_without_comments(source))


def build_library(source: str, name: str) -> Path:
    """A shared library with the kernel `name`, and every other kernel of `source`."""
    exports = [f"SIMULATE({each}, {each})" for each in dict.fromkeys([*kernels_in(source), name])]
    kernels = _compiled(_with_shim(source, exports), ["-O1", *_LIKE_NVRTC])
    return _built([kernels, _runtime("scheduler.h")], ["-shared", *_LINKING], ".library")


def build_inspector(source: str, name: str) -> Path:
    """A program that runs the kernel `name` and watches it. Unoptimised, it drops no read."""
    flags = ["-O0", "-DINSPECTED", "-fsanitize=thread", *_LIKE_NVRTC]
    kernel = _compiled(_with_shim(source, [f"SIMULATE({name}, kernel)"]), flags)
    return _built([kernel, _runtime("scheduler.h", "inspector.h")], _LINKING, ".exe")


def _with_shim(source: str, exports: list[str]) -> str:
    code = _SHARED.sub(_announced, _without_comments(source))
    return "\n".join([_header("cuda_shim.h"), '#line 1 "kernel.cu"', code, *exports, ""])


def _without_comments(source: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), source)


def _announced(declaration: re.Match[str]) -> str:
    """A `__shared__` declaration, and then on its line a call that tells the scheduler of it."""
    if "=" in declaration[1]:
        return 'static_assert(false, "a __shared__ variable cannot be given a starting value");'
    parts = re.sub(r"\[[^\]]*\]", "", declaration[1]).split(",")
    names = [name for part in parts for name in re.findall(r"\w+", part)[-1:]]
    return declaration[0] + "".join(f" SHARE({name})" for name in names)


@functools.cache
def _header(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _runtime(*headers: str) -> Path:
    try:
        return _compiled("\n".join(map(_header, headers)), ["-O1"])
    except CompileError as error:
        raise NoCompiler(f"{find_compiler()} does not work: {error}") from None


def _compiled(text: str, flags: Sequence[str]) -> Path:
    return _built([], [*_COMMON, *flags, "-c", "-x", "c++", "-"], ".o", text)


def _built(objects: list[Path], flags: Sequence[str], suffix: str, text: str = "") -> Path:
    """The compiler's output, from the cache if it is there. Processes may race to make it."""
    compiler = Path(find_compiler())
    command = [str(compiler), *map(str, objects), *flags]
    facts = command, compiler.stat().st_mtime, platform.machine(), text
    product = _cache() / (hashlib.sha256(repr(facts).encode()).hexdigest()[:32] + suffix)
    if product.exists():
        return product
    path = os.pathsep.join([str(compiler.parent), os.environ.get("PATH", "")])
    with tempfile.TemporaryDirectory(dir=product.parent) as folder:
        draft = Path(folder, product.name)
        done = subprocess.run(
            [*command, "-o", str(draft)],
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"PATH": path, "LC_ALL": "C"},
        )
        if done.returncode:
            raise CompileError(done.stderr)
        with suppress(PermissionError):  # On Windows, another process already runs its own copy.
            draft.replace(product)
    return product


@functools.cache
def _cache() -> Path:
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "autograd_lib")
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return Path(tempfile.mkdtemp(prefix="autograd_lib-"))
