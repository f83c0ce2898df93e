"""Each lesson's own cells run on a GPU, or else on the double. nbval covers the CPU."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from graders import catalog
from tests import cupy_double

ROOT = Path(__file__).resolve().parent.parent
ON_DOUBLE = "import pytest, tests.cupy_double as double; double.install(pytest.MonkeyPatch());"
# As in a notebook, the cells run in a `__main__` that has no file for a spawned worker to import.
AS_NOTEBOOK = (
    "import pathlib, sys, graders;"
    "exec(compile(pathlib.Path(sys.argv[1]).read_bytes(), sys.argv[1], 'exec'))"
)


@pytest.mark.slow
@pytest.mark.parametrize("source", sorted(ROOT.glob("solutions/src/*.py")), ids=lambda p: p.stem)
def test_lesson_reaches_its_milestone(source, gpu, tmp_path):
    prelude = ON_DOUBLE if sys.modules["cupy"] is cupy_double.cupy else ""
    if source.stem == "09_attention":  # As in the notebook. Simulating the kernel takes a minute.
        prelude += "import autograd_lib as a;"
        prelude += "a.dispatch.set_replaced([a.shortcuts.layer_norm.fused_layer_norm.function]);"
    if find_spec(programs := f"graders.programs.{catalog.topic(source.stem)}"):
        prelude += f"from {programs} import *;"  # A notebook is given these by its answer cells.
    settings = {"MPLBACKEND": "agg", "PYTHONPATH": str(ROOT), "COURSE_WORKSPACE": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", prelude + AS_NOTEBOOK, source],
        cwd=tmp_path,
        env=os.environ | settings | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=400,
    )
    assert run.returncode == 0, run.stderr
    assert gpu in run.stdout
