import json
from pathlib import Path

import nbformat
import pytest

from course import check
from course.lab import copy_missing_lessons
from course.notebooks import submission
from graders import catalog, editions
from tests.course.helpers import cell, course, read, refusal, solved, write

LESSON = "02_autograd"


def losses(exercises):
    return {each["id"]: each for each in exercises if each["score"] < each["max_score"]}


def test_full_marks_whatever_happened_to_the_file(tmp_path, workspace, foreign_kernel):
    notebook = solved(LESSON)
    notebook.metadata = {}
    notebook.cells = [each for each in notebook.cells if not each.id.endswith(("-check", "setup"))]
    cell(notebook, "autograd-mul").source = "# Mine\n\n" + cell(notebook, "autograd-mul").source
    notebook.cells.insert(0, cell(read("lessons", LESSON), "autograd-order") | {"id": "first-try"})
    for each in notebook.cells:
        each["metadata"] = {}
    path = tmp_path / "[red]01_tensors (1).txt"
    saved = json.dumps(notebook).encode("utf-8-sig")
    path.write_bytes(saved)
    (tmp_path / "numpy.py").write_text("raise SystemExit", encoding="utf-8")

    scores = json.loads(course("check", path, "--json").stdout)

    assert list(scores) == ["lesson", "score", "max_score", "exercises"]
    assert (scores["lesson"], scores["score"], scores["max_score"]) == (LESSON, 90, 90)
    assert [each["id"] for each in scores["exercises"]] == [
        piece.id for piece in editions.latest(LESSON).graded
    ]
    assert list(scores["exercises"][0]) == ["id", "score", "max_score", "message"]
    assert path.read_bytes() == saved
    assert not workspace.exists()


@pytest.mark.slow
def test_each_accident_costs_its_own_exercise(tmp_path):
    bodies = {"autograd-mul": "pass", "autograd-backward": "import os; os._exit(1)"}
    notebook = solved(LESSON, **bodies)
    cell(notebook, "autograd-mul-check").source = "10"
    notebook.cells.remove(cell(notebook, "autograd-unbroadcast"))

    done = course("check", write(notebook, tmp_path / "work.ipynb"), "--json", status=1)

    lost = losses(json.loads(done.stdout)["exercises"])
    assert {name: each["score"] for name, each in lost.items()} == dict.fromkeys(
        ["autograd-mul", "autograd-backward", "autograd-unbroadcast"], 0
    )
    assert "crash" in lost["autograd-backward"]["message"]
    assert "%%piece autograd-unbroadcast" in lost["autograd-unbroadcast"]["message"]


@pytest.mark.slow
def test_the_report_shows_a_students_text_as_it_is(tmp_path):
    notebook = solved(LESSON, **{"autograd-mul": "raise ValueError('[/bold] :smile:')"})
    report = course("check", write(notebook, tmp_path / "work.ipynb"), status=1).stdout
    assert "[/bold] :smile:" in report
    assert f"{90 - editions.latest(LESSON).points['autograd-mul']} / 90" in report
    assert str(tmp_path / "work.ipynb") in report


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("02_autograd.ipynb", "workspace/02_autograd.ipynb"),
        ("02_autograd", "workspace/02_autograd.ipynb"),
        ("06_cuda.ipynb", "workspace/projects/06_cuda.ipynb"),
        ("mine.ipynb", "workspace/mine.ipynb"),
        ("01_tensors.ipynb", "01_tensors.ipynb"),
        ("elsewhere/02_autograd.ipynb", "elsewhere/02_autograd.ipynb"),
    ],
)
def test_a_name_that_is_not_here_means_the_workspace(name, meant, workspace, monkeypatch):
    copy_missing_lessons(workspace)
    (workspace / "mine.ipynb").touch()
    monkeypatch.chdir(workspace.parent)
    Path("01_tensors.ipynb").touch()
    assert check.find(Path(name)).absolute() == workspace.parent / meant


@pytest.mark.slow
def test_the_command_finds_a_lesson_from_another_folder(workspace, tmp_path):
    path = write(solved(LESSON), workspace / f"{LESSON}.ipynb")
    assert str(path) in course("check", path.name, cwd=tmp_path).stdout


@pytest.mark.parametrize("lesson", list(catalog.LESSONS))
def test_a_lesson_is_recognised_by_its_cells(lesson, tmp_path):
    work = submission.read(write(read("lessons", lesson), tmp_path / "Untitled.ipynb"))
    assert work.lesson == lesson
    assert list(work.answers) == [piece.id for piece in catalog.lesson_pieces(lesson)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist"),
        (b"", "not a Jupyter notebook"),
        (b"\x89PNG\xff\xfe\x00", "not a Jupyter notebook"),
        (b'{"cells": [{"cell_type": "co', "not a Jupyter notebook"),
        (b"[1, 2]", "not a Jupyter notebook"),
        (b'{"cells": [{"cell_type": "code", "source": 3}]}', "not a Jupyter notebook"),
        (nbformat.writes(nbformat.v4.new_notebook()).encode(), "none of this course's lessons"),
    ],
    ids=["missing", "empty", "binary", "truncated", "other-json", "bad-cell", "other-notebook"],
)
def test_what_is_not_a_lesson_is_refused(tmp_path, content, message):
    path = tmp_path / "[bold]02_autograd.ipynb"
    if content is not None:
        path.write_bytes(content)
    line = refusal("check", path, "--json")
    assert message in line
    assert path.name in line
