"""What the machine does is never the student's loss."""

import os
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

from course.classroom import notes
from course.running import jobs, pools, sandbox
from tests.course.grading.helpers import (
    LESSON,
    MUL,
    MUL_POINTS,
    POW,
    POW_POINTS,
    hand_in,
    needs_sandbox,
    task,
)
from tests.course.helpers import cell, course, solved, write
from tests.course.small_class import work

pytestmark = pytest.mark.slow

needs_fork = pytest.mark.skipif(not jobs.CAN_FORK, reason="needs fork")


@needs_fork
@pytest.mark.parametrize("sent", ["SIGSTOP", "SIGTERM"])
def test_a_right_answer_that_is_paused_or_ended_from_outside_is_tried_again(tmp_path, sent):
    mark = tmp_path / "process"
    once = (
        f"import os, time\nif not os.path.exists({str(mark)!r}):\n"
        f"    os.symlink(str(os.getpid()), {str(mark)!r} + '.id'); os.mkdir({str(mark)!r})\n"
        "    time.sleep(60)"
    )
    job = jobs.Job(LESSON, (task(MUL, once),), jobs.Limits(20, 6))
    with ThreadPoolExecutor() as threads:
        running = threads.submit(jobs.run, job)
        while not mark.exists() and not running.done():
            time.sleep(0.01)
        child = int(str(mark.with_suffix(".id").readlink()))
        assert psutil.Process() in psutil.Process(child).parents()
        os.kill(child, getattr(signal, sent))
        assert running.result().verdicts[MUL].score == MUL_POINTS


@needs_fork
def test_work_that_the_clock_stops_twice_is_named_and_tried_in_the_next_run(small, monkeypatch):
    job = jobs.Job(LESSON, (task(MUL, "import time; time.sleep(999)"),), jobs.Limits(20, 1))
    verdict = jobs.run(job).verdicts[MUL]
    assert (verdict.score, verdict.cause) == (0, "endless")
    hand_in(small.root, "student01", work())
    with monkeypatch.context() as patch:
        patch.setattr(pools, "run", lambda job: jobs.Outcome({MUL: verdict, POW: verdict}, None))
        assert "ran out of clock time twice" in small.grade()
    assert small.records()["student01"].has(notes.StoppedByClock)
    small.grade()
    assert small.standing("student01") == ("graded", 17)


FILL = """
import contextlib, os
os.makedirs("{0}", exist_ok=True)
with contextlib.suppress(OSError):
    for number in range(9):
        with open(f"{0}/{{number}}", "wb") as file:
            file.write(bytes(15 * 2**20))
"""


@needs_sandbox
@pytest.mark.parametrize(
    "litter",
    [*map(FILL.format, ["/tmp", "/tmp/a/b", "/tmp/.cache"]), "import os; os.chmod('/tmp', 0o500)"],
    ids=["files", "folders", "hidden", "read-only"],
)
def test_each_exercise_starts_with_empty_scratch_space(litter):
    look = "import os; assert not {'0', 'a'} & set(os.listdir('/tmp'))"
    tasks = task("data-tensor-dataset", litter), task("data-folder-dataset", look)
    found = jobs.run(jobs.Job("05_data", tasks, jobs.Limits(), True)).verdicts[tasks[1].piece]
    assert found.score == tasks[1].points, found.message


def test_a_full_temporary_folder_is_a_fault_where_there_is_no_sandbox(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    with pytest.raises(jobs.Fault, match="is full"):
        jobs.run(jobs.Job(LESSON, (task(MUL),), jobs.Limits()))


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs special rights on Windows")
@pytest.mark.parametrize("fork", {False, jobs.CAN_FORK})
def test_a_temporary_folder_behind_a_link_raises_no_alarm(tmp_path, monkeypatch, fork):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "link"))
    right = task("data-folder-dataset")
    found = jobs.run(jobs.Job("05_data", (right,), jobs.Limits()), fork).verdicts[right.piece]
    assert (found.score, found.findings) == (right.points, ())


def test_a_package_that_grading_may_lack_is_named_to_the_student_and_the_instructor(small):
    notebook = solved(LESSON)
    cell(notebook, POW).source += "\nimport yaml"
    said = course("check", write(notebook, small.scratch / "work.ipynb"), status=1).stdout
    assert "imports `yaml`" in said and f"{90 - POW_POINTS} / 90" in said

    tasks = task(MUL, "import yaml"), task(POW, "import only_on_my_laptop")
    outcome = jobs.run(jobs.Job(LESSON, tasks, jobs.Limits(), True))
    assert [each.score for each in outcome.verdicts.values()] == [MUL_POINTS, 0]
    hand_in(small.root, "student01", work())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pools, "run", lambda job: outcome)
        small.grade()
    assert small.records()["student01"].notes[0] == notes.MissingPackage(POW)


@pytest.fixture
def copies_of_bwrap(tmp_path, monkeypatch):
    """Puts these scripts where bubblewrap is looked for: the environment, the PATH, the system."""

    def install(*scripts):
        places = [tmp_path / name for name in ("environment", "path", "system")]
        for place, script in zip(places, scripts, strict=True):
            place.mkdir()
            (place / "bwrap").write_text(f"#!/bin/sh\n{script}", encoding="utf-8")
            (place / "bwrap").chmod(0o755)
        monkeypatch.setattr(sandbox.sysconfig, "get_path", lambda name: str(places[0]))
        monkeypatch.setenv("PATH", str(places[1]))
        monkeypatch.setattr(sandbox, "_SYSTEM_PROGRAMS", str(places[2]))
        monkeypatch.setattr(sandbox, "_found", sandbox._found.__wrapped__)
        return [str(place / "bwrap") for place in places]

    if sys.platform != "linux":
        pytest.skip("bubblewrap needs Linux")
    return install


DENIED = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
BEFORE_0_7 = 'case "$*" in *--size*) echo "bwrap: Unknown option --size" >&2; exit 1; esac'


@pytest.mark.parametrize(("system", "has_size"), [("exit 0", True), (BEFORE_0_7, False)])
def test_each_copy_of_bubblewrap_is_tried(copies_of_bwrap, system, has_size):
    programs = copies_of_bwrap(DENIED, DENIED, system)
    command = sandbox.around(["true"])
    assert (sandbox.problem(), command[0], "--size" in command) == (None, programs[2], has_size)


def test_where_no_copy_works_the_message_names_each_and_apparmor(copies_of_bwrap):
    programs = copies_of_bwrap(DENIED, DENIED, DENIED)
    assert all(each in sandbox.problem() for each in (*programs, "Permission denied", "AppArmor"))
