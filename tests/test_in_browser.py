"""The course on Pyodide. Each test's inner function runs there, so it imports what it needs."""

import inspect
import json
import zipfile
from textwrap import dedent

import pytest

from graders import catalog
from tests import browser_python
from tests.course.helpers import cell, course, read, solved, write

pytestmark = pytest.mark.slow


def in_browser(function, *arguments, workspace=None):
    call = f"import json; print(); print(json.dumps({function.__name__}(*{arguments!r})))"
    script = f"{dedent(inspect.getsource(function))}\n{call}"
    return json.loads(browser_python.run(script, workspace=workspace).splitlines()[-1])


@pytest.mark.parametrize("lesson", catalog.CORE)
def test_a_solved_lesson_runs_and_passes_its_hidden_cases(lesson):
    def outputs(lesson):
        from tests import browser_kernel

        browser_kernel.stand_in_for_matplotlib()
        cells = browser_kernel.code_cells(f"/project/solutions/{lesson}.ipynb")
        shown = [(each, browser_kernel.run(each)) for each in cells]
        return [text for each, text in shown if "graders.check(" in each]

    assert sum(float(text.split()[-1]) for text in in_browser(outputs, lesson)) == 90


def test_the_projects_find_their_data():
    def shown():
        from tests import browser_kernel

        browser_kernel.stand_in_for_matplotlib()
        paths = [f"/project/lessons/projects/{each}.ipynb" for each in ("09_attention", "11_gpt2")]
        cells = [each for path in paths for each in browser_kernel.code_cells(path)[:2]]
        return [browser_kernel.run(each) for each in cells]

    assert "goes on with a tiny model" in in_browser(shown)[-1]


def test_answers_get_the_same_cases_scores_and_causes_as_when_installed():
    def verdicts():
        from graders import catalog, engine, simulation
        from graders.source import reference_answer
        from tests import bank

        projects = [each for each in catalog.LESSONS if each not in catalog.CORE]
        answers = [
            (piece, reference_answer(piece), False)
            for lesson in projects
            for piece in catalog.lesson_pieces(lesson)
        ]
        wrong = [each for each in bank.answers() if each.cause not in (None, "endless")]
        answers += [(each.piece, each.source, False) for each in wrong[::80]]
        norm = catalog.piece("nn-batchnorm")
        slip = reference_answer(norm).replace("input - running_mean", "input - running_var")
        answers.append((norm, slip, True))
        results = [
            engine.grade(piece, source, locate=locate)
            for piece, source, locate in answers
            if not isinstance(piece, simulation.KernelPiece)
        ]
        return [
            [
                each.piece.id,
                each.score,
                each.cause,
                ["int32" in str(it.attempt.snippet) for it in each.outcomes if it.attempt],
            ]
            for each in results
        ]

    found = in_browser(verdicts)
    assert found == verdicts()
    assert found[-1][2] == "one-change"


def test_an_answer_that_never_ends_is_diagnosed_and_python_goes_on():
    def causes():
        import sys

        from graders import catalog, engine, limits
        from graders.source import reference_answer

        limits.BUSY_SECONDS = 0.1
        piece = catalog.piece("tensors-strides")
        bodies = [
            "while True: pass",
            "while True:\n  try: sum(x for x in range(50))\n  except Exception: pass",
            "class A:\n  def __getattr__(self, name): return self.other\n A().x",
        ]
        sources = [f"def {piece.targets[0]}(*given):\n {body}" for body in bodies]
        sources.append(
            "class Link:\n __slots__ = ('inner',)\n"
            " def __init__(self, inner): self.inner = [(inner,)]\n"
            "class Plain:\n def __init__(self, inner): self.inner = [(inner,)]\n"
            f"def {piece.targets[0]}(*given):\n"
            " for kind in (Link, Plain):\n"
            "  chain = None\n"
            "  for _ in range(4000): chain = kind(chain)\n"
            " raise SystemExit"
        )
        found = [engine.grade(piece, each, hidden=False, locate=False) for each in sources]
        failures = [type(each.outcomes[0].failure).__name__ for each in found]
        passes = engine.grade(piece, reference_answer(piece)).passed
        return failures, found[0].cause, passes, "matplotlib" in sys.modules

    failures = ["Endless", "Endless", "RecursionError", "SystemExit"]
    assert in_browser(causes) == [failures, "endless", True, False]


def test_workers_give_the_same_batches_and_indices_are_int64():
    def results():
        import numpy as np

        import autograd_lib as torch
        from autograd_lib.nn.utils import rnn
        from autograd_lib.utils import data

        class Dice(data.Dataset):
            def __init__(self):
                self.own = np.random.default_rng(0)

            def __len__(self):
                return 5

            def __getitem__(self, index):
                drawn = np.random.rand(), torch.rand(()).item(), self.own.random()
                return torch.tensor([index, data.get_worker_info().id, *drawn])

        class Shares(data.IterableDataset):
            def __iter__(self):
                return iter(range(data.get_worker_info().id, 5, 2))

        torch.manual_seed(0)
        batches = []
        for dataset in (Dice(), Shares()):
            for persistent in (False, True):
                loader = data.DataLoader(dataset, 2, num_workers=2, persistent_workers=persistent)
                batches += [batch.tolist() for _ in range(2) for batch in loader]
        x = torch.tensor([[3.0, 1.0], [0.0, 2.0]])
        packed = rnn.pack_sequence([x[:1], x], enforce_sorted=False)
        indices = [x.argsort(), x.topk(1).indices, x.nonzero(), x.argmax(), x.median(0).indices]
        indices += [*packed[1:], rnn.pad_packed_sequence(packed)[1], torch.randperm(3)]
        indices += [torch.arange(3), torch.multinomial(x, 1), torch.randint(3, (1,)), (x > 0).sum()]
        after = data.get_worker_info(), torch.rand(()).item()
        return [batches, [str(each.dtype) for each in indices], list(after)]

    assert in_browser(results) == results()


def test_a_student_has_every_command_in_the_notebook(tmp_path, monkeypatch):
    def outputs(first, answer):
        import shutil
        import sys
        from pathlib import Path

        from tests.browser_kernel import run

        # A site installs the course. Here it is a folder, which has no record of that.
        record = Path("/tmp/installed/autograd_course-0.dist-info")
        (record / "licenses").mkdir(parents=True)
        shutil.copy("/project/LICENSE", record / "licenses")
        sys.path.append(str(record.parent))
        lines = ["lab", "check 02_autograd --json", "progress", "package mine", "backup all"]
        lines += ["reset autograd-mul", "update", "restore all.zip", "check nothing", "doctor"]
        graph = run(
            "import autograd_lib as torch\nfrom autograd_lib import viz\n"
            "x = torch.ones(2, requires_grad=True)\nviz.graph(x * x)._repr_html_()"
        )
        for each in (first, answer, 'graders.check("autograd-mul")'):
            run(each)
        shown = {"graph": graph, "scores": run("graders.scores()")}
        shown |= {line: run(f"%course {line}") for line in lines}
        shown["again"] = run('graders.check("autograd-mul")')
        shown["cuda"] = run('graders.start("06_cuda", edition=2, points={"cuda-silu": 1})')
        return shown

    notebook = solved("02_autograd", **{"autograd-pow": "return grad, None"})
    path = write(notebook, tmp_path / "02_autograd.ipynb")
    monkeypatch.setenv("COURSE_WORKSPACE", str(tmp_path))
    installed = json.loads(course("check", path, "--json", status=1).stdout)
    cells = cell(read("lessons", "02_autograd"), "setup"), cell(notebook, "autograd-mul")
    shown = in_browser(outputs, *(each.source for each in cells), workspace=tmp_path)

    assert not [text for text in shown.values() if "Traceback" in text]
    scores = json.loads(shown["check 02_autograd --json"])["exercises"]
    assert [each["score"] for each in scores] == [each["score"] for each in installed["exercises"]]
    assert f"{installed['score']:g} of {installed['max_score']:g} points" in shown["scores"]
    assert "Added 03_nn.ipynb" in shown["lab"]
    assert "yours" in shown["progress"]
    with zipfile.ZipFile(tmp_path / "mine.zip") as package:
        assert b"# My answer" in package.read("mine/autograd_lib/ops/arithmetic.py")
    assert "autograd-mul is fresh" in shown["reset autograd-mul"]
    assert "02_autograd needs no update" in shown["update"]
    assert "Your 02_autograd.ipynb differs" in shown["restore all.zip"]
    assert len(shown["check nothing"].splitlines()) == 1
    assert "ok      Workspace" in shown["doctor"]
    assert "MulBackward" in shown["graph"]
    assert shown["again"].split()[-1] == "5.0"
    assert "which a browser cannot run" in shown["cuda"]
