import json
import shutil
from datetime import datetime, timedelta

import pytest
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde

from course.classroom import notes, policy
from course.classroom.converters import convert
from course.classroom.folder import Folder
from course.errors import CourseError
from course.marks import lateness
from tests.course.helpers import contents, solved, write

LESSON = "01_tensors"
POLICY = 'time_zone = "America/New_York"\npercent_per_day = 10\n'
DUE = '[due]\n01_tensors = "2030-02-28 17:00"\n'
DUE_UTC = datetime(2030, 2, 28, 22)

pytestmark = pytest.mark.filterwarnings("ignore:Object of type .* not in session")


@pytest.fixture
def root(tmp_path, new_course):
    """student01 has 80 points, and no time of handing in."""
    root = shutil.copytree(new_course, tmp_path / "class")
    with book(root) as gradebook:
        gradebook.add_student("student01")
        gradebook.add_student("a.b")
        gradebook.add_submission(LESSON, "student01")
    mark(root, 80)
    return root


def book(root):
    return Gradebook(f"sqlite:///{root / 'gradebook.db'}", "autograd")


def mark(root, score):
    with book(root) as gradebook:
        gradebook.find_grade("tensors-max-check", LESSON, LESSON, "student01").manual_score = score
        gradebook.db.commit()


def hand_in(root, delay):
    stamp(root, f"{DUE_UTC + delay} UTC")


def stamp(root, text):
    folder = root / "submitted" / "student01" / LESSON
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "timestamp.txt").write_text(text, encoding="utf-8")


def from_zip(root, **record):
    folder = root / "submitted" / "student01" / LESSON
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "course_submission.json").write_text(json.dumps(record), encoding="utf-8")


def apply(root, settings=None):
    if settings is not None:
        (root / "late.toml").write_text(settings, encoding="utf-8")
    folder, before = Folder(root), contents(root)
    with folder.gradebook() as gradebook:
        late = lateness.read(folder, gradebook)["student01", LESSON]
        assert contents(root) == before
        assert lateness.store(folder, gradebook)["student01", LESSON] == late
    assert stored(root)[2] == late.penalty
    return late


def said(late):
    return str(late.note or "")


def undecided(late):
    return bool(late.note) and late.note.effect is notes.Effect.REVIEW


def stored(root):
    with book(root) as gradebook:
        work = gradebook.find_submission(LESSON, "student01")
        return work.assignment.duedate, work.extension, work.late_submission_penalty


def test_each_day_begun_costs_a_share_of_the_current_score(root):
    costs = {-1: 0, 0: 0, 1: 8, 86400: 8, 86401: 16, 30 * 86400: 80}
    for seconds, cost in costs.items():
        hand_in(root, timedelta(seconds=seconds))
        assert apply(root, POLICY + DUE).penalty == cost
    assert stored(root)[0] == DUE_UTC
    hand_in(root, timedelta(hours=25))
    mark(root, 90)
    assert said(apply(root)) == "2 days late: a penalty of 18 points (20%)."


def test_an_extension_counts_until_its_line_is_deleted(root):
    hand_in(root, timedelta(hours=60))
    for given, days in {"1": 2, "2.5": 0, '"2030-03-02 17:00"': 1, "2030-03-03": 0}.items():
        extension = f'[extensions]\n01_tensors."student01" = {given}'
        assert apply(root, POLICY + DUE + extension).days == days
    assert apply(root, POLICY + DUE).penalty == 24
    (root / "late.toml").unlink()
    assert said(apply(root)) == ""
    assert stored(root) == (None, None, 0)


def test_what_was_set_through_nbgrader_survives_settings_that_say_nothing(root):
    hand_in(root, timedelta(hours=60))
    with book(root) as gradebook:
        gradebook.update_or_create_assignment(LESSON, duedate=DUE_UTC)
        gradebook.grant_extension(LESSON, "student01", days=1)
        gradebook.find_submission_notebook(LESSON, LESSON, "student01").late_submission_penalty = 5
        gradebook.db.commit()
    assert said(apply(root)) == "2 days late: a penalty of 5 points."
    assert stored(root) == (DUE_UTC, timedelta(days=1), 5)
    later = "[due]\n01_tensors = 2030-04-01\n[extensions.01_tensors]\nstudent01 = 9"
    assert apply(root, POLICY + later).penalty == 0
    apply(root, POLICY)
    assert stored(root) == (DUE_UTC, timedelta(days=1), 16)


def test_a_late_mark_with_no_time_waits_for_a_person(root):
    with book(root) as gradebook:  # nbgrader keeps the time of an earlier submission.
        gradebook.update_or_create_submission(LESSON, "student01", timestamp=datetime(2030, 2, 25))
    from_zip(root, late=True, sender="canvas:7")
    assert said(apply(root)) == "Marked late by the LMS. No penalty is set."
    assert "[due]" in said(apply(root, POLICY))
    late = apply(root, POLICY + DUE)
    assert (undecided(late), late.days, late.penalty) == (True, None, 0)
    assert "[handed_in]" in said(late)
    for time, cost in {"2030-03-01 09:30": 8, "2030-02-28 16:00": 0}.items():
        late = apply(root, f'{POLICY}{DUE}[handed_in]\n01_tensors.student01 = "{time}"')
        assert (undecided(late), late.penalty) == (False, cost)
    assert undecided(apply(root, POLICY + DUE))


def test_only_canvas_vouches_for_work_with_no_time(root):
    assert said(apply(root, POLICY + DUE)) == str(notes.NoTime())
    for sender, note in {"moodle:7": str(notes.NoTime()), "canvas:7": ""}.items():
        from_zip(root, late=False, sender=sender)
        assert said(apply(root)) == note


@pytest.mark.parametrize(
    "text",
    [
        *(f"2030-02-28 23:30:00 {zone}" for zone in ("+02:00", "+0200", "CEST", "GMT+2", "EET")),
        "2030-02-28T23:30:00+02:00",
        "2030-02-28 22:30:00.000000 Europe/Berlin",
        "2030-02-28 16:30:00 EST",
        "\ufeffThu Feb 28 21:30:00 UTC 2030\r\n",
        "2030-02-28 21:30",
    ],
)
def test_a_timestamp_is_read_in_its_own_zone(root, text):
    stamp(root, text)
    assert apply(root, POLICY + DUE) == lateness.Lateness(0, 10)
    assert apply(root, POLICY + DUE.replace("17:00", "16:29")).days == 1


@pytest.mark.parametrize(
    "text", ["2030-02-28 23:30 IST", "2030-02-28 23:30 XYZ", "01/03/2030 09:00", "2030-03-01", "?"]
)
def test_a_timestamp_that_is_not_one_certain_time_waits_for_a_person(root, text):
    stamp(root, text)
    late = apply(root, POLICY + DUE)
    assert (late.note, late.penalty) == (notes.UnclearTime(text), 0)
    given = '[handed_in]\n01_tensors.student01 = "2030-03-01 09:30"'
    assert apply(root, POLICY + DUE + given).note == notes.Late(1, 8, 10)


def test_the_courses_own_zone_decides_between_the_meanings_of_an_abbreviation(root):
    stamp(root, "2030-02-28 17:30 IST")
    assert apply(root, POLICY.replace("America/New_York", "Asia/Kolkata") + DUE).days == 1


def test_mistakes_in_the_settings_are_named_and_change_nothing(root):
    extension = POLICY + DUE + "[extensions]\n"
    mistakes = {
        "percent_a_day = 10": "Did you mean 'percent_per_day'",
        "percent_per_day = 10%": "line 1",
        'percent_per_day = "10"': "number from 0 to 100",
        "percent_per_day = nan": "number from 0 to 100",
        "format = 2": "only format = 1",
        'time_zone = "America/New York"': "Did you mean 'America/New_York'",
        'time_zone = "America"': "not a known time zone",
        'due = "2030-02-28"': "must be a heading",
        DUE: "Set time_zone",
        "[due]\npercent_per_day = 10": "top of the file",
        POLICY + "[due]\n1_tensors = 2030-02-28": "Did you mean '01_tensors'",
        POLICY + '[due]\n01_tensors = "03/04/2030"': "must be written like",
        POLICY + '[due]\n01_tensors = "2030-02-28 23.59"': "must be written like",
        POLICY + '[due]\n01_tensors = "2030-02-28+01:00"': "must be written like",
        POLICY + '[due]\n01_tensors = "2030-02-28-17:00"': "must be written like",
        POLICY + '[due]\n01_tensors = "2030-02-28 17-00"': "must be written like",
        POLICY + '[due]\n01_tensors = "2030-02-28 17:30.5"': "must be written like",
        POLICY + '[due]\n01_tensors = "2030-11-03 01:30"': "clocks change",
        POLICY + "[handed_in]\n01_tensors.student01 = 2030-03-01": "must be written like",
        extension + "01_tensors.Student01 = 1": "Did you mean 'student01'",
        extension + "01_tensors.a.b = 1": "with the quotes",
        extension + "01_tensors.student01 = -1": "from 0 to",
        extension + "01_tensors.student01 = 2030-01-01": "ends before",
        extension + "02_autograd.student01 = 1": "no due date",
    }
    for settings, message in mistakes.items():
        with pytest.raises(CourseError, match=rf"^late\.toml: .*{message}"):
            apply(root, settings)
    assert stored(root) == (None, None, 0)


def test_the_templates_examples_work_as_notepad_saves_them(root):
    lines = (root / "late.toml").read_text(encoding="utf-8").splitlines()
    text = "\r\n".join(line.removeprefix("# ") if " = " in line else line for line in lines)
    (root / "late.toml").write_bytes(text.encode("utf-8-sig"))
    read = policy.read(root, [LESSON, "02_autograd"], ["student01", "student02", "student03"])
    assert read.due == {LESSON: datetime(2030, 2, 15, 4, 59, 59), "02_autograd": DUE_UTC}
    assert (read.percent_per_day, len(read.extensions), len(read.handed_in)) == (10, 2, 1)


@pytest.mark.slow
def test_plain_autograde_applies_the_policy(root):
    notebook, folder = solved(LESSON), root / "submitted" / "student02" / LESSON
    first_check = [cell.id for cell in notebook.cells].index("tensors-broadcast-shape-check")
    del notebook.cells[first_check + 1 :]
    write(notebook, folder / f"{LESSON}.ipynb")
    (folder / "timestamp.txt").write_text("2030-03-03 12:00:00.000000 UTC", encoding="utf-8")
    settings = POLICY + DUE + "[extensions]\n01_tensors.student02 = 1"
    (root / "late.toml").write_text(settings, encoding="utf-8")

    convert(Autograde, root, LESSON, student="student02", config=Folder(root).config)

    with book(root) as gradebook:
        work = gradebook.find_submission(LESSON, "student02")
        assert work.score > 0
        assert work.late_submission_penalty == pytest.approx(0.2 * work.score)
        assert (
            lateness.read(Folder(root), gradebook)["student02", LESSON].penalty
            == work.late_submission_penalty
        )
