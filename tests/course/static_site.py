"""What the tests of `course site` need: a copy of Pyodide with its packages, and a plain host."""

import hashlib
import json
import shutil
import subprocess
import sys
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests import browser_python
from tests.course.helpers import made_once

# matplotlib has no wheel for Pyodide on PyPI. This lets a lesson run, and draws nothing.
_STAND_IN = """\
import sys
from unittest.mock import MagicMock

__version__ = "0"
for part in ("pyplot", "axes", "figure", "image", "patches", "ticker"):
    globals()[part] = sys.modules[f"matplotlib.{part}"] = MagicMock()
"""


def pyodide():
    """npm's Pyodide has the real lock file, but no packages. PyPI's wheels take their places."""
    cache = browser_python.fetched()
    key = hashlib.sha256(_STAND_IN.encode()).hexdigest()[:8]
    return made_once(cache / f"distribution-{key}", partial(_distribution, cache))


def real_lock():
    return json.loads((browser_python.fetched() / "pyodide" / "pyodide-lock.json").read_bytes())


def _distribution(cache, folder):
    shutil.copytree(cache / "pyodide", folder)
    shutil.copytree(cache / "wheels", folder, dirs_exist_ok=True)
    lock = real_lock()
    micropip = f"micropip=={lock['packages']['micropip']['version']}"
    pip = (sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:")
    if subprocess.run([*pip, *browser_python.TARGET, "--dest", folder, micropip]).returncode:
        pytest.skip("micropip could not be fetched")
    with zipfile.ZipFile(folder / "matplotlib-0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("matplotlib/__init__.py", _STAND_IN)
        wheel.writestr("matplotlib-0.dist-info/METADATA", "Name: matplotlib\nVersion: 0\n")
    wheels = {plain(path.name.partition("-")[0]): path for path in folder.glob("*.whl")}
    # Only what the real one has, so that the site must carry the rest, as it does for users.
    lock["packages"] = {name: it for name, it in lock["packages"].items() if name in wheels}
    # Pyodide's own build of IPython does without this one.
    lexers = "ipython-pygments-lexers"
    lock["packages"][lexers] = lock["packages"]["pygments"] | {"name": lexers, "imports": []}
    lock["packages"]["ipython"]["depends"].append(lexers)
    for name, entry in lock["packages"].items():
        entry["file_name"], entry["version"] = wheels[name].name, wheels[name].name.split("-")[1]
        entry["sha256"] = hashlib.sha256(wheels[name].read_bytes()).hexdigest()
        entry["depends"] = [each for each in entry["depends"] if plain(each) in wheels]
    (folder / "pyodide-lock.json").write_text(json.dumps(lock), encoding="utf-8")


def plain(name):
    return name.lower().replace("_", "-")


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def host(folder, handler=_Files):
    """Serves the folder on loopback, with no special headers. Yields the address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
