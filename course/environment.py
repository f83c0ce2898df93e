"""Makes kernels and other child processes use this Python, activated or not."""

import os
import sys
import sysconfig
from pathlib import Path

# Holds a `python3` kernel whose program is "python", which Jupyter reads as its own interpreter.
_JUPYTER_FILES = Path(__file__).resolve().parent / "jupyter"


def activate() -> None:
    """Put this environment ahead of any other kernel called `python3`, and first on the PATH.

    Every `nbgrader_config.py` that `course init` has written calls this function. Where nbgrader
    itself is reading that file, Formgrader's buttons are also made the course's own.
    """
    _put_first("JUPYTER_PATH", str(_JUPYTER_FILES))
    _put_first("PATH", sysconfig.get_path("scripts"))
    if Path(sys.prefix, "conda-meta").is_dir():
        os.environ["CONDA_PREFIX"] = sys.prefix  # CuPy looks there for CUDA's libraries.
    if "nbgrader.apps.api" in sys.modules:
        from course import formgrader

        formgrader.take_over()


def _put_first(variable: str, folder: str) -> None:
    others = [part for part in os.environ.get(variable, "").split(os.pathsep) if part]
    os.environ[variable] = os.pathsep.join(dict.fromkeys([folder, *others]))
