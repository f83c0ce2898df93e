"""Records what a release offers and stores. Run it once, with that release installed:

    python -m tests.release.record COMMIT

The folder that it writes, tests/release/COMMIT, is never edited afterwards.
"""

import ast
import csv
import inspect
import io
import json
import os
import re
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbgrader.api import Gradebook

import autograd_lib as torch
import graders
from graders import catalog, live
from graders.engine import grade
from tests import bank
from tests.course.helpers import ROOT, cell, course, solved, write
from tests.release import surface
from tests.release.training import new_training, train

LESSON = "02_autograd"
IN_EACH_CONFIGURATION = ["course.environment:activate", "course.marks.plugin:LatePolicy"]
ROSTER = """\
First name,Last name,Username,Email address
Student,One,student01,student01@example.edu
Student,Two,student02,student02@example.edu
Student,Three,student03,student03@example.edu
Student,Four,student04,student04@example.edu
Student,Five,student05,student05@example.edu
Student,Six,student06,student06@example.edu
Student,Seven,student07,student07@example.edu
"""
LATE = f"""\
time_zone = "Europe/Berlin"
percent_per_day = 10
[due]
{LESSON} = "2030-02-28 17:00"
[handed_in]
{LESSON}.student02 = "2030-03-01 09:30"
"""


def offered():
    """The modules' `__all__`, and whatever a lesson, an example or a doc imports."""
    found = {}

    def add(path):
        value = surface.find(path)
        if path in found:
            return
        found[path] = surface.parameters(value)
        if inspect.ismodule(value):
            own = [name for name, each in vars(value).items() if inspect.getmodule(each) is value]
            for name in getattr(value, "__all__", [name for name in own if name[0] != "_"]):
                add(f"{value.__name__}:{name}")
        elif inspect.isclass(value) and value.__module__.startswith(("autograd_lib", "graders")):
            for name in members(value):
                found[f"{path}.{name}"] = surface.parameters(getattr(value, name))

    def members(owner):
        """But for those that a class with a line of its own hands down."""
        for base in owner.__mro__[:-1]:
            if base is not owner and base in public_classes:
                return
            if base.__module__.startswith(("autograd_lib", "graders")):
                for name, member in vars(base).items():
                    is_special = name.endswith("__") and inspect.isfunction(member)
                    if (name[0] != "_" or is_special) and name != "__init__":
                        yield name

    public_classes = (torch.nn.Module, torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler)
    for path in ["autograd_lib:", "graders:", *IN_EACH_CONFIGURATION, *imported()]:
        add(path)
    return found


def imported():
    patterns = ("solutions/src/*.py", "examples/*.py", "docs/*.md", "README.md")
    for path in sorted(path for pattern in patterns for path in ROOT.glob(pattern)):
        statement = r"(?m)^ *(from (?:autograd_lib|graders)\S* import (?:\([^)]*\)|.*))"
        for text in re.findall(statement, path.read_text(encoding="utf-8")):
            node = ast.parse(text).body[0]
            exec(text, {})
            yield from (f"{node.module}:{alias.name}" for alias in node.names)


def pieces():
    """A name that begins with `_` is offered only where a lesson or a banked answer uses it."""
    texts = [path.read_text(encoding="utf-8") for path in ROOT.glob("solutions/**/*.ipynb")]
    used = set(
        re.findall(r"\b_\w+", "\n".join([*texts, *(each.source for each in bank.answers())]))
    )
    found = {}
    for piece in catalog.all_pieces():
        with live.only([]):
            names = surface.names_in_an_answer(piece.id)
        found[piece.id] = {
            name: surface.parameters(value)
            for name, value in sorted(names.items())
            if name[0] != "_" or (name in used and not name.endswith("__"))
        }
    return found


def notebooks(stored):
    """Each lesson with right answers, and the scores with one wrong answer put in."""
    expected = {}
    for lesson in catalog.LESSONS:
        notebook = solved(lesson)
        write(notebook, stored / "notebooks" / f"{lesson}.ipynb")
        graded = [each for each in notebook.cells if "nbgrader" in each.metadata]
        NotebookClient(nbformat.v4.new_notebook(cells=graded), kernel_name="python3").execute()
        slip = next(
            each
            for each in bank.answers()
            if catalog.lesson_of(each.piece_id) == lesson
            and 0 < grade(each.piece, each.source).score < each.piece.points
        )
        source = f"%%piece {slip.piece_id}\n{re.sub(r'(?m)^ *### .* SOLUTION$', '', slip.source)}"
        cell(notebook, slip.piece_id).source = source
        path = write(notebook, stored.with_name("slip.ipynb"))
        scores = json.loads(course("check", path, "--json", status=1).stdout)["exercises"]
        expected[lesson] = {
            "slip": [slip.piece_id, source],
            "scores": {each["id"]: [each["score"], each["max_score"]] for each in scores},
        }
    graders.use_reference("autograd-clamp")
    return expected


def checkpoint(stored):
    model, optimizer, schedule = parts = new_training()
    train(*parts)
    states = [each.state_dict() for each in (model, optimizer, schedule)]
    torch.save({"states": states, "plain": (1, 2.5, None, {"\u00e9"})}, stored / "checkpoint.pt")
    return train(*parts)


def graded_class(stored):
    def work(text, **bodies):
        notebook = solved(LESSON, **bodies)
        cell(notebook, "autograd-written").source = text
        return notebook

    def collect(entries, *options):
        with zipfile.ZipFile(stored.with_name("download.zip"), "w") as download:
            for name, notebook in entries.items():
                text = notebook if isinstance(notebook, str) else nbformat.writes(notebook)
                download.writestr(f"Student {name}_assignsubmission_file/work.ipynb", text)
        course("collect", LESSON, download.filename, *options, cwd=root)

    def mark(student, name, score, comment=None):
        with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
            given = book.find_grade(name, LESSON, LESSON, student)
            given.manual_score, given.needs_manual_grade = score, False
            answer = book.find_comment(name.removesuffix("-check"), LESSON, LESSON, student)
            answer.manual_comment = comment
            book.db.commit()

    root = stored / "class"
    course("init", root)
    (root / "students.csv").write_text(ROSTER, encoding="utf-8")
    course("roster", "students.csv", cwd=root)
    (root / "late.toml").write_text(LATE, encoding="utf-8")
    tampered, cut = work("Three."), work("Six.")
    tampered.cells.append(nbformat.v4.new_code_cell("graders.check = print"))
    cut.cells.remove(cell(cut, "autograd-pow"))
    wrong = work("Two, as $i<n$.", **{"autograd-mul": "return grad, grad"})
    entries = {"One_11": work("One."), "Two_12": wrong, "Three_13": tampered, "Four_14": "{"}
    entries |= {"Nickname_15": work("Five."), "Six_16": cut}
    collect(entries, "--assign", "Student Nickname_15=student05")
    write(solved(LESSON), root / "submitted/student06" / LESSON / "copy.ipynb").write_bytes(b"")
    course("grade", LESSON, cwd=root)
    mark("student01", "autograd-written", 9, "Well argued.")
    mark("student02", "autograd-written", 6.5)
    mark("student02", "autograd-mul-check", 4, "Half of the idea.")
    mark("student05", "autograd-written", 7)
    collect({"Nickname_15": work("Five, on second thoughts.")})
    course("grade", LESSON, cwd=root)
    rows = csv.DictReader(io.StringIO(course("gradebook", cwd=root).stdout))
    shutil.rmtree(root / "feedback")  # Every command that needs these writes them anew.
    return [row for row in rows if row["lesson"] == LESSON]


def save(path, facts):
    """One line a fact, so that the file can be searched."""
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in facts.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")


def main(commit):
    folder = Path(__file__).with_name(commit)
    folder.mkdir()
    with TemporaryDirectory() as scratch:
        stored = Path(scratch, "stored")
        os.environ["COURSE_WORKSPACE"] = str(stored / "workspace")
        save(folder / "names.json", offered())
        save(folder / "commands.json", surface.commands())
        save(folder / "answer_globals.json", pieces())
        results = {"checkpoint": checkpoint, "class": graded_class}
        save(
            folder / "results.json", notebooks(stored) | {k: v(stored) for k, v in results.items()}
        )
        with tarfile.open(folder / "stored.tar.xz", "w:xz") as archive:
            for path in sorted(stored.iterdir()):
                archive.add(path, path.name)


if __name__ == "__main__":
    main(sys.argv[1])
