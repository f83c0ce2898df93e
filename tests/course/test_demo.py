import os
import shutil
from itertools import product
from pathlib import Path

import pytest

from course import materials
from course.sample_class import LESSON, STUDENTS, answer
from graders import catalog, editions
from graders.engine import grade
from graders.source import reference_answer
from tests.course.helpers import ROOT, course, path_with, points, python


def marked(student, piece):
    return grade(piece, answer(student, piece.id, reference_answer(piece)), hidden=True)


@pytest.mark.slow
def test_the_sample_mistakes_apply_to_the_references_and_are_of_many_kinds():
    results = [
        marked(student, catalog.piece(slip.piece)) for student in STUDENTS for slip in student.slips
    ]
    assert all(result.score < result.max_score and result.cause for result in results)
    assert len({result.cause for result in results}) >= 5
    assert any(result.score > 0 for result in results)


@pytest.fixture
def installed(tmp_path):
    """The environment of a process that finds the project only as a wheel, made from an sdist."""
    python("-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path, cwd=ROOT)
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path / "sdist", filter="data")
    (unpacked,) = (tmp_path / "sdist").iterdir()
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=unpacked)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    env = os.environ | {"PYTHONPATH": path_with(tmp_path / "site")}
    where = python("-c", "from course.materials import ROOT; print(ROOT)", cwd=tmp_path, env=env)
    assert where.stdout.startswith(str(tmp_path / "site"))
    for folder, lesson in product(["lessons", "solutions"], catalog.LESSONS):
        assert Path(where.stdout.strip(), folder, materials.place(lesson)).is_file()
    return env


@pytest.mark.slow
def test_demo_from_a_wheel(tmp_path, installed, workspace):
    (tmp_path / "course-demo").mkdir()
    done = course("demo", cwd=tmp_path, env=installed)
    report = done.stdout
    assert "warning" not in done.stderr.lower()

    root = tmp_path / "course-demo-2"
    for student in STUDENTS:
        expected = {
            f"{piece.id}-check": 0 if piece.id in student.skips else marked(student, piece).score
            for piece in editions.latest(LESSON).graded
        }
        scores = points(root, LESSON, student.id)
        assert {name: scores[name] for name in expected} == pytest.approx(expected)
        assert f"{sum(expected.values()):g} / 90" in report
        feedback = root / "feedback" / student.id / LESSON / f"{LESSON}.html"
        assert feedback.as_uri() in report
        assert "autograd-mul-check" in feedback.read_text(encoding="utf-8")
    assert (root / "report.html").as_uri() in report
    assert "Python cannot read the cell" in (root / "report.html").read_text(encoding="utf-8")
    assert not workspace.exists()
