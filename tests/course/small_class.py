"""A course of one short lesson, with a stand-in for the checks, so that a step takes a moment."""

import copy
import csv
import io
import json
import re
import shutil
import zipfile
from functools import cache
from pathlib import Path

import nbformat

from course.classroom import creating
from course.classroom.converters import convert
from course.classroom.folder import Folder
from course.marks import records
from course.releasing import Release
from course.running import jobs, pools
from tests.course.graded_class import gradebook, run
from tests.course.helpers import cell, made_once, read, write

LESSON = "02_autograd"
MUL, POW, WRITTEN = "autograd-mul", "autograd-pow", "autograd-written"
ROSTER = """\
Student,ID,SIS Login ID,Section,Email
"One, Student",4101,student01,A,student01@example.edu
"Two, Student",4102,student02,A,student02@example.edu
"Twin, Student",4103,student03,A,student03@example.edu
"Twin, Student",4104,student04,A,student04@example.edu
"""


@cache
def _short(folder):
    """The lesson with two exercises, of 10 and 7 points, and the written question, of 10."""
    notebook = read(folder, LESSON)
    ids = [each.id for each in notebook.cells]
    kept = {"setup", MUL, f"{MUL}-check", POW, f"{POW}-check", ids[0]}
    kept.update(ids[ids.index(WRITTEN) - 1 : ids.index(WRITTEN) + 2])
    notebook.cells = [each for each in notebook.cells if each.id in kept]
    for name, points in {MUL: 10, POW: 7}.items():
        cell(notebook, f"{name}-check").metadata.nbgrader.points = points
    return notebook


def starter():
    return copy.deepcopy(_short("lessons"))


def work(earned=7, essay="Because."):
    """The stand-in gives it full marks for the first exercise, and `earned` for the second."""
    notebook = starter()
    cell(notebook, MUL).source = f"%%piece {MUL}\nEARNED = 99"
    cell(notebook, POW).source = f"%%piece {POW}\nEARNED = {earned}"
    cell(notebook, WRITTEN).source = essay
    return notebook


def _stand_in(job):
    verdicts = {}
    for task in job.tasks:
        earned = re.search(r"EARNED = ([\d.]+)", task.answer or "")
        score = min(task.points, float(earned[1])) if earned else 0.0
        verdicts[task.piece] = jobs.Verdict(score, "A report.", "<b>A report.</b>", None)
    return jobs.Outcome(verdicts, None)


def _make(root):
    (root / "exchange").mkdir(parents=True)
    templates = Path(creating.__file__).parent
    shutil.copyfile(templates / "nbgrader_config.txt", root / "nbgrader_config.py")
    write(_short("solutions"), Folder(root).source(LESSON))
    convert(Release, root, LESSON, config=Folder(root).config)


class SmallClass:
    """Each step is a command, run in this process. What it printed is returned."""

    def __init__(self, shared, tmp_path, monkeypatch):
        self.root = shutil.copytree(made_once(shared / "small", _make), tmp_path / "class")
        self.folder, self.scratch = Folder(self.root), tmp_path
        monkeypatch.chdir(self.root)
        monkeypatch.setattr(pools, "run", _stand_in)

    def run(self, *arguments):
        done = run(*arguments)
        assert done.exit_code == 0, done.output
        return done.output

    def saved(self, name, content):
        (self.scratch / name).write_bytes(as_bytes(content))
        return self.scratch / name

    def enrol(self, text=ROSTER):
        return self.run("roster", self.saved("roster.csv", text))

    def collect(self, entries, *options):
        return self.run("collect", LESSON, self.saved("download.zip", zipped(entries)), *options)

    def grade(self):
        return self.run("grade", LESSON)

    def mark(self, student, score, name=WRITTEN, comment=None):
        """As Formgrader does it."""
        with gradebook(self.root) as book:
            grade = book.find_grade(name, LESSON, LESSON, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                book.find_comment(name, LESSON, LESSON, student).manual_comment = comment
            book.db.commit()

    def set_points(self, name, points):
        path, config = self.folder.source(LESSON), Folder(self.root).config
        source = nbformat.read(path, as_version=4)
        cell(source, name).metadata.nbgrader.points = points
        write(source, path)
        config.BaseConverter.force = True
        convert(Release, self.root, LESSON, config=config)

    def records(self):
        return {each.student_id: each for each in records.read(self.folder, LESSON)}

    def exported(self):
        rows = csv.DictReader(io.StringIO(run("gradebook").stdout))
        return {row["student_id"]: row for row in rows}

    def standing(self, student):
        row = self.exported()[student]
        return row["status"], float(row["score"]) if row["score"] else None

    def page(self, student):
        return self.folder.feedback(student, LESSON).read_text(encoding="utf-8")

    def report(self):
        self.run("report")
        return (self.root / "report.html").read_text(encoding="utf-8")


def as_bytes(content):
    if isinstance(content, dict):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, as_bytes(content))
    return data.getvalue()


def worksheet(*rows):
    """Moodle's grading worksheet, from a participant's number, name and address for each row."""
    lines = ["Identifier,Full name,Email address,Status,Last modified (submission)"]
    for number, name, email, *time in rows:
        when = time[0] if time else "5 October 2030, 2:31 PM"
        lines.append(f'Participant {number},{name},{email},Submitted for grading,"{when}"')
    return "\n".join(lines)
