import openpyxl
import pytest

from course.classroom.folder import Folder
from course.errors import CourseError
from course.intake import register, tables
from tests.course.helpers import contents
from tests.course.intake.helpers import CANVAS, MOODLE, WORKSHEET, enrol, run, saved, students

pytestmark = pytest.mark.usefixtures("root")

HEADER = "id,first_name,last_name,email\n"
ROWS = "007,Student,Müller,one@example.edu\ns02,Student,de la Peña,two@example.edu\n"
CLEAN = HEADER + ROWS
EXPECTED = [
    ("007", "Student", "Müller", "one@example.edu"),
    ("s02", "Student", "de la Peña", "two@example.edu"),
]

SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded": CLEAN.replace(",", " ,\u00a0"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "other headings": "Student ID,Given Name,SURNAME,E-mail\n" + ROWS,
    "german": "Matrikelnummer,Vorname,Name,E-Mail-Adresse\n" + ROWS,
    "spanish": "Número de ID,Nombre,Apellido(s),Dirección de correo\n" + ROWS,
    "chinese": "学号,名,姓,邮箱\n" + ROWS,
    "title rows": "Autograd; autumn, 2026\nID\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "footers": CLEAN + "Total,2,,\nExported on 2026-10-05\n",
    "two lists joined": CLEAN + CLEAN.replace("s02", "S02 "),
    "kept as text": CLEAN.replace("007", '="007"').replace("Müller", "Mu\u0308ller\0"),
    "one name column": 'Name,ID,Email\n"Müller, Student",007,one@example.edu\n'
    '"de la Peña, Student",s02,two@example.edu',
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_list_as_people_save_it_gives_the_same_students(form):
    enrol(SAVED_AS[form])
    assert students() == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("utf-16", "学生"), ("utf-8", "طالب"), ("cp1252", "Müller"), ("cp1251", "Студентова")],
)
def test_names_in_any_script_survive(encoding, name):
    said = run("roster", saved(f"id,last name\n007,{name}\n", encoding))
    assert students("last_name") == [(name,)]
    assert ("is not Unicode" in said) == encoding.startswith("cp")


def test_options_name_the_encoding_and_the_columns():
    path = saved("Kód,Příjmení\n007,Študent\n", "cp852")
    run("roster", path, "--encoding=cp852", "--column=id=Kód", "--column=last_name=Příjmení")
    assert students("id, last_name") == [("007", "Študent")]


def test_canvas_gives_logins_as_ids_and_keeps_what_it_needs_back(root):
    enrol(CANVAS)
    assert students("id, last_name, lms_user_id") == [
        ("student01", "Öne", "4101"),
        ("student02", "van Two", "4102"),
        ("student03", "Twin", "4103"),
        ("student04", "Twin", "4104"),
    ]
    known = {"login": "student01", "number": "007", "section": "Lab A"}
    assert register.details(Folder(root))["student01"] == known


def test_moodles_exports_are_one_class_whatever_ids_they_carry():
    enrol(MOODLE)
    before = students()
    assert [row[0] for row in before] == ["007", "009", "010", "student02@example.edu"]
    assert "0 added, 0 updated, 3 unchanged" in enrol(WORKSHEET)
    assert students() == before
    assert students("lms_user_id") == [(None,)] * 4


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes for the teaching team"])
    sheet = book.create_sheet("Class")
    for row in (["Autograd"], [], ["ID", "Surname"], [7, "One"], [20261234.0, "Two"], ["08", 3]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(path := tmp_path / "class.xlsx")
    run("roster", path)
    assert students("id, last_name") == [("007", "One"), ("08", "3"), ("20261234", "Two")]

    book.copy_worksheet(sheet).title = "Dropped"
    book.save(path)
    with pytest.raises(CourseError, match="'Class', 'Dropped'"):
        run("roster", path)
    assert "3 unchanged" in run("roster", path, "--sheet", "Class")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("../x,Student,Three,", "has '/' in it"),
        ("..,Student,Three,", "full stop"),
        ("s*,Student,Three,", r"has '\*' in it"),
        ("NUL,Student,Three,", "Windows"),
        (",Student,Three,three@example.edu", "no id"),
        ("S02,Student,Three,", "also the id of row 4"),
        ("2.02612E+11,Student,Three,", "rounded"),
        ("s03,Student,Three, Jr,three@example.edu", "more cells"),
        ('s03,"Student,Three,\ns04,Student,Four,', "never closed"),
        ("s03,Student,three@example.edu,Three", "not an email"),
        ("End of report", "does not look like a student"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_imported(row, cause):
    with pytest.raises(CourseError, match=f"row 5: .*{cause}"):
        enrol("Title\n" + CLEAN + row)
    assert students() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), (HEADER, "no students"), (ROWS, "no header"), ("PK\x03\x04", "damaged")],
)
def test_a_file_that_is_no_class_list_is_refused(text, cause):
    with pytest.raises(CourseError, match=cause):
        enrol(text)


def test_a_list_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "ROSTER_ROWS", 2)
    with pytest.raises(CourseError, match="over 2 rows"):
        enrol(CLEAN)


def test_importing_again_updates_and_never_deletes():
    enrol(CLEAN + "s03,Student,Three,\n")
    said = enrol(HEADER + "7,Student,Müller,\nS02,,Renamed,\ns04,Student,Four,\n")
    assert "1 added, 1 updated, 1 unchanged" in said
    assert "kept: s03" in said
    assert students() == [
        EXPECTED[0],
        ("s02", "Student", "Renamed", "two@example.edu"),
        ("s03", "Student", "Three", None),
        ("s04", "Student", "Four", None),
    ]


def test_a_new_student_never_takes_over_another():
    enrol(CLEAN)
    enrol(HEADER + "7,Student,Seven,\ns09,Student,Nine,two@example.edu\n")
    assert set(students()) > set(EXPECTED)
    assert len(students()) == 4


def test_a_row_that_fits_two_students_changes_nothing(root):
    enrol("id,username\na,login-a\nb,login-b\n")
    before = students(), contents(root)[root / "course_roster.json"]
    with pytest.raises(CourseError, match="could be 'a' or 'b'"):
        enrol("id,username,id number\nnew,,\nc,login-a,b\n")
    assert (students(), contents(root)[root / "course_roster.json"]) == before
