import io
from pathlib import Path

import openpyxl
import pytest

from course.classroom import ledger, notes, receipt
from course.classroom.folder import Folder
from course.intake import layouts
from course.intake.names import in_ascii
from tests.course.intake.helpers import (
    CANVAS,
    LESSON,
    beside,
    collect,
    enrol,
    notebook,
    record,
    run,
    saved,
    students,
    submitted,
)

A, B, C = notebook("a"), notebook("b"), notebook("c")
CLASS = """\
Username,First name,Last name,Student number
student01,Student,Müller,007
two,Student,Two,008
s_two,Student,van Two,
s.three,Stüdént,Łast,
twin1,Student,Twin,
twin2,Student,Twin,
"""
ATTEMPT = "_attempt_2030-10-05-14-31-00"
TWO = "12346-67890 - Student Two - "
MUELLER = "Mueller_Student_student01_48213"


@pytest.fixture(autouse=True)
def _in_berlin(root):
    Path("late.toml").write_text('time_zone = "Europe/Berlin"', encoding="utf-8")


def time_of(student):
    return receipt.timestamp(Path("submitted", student, LESSON)).removesuffix(":00.000000 UTC")


def came(student):
    return receipt.read(Path("submitted", student, LESSON))


def blackboard_receipt(who, zone="CEST"):
    return (
        f"Name: {who}\r\nAssignment: HW2\r\nDate Submitted: Saturday, 5 October 2030 14:31:00 "
        f"o'clock {zone}\r\n\r\nComments:\r\nName: Student Twin (twin1)\r\n"
    )


def workbook(*rows, header=("Nachname", "Vorname", "Benutzername", "Datum der letzten Abgabe")):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in (header, *rows):
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "student"),
    [
        (f"HW2_student01{ATTEMPT}_x.ipynb", "student01"),
        (f"gradebook/02_autograd_STUDENT01{ATTEMPT}_my_1_2_work.ipynb", "student01"),
        (f"Lab_2_3_s.three{ATTEMPT}_HW2_two{ATTEMPT}_x.ipynb", "s.three"),
        (f"{TWO}Oct 5, 2030 1131 AM/x.ipynb", "two"),
        (f"Lab 2/{TWO}Oct 5, 2030 1131 AM - Two - Oct 4, 2030 draft.ipynb", "two"),
        ("1-2 - Müller, Student - Oct 5, 2030 1131 AM/work/lab_2_3_x.ipynb", "student01"),
        ("1-2 - twin2 - Student Twin- Oct 5, 2030 1131 AM - x.ipynb", "twin2"),
        (f"Lab 2/Abgaben/{MUELLER}/x.ipynb", "student01"),
        (f"Deep_Learning_Lab_2/Submissions/{MUELLER}/lab_2_3_x.ipynb", "student01"),
        (f"{MUELLER}/x.ipynb", "student01"),
        ("Lab 2/Abgaben/Renamed_Student_twin1_5/x.ipynb", "twin1"),
        ("Lab 2/Abgaben/van_Two_Student_s_two_5/x.ipynb", "s_two"),
        ("Lab 2/Abgaben/__ast_Stuedent_s.three_5/x.ipynb", "s.three"),
        ("Lab 2/Abgaben/_________s.three_5/x.ipynb", "s.three"),
        ("Deep_Learning_Lab_2/student01.ipynb", "student01"),
    ],
)
def test_each_layout_finds_its_student(name, student):
    enrol(CLASS)
    collect({name: A})
    assert submitted() == {student: A}
    assert "1 unchanged" in collect({name: A})


@pytest.mark.parametrize(
    ("name", "doubt"),
    [
        (f"HW2_s_two{ATTEMPT}_x.ipynb", "could be s_two or two"),
        (f"HW2_Group 1{ATTEMPT}_x.ipynb", "nobody on the roster fits"),
        ("1-2 - Student Twin - Oct 5, 2030 1131 AM/x.ipynb", "could be twin1 or twin2"),
        ("1-2 - Group 1 - Student Two - Oct 5, 2030 1131 AM/x.ipynb", "nobody on the roster fits"),
        ("Lab/Abgaben/Other_Student_x_two_5/x.ipynb", "fits two, but not both"),
        ("Lab/Abgaben/Two_Student_another_5/x.ipynb", "fits two, but not both"),
        ("Lab/Abgaben/Two_Student_twin1_5/x.ipynb", "fits twin1 and two, but not both"),
    ],
)
def test_a_sender_in_doubt_is_listed_and_given_to_nobody(name, doubt):
    enrol(CLASS)
    assert doubt in collect({name: A})
    assert submitted() == {}


def test_a_file_named_like_another_systems_stays_its_senders():
    enrol(CANVAS)
    collect({f"önestudent_4101_9_student03{ATTEMPT}_x.ipynb": A, "vantwostudent_4102_8_x.ipynb": B})
    assert submitted() == {"student01": A, "student02": B}


def test_classmates_files_or_a_receipt_say_where_a_username_begins():
    enrol(CLASS)
    said = collect({f"HW_2_s_two{ATTEMPT}_x.ipynb": A, f"HW_2_x_twin1{ATTEMPT}_x.ipynb": B})
    assert submitted() == {"s_two": A}
    assert "HW_2_x_twin1: nobody" in said
    head = f"HW_s_two{ATTEMPT}"
    said = collect({f"{head}_x.ipynb": C, f"{head}.txt": blackboard_receipt("Student Two (two)")})
    assert submitted() == {"s_two": A, "two": C}
    assert ".txt" not in said and "receipts" not in said


def test_a_roster_with_no_logins_is_matched_by_name():
    enrol("id,name\n1,Student Müller\n2,Student Two\n")
    head = f"HW2_two{ATTEMPT}"
    collect({f"{head}_x.ipynb": B, f"{head}.txt": blackboard_receipt("Student Two (two)")})
    collect({f"Lab/Abgaben/{MUELLER}/x.ipynb": A})
    assert submitted() == {"1": A, "2": B}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"HW2_two{ATTEMPT}_", "HW2_two_attempt_2030-10-10-09-00-00_"),
        (f"{TWO}Oct 5, 2030 231 PM/", f"{TWO}Oct 10, 2030 900 AM/"),
        (f"{TWO}5 October, 2030 1431 - ", f"{TWO}10 October, 2030 0900 - "),
    ],
)
def test_the_last_attempt_with_work_counts_and_has_its_own_time(first, second):
    enrol(CLASS)
    said = collect({f"{first}x (2).ipynb": A, f"{second}report.pdf": "text"})
    assert (submitted(), time_of("two")) == ({"two": A}, "2030-10-05 12:31")
    assert "so an earlier one counts" in said

    both = {f"{second}x.ipynb": B, f"{first}x (2).ipynb": A}
    collect(both)
    assert (submitted(), time_of("two")) == ({"two": B}, "2030-10-10 07:00")
    assert "older than" in collect({f"{first}x (2).ipynb": A})
    assert "time zone JST" in collect(both, "--time-zone", "Asia/Tokyo")
    assert (submitted(), time_of("two")) == ({"two": B}, "2030-10-10 00:00")

    collect(both, "--assign", f"{first}x (2).ipynb=two")
    collect(both)
    assert (submitted(), time_of("two")) == ({"two": A}, "2030-10-05 12:31")


def test_an_attempt_with_only_a_receipt_is_refused_and_its_zone_is_questioned():
    enrol(CLASS)
    said = collect({f"HW2_two{ATTEMPT}.txt": blackboard_receipt("Student Two (two)", "EDT")})
    assert "two (HW2_two): there is no notebook" in said
    assert "The receipts' times are in EDT" in said


@pytest.mark.parametrize(
    ("clock", "time"),
    [
        ("Oct 5, 2030 1131 PM", "23:31"),
        ("Oct 5, 2030 1205 AM", "00:05"),
        ("Oct 5, 2030 1205 PM", "12:05"),
        ("October 5, 2030 905\u202fp.m.", "21:05"),
        ("Oct 5, 2030 9_05 AM", "09:05"),
        ("05 October 2030 2030", "20:30"),
        ("5 Oct, 2030 031", "00:31"),
        ("2030-10-05 1431", "14:31"),
        ("05-10-2030 1431", None),
        ("5 oktober 2030 1431", None),
        ("Oct 5, 2030 1431 AM", None),
        ("Oct 5, 2030 2575", None),
    ],
)
def test_a_time_is_read_or_said_to_be_unknown(clock, time):
    enrol(CLASS)
    said = collect({f"{TWO}{clock}/x.ipynb": A, "index.html": "<html>"}, "--time-zone", "UTC")
    assert submitted() == {"two": A}
    assert time_of("two") == (f"2030-10-05 {time}" if time else "")
    assert ("is not one certain time" in said) == (time is None)
    assert "index.html" not in said


def test_attempts_in_no_known_order_wait_for_the_instructor():
    enrol(CLASS)
    said = collect({f"{TWO}05-10-2030 1431/x.ipynb": A, f"{TWO}10-05-2030 1431/x.ipynb": B})
    assert "Choose with --assign" in said
    assert submitted() == {}


def test_the_hour_that_comes_twice_is_for_review():
    enrol(CLASS)
    collect({f"{TWO}Oct 27, 2030 230 AM/x.ipynb": A})
    assert came("two").notes == [notes.ClocksChanged("2030-10-27 02:30")]


def test_a_namesake_is_assigned_once_a_term_but_a_partners_upload_only_for_its_lesson():
    enrol(CLASS)
    twin, two = (f"{who} - Oct 5, 2030 1131 AM/x.ipynb" for who in ("7-1 - Student Twin", TWO[:-3]))
    collect({twin: A, two: B}, "--assign", "Student Twin_7=twin2", "--assign", "12346=s_two")
    assert submitted() == {"twin2": A, "s_two": B}
    later = Path("../later")
    for name in (twin.replace("7-1", "7-2"), two):
        (later / name).parent.mkdir(parents=True)
        (later / name).write_bytes(notebook("d", "03_nn"))
    run("collect", "03_nn", later)
    assert {path.parent.name for path in Path("submitted").glob("*/03_nn")} == {"twin2", "two"}


def test_work_left_over_is_collected_once_its_student_is_enrolled(root):
    enrol(CLASS)
    download = {f"HW_2_new_one{ATTEMPT}_x.ipynb": A}
    collect(download)
    assert len(ledger.load(Folder(root), LESSON).unmatched) == 1
    enrol("username\nnew_one\n")
    collect(download)
    assert (submitted(), ledger.load(Folder(root), LESSON).unmatched) == ({"new_one": A}, {})


@pytest.mark.parametrize(
    ("parent", "late", "header"),
    [
        ("Abgaben", "Verspaetete Abgabe", "Nachname,Vorname,Benutzername,Datum der letzten Abgabe"),
        ("Submissions", "Late Submission", "Last Name,First Name,Login,Last Submission"),
    ],
)
def test_ilias_gives_times_in_its_workbook_and_late_marks_in_names(parent, late, header):
    enrol(CLASS)
    rows = [
        ("Müller", "Student", "student01", "2030-10-05 14:31:00"),
        ("New_Name", "Student", "s_two", "2030-10-07 10:00:00"),
        ("Twin", "Student", "twin1", "2030-10-08 10:00:00"),
    ]
    said = collect(
        {
            "Lab 2/Lab 2.xlsx": workbook(*rows, header=header.split(",")),
            f"Lab 2/{parent}/{MUELLER}/x.ipynb": A,
            f"Lab 2/{parent}/New_Name_Student_s_two_6/x.ipynb": A,
            f"Lab 2/{parent}/New_Name_Student_s_two_6/{late} - x (2).ipynb": B,
            f"Lab 2/{parent}/Twin_Student_twin1_7/x.ipynb": C,
            f"Lab 2/{parent}/Twin_Student_twin1_7/{late} - report.pdf": "text",
            f"Lab 2/{parent}/Twin_Student_twin2_8/x.ipynb": A,
        }
    )
    assert submitted() == {"student01": A, "s_two": B, "twin1": C, "twin2": A}
    assert {each: (time_of(each), record(each)["late"]) for each in submitted()} == {
        "student01": ("2030-10-05 12:31", False),
        "s_two": ("2030-10-07 08:00", True),
        "twin1": ("", False),
        "twin2": ("", False),
    }
    assert "hand-in time for Twin_Student_twin2_8." in said
    assert "Not matched" not in said


def test_a_damaged_workbook_costs_only_the_times():
    enrol(CLASS)
    said = collect({"Lab/Lab.xlsx": workbook()[:-40], f"Lab/Abgaben/{MUELLER}/x.ipynb": A})
    assert submitted() == {"student01": A}
    assert "Lab/Lab.xlsx cannot be read" in said
    assert not beside("student01", "timestamp.txt").exists()


def test_a_teams_work_goes_to_the_member_who_uploaded_it_and_says_so():
    enrol(CLASS)
    team = "Lab/Abgaben/Team 12"
    said = collect({f"{team}/{MUELLER}/x.ipynb": A, f"{team}/Two_Student_two_5/": ""})
    assert submitted() == {"student01": A}
    assert "student01: They handed it in for Team 12." in said


def test_names_are_made_ascii_as_ilias_does_it():
    assert in_ascii("Größe Éø-Ł/学") == "Groesse Eo-______"


@pytest.mark.parametrize(
    ("name", "way"),
    [
        (f"{TWO}Oct 5, 2030 231 PM/a/x.ipynb", ("Brightspace", f"{TWO}Oct 5, 2030 231 PM")),
        (f"Lab/{TWO}Oct 5, 2030 231 PM - x.ipynb", ("Brightspace", f"{TWO}Oct 5, 2030 231 PM")),
        ("L/Abgaben/Team 1/Two_S_two_5/x.ipynb", ("ILIAS", "multi_feedback/Two_S_two_5")),
        (f"HW2_two{ATTEMPT}_x.ipynb", None),
    ],
)
def test_feedback_goes_where_the_lms_looks_for_it(name, way):
    enrol(CLASS)
    collect({name: A})
    found = layouts.way_back(came("two"))
    assert (found and (found[0].title, found[1])) == way


BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Last Access","Availability","H [Total Pts: 9] |7"
"Müller","Student","student01","007","2030-10-05 14:31:00","Yes",""
"Two","Student","s_two","","","Yes","Needs Grading"
"Staff_PreviewUser","Some","staff_previewuser","","","Yes",""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,HW2 Points Grade <Numeric>,End-of-Line Indicator
#007,#student01,Müller,Student,,#
#,#s_two,Two,Student,8,#
"""
ILIAS = """\
Rolle/Status;Vorname;Nachname;Benutzername;Matrikelnummer
Kursmitglied;Student;Müller;student01;007
Kursadministrator;Some;Staff;staff;
Kursmitglied;Student;Two;s_two;
"""
ILIAS_IN_ENGLISH = """\
Role/Status,First Name,Last Name,Login,Matriculation Number
Member,Student,Müller,student01,007
Member,Student,Two,s_two,
Tutor,Some,Staff,staff,
"""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (BLACKBOARD, "utf-8-sig"),
        (BLACKBOARD.replace(",", "\t"), "utf-16"),
        (BLACKBOARD.replace("Last Access", "A").replace("Availability", "B"), "utf-8"),
        (BRIGHTSPACE, "utf-8"),
        (ILIAS, "utf-8"),
        (ILIAS_IN_ENGLISH, "utf-8"),
    ],
)
def test_each_systems_export_gives_the_same_class(text, encoding):
    run("roster", saved(text, encoding))
    assert students("id, last_name") == [("s_two", "Two"), ("student01", "Müller")]
    collect({"007.ipynb": A})
    assert submitted() == {"student01": A}


def test_an_id_that_was_stored_with_its_hash_mark_stays_that_students(root):
    with Folder(root).gradebook() as gradebook:
        gradebook.add_student("#student01", first_name="Student", last_name="Müller")
    enrol(BRIGHTSPACE)
    assert students("id") == [("#student01",), ("s_two",)]
