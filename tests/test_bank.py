"""Every banked wrong answer loses points for the right reason, and no right answer loses any."""

import pytest

import autograd_lib as torch
from graders import live
from graders.engine import grade
from graders.report import as_html, as_text
from tests import bank

pytestmark = pytest.mark.slow

WRONG = [answer for answer in bank.answers() if answer.cause]
RIGHT = [answer for answer in bank.answers() if not answer.cause]


@pytest.mark.parametrize("answer", WRONG, ids=str)
def test_wrong_answer_loses_points_and_is_diagnosed(answer):
    result = grade(answer.piece, answer.source, locate=answer.cause == "one-change")
    assert result.score < result.max_score
    assert (result.cause or bank.UNDIAGNOSED) == answer.cause, as_text(result)
    # Green means full marks: only an answer that is fitted to them may pass the visible cases.
    fails_in_view = not result.outcomes or any(not (o.passed or o.hidden) for o in result.outcomes)
    assert fails_in_view or answer.cause == "fitted"
    assert answer.piece_id in as_text(result)
    assert answer.piece_id in as_html(result)


@pytest.mark.parametrize("answer", RIGHT, ids=str)
def test_right_answer_gets_full_marks(answer):
    for seed in range(2):
        result = grade(answer.piece, answer.source, seed=seed)
        assert result.score == result.max_score, as_text(result)


ENGINES = [
    answer
    for answer in bank.answers()
    if answer.cause is None and answer.piece.module == "autograd_lib.autograd.engine"
]


@pytest.mark.parametrize("answer", ENGINES, ids=str)
def test_a_right_engine_carries_the_gradients_of_an_op_with_several_outputs(answer):
    x = torch.ones(3, 2, requires_grad=True)
    with live.only([]):
        live.install_source(answer.piece, answer.source)
        first, second, _ = x.unbind()
        (first * second + 2 * first).sum().backward()
    assert x.grad.tolist() == [[3, 3], [1, 1], [0, 0]]
