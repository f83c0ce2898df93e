"""Every banked wrong answer loses points for the right reason, and no right answer loses any."""

import pytest

from graders.engine import grade
from graders.report import as_html, as_text
from tests import bank

WRONG = [answer for answer in bank.answers() if answer.cause]
RIGHT = [answer for answer in bank.answers() if not answer.cause]


@pytest.mark.parametrize("answer", WRONG, ids=str)
def test_wrong_answer_loses_points_and_is_diagnosed(answer):
    result = grade(answer.piece, answer.source)
    assert result.score < result.max_score
    assert (result.cause or bank.UNDIAGNOSED) == answer.cause, as_text(result)
    assert answer.piece_id in as_text(result)
    assert answer.piece_id in as_html(result)


@pytest.mark.parametrize("answer", RIGHT, ids=str)
def test_right_answer_gets_full_marks(answer):
    for seed in range(2):
        result = grade(answer.piece, answer.source, seed=seed)
        assert result.score == result.max_score, as_text(result)
