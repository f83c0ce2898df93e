"""A small class that `course grade` has graded, for the tests of what comes after grading."""

import logging
import shutil
import zipfile
from functools import partial
from unittest import mock

import nbformat
from nbgrader.api import Gradebook
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeFactory
from typer.testing import CliRunner

from course import steps
from course.classroom.folder import Folder
from course.cli import app
from course.sample_class import LESSON, Slip, Student, answer
from tests.course.helpers import cell, course, made_once, read, write

WRITTEN = "autograd-written"
ESSAY = 'It runs $2^{30}$ rules. <img src="plot.png"> <script>document.title = "x"</script>'
SIGN = Slip("autograd-mul", "-grad * (a / b)", "grad * (a / b)")
MOODLE_FOLDER = "Zoë <b>Three_303_assignsubmission_file"


def notebook(*slips):
    work, solution = read("lessons", LESSON), read("solutions", LESSON)
    for each in work.cells:
        if each.source.startswith("%%piece"):
            each.source = answer(Student("", slips), each.id, cell(solution, each.id).source)
    cell(work, WRITTEN).source = ESSAY
    return work


def run(*arguments):
    """A command, in this process and its current folder."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def page_of(root, student, lesson=LESSON):
    return root / "feedback" / student / lesson / f"{lesson}.html"


def gradebook(root):
    return Gradebook(f"sqlite:///{root / 'gradebook.db'}")


def exchange_step(name, root, student="teacher"):
    """What `nbgrader submit` or the like does, in the student's own folder."""
    home = root / "homes" / student
    config = Folder(root).config
    config.Exchange.assignment_dir, config.Exchange.cache = str(home), str(home / "cache")
    directory = CourseDirectory(assignment_id=LESSON, config=config)
    step = getattr(ExchangeFactory(config=config), name)
    log = logging.Logger("nbgrader", logging.ERROR)
    with mock.patch("nbgrader.exchange.default.submit.get_username", return_value=student):
        step(coursedir=directory, authenticator=Authenticator(), log=log).start()
    return home / LESSON


def _grade(new_course, root):
    shutil.copytree(new_course, root)
    with gradebook(root) as book:
        for number in (1, 2, 4, 5):
            book.add_student(f"student0{number}")
        book.add_student("student03", first_name="Zoë", last_name="<b>Three")
    exchange_step("ReleaseAssignment", root)
    for student, name, work in (
        ("student01", LESSON, notebook()),
        ("student02", f"{LESSON} (1)", notebook(SIGN)),
    ):
        write(work, root / "homes" / student / LESSON / f"{name}.ipynb")
        exchange_step("Submit", root, student)
    with zipfile.ZipFile(root / "moodle.zip", "w") as download:
        download.writestr(f"{MOODLE_FOLDER}/mine.ipynb", nbformat.writes(notebook(SIGN)))
    steps.collect(Folder(root), LESSON, None)
    steps.collect(Folder(root), LESSON, root / "moodle.zip")
    (root / "submitted/student04" / LESSON).mkdir(parents=True)
    (root / "submitted/student04" / LESSON / f"{LESSON}.ipynb").write_bytes(b'{"cells": [')
    course("grade", LESSON, cwd=root)


def graded_copy(new_course, folder):
    """student01 is right, student02 and student03 flip a sign, and student04's file is cut short.

    The first two used the exchange, student03 used Moodle, and student05 handed in nothing.
    """
    graded = made_once(new_course.with_name("graded"), partial(_grade, new_course))
    return shutil.copytree(graded, folder)
