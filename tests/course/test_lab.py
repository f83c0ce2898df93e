import sys

import pytest

from course.lab import copy_missing_lessons
from graders import catalog
from tests.course.helpers import ROOT, course, python, refusal
from tests.course.server import jupyter_server

pytestmark = pytest.mark.slow


def test_lab_opens_lesson_1_with_a_kernel_that_starts(tmp_path, foreign_kernel):
    with jupyter_server(["course", "lab", "--"], tmp_path) as request:
        assert request("").startswith("/lab/tree/01_tensors.ipynb")
        names = sorted(entry["name"] for entry in request("api/contents")["content"])
        notebooks = [f"{name}.ipynb" for name in ("00_start_here", *catalog.CORE)]
        assert names == notebooks + ["projects"] * bool(catalog.PROJECTS)
        assert request("api/kernels", "POST")["name"] == "python3"


def test_only_missing_lessons_are_copied(workspace):
    workspace.mkdir()
    mine = workspace / "01_tensors.ipynb"
    mine.write_bytes(b"my work")
    copies = copy_missing_lessons(workspace)
    assert [copy.stem for copy in copies] == list(catalog.LESSONS)[1:]
    assert copies[0].read_bytes() == (ROOT / "lessons" / copies[0].name).read_bytes()
    assert copy_missing_lessons(workspace) == []
    assert mine.read_bytes() == b"my work"


def test_a_workspace_that_is_a_file_is_refused_and_diagnosed(workspace):
    workspace.write_bytes(b"mine")
    assert "COURSE_WORKSPACE" in refusal("lab")
    report = course("doctor", status=1).stdout.splitlines()
    assert [line.split()[1] for line in report if line.startswith("problem")] == ["Workspace"]
    assert workspace.read_bytes() == b"mine"


def test_doctor_passes_a_sound_installation(workspace, foreign_kernel):
    assert sys.executable in course("doctor").stdout
    assert not workspace.exists()


def test_a_command_skips_the_slowest_import(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    imports = python("-X", "importtime", "-m", "course", "check", "nothing", status=2).stderr
    assert "jsonschema" in imports
    assert "rfc3987_syntax." not in imports


def test_help_loads_nothing_heavy():
    imports = python("-X", "importtime", "-m", "course", "--help").stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "nbformat", "nbgrader", "IPython", "graders"}
