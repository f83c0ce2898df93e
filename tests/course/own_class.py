"""An instructor's own material, and a student's new environment."""

import os
import re
import sysconfig
import venv
from pathlib import Path

import nbformat

from tests.course.helpers import ROOT, SOLUTION_REGION, python

PAGE = (ROOT / "docs" / "own-exercises.md").read_text(encoding="utf-8")
SOFTPLUS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[0]
CENTRE = '''\
from pathlib import Path

import numpy as np

import autograd_lib as torch
from graders import Piece, cases, register


def offsets():
    return [float(each) for each in Path("offsets.csv").read_text(encoding="utf-8").split(",")]


def shifted(x):
    """Add the offsets to each row."""
    ### BEGIN SOLUTION
    return x + torch.tensor(offsets(), dtype=x.dtype, device=x.device)
    ### END SOLUTION


def case(kind, x):
    return cases.value(kind, "shifted(x)", lambda x: x + np.array([1.0, 2.0]), x=x)


secret = [case("a secret size", cases.normal(977, 2))]
visible = [case("a row", cases.normal(2))]
piece = Piece(
    id="extra-shift", title="Shift", points=4, module=__name__, targets=["shifted"], cases=visible
)
register(piece, secret)
'''
FILES = {
    "softplus.py": SOFTPLUS,
    "shift.py": CENTRE,
    "offsets.csv": "1,2",
    "intro.md": "Read the offsets first.\n\n```python\nimport shift\nshift.offsets()\n```\n",
}
CLASS_FILE = """\
[02_autograd]
drop = ["autograd-clamp", "autograd-pow", "autograd-repair", "autograd-neuron"]
points = { autograd-matmul = 20, autograd-index = 3, autograd-written = 12 }
split = ["autograd-unbroadcast"]

[[02_autograd.add]]
module = "own/softplus.py"
text = "Write the backward rule of softplus."
after = "autograd-elementwise"

[[02_autograd.add]]
question = "why-reverse"
points = 5
text = "When is forward mode the cheaper one?"
rubric = "5 points: when there are fewer inputs than outputs, since each input costs one pass."
after = "autograd-backward"

[homework]
title = "Homework: offsets"
follows = "02_autograd"
pretend_gpu = "advisory"

[[homework.add]]
cells = "own/intro.md"

[[homework.add]]
module = "own/shift.py"
files = ["own/offsets.csv"]
"""


def set_up(root, class_file=CLASS_FILE):
    (root / "own").mkdir(exist_ok=True)
    for name, text in FILES.items():
        (root / "own" / name).write_text(text, encoding="utf-8")
    (root / "class.toml").write_text(class_file, encoding="utf-8")


def opened(root, step, name):
    return nbformat.read(root / step / name / f"{name}.ipynb", as_version=4)


def answered(notebook, source, **bodies):
    """Fill a student's notebook from the instructor's, but for the pieces given another body."""
    right = {each.id: each.source for each in source.cells}
    for each in notebook.cells:
        if each.source.startswith("%%piece"):
            each.source = SOLUTION_REGION.sub(bodies.get(each.id, r"# Mine\n\1"), right[each.id])
        elif each.source == "YOUR ANSWER HERE":
            each.source = f"My thoughts on {each.id}."
    return notebook


class Student:
    """A new environment that has the handout, and borrows this one's other packages."""

    def __init__(self, home):
        self.home, self.workspace = home, home / "workspace"
        venv.create(home / "env", symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", vars={"base": home / "env", "platbase": home / "env"})
        self.program = Path(paths["scripts"], "python")
        Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")

    def python(self, *arguments, **options):
        path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        outside = os.pathsep.join(each for each in path if Path(each).resolve() != ROOT)
        env = os.environ | {"COURSE_WORKSPACE": str(self.workspace), "PYTHONPATH": outside}
        return python(*arguments, program=self.program, cwd=self.home, env=env, **options).stdout

    def install(self, handout):
        offline = ("--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed")
        self.python("-m", "pip", "install", "--no-compile", *offline, handout)
        copying = "from course import lab; from graders import workspace as w; print(lab.__file__)"
        said = self.python("-c", f"{copying}; lab.copy_missing_lessons(w.root())")
        assert said.startswith(str(self.home))

    def run(self, path):
        """Run every cell, and go on after an error as a student would."""
        script = """
import sys, nbformat, nbclient, course.environment
from pathlib import Path
course.environment.activate()
path = Path(sys.argv[1])
notebook = nbformat.read(path, as_version=4)
client = nbclient.NotebookClient(notebook, allow_errors=True, shutdown_kernel="immediate")
client.execute(cwd=path.parent)
nbformat.write(notebook, path)
"""
        self.python("-c", script, path)
        return nbformat.read(path, as_version=4)


def errors(notebook):
    outputs = ((each.id, output) for each in notebook.cells for output in each.get("outputs", []))
    return {name: output.evalue for name, output in outputs if output.output_type == "error"}
