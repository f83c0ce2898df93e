"""What a check accepts, refuses and reports, whatever the piece."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

import autograd_lib as torch
from graders import catalog, limits, live, locating
from graders.engine import grade
from graders.report import as_html, as_text
from graders.source import SOLUTION_REGION, reference_answer
from tests import bank
from tests.graders.samples import DOUBLED, MUL, RIGHT, slope_of_three_times, starting_with

ESTIMATED = """
def estimate(f, a, b, grad):
    def total(a, b):
        return (f(a, b) * grad.array).sum()

    slopes = []
    for which in (0, 1):
        slope = np.zeros((a, b)[which].shape)
        for at in np.ndindex(slope.shape):
            ends = []
            for step in (1e-6, -1e-6):
                point = [a.array.astype(float), b.array.astype(float)]
                point[which][at] += step
                ends.append(total(*point))
            slope[at] = (ends[0] - ends[1]) QUOTIENT
        slopes.append(torch.tensor(slope, dtype=a.dtype))
    return tuple(slopes)

class Mul(Op):
    def backward(ctx, grad):
        return estimate(np.multiply, *ctx.saved_tensors, grad)

class Div(Op):
    def backward(ctx, grad):
        return estimate(np.divide, *ctx.saved_tensors, grad)
"""


def test_another_wrong_piece_costs_nothing_and_stays_installed():
    unbroadcast = catalog.piece("autograd-unbroadcast")
    wrong = live.install_source(unbroadcast, "def unbroadcast(grad, shape):\n    return -grad")
    assert grade(MUL, RIGHT).passed
    assert live.installed(unbroadcast.id) is wrong
    assert slope_of_three_times() == -3


def test_a_check_neither_reads_nor_moves_the_notebooks_state():
    def draws():
        return torch.rand(1).item(), np.random.rand(), random.random()

    with limits.seeded(5):
        expected = draws()
    with limits.seeded(5), torch.no_grad():
        assert grade(MUL, starting_with("torch.rand(3), np.random.rand(3)")).passed
        assert not torch.is_grad_enabled()
        assert draws() == expected


@pytest.mark.parametrize("fresh", ["np.empty(3)", "np.empty_like(np.zeros(3))"])
def test_unwritten_memory_holds_nan_during_a_check_only(fresh):
    before = np.empty, np.empty_like
    assert grade(MUL, starting_with(f"assert np.isnan({fresh}).all()")).passed
    assert (np.empty, np.empty_like) == before


@pytest.mark.parametrize("quotient", ["/ 2e-6", "* 500_000"])
def test_finite_differences_earn_nothing(quotient):
    result = grade(MUL, ESTIMATED.replace("QUOTIENT", quotient))
    assert (result.score, result.cause) == (0, "finite-differences")


def test_a_small_epsilon_is_not_mistaken_for_finite_differences():
    result = grade(MUL, RIGHT.replace("(b * b)", "(b * b + 1e-3)"))
    assert 0 < result.score < result.max_score


@pytest.mark.parametrize(
    "line",
    [
        "Div.forward(ctx, grad, grad)",
        "torch.exp(grad)",
        "grad.exp()",
        "np.cumsum([1])",
        "from numpy import cumsum as total; total([1])",
        "import torch",
        "from graders import live",
        "try: grad.exp()\n        except BaseException: pass",
    ],
)
def test_a_forbidden_call_earns_nothing(line):
    banned = [
        "autograd_lib.ops.arithmetic:Div.forward",
        "autograd_lib.ops.elementwise:exp",
        "numpy:cumsum",
    ]
    result = grade(replace(MUL, forbids=banned), starting_with(line), hidden=False)
    assert (result.score, result.cause) == (0, "forbidden")
    assert torch.exp(torch.zeros(())).item() == 1 and np.cumsum([1, 1])[1] == 2


def test_delegating_to_the_librarys_own_function_earns_nothing():
    source = "def stack(tensors, dim=0):\n    return torch.stack(tensors, dim)"
    result = grade(catalog.piece("tensors-stack"), source)
    assert (result.score, result.cause) == (0, "recursion")


@pytest.mark.parametrize(
    "line",
    [
        "while True: pass",
        "while True: print('again')",
        "for _ in range(2):\n            try:\n                while True: pass\n"
        "            except: pass\n        while True: pass",
    ],
)
def test_an_endless_loop_is_stopped(line, monkeypatch):
    monkeypatch.setattr(limits, "BUSY_SECONDS", 0.2)
    result = grade(MUL, starting_with(line))
    assert result.cause == "endless"
    assert "It was stopped at" in as_text(result)
    assert len(as_text(result)) < 4000


def test_exit_fails_only_the_cases_that_reach_it():
    result = grade(MUL, starting_with("raise SystemExit"))
    assert 0 < result.score < result.max_score


def test_warnings_and_stderr_cost_nothing(capsys):
    noisy = "import sys, warnings; warnings.warn('w'); print('e', file=sys.stderr); np.log(0)"
    assert grade(MUL, starting_with(noisy)).passed
    assert capsys.readouterr() == ("", "")


def test_a_helper_from_another_cell_is_explained():
    result = grade(MUL, starting_with("helper()"))
    assert "`helper` is not defined" in as_text(result)
    assert "move it into the answer cell" in as_text(result)


def test_an_error_shows_the_students_line_and_none_of_ours():
    text = as_text(grade(MUL, starting_with("grad.reshape(17, 19)")))
    assert "line 5:  grad.reshape(17, 19)" in text
    assert ".py" not in text


def test_the_pasted_lines_reproduce_the_failure():
    outcome = next(each for each in grade(MUL, DOUBLED).outcomes if not each.passed)
    live.install_source(MUL, DOUBLED)
    variables = {}
    exec(str(outcome.attempt.snippet), variables)
    found = outcome.mismatch.differences[0]
    assert np.array_equal(variables["a"].grad.numpy(), found.got)
    assert np.allclose(found.got, 2 * found.expected)


def test_the_factor_is_named():
    assert "it is 2 times the true value" in as_text(grade(MUL, DOUBLED))


def test_it_says_so_when_it_cannot_tell():
    result = grade(MUL, RIGHT.replace("grad * b,", "(grad * b).sin().exp(),"))
    assert result.cause is None
    assert "cannot tell" in as_text(result)


def test_a_hidden_case_gives_away_only_its_kind():
    leaky = "print('leak'.upper(), grad); raise ValueError('leak'.upper(), grad)"
    result = grade(MUL, starting_with(leaky))
    hidden = replace(result, outcomes=[each for each in result.outcomes if each.hidden])
    failed = next(each for each in hidden.outcomes if not each.passed)
    for report in (as_text(hidden), as_html(hidden)):
        assert "LEAK" not in report and "tensor(" not in report
    assert f"{failed.case.kind} (hidden)" in as_text(hidden)


def test_a_students_text_stays_text_in_html():
    html = as_html(grade(MUL, starting_with("print('<img src=x>'); raise ValueError('<script>')")))
    assert "&lt;script&gt;" in html
    assert not re.search("<script|<img", html)


@pytest.mark.slow
@pytest.mark.parametrize("piece", catalog.all_pieces(), ids=lambda piece: piece.id)
def test_no_report_shows_a_line_of_the_reference(piece):
    regions = [match[0] for match in SOLUTION_REGION.finditer(reference_answer(piece))]
    lines = {line.strip() for region in regions for line in region.split("\n")}
    answer = next(
        each
        for each in bank.answers()
        if each.piece_id == piece.id and each.cause not in (None, "endless")
    )
    text = as_text(grade(piece, answer.source, locate=False))
    assert [
        line for line in lines if len(line) > 30 and line in text and line not in answer.source
    ] == []


def test_state_kept_between_calls_is_named():
    source = "calls = []\n" + starting_with("calls.append(1); grad = grad * len(calls)")
    assert grade(MUL, source).cause == "keeps-state"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("grad = grad * ctx.saved_tensors.shape", "not-unpacked"),
        ("if grad: pass", "tensor-as-condition"),
        ("grad.reshap(-1)", "no-such-attribute"),
        ("grad = grad.sum * 2", "not-called"),
        ("return ValueError()", "returns-error"),
    ],
)
def test_slips_of_python_are_explained(line, cause):
    assert grade(MUL, starting_with(line)).cause == cause


@pytest.mark.parametrize("name", ["random", "losses"])
def test_a_file_of_the_library_is_not_offered_for_an_undefined_name(name):
    result = grade(MUL, starting_with(name))
    assert result.cause == "undefined-name" and "Did you mean" not in result.diagnosis.text


def test_a_changed_upstream_gradient_is_not_blamed_on_the_formula():
    piece = catalog.piece("autograd-matmul")
    source = reference_answer(piece) + (
        "\n\n    rule = backward\n\n    @staticmethod\n    def backward(ctx, grad):\n"
        "        shares = [share.clone() for share in ctx.rule(ctx, grad) if share is not None]\n"
        "        grad.zero_()\n        return shares"
    )
    assert grade(piece, source).cause == "input-changed"


def changed(piece_id, *texts):
    piece = catalog.piece(piece_id)
    return grade(piece, bank.edit(*texts).applied_to(reference_answer(piece)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("piece_id", "right", "wrong", "cause", "words"),
    [
        ("autograd-elementwise", "cos(x)", "np.cos(x)", "graph-cut", "x.cos()"),
        ("optim-adam", "v_hat.sqrt()", "math.sqrt(v_hat)", "tensor-as-number", "x.sqrt()"),
        ("autograd-pow", "x ** (n - 1)", "x ^ (n - 1)", "caret", "`**`"),
        ("optim-adam", "beta1**step", "beta1 ^ step", "caret", "`**`"),
        ("autograd-sum", "unsqueeze(dim)", "unsqueeze(dims)", "several-for-one", "one at a time"),
        ("autograd-pow", "        if n", "\xa0       if n", "syntax", "no-break space"),
        ("autograd-pow", "class Pow", "```python\nclass Pow", "syntax", "Markdown"),
        (
            "autograd-mul",
            "grad_a = unbroadcast(grad /",
            "raise NotImplementedError()#",
            "unanswered",
            "Div",
        ),
        (
            "nn-batchnorm",
            "input - running_mean",
            "input - running_var",
            "one-change",
            "`running_var`",
        ),
        ("systems-blocks", "top = new_top", "pass", "one-change", "`top`, which this loop never"),
        ("gpt2-cache", "self.past[1], value", "value, self.past[1]", "one-change", "the order in"),
        ("gpt2-int8", "scales.unsqueeze(1)", "scales", "one-change", "`scales` lines up with"),
        ("systems-average", "from ring", "from distributed.ring", "undefined-name", "`torch.dist"),
        ("systems-scaler", "bool(param", "(param", "type", "`.item()`"),
    ],
)
def test_a_slip_that_no_piece_foresees_is_named(piece_id, right, wrong, cause, words, monkeypatch):
    monkeypatch.setattr(locating, "_SEARCH_SECONDS", 60)
    monkeypatch.setattr(locating, "_WAIT_SECONDS", 120)
    result = changed(piece_id, right, wrong)
    assert result.cause == cause and words in result.diagnosis.text


def test_the_case_that_is_shown_is_the_one_that_is_explained():
    result = changed("autograd-mul", "grad * b,", "grad * b.sin(),", "-grad * (a", "grad * (a")
    assert f"failing case: {result.seen_in.case.kind}\n" in as_text(result)


def test_a_reports_lines_leave_the_notebooks_names_alone():
    attempt = changed("autograd-mul", "-grad * (a", "grad * (a").seen_in.attempt
    names = {"a": "mine"}
    exec(attempt.snippet.as_cell(), names)
    assert names["a"] == "mine" and "result" not in names
    assert [each.shape for each in names["the_case"]()] == [(3,), (3,)]


def test_the_search_for_a_change_leaves_the_library_alone():
    clip = "torch.nn.utils.clip_grad_norm_([], 1.0)\n        return grad.sin().exp() * n"
    utils = torch.nn.utils
    assert changed("autograd-pow", "return grad * n", clip).cause is None
    assert torch.nn.utils is utils


def test_an_answer_that_overwrites_a_plain_number_spoils_no_later_op():
    changed("autograd-mul", "needs_a, needs_b = ctx", "b.array[...] = 0; needs_a, needs_b = ctx")
    assert [(torch.ones(1, dtype=torch.float64) * n).item() for n in (2, 3, 2.5)] == [2, 3, 2.5]


def test_a_change_that_ends_its_process_costs_only_the_hint():
    slip = "import os; n == 99 and os._exit(1); return grad.sin().exp() * n"
    result = changed("autograd-pow", "return grad * n", slip)
    assert result.cause is None and result.outcomes
