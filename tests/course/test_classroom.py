import csv

import pytest

from course.classroom import creating
from course.errors import CourseError
from graders import catalog
from tests.course.helpers import contents, course, nbgrader, refusal, solved, write
from tests.course.server import jupyter_server

pytestmark = pytest.mark.slow

LESSON = "01_tensors"


def test_nbgraders_own_cycle_works_in_a_moved_course(tmp_path, foreign_kernel):
    course("init", tmp_path / "first place")
    root = (tmp_path / "first place").rename(tmp_path / "my class")
    assert sorted(path.name for path in (root / "release").iterdir()) == list(catalog.LESSONS)

    nbgrader("release_assignment", LESSON, cwd=root)
    nbgrader("fetch_assignment", LESSON, cwd=root)
    fetched = root / LESSON / f"{LESSON}.ipynb"
    assert "YOUR CODE HERE" in fetched.read_text(encoding="utf-8")
    write(solved(LESSON), fetched)
    for step in ("submit", "collect", "autograde", "generate_feedback", "release_feedback"):
        nbgrader(step, LESSON, cwd=root)
    nbgrader("fetch_feedback", LESSON, cwd=root)
    nbgrader("export", cwd=root)

    assert len(list((root / LESSON / "feedback").rglob("*.html"))) == 1
    with (root / "grades.csv").open(encoding="utf-8") as file:
        (row,) = (row for row in csv.DictReader(file) if row["assignment"] == LESSON)
    assert (float(row["score"]), float(row["max_score"])) == (90, 100)

    with jupyter_server(["jupyterlab", "--allow-root"], tmp_path, cwd=root) as request:
        assignments = {each["name"]: each for each in request("formgrader/api/assignments")}
    assert sorted(assignments) == list(catalog.LESSONS)
    assert assignments[LESSON]["status"] == "released"
    assert assignments[LESSON]["average_code_score"] == 90


@pytest.mark.parametrize("command", ["init", "demo"])
def test_a_folder_in_use_is_left_alone(tmp_path, command):
    (tmp_path / "class").mkdir()
    notes = tmp_path / "class" / "notes.txt"
    notes.write_text("mine", encoding="utf-8")
    assert "already in use" in refusal(command, notes.parent)
    assert contents(notes.parent) == {notes: b"mine"}


@pytest.mark.parametrize(("name", "message"), [("file", "in use"), ("[2027]", "cannot work in")])
def test_an_unusable_path_is_refused(tmp_path, name, message):
    (tmp_path / "file").write_bytes(b"mine")
    with pytest.raises(CourseError, match=message):
        creating.init(tmp_path / name)
    assert contents(tmp_path) == {tmp_path / "file": b"mine"}


@pytest.mark.parametrize("existed", [True, False])
def test_an_interrupted_init_can_be_run_again(tmp_path, monkeypatch, existed):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    root = tmp_path / "class"
    if existed:
        root.mkdir()
    monkeypatch.setattr(creating, "convert", interrupt)
    with pytest.raises(KeyboardInterrupt):
        creating.init(root)
    assert root.exists() == existed
    assert list(root.glob("*")) == []
