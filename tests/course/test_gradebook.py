import csv
import io
import os
import shutil
from dataclasses import replace

import pytest

from course.classroom import notes
from course.classroom.folder import Folder
from course.errors import CourseError
from course.intake import register
from course.marks import export, records
from course.marks.records import Record
from tests.course.helpers import course

LESSON = "02_autograd"
STUDENTS = [
    {"id": "007", "last_name": 'Ünal, "Jr"', "first_name": "学生", "canvas_id": "41"}
    | {"login": "007", "number": "S1", "section": "A", "email": "student01@example.org"},
    {"id": "student02", "last_name": "=1+1", "first_name": "@x", "number": "S2"},
    {"id": "student03", "number": "S3"},
    {"id": "student04", "number": "S4"},
]


@pytest.fixture
def root(tmp_path, new_course):
    root = shutil.copytree(new_course, tmp_path / "class")
    with register.opened(Folder(root)) as students:
        students.update(STUDENTS)
    return root


@pytest.fixture
def graded(root, monkeypatch):
    """The real records of the class, with lesson 2 given one of each status."""
    late = notes.Late(1, 9.5, 10), notes.Unmarked(), notes.NoTime()
    outcomes = {
        "007": (85.5, late),
        "student02": (0, (notes.Tampering("A check was changed."),)),
        "student03": (None, (notes.Unreadable("It is damaged."),)),
    }

    def changed(record: Record):
        if record.lesson != LESSON or record.student_id not in outcomes:
            return record
        score, noted = outcomes[record.student_id]
        return replace(record, handed_in=True, score=score, notes=noted)

    found = [changed(record) for record in records.read(Folder(root))]
    monkeypatch.setattr(export, "read", lambda folder: found)
    return root


def rows(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def test_the_command_prints_utf_8_with_a_row_for_every_student_and_lesson(root):
    folder = root / "submitted" / "007" / LESSON
    folder.mkdir(parents=True)
    (folder / f"{LESSON}.ipynb").write_bytes(b"")
    done = course("gradebook", cwd=root / "source", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    header, *body = rows(done.stdout)
    assert " ".join(header) == "student_id last_name first_name lesson status score max_score note"
    assert len(body) == 4 * 5
    assert body[0] == ["007", 'Ünal, "Jr"', "学生", "01_tensors", "missing", "", "100", ""]
    assert body[1][3:6] == [LESSON, "failed", ""]
    assert body[5][:3] == ["student02", "'=1+1", "'@x"]
    assert done.stderr == ""


def test_canvas_gets_its_own_ids_and_only_lessons_with_scores(graded):
    assert rows(export.export(Folder(graded), "canvas").text) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", LESSON],
        ["    Points Possible", "", "", "", "", "100"],
        ['Ünal, "Jr", 学生', "41", "S1", "007", "A", "85.5"],
        ["'=1+1, @x", "", "S2", "", "", "0"],
        ["student03", "", "S3", "", "", ""],
        ["student04", "", "S4", "", "", ""],
    ]


def test_moodle_gets_no_identifier_column_with_a_gap(graded):
    result = export.export(Folder(graded), "moodle")
    assert rows(result.text)[:4] == [
        ["First name", "Last name", "Username", "ID number", LESSON],
        ["学生", 'Ünal, "Jr"', "007", "S1", "85.5"],
        ["'@x", "'=1+1", "student02", "S2", "0"],
        ["", "", "student03", "S3", ""],
    ]
    assert "'Email address' is left out" in result.warnings[-1]


def test_what_an_lms_cannot_show_is_a_warning(graded):
    assert export.export(Folder(graded), "canvas").warnings == [
        f"{LESSON} (007): A written answer is not marked yet.",
        f"{LESSON} (007): {notes.NoTime()}",
        f"{LESSON} (student03): Failed, so it has no score. It is damaged.",
        f"{LESSON} (student02): For review, but exported with its score. A check was changed.",
        f"{LESSON} (student04): Missing, so left empty.",
    ]


def test_an_lms_file_with_no_scores_is_refused(root):
    with pytest.raises(CourseError, match="course grade"):
        export.export(Folder(root), "canvas")


def test_no_text_becomes_a_formula_or_another_cell():
    formulas = ["=1", "+1", "-1", "@a", "\t=1", "\r=1", "  =1", "\n=1", "\uff1d1"]
    plain = ["a;=1", 'a",=1', "a\r\n=1", "a-b"]
    assert rows(export.as_csv([[*formulas, *plain]])) == [[*(f"'{f}" for f in formulas), *plain]]
    assert rows(export.as_csv([["a;=1"]]), delimiter=";") == [["a;=1"]]
