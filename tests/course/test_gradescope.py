import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from course import materials
from course.errors import CourseError
from course.gradescope import packing
from course.running import jobs, pools
from course.sample_class import Slip, Student, answer
from tests.course.graded_class import SIGN
from tests.course.helpers import ROOT, cell, made_once, read, write
from tests.course.helpers_gradescope import (
    Autograder,
    before_publication,
    entries,
    needs_bash,
    scores,
)
from tests.course.small_class import LESSON, MUL, POW, WRITTEN, starter

NAME = f"{LESSON}.ipynb"
QUICK = {"AUTOGRADER_PROJECT": ROOT}  # Unlike the copy in the zip, it is compiled already.
ESSAY = "As n < m, <script>alert(1)</script> and [a](b)."


def work(*slips):
    notebook, solution = starter(), read("solutions", LESSON)
    for name in (MUL, POW):
        cell(notebook, name).source = answer(Student("", slips), name, cell(solution, name).source)
    cell(notebook, WRITTEN).source = ESSAY
    return notebook


@pytest.fixture
def autograder(small, shared, tmp_path):
    built = made_once(
        shared / "gradescope", lambda folder: packing.write(LESSON, folder / "it.zip")
    )
    return Autograder(built / "it.zip", tmp_path / "autograder")


def test_the_zip_has_the_class_own_source_and_limits(small):
    source = small.folder.source(LESSON).parent
    (source / "data").mkdir()
    (source / "data" / "points.csv").write_text("1,2", encoding="utf-8")
    (source / "requirements.txt").write_text("scipy", encoding="utf-8")
    with (small.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.CourseGrade.memory_mb = 1000\npassword = 'open sesame'\n")
    small.set_points(f"{POW}-check", 2.5)

    said = small.run("gradescope", LESSON)

    assert "autograder points: 12.5" in said and f"{WRITTEN}: 10 points" in said
    with zipfile.ZipFile(small.root / f"gradescope-{LESSON}.zip") as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 == 0o100755
            assert archive.read(script).startswith(b"#!/usr/bin/env bash\n")
        assert archive.read(f"course/source/{LESSON}/data/points.csv") == b"1,2"
        assert b'"points": 2.5' in archive.read(f"course/source/{LESSON}/{NAME}")
        config = archive.read("course/nbgrader_config.py")
        assert b"memory_mb = 1000" in config and b"sesame" not in config
        needs = archive.read("requirements.txt").decode().splitlines()
        assert f"-r course/source/{LESSON}/requirements.txt" in needs
        assert [name for name in archive.namelist() if name.endswith(".ipynb")] == [
            f"course/source/{LESSON}/{NAME}"
        ]


def test_outside_a_course_folder_it_has_the_lesson_as_shipped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile(packing.write("06_cuda").path) as archive:
        shipped = archive.read("course/source/06_cuda/06_cuda.ipynb")
    assert shipped == materials.notebook("solutions", "06_cuda").read_bytes()


def test_what_cannot_be_built_leaves_no_zip(small):
    with pytest.raises(CourseError, match=r"ends in \.zip"):
        packing.write(LESSON, Path("autograder"))
    with pytest.raises(CourseError, match="belongs to the course"):
        packing.write(LESSON, Path("release", LESSON, "it.zip"))
    with pytest.raises(CourseError, match="no lesson '01_tensors'"):
        small.run("gradescope", "01_tensors")
    small.folder.source(LESSON).write_text("{", encoding="utf-8")
    with pytest.raises(CourseError, match=rf"class.source.{LESSON}.{NAME} is damaged"):
        packing.write(LESSON)
    assert not list(small.root.rglob("*.zip"))


@needs_bash
@pytest.mark.slow
def test_it_scores_as_course_grade_does(small, autograder, monkeypatch):
    monkeypatch.setattr(pools, "run", jobs.run)
    path = write(work(SIGN), small.folder.submitted("student01", LESSON) / NAME)
    small.grade()
    record = small.records()["student01"]

    results = autograder.grade({"my work/Copy (1).ipynb": path, "course_submission.json": b"{"})

    assert scores(results) == {each.id: each.score for each in record.exercises}
    assert 7 < results["score"] == record.score < 17
    assert sum(each.get("score", 0) for each in results["tests"]) == pytest.approx(record.score)
    assert results["extra_data"] == {"course_status": "graded", "course_notes": []}
    shown = entries(results, "visible")
    assert (shown[MUL]["status"], shown[POW]["status"]) == ("failed", "passed")
    assert "sign" in shown[MUL]["output"] and "7 of 7" in shown[POW]["name"]
    assert shown[WRITTEN]["output"].endswith(ESSAY) and "score" not in shown[WRITTEN]
    assert {value for key, value in results.items() if key.endswith("_format")} == {"text"}


@needs_bash
@pytest.mark.slow
def test_nothing_of_the_hidden_cases_shows_before_publication(autograder):
    fitted = Slip(POW, "grad * n * x", "grad * (n + (n == 2.5)) * x")  # Only a hidden case has 2.5.
    right, wrong = (autograder.grade({NAME: it}, **QUICK) for it in (work(), work(fitted)))

    assert wrong["score"] < right["score"] == 17
    assert entries(wrong, "after_published")[POW]["status"] == "failed"
    assert before_publication(wrong) == before_publication(right)
    assert wrong["stdout_visibility"] == "hidden"


@needs_bash
@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"answers.py": b""}, "No notebook was handed in"),
        ({NAME: b'{"cells": ['}, "it is damaged"),
        ({NAME: materials.notebook("lessons", "03_nn")}, "is a notebook of 03_nn"),
    ],
)
def test_a_submission_that_cannot_be_graded_is_told_why(autograder, files, cause):
    results = autograder.grade(files, **QUICK)
    assert results["score"] == 0 and results["extra_data"]["course_status"] == "failed"
    assert cause in results["output"] and NAME in results["output"]


@needs_bash
@pytest.mark.slow
def test_a_doubt_reaches_the_staff_and_the_reference_does_not_reach_the_student(autograder):
    notebook = work()
    cell(notebook, MUL).source = (
        f"%%piece {MUL}\nimport autograd_lib.ops.arithmetic as it\n"
        "text = open(it.__file__).read()\nraise ValueError(text[text.index('### BEGIN') :])"
    )
    results = autograder.grade({NAME: notebook}, **QUICK)

    assert scores(results) == {MUL: 0, POW: 7}
    assert results["extra_data"]["course_status"] == "review"
    assert "opens" in entries(results, "hidden")["For staff: review this submission"]["output"]
    assert "BEGIN SOLUTION" in str(entries(results, "hidden"))
    shown = before_publication(results), entries(results, "after_published")
    assert "BEGIN SOLUTION" not in str(shown)


@needs_bash
@pytest.mark.slow
def test_a_fault_of_the_machine_gives_no_score(autograder):
    (autograder.root / "source/project/course/running/worker.py").unlink()
    autograder.results.write_text('{"score": 0}', encoding="utf-8")
    autograder.submit({NAME: work()})

    done = autograder.run()

    assert done.returncode and "the grading process stopped" in done.stderr
    assert not autograder.results.exists()


@needs_bash
@pytest.mark.slow
def test_the_self_test_needs_full_marks_for_the_model_answers(autograder):
    assert "earn full marks" in autograder.run("--self-test", **QUICK).stdout
    source = autograder.root / "source/course/source" / LESSON / NAME
    text = source.read_text(encoding="utf-8")
    source.write_text(text.replace(SIGN.right, SIGN.wrong), encoding="utf-8")
    done = autograder.run("--self-test", **QUICK)
    assert done.returncode and "do not earn full marks" in done.stderr


@needs_bash
@pytest.mark.slow
def test_answers_in_an_account_of_their_own_reach_neither_results_nor_source(small):
    try:
        command = [sys.executable, "-s", "-c", "import numpy"]
        subprocess.run(command, user="nobody", cwd="/", check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs root, and a Python that other accounts can run")
    with tempfile.TemporaryDirectory() as public:  # Only root can enter pytest's own folders.
        Path(public).chmod(0o755)
        autograder, notebook = Autograder(packing.write(LESSON).path, Path(public, "root")), work()
        project = shutil.copytree(autograder.root / "source/project", Path(public, "project"))
        cell(notebook, MUL).source += (
            f"\nimport os\nassert not os.access({str(autograder.root)!r}, os.X_OK)"
            "\nopen('its own file', 'w').close()"
        )
        results = autograder.grade(
            {NAME: notebook}, AUTOGRADER_PROJECT=project, AUTOGRADER_ACCOUNTS="nobody nobody"
        )
    assert scores(results) == {MUL: 10, POW: 7}
