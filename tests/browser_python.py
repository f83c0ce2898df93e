"""The Python that a browser runs: Pyodide, with wheels for WebAssembly, here under Node.

`python -m tests.browser_python SCRIPT [ARGUMENT]...` runs a script there.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[1]
PYODIDE = "pyodide@314.0.8"
TARGET = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
# IPython is the release in Pyodide's own distribution. matplotlib has no wheel for it on PyPI.
PACKAGES = ("numpy", "ipython==9.12.0", "nbformat", "rich", "typer")
_KEY = hashlib.sha256(repr((PYODIDE, TARGET, PACKAGES)).encode()).hexdigest()[:12]
CACHE = ROOT / ".browser-python" / _KEY


def fetched():
    """The folder with `pyodide/`, `wheels/`, and those unpacked in `site/`. Skips without it."""
    CACHE.parent.mkdir(exist_ok=True)
    with FileLock(CACHE.parent / "lock"):
        if not CACHE.is_dir():
            with TemporaryDirectory(dir=CACHE.parent) as scratch:
                _fetch(Path(scratch)).rename(CACHE)
    return CACHE


def run(script, *arguments, workspace=None, timeout=600):
    """Run a script's text in a new Pyodide, where `workspace` is /drive. Returns what it prints."""
    done = subprocess.run(
        _command(arguments, workspace),
        input=script,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-5000:]
    return done.stdout


def _command(arguments, workspace):
    node, cache = _program("node"), fetched()
    folders = {"/project": ROOT, "/cache": cache, "/drive": workspace}
    request = {
        "pyodide": (cache / "pyodide" / "pyodide.mjs").as_uri(),
        "folders": {inside: str(folder) for inside, folder in folders.items() if folder},
        "arguments": list(map(str, arguments)),
    }
    # The kernel runs in a web worker, which may have only half of the stack that Node has.
    return [node, "--stack-size=480", Path(__file__).with_suffix(".mjs"), json.dumps(request)]


def _fetch(scratch):
    ready = scratch / "ready"
    _download(_program("npm"), "pack", PYODIDE, "--silent", "--pack-destination", scratch)
    pip = (sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:")
    _download(*pip, *TARGET, "--dest", ready / "wheels", *PACKAGES)
    with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
        archive.extractall(scratch, filter="data")
    (scratch / "package").rename(ready / "pyodide")
    for wheel in (ready / "wheels").iterdir():
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(ready / "site")
    return ready


def _download(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        pytest.skip(f"Pyodide or its wheels could not be fetched: {done.stderr.strip()[-200:]}")


def _program(name):
    return shutil.which(name) or pytest.skip(f"Pyodide needs {name}, which is not installed")


if __name__ == "__main__":
    text = Path(sys.argv[1]).read_bytes()
    sys.exit(subprocess.run(_command(sys.argv[2:], None), input=text).returncode)
