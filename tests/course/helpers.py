import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from filelock import FileLock
from nbgrader.api import Gradebook

from course import materials

ROOT = Path(__file__).resolve().parents[2]
SOLUTION_REGION = re.compile(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", re.DOTALL)


def python(*arguments, cwd=None, env=None, status=0, program=sys.executable):
    done = subprocess.run(
        [program, *map(str, arguments)],
        cwd=cwd,
        env=env,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=900,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def path_with(folder):
    """A PYTHONPATH that begins with this folder."""
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


def made_once(folder, make):
    """The first worker to ask makes the folder, and the others wait for it."""
    done = folder.with_suffix(".done")
    with FileLock(folder.with_suffix(".lock")):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            done.touch()
    return folder


def course(*arguments, **options):
    return python("-m", "course", *arguments, **options)


def nbgrader(*arguments, cwd):
    return python("-m", "nbgrader", *arguments, cwd=cwd)


def refusal(*arguments):
    """The one line with which the command refuses its input."""
    done = course(*arguments, status=2)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line


def read(folder, lesson):
    return nbformat.read(materials.notebook(folder, lesson), as_version=4)


def write(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def cell(notebook, cell_id):
    return next(cell for cell in notebook.cells if cell.id == cell_id)


def solved(lesson, **bodies):
    """The student's notebook with right answers, but for the pieces given another body."""
    notebook, solution = read("lessons", lesson), read("solutions", lesson)
    for answer in notebook.cells:
        if answer.source.startswith("%%piece"):
            body = bodies.get(answer.id, r"# My answer\n\1")
            answer.source = SOLUTION_REGION.sub(body, cell(solution, answer.id).source)
    return notebook


def points(root, lesson, student):
    """What nbgrader's gradebook holds for each graded cell."""
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        grades = gradebook.find_submission_notebook(lesson, lesson, student).grades
        return {grade.name: grade.auto_score for grade in grades}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
