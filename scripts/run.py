"""What `./run` and `run.cmd` do: install what a command needs into .course-env, and run it there.

This runs before anything is installed, so it uses the standard library alone.
"""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PREFIX = ROOT / ".course-env"
PROGRAMS = PREFIX / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
LOG = PREFIX / "install.log"
_RECORD = PREFIX / "installed.json"
_EARLIER_STORE = ROOT / ".course-envs"  # .course-env used to be a link into this folder.

_EXTRAS = ("test", "site")  # The commands that need an extra of their own name.
_NO_PROGRAMS_NEEDED = (
    "lab",
    "site",
    "backup",
    "restore",
    "check",
    "progress",
    "package",
    "reset",
    "update",
    "--help",
)
# pip compiles nothing, since most modules are never imported. These are compiled here, because
# the checks' own processes may not write bytecode, and a first cell should not keep anyone waiting.
_FIRST_IMPORTS = "import course.cli, course.running.worker, matplotlib.pyplot, numpy.random"


class StepFailed(Exception):
    """Its text is all that the step printed."""


def suits() -> bool:
    """Whether this Python can make the environment. One before 3.11 stops at `import tomllib`."""
    for module in ("ctypes", "ensurepip", "sqlite3", "ssl"):
        import_module(module)
    home = Path(sys.base_prefix).resolve()  # It must not be one that is about to be deleted.
    return not (home.is_relative_to(_EARLIER_STORE) or (home == PREFIX and not _record()))


def prepare(command: str) -> None:
    """Each part is recorded once it is in, so a run that was cut off goes on from there."""
    record = _record()
    if not record:
        _say(f"Setting up {PREFIX}. This takes a minute or two, once.")
        _make_environment()
        record = {"folder": str(ROOT)}
        _save(record)
    wanted = _requirements_digest()
    # An extra includes the course, so one pass of pip is enough.
    parts = ["course", command] if command in _EXTRAS else ["course"]
    if any(record.get(part) != wanted for part in parts):
        if command in _EXTRAS:
            _step(f"Installing the course and its {command} tools", *_pip(f".[{command}]"))
        else:
            _step("Installing the course, NumPy and JupyterLab", *_pip("."))
        _step("Loading it for the first time", PYTHON, "-P", "-c", _FIRST_IMPORTS)
        _save(record := record | dict.fromkeys(parts, wanted))
        shutil.rmtree(_EARLIER_STORE, ignore_errors=True)

    # The course works without the rest, so a failure is not tried again at every start.
    if record.get("cuda") != wanted and _has_gpu():
        _try("Installing CuPy for your GPU, a large download", *_pip(".[cuda]"))
        _save(record := record | {"cuda": wanted})
    if command not in _NO_PROGRAMS_NEEDED and sys.platform == "linux" and (conda := _conda()):
        for package, names, purpose in (
            ("bubblewrap", ["bwrap"], "the sandbox for grading"),
            ("gxx", ["g++", "clang++"], "a compiler for 06_cuda, a large download"),
        ):
            if package not in record and not any(map(shutil.which, names)):
                _add_program(conda, package, names[0], purpose)
                _save(record := record | {package: "tried"})


def _record() -> dict[str, str]:
    """Empty if the environment cannot be trusted. It does not survive a move of this folder."""
    if (PREFIX / "conda-meta").is_dir() and not (PREFIX.is_symlink() or _RECORD.exists()):
        return {"folder": str(ROOT)}  # Its owner made it with conda, for us to use.
    try:
        record = json.loads(_RECORD.read_bytes())
        subprocess.run([PYTHON, "-S", "-c", ""], check=True, capture_output=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        return {}
    return record if record.get("folder") == str(ROOT) else {}


def _save(record: dict[str, str]) -> None:
    _RECORD.write_text(json.dumps(record), encoding="utf-8")


def _requirements_digest() -> str:
    """A change to a linter's settings, in the same file, installs nothing."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return hashlib.sha256(
        repr([settings["project"], settings["tool"]["hatch"]]).encode()
    ).hexdigest()


def _make_environment() -> None:
    if PREFIX.is_symlink():
        PREFIX.unlink()
    # On Windows the running Python cannot be deleted. `venv` then keeps it, and writes the rest.
    shutil.rmtree(PREFIX, ignore_errors=True)
    PREFIX.mkdir(exist_ok=True)
    _step("Making an environment", vars(sys)["_base_executable"], "-m", "venv", PREFIX)


def _pip(target: str) -> list[str | Path]:
    return [PYTHON, "-m", "pip", "install", "--no-compile", "--no-input", "--editable", target]


def _has_gpu() -> bool:
    try:
        cards = subprocess.run(["nvidia-smi", "-L"], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return False
    return cards.stdout.startswith(b"GPU")


def _conda() -> str | None:
    names = ("micromamba", os.getenv("MAMBA_EXE"), "mamba", "conda", os.getenv("CONDA_EXE"))
    return next(filter(None, map(shutil.which, filter(None, names))), None)


def _add_program(conda: str, package: str, name: str, purpose: str) -> None:
    home = PREFIX / "lib" / package  # The sandbox shows the environment's lib/ to the checks.
    shutil.rmtree(home, ignore_errors=True)
    options = ("--yes", "--prefix", home, "--override-channels", "--channel", "conda-forge")
    if _try(f"Installing {purpose}", conda, "create", *options, package):
        (PROGRAMS / name).symlink_to(Path("..", "lib", package, "bin", name))


def _try(title: str, *command: str | Path) -> bool:
    try:
        _step(title, *command)
    except StepFailed as failure:
        _say(f"{failure}\nThat failed, and the course goes on without it. The log is {LOG}.")
        return False
    return True


def _step(title: str, *command: str | Path) -> None:
    _say(f"  {title} ...", end="")
    started = time.monotonic()
    with LOG.open("ab") as log:
        earlier = log.tell()
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        status = subprocess.call(command, cwd=ROOT, env=os.environ | {"PYTHONUTF8": "1"}, **streams)
    _say(" failed" if status else f" {time.monotonic() - started:.0f} s")
    if status:
        raise StepFailed(LOG.read_bytes()[earlier:].decode(errors="replace").replace("\r\n", "\n"))


def _say(text: str, end: str = "\n") -> None:
    """The command's own output may be piped somewhere, so this goes to stderr."""
    print(text, end=end, file=sys.stderr, flush=True)


def main(arguments: list[str]) -> int:
    if arguments == ["--suits"]:
        return not suits()
    arguments = arguments or ["lab"]
    os.environ["PATH"] = os.pathsep.join([str(PROGRAMS), *os.get_exec_path()])
    os.environ["PYTHONNOUSERSITE"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    try:
        prepare(arguments[0])
    except StepFailed as failure:
        _say(f"{failure}\nSetting up failed. The log above is also in {LOG}.")
        return 1
    except OSError as error:
        _say(f"Setting up failed: {error}")
        return 1
    except KeyboardInterrupt:
        _say("\nStopped. Run the same command to go on.")
        return 130
    if arguments[0] == "test":
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "tests", *arguments[1:]]
    else:
        command = [str(PYTHON), "-P", "-m", "course", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot replace a process. Ctrl+C reaches the command too, and is for it to answer.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
