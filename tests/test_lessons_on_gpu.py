"""Each lesson's own cells run on a GPU. This needs no Jupyter; nbval covers the CPU."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import autograd_lib as torch

ROOT = Path(__file__).resolve().parent.parent
AS_NOTEBOOK = "import runpy, sys, graders; runpy.run_path(sys.argv[1], {'graders': graders})"


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("source", sorted(ROOT.glob("solutions/src/*.py")), ids=lambda p: p.stem)
def test_lesson_reaches_its_milestone_on_the_gpu(source, tmp_path):
    settings = {"MPLBACKEND": "agg", "PYTHONPATH": str(ROOT), "COURSE_WORKSPACE": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", AS_NOTEBOOK, source],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        encoding="utf-8",
        timeout=400,
    )
    assert run.returncode == 0, run.stderr
    assert "cuda" in run.stdout
