"""A check tries a right answer on a pretend GPU, and goes the same way on every machine."""

import sys
from dataclasses import replace

import numpy as np
import pytest

import autograd_lib as torch
from autograd_lib import devices
from graders import Piece, cases, limits
from graders.engine import grade
from graders.report import as_html, as_text
from tests import cupy_double
from tests.graders.samples import DOUBLED, MUL, RIGHT, starting_with

ONES = "ones = torch.ones(grad.shape, dtype=grad.dtype{})\n        grad = grad * ones"
CPU_ONLY = starting_with(ONES.format(""))
ANY_GPU = starting_with(ONES.format(", device='cuda' if torch.cuda.is_available() else 'cpu'"))


def test_a_cpu_only_answer_loses_one_case_and_is_shown_its_lines():
    result = grade(MUL, CPU_ONLY)
    assert [outcome.passed for outcome in result.outcomes].count(False) == 1
    assert 0.9 * result.max_score < result.score < result.max_score
    text = as_text(result)
    assert "line 6:  grad = grad * ones" in text
    assert "put on the CPU at:\n    line 5:  ones = torch.ones(" in text
    assert "`device=x.device`" in text and ".py" not in text
    assert "on a pretend GPU" in as_html(result)


def test_an_answer_that_is_wrong_anyway_keeps_its_score_and_cause():
    wrong, both = (
        grade(MUL, source) for source in (DOUBLED, CPU_ONLY.replace("grad * b,", "2 * grad * b,"))
    )
    assert (both.score, both.cause) == (wrong.score, wrong.cause)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (RIGHT, None),
        (CPU_ONLY, "cpu-tensor"),
        (ANY_GPU, "picks-device"),
        (starting_with("grad.cuda()"), "needs-gpu"),
        ("import cupy\n" + RIGHT, "needs-gpu"),
        ("from cupyx.scipy.special import erf\n" + RIGHT, "needs-gpu"),
    ],
    ids=["right", "cpu", "either", "gpu", "cupy", "cupyx"],
)
def test_a_notebooks_gpu_changes_no_report_and_is_left_alone(source, cause, monkeypatch):
    without = grade(MUL, source, hidden=False)
    cupy_double.install(monkeypatch)
    monkeypatch.setattr(devices, "_default", devices.GPU)
    monkeypatch.setattr(devices, "unread_check", pytest.fail)
    result = grade(MUL, source, hidden=False)
    assert (result.cause, as_text(result)) == (cause, as_text(without))
    assert devices.unread_check is pytest.fail
    assert cupy_double.transfers == []
    assert sys.modules["cupy"] is cupy_double.cupy is torch.zeros(1).xp


def test_a_machine_with_no_gpu_still_has_none_afterwards():
    before = torch.cuda.is_available(), "cupy" in sys.modules, sys.gettrace()
    grade(MUL, CPU_ONLY, hidden=False)
    assert (torch.cuda.is_available(), "cupy" in sys.modules, sys.gettrace()) == before


@pytest.mark.parametrize(
    "line",
    [
        "assert not hasattr(grad.xp, 'RawKernel')",
        "grad.array.flat",
        "if grad.is_cuda: grad.xp.cuda.Stream()",
        "if grad.is_cuda: import cupyx.scipy.ndimage",
        "np.add.outer(np.add.accumulate(grad.array.ravel()), +grad.array)",
        "np.take(grad.array, np.zeros(1, int)), grad.xp.zeros_like(np.ones(1))",
        "grad.xp.random.rand(2), grad.xp.random.binomial(1, 0.5, grad.shape)",
    ],
)
def test_what_real_cupy_accepts_costs_nothing(line):
    result = grade(replace(MUL, cases=MUL.cases[:1]), starting_with(line), hidden=False)
    assert result.passed, as_text(result)


def test_the_imitations_slowness_costs_nothing(monkeypatch):
    monkeypatch.setattr(limits, "BUSY_SECONDS", 0.5)
    assert grade(MUL, starting_with("while grad.is_cuda: pass"), hidden=False).passed


def shifted(x, by=None):
    raise NotImplementedError


ON_CPU = "def shifted(x, by=None):\n    return x + torch.ones(2).double()"
PORTABLE = "def shifted(x, by=None):\n    return x[torch.arange(2)] + (1 if by is None else by)"


@pytest.mark.parametrize(
    ("code", "source", "options", "cause"),
    [
        ("shifted(x)", ON_CPU, {}, "cpu-tensor"),
        ("shifted(x)", ON_CPU.replace("x +", "x.cpu() +"), {}, "left-on-cpu"),
        ("shifted(x)", ON_CPU, {"on_gpu": None}, None),
        ("torch.tensor(shifted(x).numpy())", PORTABLE, {}, None),
        ("shifted(2) + x", "def shifted(x):\n    return torch.ones(x).double()", {}, None),
        ("shifted(x).cpu()", PORTABLE, {}, None),
        ("shifted(x, np.ones(2))", PORTABLE, {}, None),
        ("shifted(torch.from_numpy(x.numpy()))", PORTABLE, {}, None),
    ],
)
def test_an_instructors_piece_loses_only_for_its_answer(code, source, options, cause):
    case = cases.value("a vector", code, lambda x: x + 1, x=np.zeros(2))
    piece = Piece(
        id="own", title="", points=4, module=__name__, targets=["shifted"], cases=[case], **options
    )
    result = grade(piece, source)
    assert (result.cause, result.passed) == (cause, cause is None), as_text(result)


def test_an_unknown_rule_is_refused():
    with pytest.raises(ValueError, match="on_gpu must be"):
        replace(MUL, on_gpu=True)
