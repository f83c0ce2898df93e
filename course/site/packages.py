"""The packages that a site's Python needs: some from Pyodide, and the rest carried by the site."""

import io
import json
import re
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from course.errors import CourseError

_FOR_LESSONS = ("numpy", "matplotlib")
_FOR_COMMANDS = ("nbformat", "rich", "typer")
# Pyodide's copies are used for these: the first two need compiled code, and it loads the others.
_NOT_CARRIED = ("jsonschema", "pydantic", "pygments", "traitlets", "typing-extensions")
# The kernel fetches these itself. Pyodide has no `comm`, which would have to come from PyPI.
_KERNELS_OWN = ("micropip", "ipython", "jedi")
_FOR_THE_KERNEL = ("comm",)


def from_pyodide() -> list[str]:
    """Loaded as a kernel starts. Later it sees only a cell's own imports, and not their imports."""
    return [*_FOR_LESSONS, *(name for name in _with_needs(_FOR_COMMANDS) if name in _NOT_CARRIED)]


def for_commands() -> list[str]:
    return [name for name in _with_needs(_FOR_COMMANDS) if name not in _NOT_CARRIED]


def wheels() -> dict[str, bytes]:
    """Made of this environment's copies, so that no new release reaches a class in mid-term."""
    return dict(map(_wheel, (*for_commands(), *_FOR_THE_KERNEL)))


def require_in(pyodide: Path) -> None:
    """Refuse a copy of Pyodide that lacks what a lesson will load."""
    advice = "Name the `pyodide` folder of a full Pyodide release."
    try:
        known = json.loads((pyodide / "pyodide-lock.json").read_bytes())["packages"]
    except (OSError, ValueError, KeyError):
        raise CourseError(f"{pyodide} has no pyodide-lock.json to read. {advice}") from None
    needed = {it: known.get(it, {}).get("file_name", it) for it in (*from_pyodide(), *_KERNELS_OWN)}
    needed["pyodide.mjs"] = "pyodide.mjs"
    if lost := [name for name, file in needed.items() if not (pyodide / file).is_file()]:
        raise CourseError(f"{pyodide} lacks {', '.join(lost)}. {advice}")


def _with_needs(names: Iterable[str]) -> list[str]:
    from packaging.requirements import Requirement  # It comes with the build tools.

    browser = {"sys_platform": "emscripten", "platform_system": "Emscripten", "extra": ""}
    found = list(names)
    for name in found:  # It grows meanwhile.
        needs = None if name in _NOT_CARRIED else metadata.requires(name)
        for need in map(Requirement, needs or []):
            other = re.sub(r"[_.]", "-", need.name.lower())
            applies = need.marker is None or need.marker.evaluate(browser)
            if applies and other not in found:
                found.append(other)
    return found


def _wheel(name: str) -> tuple[str, bytes]:
    installed, packed = metadata.distribution(name), io.BytesIO()
    if "-none-any" not in (installed.read_text("WHEEL") or "") or not installed.files:
        raise CourseError(f"This copy of {name} cannot run in a browser. Install it with pip.")
    with zipfile.ZipFile(packed, "w") as archive:
        for file in installed.files:
            is_local = file.parts[0] == ".." or file.name == "direct_url.json"
            if not is_local and file.suffix != ".pyc":
                entry = zipfile.ZipInfo(file.as_posix())
                archive.writestr(entry, file.read_binary(), zipfile.ZIP_DEFLATED)
    return f"{name.replace('-', '_')}-{installed.version}-py3-none-any.whl", packed.getvalue()
