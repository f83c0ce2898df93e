"""A course folder that is moved, damaged or full either works, or one line says why not."""

import os
import shutil
import subprocess
import sys

import pytest
from sqlalchemy import make_url

from course.errors import CourseError
from course.running import sandbox
from tests.course.grading.helpers import hand_in, needs_sandbox
from tests.course.helpers import contents, course
from tests.course.small_class import LESSON, work, zipped


def commands(small):
    download = small.saved("download.zip", zipped({"student02.ipynb": work()}))
    return [
        ("roster", small.scratch / "roster.csv"),
        ("collect", LESSON, download),
        *((name, LESSON) for name in ("grade", "return")),
        *(("accept", LESSON, "student01"), ("gradebook",), ("report",)),
    ]


@pytest.fixture
def small(small):
    small.enrol()
    hand_in(small.root, "student01", work())
    small.grade()
    return small


@pytest.mark.parametrize(
    "name",
    [
        *("gradebook.db", "GRADEBOOK.DB", "source/../late.toml", "nbgrader_config.py"),
        *("course_roster.json", "report.html", f"grading/{LESSON}/student01.json"),
        f"submitted/student01/{LESSON}/{LESSON}.ipynb",
        f"feedback/student01/{LESSON}/{LESSON}.html",
        "../other/gradebook.db",
    ],
)
def test_no_output_replaces_a_courses_own_file(small, name):
    shutil.copytree(small.root, small.scratch / "other")
    before = contents(small.scratch)
    with pytest.raises(CourseError, match="belongs to the course"):
        small.run("gradebook", "--output", name)
    assert contents(small.scratch) == before


def test_no_zip_is_written_among_the_students_work(small):
    inside = f"submitted/student01/{LESSON}/work.zip"
    for command in (("return", LESSON, inside), ("handout", LESSON, "--output", inside)):
        with pytest.raises(CourseError, match="belongs to the course"):
            small.run(*command)
    for name in ("grades.csv", "grades.csv", "feedback/grades.csv"):
        small.run("gradebook", "--output", name)
        assert "student01" in (small.root / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["what now?", "ML%20fall", "100% #1"])
def test_a_moved_course_works_or_names_its_path(small, name, monkeypatch):
    if "?" in name and sys.platform == "win32":
        pytest.skip("Windows allows no ? in a name")
    steps, root = commands(small), shutil.copytree(small.root, small.scratch / name)
    monkeypatch.chdir(root)
    if make_url(f"sqlite:///{root}").database == str(root):
        assert small.standing("student01") == ("graded", 17)
        return
    before = contents(small.scratch)
    for command in steps:
        with pytest.raises(CourseError, match="Rename or move the folder"):
            small.run(*command)
    assert contents(small.scratch) == before


@pytest.mark.parametrize(
    ("kept", "cause"),
    [(None, "is missing"), (0, "is empty"), (50, "cannot be"), (9000, "malformed")],
)
def test_a_lost_or_damaged_gradebook_is_named_and_left_as_it_is(small, kept, cause):
    path, steps = small.root / "gradebook.db", commands(small)
    path.unlink() if kept is None else path.write_bytes(path.read_bytes()[:kept])
    before = contents(small.root)
    for command in steps:
        with pytest.raises(CourseError, match=rf"gradebook\.db .*{cause}"):
            small.run(*command)
    assert contents(small.root) == before


FILL_THE_DISK = """
import contextlib, io, os, shutil, sys
from course import cli
shutil.copytree(sys.argv[1], "/mnt/class")
os.chdir("/mnt/class")
with contextlib.suppress(OSError), open("/mnt/filler", "wb", buffering=0) as filler:
    while filler.write(bytes(4096)):
        pass
for command in eval(sys.argv[2]):
    sys.argv[1:] = command
    try:
        cli.main()
    except SystemExit as ending:
        print(command[0], ending.code, file=sys.stderr)
"""


@pytest.mark.slow
@needs_sandbox
def test_a_full_disk_is_named_in_one_line(small):
    hand_in(small.root, "student01", work(1))
    steps = [list(map(str, each)) for each in commands(small)[:3]] + [["report"]]
    a_small_disk = ["--dev-bind", "/", "/", "--size", str(8 * 2**20), "--tmpfs", "/mnt"]
    program = [sys.executable, "-c", FILL_THE_DISK, small.root, repr(steps)]
    done = subprocess.run([sandbox.around([])[0], *a_small_disk, *program], capture_output=True)
    lines = done.stderr.decode().splitlines()
    assert lines[1::2] == [f"{each[0]} 2" for each in steps], lines
    assert all("No space left" in line or "disk is full" in line for line in lines[::2]), lines


@pytest.mark.slow
def test_a_name_outside_the_terminals_code_page_is_printed(small):
    download = small.saved("download.zip", zipped({"\u5b66\u751f.ipynb": work()}))
    done = course("collect", LESSON, download, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert r"\u5b66\u751f.ipynb: nobody on the roster fits" in done.stdout
