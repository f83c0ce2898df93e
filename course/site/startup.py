"""Runs in each of a site's kernels, before the first cell. extension.js sends it there."""

import os
import sysconfig
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from pathlib import Path

_DRIVE = Path("/drive")
_NO_DRIVE = (
    "Python cannot reach this browser's files, so nothing that you pass would be kept. Open the "
    "site at its https address, in a window that is not private."
)


async def start(library: str, packages: list[str], notebook: str) -> None:
    """Install the course. If that fails, each cell says so in place of running."""
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    assert shell is not None
    try:
        await _install(library, packages)
    except Exception as error:
        message = f"The course did not load ({error}). Check your connection, and reload the page."
    else:
        message = "" if _DRIVE.is_dir() else _NO_DRIVE
    if message:
        refusal = f"print({message!r}, file=__import__('sys').stderr)\n"
        shell.input_transformers_post.append(lambda lines: [refusal])
        return
    os.environ["COURSE_WORKSPACE"] = str(_DRIVE)
    if notebook:
        os.environ["JPY_SESSION_NAME"] = str(_DRIVE / notebook)
    shell.reset()  # The student's first cell is number 1.


async def _install(library: str, packages: list[str]) -> None:
    import piplite
    from pyodide.http import pyfetch

    # Pyodide only logs a package that it could not fetch.
    if lost := [name for name in ("numpy", "matplotlib") if not find_spec(name)]:
        raise ImportError(f"{' and '.join(lost)} did not arrive")
    await piplite.install(packages, deps=False)
    response = await pyfetch(library)
    await response.unpack_archive(extract_dir=sysconfig.get_path("purelib"), format="zip")
    invalidate_caches()
    import_module("graders")  # Now `%course` works in any notebook.
