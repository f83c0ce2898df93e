import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from typer.testing import CliRunner

from course.cli import app

LESSON = "02_autograd"

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,02_autograd (881)
,,,,,Manual Posting
    Points Possible,,,,,100.00
"Öne, Student",4101,007,student01,Lab A,88.50
"van Two, Student",4102,,student02,Lab B,
"Twin, Student",4103,009,student03,Lab B,
"Twin, Student",4104,010,student04,Lab B,
"Student, Test",4999,,0a1b2c3d4e5f60718293a4b5c6d7e8f901234567,Lab A,
"""
MOODLE = """\
"First name","Last name","ID number",Institution,"Email address","Assignment: 02 (Real)"
Student,Öne,007,,student01@example.edu,-
Student,"van Two",,,student02@example.edu,55.50
Student,Twin,009,,student03@example.edu,-
Student,Twin,010,,student04@example.edu,-
"""
WORKSHEET = """\
Identifier,"Full name","Email address",Status,Grade,"Last modified (submission)"
"Participant 51","Student Öne",student01@example.edu,"No submission",,-
"Participant 53","Student Twin",student04@example.edu,"Submitted for grading - 1 day late",,\
"Tuesday, 6 October 2026, 2:31 PM"
"Participant 54","Student Twin",student03@example.edu,"Submitted for grading",,\
"Monday, 5 October 2026, 12:05 AM"
"""


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def saved(text, encoding="utf-8"):
    path = Path("../list.csv")
    path.write_bytes(text.encode(encoding))
    return path


def enrol(text, *options):
    return run("roster", saved(text), *options)


def students(columns="id, first_name, last_name, email"):
    with closing(sqlite3.connect("gradebook.db")) as database:
        return database.execute(f"select {columns} from student order by id").fetchall()


def notebook(mark, lesson=LESSON):
    source = f'graders.start("{lesson}")\n# {mark}'
    return json.dumps({"cells": [{"cell_type": "code", "source": source}]}).encode()


def zipped(entries, name="download.zip"):
    path = Path("..", name)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry, data in entries.items():
            archive.writestr(entry, data)
    return path


def collect(entries, *options):
    return run("collect", LESSON, zipped(entries), *options)


def submitted():
    paths = Path("submitted").glob(f"*/{LESSON}/{LESSON}.ipynb")
    return {path.parts[1]: path.read_bytes() for path in paths}


def beside(student, name):
    return Path("submitted", student, LESSON, name)


def record(student):
    return json.loads(beside(student, "course_submission.json").read_bytes())
