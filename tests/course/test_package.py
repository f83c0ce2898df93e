"""`course package` and `course progress`, on the pieces that a student has saved."""

import ast
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from course.errors import CourseError
from course.package.project import write
from course.package.trials import without_trials
from graders import catalog, editions
from graders import workspace as saved
from graders.source import reference_answer
from tests import bank
from tests.course.helpers import ROOT, contents, course, python, refusal
from tests.graders.samples import starting_with
from tests.public_calls import CALLS

pytestmark = pytest.mark.slow

# Runs in the package's folder, so its library comes before the course's.
CHECK_THE_PACKAGE = """
import pathlib, sys
import autograd_lib
from graders import catalog, trying, watch
assert pathlib.Path(autograd_lib.__file__).is_relative_to(pathlib.Path.cwd())
for piece in catalog.all_pieces():
    if piece.is_program:
        continue
    for case in [*piece.cases, *catalog.hidden_cases(piece)]:
        outcome = trying.try_case(case, False, watch.Watch(piece), 0)
        assert outcome.passed, (piece.id, case.kind, outcome.failure)
"""


def test_the_answered_lessons_become_a_library_that_installs_and_trains(workspace, tmp_path):
    mark = r"\g<indent>__import__('builtins').__dict__.setdefault('RAN', set()).add('{}')\n\g<0>"
    # A kernel's solution region is in C, so its mark goes before the string.
    start = re.compile(r"(?ms)^(?P<indent> *)(return cuda_c|### BEGIN SOLUTION).*?### END SOLUTION")
    for piece in catalog.all_pieces():  # test_lessons.py has seen the notebooks save them.
        saved.save(piece.id, start.sub(mark.format(piece.id), reference_answer(piece)))
    total = len(catalog.all_pieces())
    core = sum(len(editions.latest(lesson).points) for lesson in catalog.CORE)
    assert f"Your library: {core} of {core} pieces" in course("progress").stdout
    project = tmp_path / "my project"
    course("package", project)
    assert (project / "README.md").read_text(encoding="utf-8").count("**mine**") == total
    assert "MIT" in (project / "LICENSE").read_text(encoding="utf-8")

    programs = sorted(project.glob("programs/*.py"))
    assert len(programs) == len({each.module for each in catalog.all_pieces() if each.is_program})
    for path in programs:
        python("-E", "-c", f"import programs.{path.stem}", cwd=project)

    environment = tmp_path / "venv"
    venv.create(environment)
    paths = {"base": str(environment), "platbase": str(environment)}
    interpreter = Path(sysconfig.get_path("scripts", "venv", paths), Path(sys.executable).name)
    python("-m", "pip", "--python", interpreter, "install", "--quiet", f"{project}[test]")
    (tmp_path / "calls.py").write_text(
        "import builtins, importlib.util, pytest, autograd_lib\n"
        "assert 'site-packages' in autograd_lib.__file__\n"
        "assert not importlib.util.find_spec('graders')\n"
        f"assert pytest.main(['-q', {str(project / 'tests')!r}]) == 0\n"
        f"{public_calls()}\n"
        "print(sorted(builtins.RAN))\n",
        encoding="utf-8",
    )
    run = subprocess.run(
        [interpreter, "-I", "calls.py"], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert ast.literal_eval(run.stdout.splitlines()[-1]) == sorted(CALLS)


def public_calls():
    """A program that makes one ordinary call for each piece."""
    setting = (ROOT / "tests" / "public_calls.py").read_text(encoding="utf-8")
    return f"{setting}\nimport pathlib\nfor name in CALLS: run(name, pathlib.Path('samples'))"


@pytest.mark.parametrize("style", [0, 1, -1])
def test_right_answers_in_other_styles_still_pass_once_spliced(tmp_path, style):
    spliced = [piece for piece in catalog.all_pieces() if not piece.is_program]
    for piece in spliced:
        rights = [each for each in bank.answers() if each.piece_id == piece.id and not each.cause]
        saved.save(piece.id, rights[style].source)
    assert [each.piece for each in write(tmp_path / "project") if each.is_theirs] == spliced
    python("-c", CHECK_THE_PACKAGE, cwd=tmp_path / "project")


def test_helpers_imports_and_odd_layouts_survive_splicing(tmp_path):
    saved.save(
        "autograd-mul",
        """
from autograd_lib import ones_like
import functools
from autograd_lib.nn import Identity

def helper(x): return Identity()(x)
def promote(x: Unknown):  # also a global of the module
  return F.relu(ones_like(x)) * x
sum = 1

class Mul(Op):
  def backward(ctx, grad):
    a, b = ctx.saved_tensors
    return ctx.fit(promote(grad) * b, a), Mul.fit(helper(grad) * a * sum, b)

  @staticmethod
  def fit(grad, like):
    return unbroadcast(grad, like.shape)

class Div(Op):
\t@staticmethod
\tdef backward(ctx, grad):
\t\ta, b = ctx.saved_tensors
\t\treturn Mul.fit(grad / b, a), Mul.fit(torch.neg(grad) * a / b / b, b)
""",
    )
    saved.save(
        "autograd-pow",
        """
def helper(x, n):
    return n * x ** (n - 1) if n else x * 0

class Pow(Op):
    @staticmethod
    def backward(ctx, grad):
        return grad * helper(*ctx.saved_tensors, ctx.exponent)
""",
    )
    assert sum(each.is_theirs for each in write(tmp_path / "project")) == 2
    python("-c", CHECK_THE_PACKAGE, cwd=tmp_path / "project")
    text = (tmp_path / "project/autograd_lib/ops/arithmetic.py").read_text(encoding="utf-8")
    assert "# also a global of the module" in text and "SOLUTION" not in text


def test_failing_and_switched_pieces_are_not_claimed(workspace, tmp_path):
    right = {each.piece_id: each.source for each in bank.answers() if not each.cause}
    saved.save("autograd-mul", right["autograd-mul"])
    saved.save("autograd-sum", right["autograd-sum"])
    saved.choose_reference("autograd-sum", True)
    saved.save("autograd-pow", "def (")
    before = contents(workspace)
    shown = course("progress").stdout
    for line in ("yours +autograd-mul", "reference +autograd-sum", "problem +autograd-pow"):
        assert re.search(line, shown)
    assert "autograd-pow.py` is damaged" in course("package", tmp_path / "project").stdout
    readme = (tmp_path / "project" / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"`([\w-]+)` .*\*\*mine", readme) == ["autograd-mul"]
    assert contents(workspace) == before


def test_lines_that_only_try_an_answer_are_left_out(tmp_path):
    trials = """
print(cosine_rate(1, 10, 0.1, 0.0))
epoch = torch.arange(3)
for each in epoch.tolist():
    print(each, cosine_rate(each, 10, 0.1, 0.0))
assert cosine_rate(0, 10, 0.1, 0.0) > 0
cosine_rate(5, 10, 0.1, 0.0)
"""
    saved.save("optim-cosine", reference_answer(catalog.piece("optim-cosine")) + trials)
    assert sum(each.is_theirs for each in write(tmp_path / "project")) == 1
    assert python("-c", "import autograd_lib", cwd=tmp_path / "project").stdout == ""


@pytest.mark.parametrize(
    "needed",
    [
        "SIZE = 2\nTABLE = [0] * SIZE",
        "TABLE = {}\nfor key in 'ab':\n    TABLE[key] = 1",
        "TABLE = []\nONE = 1\nTABLE.append(ONE)",
        "TABLE = []\ndef fill():\n    TABLE.append(1)\nfill()",
        "try:\n    from math import TABLE\nexcept ImportError:\n    pass",
        "if True:\n    def TABLE(): pass",
        "TABLE = 1; other = 2",
        "f.calls = 0\nsetattr(f, 'size', 1)",
    ],
)
def test_lines_that_an_answer_needs_are_kept(needed):
    source = f"def f(x):\n    return TABLE\n{needed}"
    assert without_trials(f"{source}\nx = f(1)\nprint(TABLE, x)", {"f"}) == source


def test_a_line_that_cannot_run_at_import_is_named(tmp_path):
    saved.save("autograd-mul", f"ONE = torch.ones(1) * 1\n{starting_with('ONE.shape')}")
    with pytest.raises(CourseError, match=r"`ONE = torch.ones\(1\) \* 1`.*inside its function"):
        write(tmp_path / "project")
    assert not (tmp_path / "project").exists()


def test_a_folder_in_use_is_refused(tmp_path):
    (tmp_path / "mine.txt").write_bytes(b"mine")
    assert "already in use" in refusal("package", tmp_path)
    assert (tmp_path / "mine.txt").read_bytes() == b"mine"
