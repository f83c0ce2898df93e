"""Runs inside Pyodide: an IPython shell that takes cells as the browser's kernel does."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib.machinery import ModuleSpec
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

shell = InteractiveShell.instance(
    colors="nocolor", config=Config(HistoryManager={"enabled": False})
)


def run(cell):
    """What the cell shows as text. An error is raised."""
    shown = io.StringIO()
    with redirect_stdout(shown), redirect_stderr(shown):
        result = shell.run_cell(cell)
    assert result.success, f"{cell}\n{shown.getvalue()[-2000:]}"
    return shown.getvalue()


def code_cells(path):
    cells = json.loads(Path(path).read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


class _WithoutPictures:
    """Finds matplotlib's modules, and gives for each a module that does nothing."""

    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] == "matplotlib":
            return ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        def made_up(name):
            if name.startswith("__"):
                raise AttributeError(name)
            return _subplots if name == "subplots" else MagicMock()

        module.__getattr__ = made_up


def _subplots(rows=1, columns=1, *, squeeze=True, **options):
    axes = np.empty((options.get("nrows", rows), options.get("ncols", columns)), object)
    for place in np.ndindex(axes.shape):
        axes[place] = MagicMock()
    return MagicMock(), axes.squeeze()[()] if squeeze else axes


def stand_in_for_matplotlib():
    """PyPI has no matplotlib for Pyodide. So no test draws its pictures there."""
    sys.meta_path.insert(0, _WithoutPictures())
