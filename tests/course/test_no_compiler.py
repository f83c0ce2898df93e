"""With no C++ compiler, the CUDA project says so, and nobody loses marks or work."""

import os
import subprocess
import sys

import pytest

from autograd_lib.kernels import compiling, inspector
from course.running import jobs, sandbox
from graders import catalog, editions
from graders import workspace as saved
from graders.session import Session
from graders.source import reference_answer

ADVICE = r"get a C\+\+ compiler: run"
PIECE = catalog.piece("cuda-silu")


@pytest.fixture
def broken(tmp_path):
    """Variables for a Python that finds no program. PATH cannot hide its environment's own."""
    folder = tmp_path / "no compiler"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(
        "import shutil\nshutil.which = lambda *args, **options: None", encoding="utf-8"
    )
    return lambda env: env | {"PYTHONPATH": f"{folder}{os.pathsep}{env.get('PYTHONPATH', '')}"}


def test_a_student_is_told_how_to_get_one_and_keeps_saved_work(monkeypatch):
    monkeypatch.setattr(inspector, "problem", lambda: str(compiling.NoCompiler("None is here.")))
    path, session = saved.save(PIECE.id, reference_answer(PIECE)), Session()
    monkeypatch.setattr("graders.live.install", lambda answer: None)
    assert "without a C++ compiler" in session.start(editions.latest("06_cuda"))[0]
    assert path.is_file()
    assert session.check(PIECE).cause == "no-compiler"


def test_course_grade_fails_with_the_cause(broken, monkeypatch):
    usual = sandbox.environment
    monkeypatch.setattr(sandbox, "environment", lambda scratch: broken(usual(scratch)))
    task = jobs.Task(PIECE.id, f"%%piece {PIECE.id}\n{reference_answer(PIECE)}", 18.0, True)
    with pytest.raises(jobs.Fault, match=ADVICE):
        jobs.run(jobs.Job("06_cuda", (task,), jobs.Limits()))


def test_under_plain_nbgrader_the_kernel_ends_so_that_no_zero_is_recorded(broken):
    run = subprocess.run(
        [sys.executable, "-c", "import graders; graders.start('06_cuda'); print('went on')"],
        env=broken(os.environ | {"NBGRADER_EXECUTION": "autograde"}),
        capture_output=True,
        encoding="utf-8",
    )
    assert (run.returncode, run.stdout) == (1, "")
    assert "Cannot grade: To run kernels on the CPU" in run.stderr
