import shutil
import zipfile
from pathlib import Path

import pytest

from course.errors import CourseError
from course.intake import files
from tests.course.helpers import contents
from tests.course.intake.helpers import (
    CANVAS,
    LESSON,
    MOODLE,
    WORKSHEET,
    beside,
    collect,
    enrol,
    notebook,
    record,
    run,
    saved,
    students,
    submitted,
    zipped,
)

pytestmark = pytest.mark.usefixtures("root")

A, B, C = notebook("a"), notebook("b"), notebook("c")
ONE = "önestudent_4101_900_02_autograd.ipynb"
TWINS = {
    "Student Twin_53_assignsubmission_file/02_autograd.ipynb": A,
    "Student Twin_54_assignsubmission_file/02_autograd.ipynb": B,
}


def test_a_canvas_download_is_matched_by_number_and_kept_byte_for_byte():
    enrol(CANVAS)
    late = "twinstudent_LATE_4104_903_my_12_34_work (1).IPYNB"
    said = collect(
        {
            ONE: b"\xef\xbb\xbf" + A[:20],
            "vantwostudent_4102_text.html": "See my email",
            "renamed_4103_902_02_autograd-1.ipynb": B,
            late: C,
            "twinstudent_4555_904_02_autograd.ipynb": A,
            f"__MACOSX/._{ONE}": "",
        }
    )
    assert submitted() == {"student01": b"\xef\xbb\xbf" + A[:20], "student03": B, "student04": C}
    assert record("student04").items() >= {"format": 1, "original_name": late, "late": True}.items()
    assert record("student03")["late"] is False
    assert not beside("student04", "timestamp.txt").exists()
    assert "student02 (vantwostudent_4102): there is no notebook" in said
    assert "twinstudent_4555: nobody on the roster fits" in said
    assert "MACOSX" not in said


def test_canvas_ids_are_learnt_when_the_roster_has_none():
    enrol("id,first,last\na,Student,van Two\nb,विद्या,थी\n4103,Student,Three\n4104,Student,Four\n")
    said = collect(
        {
            "vantwostudent_4101_1_x.ipynb": A,
            "थीविद्या_4102_2_x.ipynb": B,
            "threenickname_4103_3_x.ipynb": C,
            "somebodyelse_4104_4_x.ipynb": C,
        }
    )
    assert submitted() == {"a": A, "b": B, "4103": C}
    assert students("lms_user_id") == [("4103",), (None,), ("4101",), ("4102",)]
    assert "the number fits 4104, but the name does not" in said


def test_anonymous_work_keeps_its_late_mark_when_assigned():
    enrol(CANVAS)
    entries = {"LATE_anon_Ab3dE_900_x.ipynb": A, "anon_Zz9yX_901_x.ipynb": B}
    assert "anon_Zz9yX: nobody" in collect(entries, "--assign", "anon_Ab3dE=student01")
    assert (submitted(), record("student01")["late"]) == ({"student01": A}, True)


@pytest.mark.parametrize(
    "name",
    [
        "Student Öne_51_assignsubmission_file/Untitled.ipynb",
        "Student Öne_51_assignsubmission_file_/work/02_autograd (1).ipynb",
        "Student Öne_51_assignsubmission_file_02_autograd.ipynb",
        "Week 2\\ONE Student_51_assignsubmission_file\\02_autograd.ipynb.json",
        "class/007/notes_2026_10_05.ipynb",
        "007_02_autograd.ipynb",
        "Student01@example.edu.ipynb",
    ],
)
def test_moodle_and_hand_made_layouts(name):
    enrol(MOODLE)
    collect({name: A})
    assert submitted() == {"007": A}


def test_utf8_names_without_their_flag_are_read():
    enrol(MOODLE)
    path = zipped({"Student ##ne_51_assignsubmission_file/x.ipynb": A})
    path.write_bytes(path.read_bytes().replace(b"##ne", "Öne".encode()))
    run("collect", LESSON, path)
    assert submitted() == {"007": A}


def test_an_unpacked_download_and_a_students_own_zip(tmp_path):
    enrol(MOODLE)
    inner = zipped({"work/x.ipynb": A, "work/.ipynb_checkpoints/x.ipynb": B}).read_bytes()
    path = zipped({"Student Öne_51_assignsubmission_file/work.zip": inner})
    shutil.unpack_archive(path, tmp_path / "unpacked")
    run("collect", LESSON, tmp_path / "unpacked")
    assert submitted() == {"007": A}


def test_namesakes_are_listed_until_assigned_and_a_wrong_assignment_can_be_undone():
    enrol(MOODLE)
    assert "Student Twin_53: could be 009 or 010" in collect(TWINS)
    assert submitted() == {}
    collect(TWINS, "--assign", "Student Twin_53=009")
    assert submitted() == {"009": A}
    collect(TWINS, "--assign", "53=010")
    assert submitted() == {"010": A}
    collect(TWINS, "--assign", "54=009")
    assert "2 unchanged" in collect(TWINS)
    assert submitted() == {"010": A, "009": B}


def test_two_senders_with_one_students_name_are_both_listed():
    enrol("id,name\n53,Student Twin\n")
    assert "Student Twin_54 also fits 53" in collect(TWINS)
    assert submitted() == {}


@pytest.mark.parametrize("assignment", ["53=nobody", "99=009", "009"])
def test_a_mistyped_assignment_collects_nothing(assignment):
    enrol(MOODLE)
    with pytest.raises(CourseError, match="--assign"):
        collect({**TWINS, "007.ipynb": C}, "--assign", assignment)
    assert submitted() == {}


def test_moodles_worksheet_gives_students_times_and_late_marks():
    enrol(MOODLE)
    Path("late.toml").write_text('time_zone = "Europe/Berlin"', encoding="utf-8")
    collect(TWINS, "--worksheet", saved(WORKSHEET))
    collect(TWINS)
    assert submitted() == {"010": A, "009": B}
    assert (record("010")["late"], record("009")["late"]) == (True, False)
    assert beside("010", "timestamp.txt").read_bytes() == b"2026-10-06 12:31:00.000000 UTC"
    assert beside("009", "timestamp.txt").read_bytes() == b"2026-10-04 22:05:00.000000 UTC"

    collect(TWINS, "--worksheet", saved(WORKSHEET), "--time-zone", "Asia/Tokyo")
    assert beside("010", "timestamp.txt").read_bytes() == b"2026-10-06 05:31:00.000000 UTC"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("Tuesday, 6 October 2026,", "06/10/2026", "not a time"), ("t 5", "t 7", "not the grading")],
)
def test_a_doubtful_worksheet_is_refused(old, new, cause):
    enrol(MOODLE)
    with pytest.raises(CourseError, match=cause):
        collect(TWINS, "--worksheet", saved(WORKSHEET.replace(old, new)))
    assert submitted() == {}


@pytest.mark.parametrize(
    ("uploads", "expected"),
    [
        ({"99_02_autograd.ipynb": A, "100_02_autograd-1.ipynb": B}, B),
        ({"1_02_autograd.ipynb": A, "2_02_autograd-1.ipynb": b""}, b""),
        ({"1_mine.ipynb": A, "2_02_autograd.ipynb": notebook("x", "01_tensors")}, A),
        ({"1_mine.ipynb": A, "2_scratch.ipynb": b'{"cells": []}', "3_notes.pdf": B}, A),
    ],
)
def test_the_latest_notebook_of_the_lesson_is_taken(uploads, expected):
    enrol(CANVAS)
    said = collect({f"önestudent_4101_{name}": data for name, data in uploads.items()})
    assert submitted() == {"student01": expected}
    assert "Of 2 notebooks" in said


def test_two_notebooks_in_no_order_wait_for_the_instructor_whose_choice_lasts():
    enrol(MOODLE)
    folder = "Student Öne_51_assignsubmission_file"
    entries = {f"{folder}/draft.ipynb": A, f"{folder}/final.ipynb": B}
    assert "Choose with --assign" in collect(entries)
    assert submitted() == {}
    collect(entries, "--assign", f"{folder}/final.ipynb=007")
    assert "1 unchanged" in collect(entries)
    assert submitted() == {"007": B}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (ONE, "önestudent_LATE_4101_950_02_autograd-1.ipynb"),
        ("Student Öne_51_assignsubmission_file/x.ipynb",) * 2,
    ],
)
def test_a_resubmission_replaces_and_keeps_but_an_old_download_does_not(first, second):
    enrol(CANVAS)
    collect({first: A})
    assert "1 updated" in collect({second: B})
    assert Path("replaced/student01", LESSON, "1", f"{LESSON}.ipynb").read_bytes() == A
    assert "older than" in collect({first: A})
    assert submitted() == {"student01": B}


def test_collecting_again_keeps_a_repair_and_follows_the_late_mark():
    enrol(CANVAS)
    collect({ONE.replace("_4101", "_LATE_4101"): A[:-1]})
    beside("student01", f"{LESSON}.ipynb").write_bytes(A)
    collect({ONE: A[:-1]})
    assert (submitted(), record("student01")["late"]) == ({"student01": A}, False)


def test_emailed_notebooks_of_one_name_go_to_their_own_students(tmp_path):
    enrol(CANVAS)
    path = tmp_path / f"{LESSON}.ipynb"
    for student, data in (("student01", A), ("student02", B)):
        path.write_bytes(data)
        run("collect", LESSON, path, "--assign", f"{path.name}={student}")
    assert submitted() == {"student01": A, "student02": B}


def test_entries_that_point_outside_are_refused_and_the_rest_collected(tmp_path):
    enrol(CANVAS)
    link = zipfile.ZipInfo("student04.ipynb")
    link.external_attr = 0o120777 << 16
    outside = ["../student02.ipynb", f"{tmp_path}/student03.ipynb", "a\\..\\..\\x.ipynb", "C:x"]
    said = collect({ONE: A, link: "../gradebook.db", **dict.fromkeys(outside, B)})
    assert said.count("points outside the folder") == 4
    assert "student04.ipynb is a link" in said
    notebooks = [path.parts[-3] for path in contents(tmp_path) if path.suffix == ".ipynb"]
    assert sorted(notebooks) == ["source", "source", "student01"]


def test_a_huge_or_damaged_entry_costs_only_its_student():
    enrol(CANVAS)
    path = zipped(
        {"student03.ipynb": C, ONE: A, "student02.ipynb": bytes(files.NOTEBOOK_BYTES + 1)}
    )
    data = bytearray(path.read_bytes())
    data[50] ^= 0xFF
    path.write_bytes(data)
    said = run("collect", LESSON, path)
    assert "student02.ipynb is over the limit of 50 MB" in said
    assert "student03.ipynb cannot be read" in said
    assert submitted() == {"student01": A}


@pytest.mark.parametrize("limit", ["ZIP_ENTRIES", "ZIP_INDEX_BYTES", "ZIP_UNPACKED_BYTES"])
def test_a_zip_past_a_limit_is_refused_whole(limit, monkeypatch):
    enrol(MOODLE)
    monkeypatch.setattr(files, limit, 100)
    with pytest.raises(CourseError, match="limit"):
        collect({f"007/{number}.ipynb": A for number in range(101)})
    assert submitted() == {}


def test_a_cut_download_and_a_course_with_no_roster_are_refused():
    path = zipped({ONE: A})
    with pytest.raises(CourseError, match="course roster"):
        run("collect", LESSON, path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(CourseError, match="not downloaded in full"):
        run("collect", LESSON, path)
