"""Runs Python in bubblewrap, where only the system's libraries and Python's own files exist."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from course import materials

ACCOUNT = "COURSE_ANSWER_ACCOUNT"
"""With this variable, root runs answers in that account instead, as on Gradescope."""
SCRATCH = "/tmp"
SCRATCH_BYTES = 64 * 2**20
_PACKAGES = ("autograd_lib", "graders", "course")
_SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/bin", "/lib", "/lib64"),
    *("/etc/ld.so.cache", "/etc/alternatives"),
    *("/usr/include", "/usr/libexec"),  # For the compiler that the CUDA project's checks run.
)
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PATH")
_SYSTEM_PROGRAMS = "/usr/bin"


class _Program(NamedTuple):
    path: str = "bwrap"
    has_size: bool = True  # Before 0.7, bubblewrap cannot limit the size of /tmp.


def problem() -> str | None:
    """Why there is no sandbox on this machine, or None if there is one."""
    return _found()[1]


def around(command: list[str], private: Iterable[str] = (), shown: Iterable[str] = ()) -> list[str]:
    return _around(_found()[0], command, private, shown)


def as_account(scratch: str, *shown: str) -> dict[str, Any]:
    """`subprocess.run`'s options for the account, if any. It owns `scratch` and reads `shown`."""
    if not (name := os.environ.get(ACCOUNT)):
        return {}
    import pwd

    account = pwd.getpwnam(name)
    os.chown(scratch, account.pw_uid, account.pw_gid)
    for folder in shown:
        os.chown(folder, -1, account.pw_gid)
        Path(folder).chmod(0o750)
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


@cache
def _found() -> tuple[_Program, str | None]:
    """The first copy that works. A system may let only its own copy make namespaces."""
    if sys.platform != "linux":
        return _Program(), "bubblewrap needs Linux"
    folders = [sysconfig.get_path("scripts"), *os.get_exec_path(), _SYSTEM_PROGRAMS]
    paths = dict.fromkeys(filter(None, (shutil.which("bwrap", path=each) for each in folders)))
    if not paths:
        return _Program(), "bubblewrap is not installed (conda install -c conda-forge bubblewrap)"
    reasons = {}
    for program in (_Program(path, has_size) for has_size in (True, False) for path in paths):
        command = _around(program, [sys.executable, "-S", "-c", "pass"], (), ())
        try:
            trial = subprocess.run(
                command, env=environment(SCRATCH), stdin=subprocess.DEVNULL, capture_output=True
            )
        except OSError as error:
            reasons[program.path] = str(error.strerror)
            continue
        if not trial.returncode:
            return program, None
        reasons[program.path] = " ".join(trial.stderr.decode(errors="replace").split())
    tried = "; ".join(f"{path}: {reason}" for path, reason in reasons.items())
    return _Program(), (
        f"bubblewrap does not work here ({tried}). On Ubuntu 24.04 or later, AppArmor may let only "
        f"{_SYSTEM_PROGRAMS}/bwrap make namespaces: `sudo apt install bubblewrap` brings that one"
    )


def _around(
    program: _Program, command: list[str], private: Iterable[str], shown: Iterable[str]
) -> list[str]:
    hidden = [*map(Path, private), Path.home(), materials.ROOT]
    hidden.append(Path(sysconfig.get_path("purelib"), "course", "_materials"))
    size = ["--size", str(SCRATCH_BYTES)] if program.has_size else []
    return [
        program.path,
        *("--unshare-all", "--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL"),
        *("--proc", "/proc", "--dev", "/dev", *size, "--tmpfs", SCRATCH),
        *mounts([*_needed(), *map(Path, shown)], hidden),
        *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", SCRATCH, "--"),
        *command,
    ]


def environment(scratch: str) -> dict[str, str]:
    """None of the instructor's variables, which may hold tokens."""
    found = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    folders = dict.fromkeys(str(_folder_of(name).parent) for name in (*_PACKAGES, "numpy"))
    folders.pop(sysconfig.get_path("purelib"), None)
    threads = ("OMP", "OPENBLAS", "MKL")
    homes = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "COURSE_WORKSPACE", "PIP_TARGET")
    return (
        found
        | {f"{library}_NUM_THREADS": "1" for library in threads}
        | dict.fromkeys(homes, scratch)
        | dict.fromkeys(["PIP_NO_INDEX", "PYTHONUTF8", "PYTHONDONTWRITEBYTECODE"], "1")
        | {"PYTHONHASHSEED": "0", "PYTHONPATH": os.pathsep.join(folders)}
    )


def mounts(shown: Iterable[Path], hidden: Iterable[Path]) -> list[str]:
    """Arguments that show and cover these paths. Of two that hold a file, the deeper decides."""
    sources = {
        place: path.resolve() for path in shown if path.exists() for place in (path, path.resolve())
    }
    secrets = {path.resolve() for path in hidden if path.is_dir()}
    covers = {
        place / secret.relative_to(source)
        for place, source in sources.items()
        for secret in secrets
        if source in secret.parents
    }
    arguments: list[str] = []
    made: set[Path] = set()
    for place in sorted({*sources, *covers}, key=lambda path: (len(path.parts), path)):
        nearest = next((parent for parent in place.parents if parent in made), None)
        if place in covers:
            arguments += ["--tmpfs", str(place)]
        elif nearest is None or nearest in covers:
            arguments += ["--ro-bind", str(sources[place]), str(place)]
        else:
            continue
        made.add(place)
    return [
        *arguments,
        *(word for place in sorted(covers) for word in ("--remount-ro", str(place))),
    ]


def _needed() -> list[Path]:
    """Never a whole prefix or checkout: either may hold the course folder, or be it."""
    paths = [*map(Path, _SYSTEM), *map(_folder_of, (*_PACKAGES, "numpy"))]
    paths.append(_folder_of("numpy").with_name("numpy.libs"))
    for prefix in {sys.prefix, sys.base_prefix}:
        paths += [Path(prefix, name) for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
        paths += [Path(prefix, "libexec"), *Path(prefix).glob("*-conda-linux-gnu")]  # conda's g++
    paths += [
        Path(each) for each in os.environ.get("LD_LIBRARY_PATH", "").split(":") if "lib" in each
    ]
    paths.append(Path(sys.executable))
    while paths[-1].is_symlink():
        paths.append(Path(os.path.normpath(paths[-1].parent / paths[-1].readlink())))
    return [path for path in paths if path.is_absolute()]


def _folder_of(package: str) -> Path:
    return Path(str(getattr(find_spec(package), "origin", ""))).parent
