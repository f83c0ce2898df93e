import sys
from pathlib import Path

import pytest

from course.errors import CourseError
from tests.course.intake.helpers import (
    CANVAS,
    LESSON,
    beside,
    collect,
    enrol,
    notebook,
    run,
    students,
    submitted,
)

pytestmark = [
    pytest.mark.usefixtures("root"),
    pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows"),
]

A, B = notebook("a"), notebook("b")
INBOUND = Path("exchange/autograd/inbound")


def submit(login, day, files):
    folder = INBOUND / f"{login}+{LESSON}+2026-10-{day:02} 12:00:00.000000 UTC+random"
    folder.mkdir(parents=True)
    for name, data in {"submission_secret.txt": f"secret {day}".encode(), **files}.items():
        (folder / name).write_bytes(data)
    return folder


def test_the_latest_submission_comes_with_its_time_and_secret():
    enrol(CANVAS)
    submit("student01", 5, {f"{LESSON}.ipynb": A, f"{LESSON}-Copy1.ipynb": B})
    run("collect", LESSON)
    assert submitted() == {"student01": A}
    submit("student01", 6, {"renamed.ipynb": B, "numpy.py": b""})
    assert "1 updated" in run("collect", LESSON)
    assert "1 unchanged" in run("collect", LESSON)
    assert submitted() == {"student01": B}
    assert beside("student01", "timestamp.txt").read_bytes() == b"2026-10-06 12:00:00.000000 UTC"
    assert beside("student01", "submission_secret.txt").read_bytes() == b"secret 6"
    assert Path("replaced/student01", LESSON, "1", f"{LESSON}.ipynb").read_bytes() == A


def test_work_that_came_another_way_is_not_replaced_by_an_old_submission():
    submit("student01", 5, {f"{LESSON}.ipynb": A})
    run("collect", LESSON)
    collect({"student01.ipynb": B})
    assert "older than" in run("collect", LESSON)
    assert submitted() == {"student01": B}


def test_logins_are_the_class_only_until_there_is_a_roster():
    submit("first", 5, {"x.ipynb": A})
    run("collect", LESSON)
    assert students("id") == [("first",)]
    enrol(CANVAS)
    submit("second", 5, {"x.ipynb": B})
    assert "second: nobody on the roster fits" in run("collect", LESSON)
    run("collect", LESSON, "--assign", "second=student02")
    assert "2 unchanged" in run("collect", LESSON)
    assert submitted() == {"first": A, "student02": B}


def test_links_and_odd_folders_are_refused_and_the_rest_collected():
    enrol(CANVAS)
    submit("student01", 5, {"x.ipynb": A})
    (submit("student02", 5, {}) / f"{LESSON}.ipynb").symlink_to(Path("gradebook.db").resolve())
    (INBOUND / f"student03+{LESSON}+no time").mkdir()
    said = run("collect", LESSON)
    assert f"student02: {LESSON}.ipynb is a link" in said
    assert "no time' is not a folder that" in said
    assert submitted() == {"student01": A}


def test_an_unused_exchange_points_to_the_zip():
    with pytest.raises(CourseError, match="Name a zip"):
        run("collect", LESSON)
