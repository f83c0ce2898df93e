"""The parts of grading, each alone."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from course.classroom.folder import Folder
from course.errors import CourseError
from course.grading import lesson, repair, tampering
from course.notebooks import submission
from course.running import jobs, sandbox
from graders import catalog
from tests import bank
from tests.course.grading.helpers import (
    LESSON,
    MUL,
    POW,
    WRITTEN,
    append,
    hand_in,
    insert,
    needs_sandbox,
    solved,
    split,
    task,
)
from tests.course.helpers import cell


@pytest.mark.slow
@pytest.mark.parametrize("name", ["05_data", "06_cuda"])
def test_right_answers_that_use_files_or_the_compiler_raise_no_alarm_in_the_sandbox(name):
    tasks = tuple(task(piece.id) for piece in catalog.lesson_pieces(name))
    verdicts = jobs.run(jobs.Job(name, tasks, jobs.Limits(), sandboxed=True)).verdicts
    assert [(each.score, each.findings) for each in verdicts.values()] == [
        (each.points, ()) for each in tasks
    ]
    assert all(each.html.startswith("<div") for each in verdicts.values())


def test_an_answer_may_use_what_a_notebook_has():
    extra = "import matplotlib.pyplot as plt\ndisplay(np.ones(2))"
    found = jobs.run(jobs.Job(LESSON, (task(POW, extra),), jobs.Limits(), True)).verdicts[POW]
    assert (found.score, found.findings) == (task(POW).points, ()), found.message


@needs_sandbox
def test_processes_that_an_answer_leaves_do_not_reach_the_next_exercise():
    leave = "import os, time\nif not os.fork():\n    os.setsid()\n    time.sleep(30)"
    count = "import os\nassert sum(map(str.isdigit, os.listdir('/proc'))) == 2"
    job = jobs.Job(LESSON, (task(MUL, leave), task(POW, count)), jobs.Limits(), True)
    assert jobs.run(job).verdicts[POW].score == task(POW).points


def test_without_fork_a_crash_still_costs_one_exercise():
    tasks = task(MUL, "import os; os._exit(0)"), task(POW)
    verdicts = jobs.run(jobs.Job(LESSON, tasks, jobs.Limits()), fork=False).verdicts
    assert [(each.score, each.cause) for each in verdicts.values()] == [
        (0, "crash"),
        (task(POW).points, None),
    ]


@pytest.mark.skipif(not jobs.CAN_FORK, reason="needs signals")
@pytest.mark.parametrize("fork", [True, False])
def test_a_kill_by_the_system_is_a_fault_not_a_zero(fork):
    job = jobs.Job(LESSON, (task(MUL, "import signal; signal.raise_signal(9)"),), jobs.Limits())
    with pytest.raises(jobs.Fault):
        jobs.run(job, fork)


def test_a_worker_with_other_checks_does_not_grade():
    with pytest.raises(jobs.Fault, match="another version"):
        jobs.run(jobs.Job(LESSON, (task(MUL),), jobs.Limits(), code="other"))


@pytest.mark.parametrize("settings", [{"seconds": 3}, {"cpu_seconds": "3"}, {"memory_mb": 10}])
def test_a_wrong_limit_is_named(settings):
    with pytest.raises(CourseError, match=next(iter(settings))):
        jobs.Limits.from_settings(settings)


def verdict(**members):
    reply = {
        "score": 1,
        "cause": None,
        "diagnosis": None,
        "message": "<b>",
        "html": "<b>ok</b>",
    } | members
    return jobs._verdict(task(MUL), json.dumps(reply).encode(), jobs.Limits())


@pytest.mark.parametrize(
    "members",
    [{"score": 11}, {"score": -1}, {"score": float("nan")}, {"cause": "<i>"}, {"html": 3}],
)
def test_an_impossible_result_earns_nothing_and_is_marked(members):
    assert verdict(**members).score == 0
    assert verdict(**members).findings


@pytest.mark.parametrize(
    "html",
    ["<script>a</script>", '<b onclick="a">b</b>', "</div>", '<i style="background:url(a)"></i>'],
)
def test_a_report_with_other_markup_is_shown_as_text(html):
    assert verdict().html == "<b>ok</b>"
    assert verdict(html=html).html.endswith(">&lt;b&gt;</pre>")


@needs_sandbox
def test_private_folders_are_hidden_inside_shown_ones_and_around_them(tmp_path):
    files = ["home/secret", "home/env/code", "home/env/class/secret", "home/env/class/env/code"]
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to(tmp_path / "home/env")
    shown = [tmp_path / "link", tmp_path / "home/env/class/env"]
    mounts = sandbox.mounts(shown, [tmp_path / "home", tmp_path / "link/class"])
    look = "import sys, glob; print(*glob.glob(sys.argv[1] + '/**', recursive=True), sep='\\n')"
    command = sandbox.around([sys.executable, "-S", "-c", look, str(tmp_path)])
    at = command.index("--remount-ro")
    seen = subprocess.check_output([*command[:at], *mounts, *command[at:]], text=True).splitlines()
    assert {str(tmp_path / name) for name in (files[1], files[3], "link/code")} <= set(seen)
    assert "secret" not in {Path(path).name for path in seen}


@pytest.fixture(scope="module")
def frame(new_course):
    folder = Folder(new_course)
    with folder.gradebook() as gradebook:
        return lesson.load(folder, gradebook, LESSON)


@pytest.fixture
def rebuilt(frame, tmp_path):
    def rebuild(notebook):
        work = submission.read(hand_in(tmp_path, "student01", notebook))
        repaired = repair.rebuild(frame, work)
        return repaired, tampering.signs(work, repaired.own, list(work.answers))

    return rebuild


def test_no_banked_answer_looks_like_tampering():
    for answer in bank.answers():
        typed = re.sub("### .* SOLUTION", "", answer.source)
        work = submission.Submission(LESSON, {answer.piece_id: typed}, [], {})
        assert tampering.signs(work, [], [answer.piece_id]) == [], answer


@pytest.mark.parametrize(
    "code",
    [
        "import graders as g\ng.check = print",
        "from graders import engine\nengine.grade = print",
        "setattr(graders, 'check', print)",
        "%time 1\nimport sys\nsys.modules['graders'] = None",
        "from unittest import mock\nmock.patch('graders.engine.grade').start()",
        "class graders: check = print",
        "vars(graders)['check'] = print",
        "!cat ../../source/02_autograd/*",
    ],
)
def test_tampering_is_found(rebuilt, code):
    assert rebuilt(insert(solved(), "setup", code))[1]


def test_honest_cells_are_kept_and_raise_no_alarm(rebuilt):
    own = [
        "def check(a): return a\nsource = 'notes'\nopen('results.txt', 'w')",
        "graders.use_reference('autograd-pow')\ngraders.progress()\n# graders.check = 1",
        "from graders.pictures import autograd as draw\ndraw.COLOUR = 'red'",
        "import numpy as np\nnp.seterr(all='raise')\nscores = {}\nscores['a'] = graders.check",
        "  x = (",
    ]
    notebook = solved()
    for code in own:
        insert(notebook, MUL, code)
    cell(notebook, f"{POW}-check").source = f"# graders.check('{POW}')"
    repaired, findings = rebuilt(notebook)
    assert findings == []
    assert set(own) <= {each.source for each in repaired.notebook.cells}
    assert cell(repaired.notebook, MUL).source == cell(solved(), MUL).source


def test_an_untouched_lesson_gains_no_cell(rebuilt, frame):
    repaired, findings = rebuilt(solved())
    assert (repaired.own, repaired.notes, findings) == ([], [], [])
    assert len(repaired.notebook.cells) == len(frame.notebook.cells)
    assert "Rubric" not in json.dumps(repaired.notebook)


@pytest.mark.parametrize("before", ["class Mul", "    @static", "        grad_b =", "oadcast(grad"])
@pytest.mark.parametrize("has_metadata", [True, False])
def test_a_split_answer_is_joined(rebuilt, before, has_metadata):
    notebook = split(solved(), MUL, before)
    for each in [] if has_metadata else notebook.cells:
        each.metadata = {}
    joined = cell(rebuilt(notebook)[0].notebook, MUL).source
    assert joined.split() == cell(solved(), MUL).source.split()


def test_an_answer_survives_other_slips_of_the_hand(rebuilt):
    notebook = append(solved(), "autograd-sum", '\ngraders.check("autograd-sum")')
    cell(notebook, MUL).cell_type = "markdown"
    cell(notebook, POW).source = cell(notebook, POW).source.partition("\n")[2]
    repaired, findings = rebuilt(notebook)
    for name in (MUL, POW, "autograd-sum"):
        assert cell(repaired.notebook, name).source.strip() == cell(solved(), name).source.strip()
    assert findings == []


def test_a_written_answer_is_never_lost(rebuilt):
    def written(notebook):
        return cell(rebuilt(notebook)[0].notebook, WRITTEN).source

    assert written(insert(solved(), WRITTEN, "Below.", "markdown")) == "Below."
    halves = solved()
    cell(halves, WRITTEN).source = "One.\nTwo."
    assert written(split(halves, WRITTEN, "Two")) == "One.\n\nTwo."
    moved = insert(solved(), "setup", "Far away.", "markdown")
    moved.cells.remove(cell(moved, WRITTEN))
    assert "among the student's other cells" in written(moved)
