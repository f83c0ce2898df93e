"""Grading again: after a change, a kill or a fault, beside another run, and on a cluster."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import nbformat
import pytest
from nbgrader.preprocessors import SaveAutoGrades

from course import outcomes, steps
from course.classroom.converters import convert
from course.classroom.folder import Folder
from course.errors import CourseError
from course.grading import store
from course.releasing import Release
from course.running import sandbox, version
from tests.course.grading.helpers import (
    BOTH,
    LESSON,
    MUL,
    POW_POINTS,
    WRITTEN,
    WRONG,
    append,
    autograded,
    brief,
    copy_of,
    grade,
    gradebook,
    hand_in,
    insert,
    standing,
)
from tests.course.helpers import cell, points

pytestmark = pytest.mark.slow


def answered(mul=None, text="Because."):
    notebook = brief(mul)
    cell(notebook, WRITTEN).source = text
    return notebook


@pytest.fixture(scope="module")
def graded_once(new_course, tmp_path_factory):
    root = copy_of(new_course, tmp_path_factory.mktemp("runs"))
    hand_in(root, "student01", answered())
    grade(root)
    with gradebook(root) as book:
        book.add_student("student02")
        mark = book.find_grade(WRITTEN, LESSON, LESSON, "student01")
        mark.manual_score, mark.needs_manual_grade = 8, False
        book.find_comment(WRITTEN, LESSON, LESSON, "student01").manual_comment = "Well argued."
        book.db.commit()
    return root


@pytest.fixture
def root(graded_once, tmp_path):
    return copy_of(graded_once, tmp_path)


def state(root):
    record = standing(root)["student01"]
    return record.status, record.score


def edit_check(root, change):
    path = root / "source" / LESSON / f"{LESSON}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    change(cell(notebook, f"{MUL}-check"))
    nbformat.write(notebook, path)


def regenerate(root):
    config = Folder(root).config
    config.BaseConverter.force = True
    convert(Release, root, LESSON, config=config)


def test_unchanged_work_is_skipped_and_its_feedback_refreshed(root):
    assert grade(root).ran == []
    assert state(root) == ("graded", BOTH + 8)
    assert standing(root)["student02"].status == "missing"
    page = root / "feedback" / "student01" / LESSON / f"{LESSON}.html"
    assert "Well argued." in page.read_text(encoding="utf-8")


def test_changed_checks_cause_a_regrade_that_keeps_manual_grades(root):
    edit_check(root, lambda check: check.metadata.nbgrader.update(points=20))
    regenerate(root)
    assert "checks have changed" in standing(root)["student01"].note
    assert grade(root).ran == ["student01"]
    assert state(root) == ("graded", 20 + POW_POINTS + 8)
    with gradebook(root) as book:
        assert book.find_comment(WRITTEN, LESSON, LESSON, "student01").comment == "Well argued."
        assert not book.find_grade(WRITTEN, LESSON, LESSON, "student01").needs_manual_grade


def test_other_code_for_the_checks_causes_a_regrade(root, monkeypatch):
    monkeypatch.setattr(version, "code_digest", lambda lesson: "newer")
    assert grade(root).ran == ["student01"]


def test_a_test_cell_of_the_instructors_own_is_refused_not_passed(root):
    edit_check(root, lambda check: check.update(source=f"assert False\n{check.source}"))
    with pytest.raises(CourseError, match="course apply"):
        grade(root)
    regenerate(root)
    with pytest.raises(CourseError, match="nbgrader autograde"):
        grade(root)


def test_a_resubmission_never_has_the_old_grade(root):
    hand_in(root, "student01", b"{")
    assert state(root) == ("failed", None)
    grade(root)
    assert state(root) == ("failed", None)
    assert set(points(root, LESSON, "student01").values()) == {None}
    assert not autograded(root, "student01").exists()

    hand_in(root, "student01", answered("pass", "Second thoughts."))
    grade(root)
    assert state(root) == ("graded", POW_POINTS + 8)
    assert "earlier answer" in standing(root)["student01"].note


def test_a_review_ends_when_the_flag_is_cleared_in_the_gradebook(root):
    hand_in(root, "student01", insert(answered(), "setup", "graders.check = print"))
    grade(root)
    assert state(root) == ("review", BOTH + 8)
    with gradebook(root) as book:
        book.find_submission_notebook(LESSON, LESSON, "student01").flagged = False
        book.db.commit()
    autograded(root, "student01").unlink()
    assert grade(root).ran == ["student01"]
    assert state(root) == ("graded", BOTH + 8)


def test_a_fault_of_the_machine_is_no_zero_and_is_tried_again(root, monkeypatch):
    hand_in(root, "student01", answered(WRONG))
    sandbox.problem()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(root / "no-python"))
        grade(root)
    assert state(root) == ("failed", None)
    assert "could not be run" in standing(root)["student01"].note
    grade(root)
    assert state(root)[0] == "graded"


def test_it_says_so_where_there_is_no_sandbox(root, monkeypatch, capsys):
    monkeypatch.setattr(sandbox, "problem", lambda: "bubblewrap needs Linux")
    hand_in(root, "student03", brief())
    outcomes.graded(LESSON, *steps.grade(Folder(root), LESSON))
    printed = capsys.readouterr()
    assert "No sandbox: bubblewrap needs Linux." in printed.err
    assert "2 graded, 0 review, 0 failed, 1 missing" in printed.out


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (store.utils, "rmtree"),
        (SaveAutoGrades, "_add_comment"),
        (store, "write_atomically"),
        (store, "file_digest"),
    ],
)
def test_a_stop_at_any_step_of_saving_leaves_no_half_grade(root, monkeypatch, owner, step):
    def stop(*arguments):
        raise KeyboardInterrupt

    old = points(root, LESSON, "student01")
    hand_in(root, "student01", answered("pass"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, stop)
        grade(root)
    assert state(root) == ("failed", None)
    assert points(root, LESSON, "student01") in (old, old | {f"{MUL}-check": 0})
    grade(root)
    assert state(root) == ("graded", POW_POINTS + 8)


def slow_class(root, count):
    students = [f"slow{number}" for number in range(count)]
    for student in students:
        hand_in(root, student, append(brief(), MUL, "\nimport time; time.sleep(0.5)"))
    return students


def await_first(root, is_running):
    deadline = time.monotonic() + 300
    while not list(root.glob("autograded/slow*/*/*.ipynb")):
        assert is_running() and time.monotonic() < deadline
        time.sleep(0.01)


def test_a_killed_run_is_resumed_by_two_runs_at_once(root):
    students = slow_class(root, 4)
    command = [sys.executable, "-m", "course", "grade", LESSON, "--jobs", "1"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL) as process:
        await_first(root, lambda: process.poll() is None)
        process.kill()
    after_kill = standing(root)
    assert {after_kill[student].score for student in students} <= {BOTH, None}
    left = [student for student in students if after_kill[student].score is None]
    assert left

    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(grade, [root, root]))
    assert sorted(run.ran for run in runs) == [[], left]
    assert {standing(root)[student].score for student in students} == {BOTH}
    assert state(root) == ("graded", BOTH + 8)


def test_a_dask_cluster_finishes_when_a_worker_is_killed(root, tmp_path):
    distributed = pytest.importorskip("distributed")
    students = slow_class(root, 5)
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=tmp_path / "workers",
    )
    with closing(cluster), distributed.Client(cluster) as client, ThreadPoolExecutor() as threads:
        processes = client.run(os.getpid)
        run = threads.submit(grade, root, size=None, scheduler=cluster.scheduler_address)
        await_first(root, lambda: not run.done())
        busy = next(worker for worker, tasks in client.processing().items() if tasks)
        os.kill(processes[busy], getattr(signal, "SIGKILL", signal.SIGTERM))
        assert run.result(timeout=300).ran == students
        assert processes[busy] not in client.run(os.getpid).values()
    found = standing(root)
    assert {(found[student].status, found[student].score) for student in students} == {
        ("graded", BOTH)
    }
