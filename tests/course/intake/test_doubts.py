"""Where collecting cannot be sure whose work it is, or which file counts, the export says so."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from course import steps
from course.errors import CourseError
from course.intake import files
from tests.course.graded_class import gradebook, run
from tests.course.helpers import cell, contents, read, write
from tests.course.small_class import (
    LESSON,
    POW,
    ROSTER,
    WRITTEN,
    starter,
    work,
    worksheet,
    zipped,
)

ONE, TWO = "onestudent_4101_", "twostudent_4102_"
TWIN = "Student Twin_53_assignsubmission_file/work.ipynb"
NUMBERED = "id,first name,last name,email\n"


def huge():
    notebook = work(5)
    cell(notebook, POW).metadata.padding = " " * files.NOTEBOOK_BYTES
    return notebook


def warnings(small):
    return run("gradebook", "--format", "canvas").stderr


def with_worksheet(small, entries, *rows):
    return small.collect(entries, "--worksheet", small.saved("sheet.csv", worksheet(*rows)))


def test_a_namesake_who_is_not_on_the_roster_is_not_taken_for_the_one_who_is(small):
    small.enrol(ROSTER.replace('"Twin, Student",4104', '"Four, Student",4104'))
    small.collect({TWIN: work()})
    assert small.folder.students(LESSON) == ["student03"]
    said = with_worksheet(small, {TWIN: work()}, (53, "Student Twin", "other@example.edu"))
    assert "Student Twin_53: the worksheet gives it to other@example.edu" in said
    assert small.folder.students(LESSON) == []
    assert "Student Twin_53 was given to nobody" in run("gradebook").stderr
    assert "Work given to nobody: 1" in small.report()


def test_a_name_is_not_enough_where_the_worksheet_has_it_twice(small):
    small.enrol("id,name\nstudent03,Student Twin\n")
    twins = (53, "Student Twin", "a@example.edu"), (54, "Student Twin", "b@example.edu")
    with_worksheet(small, {TWIN: work()}, *twins)
    assert small.folder.students(LESSON) == []
    with_worksheet(small, {TWIN: work()}, twins[0])
    assert small.folder.students(LESSON) == ["student03"]


def test_a_participant_number_holds_for_one_assignment(small):
    write(read("solutions", "03_nn"), small.folder.source("03_nn"))
    small.enrol()
    with_worksheet(small, {TWIN: work()}, (53, "Student Twin", "student03@example.edu"))
    next_lesson = small.saved("next.zip", zipped({TWIN: read("lessons", "03_nn")}))
    assert "could be student03 or student04" in small.run("collect", "03_nn", next_lesson)
    sheet = small.saved("next.csv", worksheet((53, "Student Twin", "student04@example.edu")))
    small.run("collect", "03_nn", next_lesson, "--worksheet", sheet)
    small.collect({TWIN: work()})
    assert [small.folder.students(each) for each in (LESSON, "03_nn")] == [
        ["student03"],
        ["student04"],
    ]


def test_a_number_from_a_roster_does_not_overrule_another_name(small):
    small.enrol(worksheet((53, "Student One", "one@example.edu"), (54, "Student Twin", "t@x.edu")))
    small.collect({TWIN: work()})
    assert small.folder.students(LESSON) == ["t@x.edu"]


def test_a_worksheet_of_another_assignment_with_the_same_numbers_is_refused(small):
    small.enrol()
    rows = (53, "Student One", "student01@example.edu"), (54, "Student Twin", "a@example.edu")
    with pytest.raises(CourseError, match="not the grading worksheet"):
        with_worksheet(small, {TWIN: work()}, *rows)


def test_work_that_may_be_a_students_is_named_until_it_is_assigned_or_let_go(small):
    small.enrol()
    small.collect({TWIN: work(), "stray.ipynb": work(1), f"{ONE}1_a.ipynb": work(2)})
    small.grade()
    assert "Student Twin_53 may be theirs" in small.exported()["student04"]["note"]
    assert "stray.ipynb was given to nobody" in warnings(small)
    small.collect({TWIN: work()}, "--assign", "53=student03")
    small.run("accept", LESSON, "stray.ipynb")
    assert small.exported()["student04"]["note"] == ""
    assert "nobody" not in warnings(small)


@pytest.mark.parametrize(
    "entries",
    [
        {
            f"{ONE}1_{LESSON}.ipynb": starter,
            f"{ONE}2_work.zip": lambda: zipped({"a/b.ipynb": work()}),
        },
        {f"{ONE}1_work.ipynb": work, f"{ONE}2_{LESSON}.ipynb": starter},
        {f"student01/{LESSON} (1).ipynb": starter, f"student01/{LESSON}.ipynb": work},
    ],
)
def test_a_starter_never_counts_in_place_of_finished_work(small, entries):
    small.enrol()
    assert "Of 2 notebooks" in small.collect({name: make() for name, make in entries.items()})
    small.grade()
    assert small.standing("student01") == ("graded", 17)
    assert "Of 2 notebooks" in warnings(small)


def test_grading_chooses_among_a_folders_files_as_collecting_does(small):
    place = small.folder.submitted("student01", LESSON)
    place.mkdir(parents=True)
    small.saved("starter", starter()).rename(place / f"{LESSON}.ipynb")
    (place / "done.zip").write_bytes(zipped({"work.ipynb": work()}))
    (place / f"{LESSON}.ipynb - Colab.pdf").write_bytes(b"%PDF")
    small.grade()
    assert small.standing("student01") == ("graded", 17)
    small.saved("other", work(1)).rename(place / "other.ipynb")
    small.grade()
    assert small.standing("student01")[0] == "review"


def test_a_later_upload_with_fewer_answers_is_for_review(small):
    small.enrol()
    fewer = work()
    cell(fewer, POW).source = cell(starter(), POW).source
    small.collect({f"{ONE}1_a.ipynb": work(), f"{ONE}2_b.ipynb": fewer})
    small.grade()
    assert small.standing("student01") == ("review", 10)
    assert "a.ipynb" in small.exported()["student01"]["note"]


def test_a_starter_beside_a_zip_that_does_not_open_is_refused(small):
    small.enrol()
    small.collect({f"{ONE}1_a.ipynb": starter(), f"{ONE}2_b.zip": b"PK cut short"})
    assert small.standing("student01") == ("failed", None)
    assert "not a zip file" in small.exported()["student01"]["note"]


def test_a_starter_that_replaces_answers_is_named(small):
    small.enrol()
    small.collect({f"{ONE}1_a.ipynb": work()})
    small.collect({f"{ONE}2_a.ipynb": starter()})
    small.grade()
    assert "It has no answers, and replaced work that had some" in warnings(small)


def test_a_refusal_is_recorded_until_newer_work_comes_or_a_person_accepts_it(small):
    small.enrol()
    first = {f"{ONE}1_a.ipynb": work()}
    small.collect(first)
    small.grade()
    small.collect({f"{ONE}2_a.ipynb": huge(), f"{TWO}3_a.ipynb": huge()})
    small.collect(first)
    assert [small.standing(f"student0{n}") for n in (1, 2)] == [("review", 17), ("failed", None)]
    assert warnings(small).count("over the limit of 50 MB") == 2
    assert small.report().count("over the limit of 50 MB") == 2
    assert "could not be collected" in small.page("student02")

    assert "over the limit" in small.run("accept", LESSON, "student01")
    assert small.standing("student01") == ("graded", 17)
    small.collect({f"{ONE}4_notes.pdf": b"%PDF", f"{TWO}5_a.ipynb": work(1)})
    small.grade()
    assert [small.standing(f"student0{n}") for n in (1, 2)] == [("review", 17), ("graded", 11)]


def test_work_that_comes_back_with_no_time_is_named(small):
    small.enrol()
    name = "Student One_51_assignsubmission_file/work.ipynb"
    for earned in (1, 2, 1):
        small.collect({name: work(earned)})
    small.grade()
    assert "If they went back to it" in small.exported()["student01"]["note"]
    small.collect({name: work(1)}, "--assign", "51=student01")
    small.grade()
    assert small.standing("student01") == ("graded", 11)
    assert "went back" not in small.exported()["student01"]["note"]


def test_work_from_another_sender_in_no_known_order_is_named(small):
    small.enrol()
    small.collect({"student01.ipynb": work(1)})
    small.collect({f"{ONE}1_a.ipynb": work(2)})
    assert "nothing tells which came later" in small.exported()["student01"]["note"]


@pytest.mark.parametrize("senders", [[ONE], [ONE, TWO]])
def test_another_lessons_notebook_never_displaces_work(small, senders):
    small.enrol()
    right = {f"{ONE}1_a.ipynb": work()}
    small.collect(right)
    small.grade()
    before = contents(small.root / "submitted")
    said = small.collect({f"{each}9_a.ipynb": read("lessons", "03_nn") for each in senders})
    assert "03_nn" in said and contents(small.root / "submitted") == before
    assert small.standing("student01") == ("review" if senders == [ONE] else "graded", 17)
    assert "1 unchanged" in small.collect(right)
    assert [small.standing(f"student0{n}") for n in (1, 2)] == [("graded", 17), ("missing", None)]


def test_the_right_work_replaces_another_lessons_that_was_stored_before(small):
    small.enrol()
    small.collect({f"{ONE}9_a.ipynb": work(1)})
    stored = small.folder.submitted("student01", LESSON) / f"{LESSON}.ipynb"
    small.saved("other", read("lessons", "03_nn")).replace(stored)
    assert "1 updated" in small.collect({f"{ONE}1_a.ipynb": work()})


@pytest.mark.parametrize(
    ("name", "label"), [(TWIN, "53"), ("x_77_1_a.ipynb", "77"), ("emailed.ipynb", "emailed.ipynb")]
)
def test_work_that_is_assigned_again_leaves_the_first_student_with_its_marks(small, name, label):
    small.enrol()
    small.collect({name: work()}, "--assign", f"{label}=student03")
    small.grade()
    small.mark("student03", 8, comment="Well argued.")
    small.collect({name: work()}, "--assign", f"{label}=student04")
    with gradebook(small.root) as book:
        assert book.find_student("student03").submissions == []
    assert not list(small.root.glob("[af]*/student03/*"))
    assert small.exported()["student03"]["note"] == ""
    small.collect({name: work()})
    small.grade()
    assert [small.standing(f"student0{n}") for n in (3, 4)] == [("missing", None), ("graded", 25)]
    assert "Well argued." in small.page("student04")


def test_a_mark_waits_for_the_students_own_work_that_was_displaced_by_mistake(small):
    small.enrol()
    own = {f"{ONE}1_a.ipynb": work(1, "Mine.")}
    small.collect(own)
    small.grade()
    small.mark("student01", 8)
    small.collect({TWIN: work()}, "--assign", "53=student01")
    small.grade()
    small.collect({TWIN: work()}, "--assign", "53=student03")
    assert "What came before it is in replaced/" in small.exported()["student01"]["note"]
    small.collect(own)
    small.grade()
    assert [small.standing(f"student0{n}") for n in (1, 3)] == [("graded", 19), ("graded", 17)]


def test_assigning_one_students_canvas_work_to_another_changes_no_canvas_id(small):
    small.enrol()
    small.collect({f"{ONE}1_a.ipynb": work()}, "--assign", "4101=student02")
    small.grade()
    exported = run("gradebook", "--format", "canvas").stdout
    assert '"4101","","student01","A",""' in exported
    assert '"4102","","student02","A","17"' in exported
    write(read("solutions", "03_nn"), small.folder.source("03_nn"))
    next_lesson = zipped({f"{ONE}2_a.ipynb": read("lessons", "03_nn")})
    small.run("collect", "03_nn", small.saved("next.zip", next_lesson))
    assert small.folder.students("03_nn") == ["student01"]


@pytest.mark.parametrize(
    "rows",
    [
        "1,Student,C,c@example.edu\n2,Student,A,a@example.edu\n3,Student,B,b@example.edu",
        "1,Student,C,\n2,Student,A,\n3,Student,B,",
        "1,Student,C,c@example.edu",
        "2,Student,A,a@example.edu",
        "1,,,b@example.edu",
    ],
)
def test_an_id_that_has_work_never_passes_to_someone_else(small, rows):
    small.enrol(f"{NUMBERED}1,Student,A,a@example.edu\n2,Student,B,b@example.edu")
    small.collect({"1.ipynb": work()})
    before = contents(small.root)
    with pytest.raises(CourseError, match=r"each student must keep theirs.*Nothing was imported"):
        small.enrol(NUMBERED + rows)
    assert contents(small.root) == before


def test_a_student_with_work_may_change_their_name_or_their_address(small):
    small.enrol(f"{NUMBERED}1,Student,A,a@example.edu")
    small.collect({"1.ipynb": work()})
    assert "Renamed: 1 was Student A" in small.enrol(f"{NUMBERED}1,Student,Z,a@example.edu")
    assert "1 updated" in small.enrol(f"{NUMBERED}1,Student,Z,z@example.edu")


def test_a_second_collect_waits_for_the_first(small, monkeypatch):
    small.enrol()
    download = small.saved("download.zip", zipped({f"{ONE}1_a.ipynb": work()}))
    told_to_wait = threading.Event()
    monkeypatch.setattr("course.classroom.folder.err.print", lambda text: told_to_wait.set())
    with ThreadPoolExecutor() as threads:
        with small.folder.locked():
            runs = [threads.submit(steps.collect, small.folder, LESSON, download) for _ in "ab"]
            assert told_to_wait.wait(60) and small.folder.students(LESSON) == []
        assert sorted(key for each in runs for key in each.result().collected) == [
            "new",
            "unchanged",
        ]


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
def test_a_folder_of_the_exchange_that_a_classmate_owns_is_for_review(small, monkeypatch):
    small.enrol()
    for login in ("student01", "student02"):
        place = (
            small.root / f"exchange/autograd/inbound/{login}+{LESSON}+2030-07-01 05:00:00 CEST+a"
        )
        place.mkdir(parents=True)
        small.saved("work", work()).rename(place / f"{LESSON}.ipynb")
    owners = {"student01": "student03", "student02": "the-hub"}
    monkeypatch.setattr("course.intake.exchange._owner", lambda path: owners[path.name[:9]])
    settings = f'time_zone = "UTC"\npercent_per_day = 10\n[due]\n{LESSON} = "2030-07-01 04:00"'
    (small.root / "late.toml").write_text(settings, encoding="utf-8")
    small.run("collect", LESSON)
    small.grade()
    small.mark("student02", 3, WRITTEN)
    assert [small.standing(f"student0{n}") for n in (1, 2)] == [("review", 17), ("graded", 20)]
