"""Runs inside Pyodide: an IPython shell that takes cells as the browser's kernel does."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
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
            return _UNPACKED.get(name) or MagicMock()

        module.__getattr__ = made_up


def _figure(*size, **options):
    return MagicMock(subfigures=partial(_grid, _figure), subplots=partial(_grid, MagicMock))


def _subplots(*shape, **options):
    return _figure(), _grid(MagicMock, *shape, **options)


def _grid(make, nrows=1, ncols=1, *, squeeze=True, **options):
    grid = np.empty((nrows, ncols), object)
    for place in np.ndindex(grid.shape):
        grid[place] = make()
    return grid.squeeze()[()] if squeeze else grid


_UNPACKED = {
    "figure": _figure,
    "subplots": _subplots,
    "subplot_mosaic": lambda *layout, **options: (_figure(), MagicMock()),
}


def stand_in_for_matplotlib():
    """PyPI has no matplotlib for Pyodide. So no test draws its pictures there."""
    sys.meta_path.insert(0, _WithoutPictures())
